"""The Jensen–Shannon member of the variational family: penalised logistic regression."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from scipy.special import expit

from ..._compute import map_threads, row_blocks
from ..._options import Array, ConvergenceError

Value = TypeVar("Value")


@dataclass(frozen=True)
class Design:
    """Features of the pooled rows, a block at a time. The first n rows are x; feature 0 is 1."""

    features: Callable[[slice], Array]
    size: int
    n: int
    m: int
    copies: float  # the likelihood is divided by this
    label: str | None = None

    @classmethod
    def of(cls, features: Array, n: int, copies: float) -> "Design":
        return cls(lambda rows: features[:, rows], len(features), n, features.shape[1] - n, copies)

    def map(self, function: Callable[[Array, Array, slice], Value]) -> Iterator[Value]:
        """function(features, whether each row is from x, rows) for each block."""
        return map_threads(
            lambda rows: function(
                self.features(rows), np.arange(rows.start, rows.stop) < self.n, rows
            ),
            row_blocks(self.n + self.m, self.size // 4 + 4, 1024),
            self.label,
        )

    @property
    def offset(self) -> float:
        """The log odds of x at a ratio of 1."""
        return float(np.log(self.n / self.m))


def gram(features: Array, weights: Array) -> Array:
    scaled = features * np.sqrt(weights).astype(np.float32)
    return (scaled @ scaled.T).astype(float)


def residuals_and_weights(log_odds: Array, from_x: Array) -> tuple[Array, Array]:
    probability = expit(np.clip(log_odds, -30, 30))
    return from_x - probability, probability * (1 - probability)


def log_loss(log_odds: Array, from_x: Array) -> float:
    return float(np.logaddexp(0, np.where(from_x, -log_odds, log_odds)).sum())


def fit_logistic(design: Design, start: Array) -> tuple[Array, Array]:
    """Maximise the likelihood minus ½‖θ‖², the intercept free. Returns θ and its covariance."""
    ridge = np.append(1e-6, np.ones(design.size - 1))

    def evaluate(theta: Array) -> tuple[float, Array, Array]:
        def block(features: Array, from_x: Array, _: slice) -> tuple[float, Array, Array]:
            log_odds = (theta.astype(np.float32) @ features).astype(float) + design.offset
            residuals, weights = residuals_and_weights(log_odds, from_x)
            return (
                log_loss(log_odds, from_x),
                (features @ residuals.astype(np.float32)).astype(float),
                gram(features, weights),
            )

        loss, score, information = ridge @ theta**2 / 2, -ridge * theta, np.diag(ridge)
        for part in design.map(block):
            loss += part[0] / design.copies
            score += part[1] / design.copies
            information += part[2] / design.copies
        information.flat[:: design.size + 1] *= 1 + 1e-6  # single-precision rounding
        return loss, score, information

    theta, (loss, score, information) = start, evaluate(start)
    for _ in range(100):
        step = np.linalg.solve(information, score)
        if score @ step < 0.02:  # a seventh of a standard error from the optimum: one step ends it
            return theta + step, np.linalg.inv(information)
        for length in 0.5 ** np.arange(30):
            if (trial := evaluate(theta + length * step))[0] < loss + 1e-7 * loss:
                break
        theta, (loss, score, information) = theta + length * step, trial
    raise ConvergenceError("the logistic fit of the log ratio did not converge")
