"""Choose the terms of the log ratio, alternating between weighing candidates and refitting."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..._compute import map_threads, row_blocks, with_progress
from ..._options import Array
from .bend import Curve
from .candidates import propose
from .catalogue import Catalogue
from .coordinates import Coordinates
from .evidence import Evidence
from .logistic import Design, fit_logistic, gram, residuals_and_weights
from .screening import Screen
from .terms import Term

ROUNDS = 4
ALWAYS_KEPT = ("shift", "spread", "linear", "quadratic")


def stack(terms: list[Term], features: list[Array], rows: int) -> Array:
    """A constant, then each term's features in units of their prior standard deviation."""
    scaled = (
        block * np.float32(term.variance**0.5) for term, block in zip(terms, features, strict=True)
    )
    return np.vstack([np.ones((1, rows), np.float32), *scaled])


@dataclass(frozen=True)
class LogRatio:
    """ln dP/dQ = bend(θ·features)."""

    coordinates: Coordinates
    terms: list[Term]
    theta: Array
    bend: Curve = np.asarray

    def features(self, z: Array) -> Array:
        return stack(self.terms, [term(z) for term in self.terms], z.shape[1])

    def at(self, z: Array) -> Array:
        return self.bend(self.theta @ self.features(z))

    def __call__(self, table: Array) -> Array:
        """The ratio itself."""
        parts = map_threads(
            lambda rows: self.at(self.coordinates(table[rows])),
            row_blocks(len(table), len(self.theta) // 4 + 4, 1024),
        )
        return np.exp(np.clip(np.concatenate(list(parts)), -300, 300))


@dataclass(frozen=True)
class Selection:
    model: LogRatio
    unused: list[Term]
    design: Design
    covariance: Array  # of θ
    doubt: float  # the variance that doubt about the terms adds to the log likelihood
    chance_of_difference: float


def _linearise(features: list[Array], weights: Array, response: Array) -> tuple[Array, Array]:
    """The features' information matrix and score, with the intercept integrated out."""

    def block(rows: slice) -> tuple[Array, Array]:
        stacked = np.vstack(
            [*(part[:, rows] for part in features), np.ones(len(weights[rows]), np.float32)]
        )
        return gram(stacked, weights[rows]), stacked @ response[rows].astype(np.float32)

    information, score = np.zeros(()), np.zeros(())
    for part in map_threads(block, row_blocks(len(weights), 256, min(len(weights) // 4 + 1, 4096))):
        information, score = information + part[0], score + part[1]
    information.flat[:: len(score) + 1] *= 1 + 2e-6  # single-precision rounding
    crossed = information[:-1, -1]
    means = crossed / information[-1, -1]
    return information[:-1, :-1] - np.outer(means, crossed), score[:-1] - means * score[-1]


def select_terms(
    coordinates: Coordinates, n: int, copies: float, rng: np.random.Generator, label: str | None
) -> Selection:
    """Fit the pooled rows of `coordinates`, of which the first n are x."""
    m = coordinates.pooled.shape[1] - n
    catalogue = Catalogue(coordinates, rng)
    from_x, log_ratio = np.arange(n + m) < n, np.zeros(n + m)
    support, doubt = -np.inf, 0.0
    for stage in with_progress(range(ROUNDS), label, ROUNDS):
        residuals, weights = residuals_and_weights(log_ratio + np.log(n / m), from_x)
        residuals, weights = residuals / copies, weights / copies
        # Flexible terms wait a round, or they would take the credit for a strong linear effect.
        if proposed := propose(catalogue, Screen(residuals, weights), flexible=stage > 0):
            # With a third of the squared residuals, the parabola matches the likelihood's skew.
            # Without, one outlier in the smaller sample would pass for strong evidence.
            curvature = (2 * weights + copies * residuals**2) / 3
            linearised = _linearise(
                list(proposed.values()), curvature, curvature * log_ratio + residuals
            )
            evidence = Evidence(list(proposed), *linearised)
            support = max(support, evidence.sweep(), evidence.sweep())
            doubt = sum(evidence.doubt.values())
        terms = [term for term in proposed if term.variance]
        features = stack(terms, [proposed[term] for term in terms], n + m)
        # The posterior mean in the Gaussian approximation is a Newton step from the last fit.
        start = [evidence.score[evidence.slices[term]] * term.variance**0.5 for term in terms]
        theta = np.concatenate([np.zeros(1), *start])
        theta[0] = weights @ (log_ratio - theta @ features) / weights.sum()
        design = Design.of(features, n, copies)
        theta, covariance = fit_logistic(design, theta)
        previous, log_ratio = log_ratio, theta @ features
        moved = weights @ (log_ratio - previous) ** 2  # in units of sampling noise
        if stage and moved < 3 + len(theta) / 20:
            break
    unused = [term for term in proposed if not term.variance]
    model = LogRatio(coordinates, terms, theta)
    return Selection(model, unused, design, covariance, doubt, float(expit(support)))


def with_faint_terms(selection: Selection) -> LogRatio:
    """Add back the cheap terms, for effects too faint to show until all rows are used."""
    model, design = selection.model, selection.design
    faint = [t for t in selection.unused if t.family in ALWAYS_KEPT and t.rivals == 1]
    for term in faint:
        term.variance = 4 * len(term.mean) * (1 / design.n + 1 / design.m)
    zeros = np.zeros(sum(len(term.mean) for term in faint))
    return LogRatio(model.coordinates, model.terms + faint, np.append(model.theta, zeros))
