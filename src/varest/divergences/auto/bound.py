"""From a fitted log ratio to an estimate of any divergence, with its standard error."""

from dataclasses import dataclass

import numpy as np

from ..._options import Array
from ..generators import Generator
from .bend import Curve
from .logistic import Design, residuals_and_weights
from .tempering import growth_rates, tempered

MAX_LOG_RATIO = 30.0
NUDGE = 0.05


def contributions(f: Generator, log_ratio: Array, from_x: Array, n: int, m: int) -> Array:
    """Each row's share of the variational bound E_P h − E_Q f*(h) at h = f′(r).

    The fit's intercept nearly normalises r, so this is nearly the restricted bound of Theorem 1.
    Where r is large, y seldom lands, and one row that does would swamp the mean over Q. Past a
    cap c, a share 1 − c/r of that mean is therefore taken from x instead, by E_Q g = E_P[g/r].
    The same is done for the mean over P where r is small.
    """
    r = np.exp(np.clip(log_ratio, -MAX_LOG_RATIO, MAX_LOG_RATIO))
    h = f.slope(r)
    conjugate = r * h - f.value(r)
    cap = max(1.5, 0.05 * min(n, m) ** 0.5) / min(n, m)
    y_sees, x_sees = np.minimum(cap * m / r, 1), np.minimum(cap * n * r, 1)
    on_x = x_sees * h - (1 - y_sees) * conjugate / r
    on_y = (1 - x_sees) * r * h - y_sees * conjugate
    return np.where(from_x, on_x / n, on_y / m)


@dataclass(frozen=True)
class Evaluation:
    fitted: float  # the bound on the fitted rows
    optimism: float  # that, less the bound on held-out rows
    variance: float
    held_out: Array  # each row's log ratio, fitted without it
    withheld: float  # what tempering took off the bound

    def estimate(self, chance_of_difference: float) -> float:
        """A point between the two bounds, one too high and one too low.

        At the penalty that the evidence chooses, their biases cancel at the midpoint, to second
        order, if the terms can fit the true ratio. They never quite can, so lean a little higher,
        within a fraction of the noise. The result is averaged with 0, the value if P = Q.
        """
        lean = min(0.3 * self.optimism, 0.5 * self.variance**0.5)
        return chance_of_difference * (self.fitted - self.optimism / 2 + lean)


def evaluate_bound(
    f: Generator, design: Design, theta: Array, covariance: Array, bend: Curve = np.asarray
) -> Evaluation:
    """The bound on the fitted rows, and with each row held out by one Newton step.

    The variance is the delta method's, through θ as well.
    """
    n, m = design.n, design.m
    shares, held_out, untempered = np.empty((3, n + m))
    # The sample sizes are fixed, so the intercept's own variance is no part of a row's influence.
    intercept = covariance[0, 0] - covariance[0, 1:] @ np.linalg.solve(
        covariance[1:, 1:], covariance[0, 1:]
    )
    single, growth = covariance.astype(np.float32), growth_rates(f)

    def block(features: Array, from_x: Array, rows: slice) -> tuple[float, Array]:
        fitted = (theta.astype(np.float32) @ features).astype(float)
        residuals, weights = residuals_and_weights(fitted + design.offset, from_x)
        spread = np.maximum(np.einsum("ij,ij->j", single @ features, features) - intercept, 0)
        held_out[rows] = fitted - spread * residuals / np.maximum(1 - weights * spread, 0.05)
        trials = bend(np.stack([fitted, held_out[rows], fitted + NUDGE, fitted - NUDGE]))
        if growth.any():
            untempered[rows] = contributions(f, trials[:2], from_x, n, m).mean(axis=0)
            trials = tempered(trials, spread, growth, n, m)
        inside, outside, raised, lowered = contributions(f, trials, from_x, n, m)
        shares[rows] = (inside + outside) / 2
        sums = [
            (raised - lowered) / (2 * NUDGE),
            residuals * shares[rows],
            residuals * from_x,
            residuals * ~from_x,
        ]
        return float((inside - outside).sum()), (np.array(sums, np.float32) @ features.T).astype(
            float
        )

    optimism, sums = 0.0, np.zeros((4, design.size))
    for part in design.map(block):
        optimism, sums = optimism + part[0], sums + part[1]
    through_theta, together, on_x, on_y = sums @ covariance @ sums[0]
    together -= shares[:n].mean() * on_x + shares[n:].mean() * on_y
    direct = n * shares[:n].var() + m * shares[n:].var()
    variance = design.copies * direct + max(
        2 * together + through_theta - (on_x**2 / n + on_y**2 / m) / design.copies, 0
    )
    middle = float(shares.sum())
    withheld = max(float(untempered.sum()) - middle, 0) if growth.any() else 0.0
    return Evaluation(middle + optimism / 2, optimism, float(variance), held_out, withheld)
