"""One curve through the sum of the terms.

When only part of a population changes, the log ratio levels off, and no sum of terms does that.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..._options import Array
from .evidence import MIN_CHANCE
from .logistic import Design, fit_logistic, log_loss

Curve = Callable[[Array], Array]

MAX_ROWS = 40_000
PRIOR_LOG_ODDS = -3.0
# Where the slope may change, in standard deviations of the log ratio, and on which side of there.
KNOTS, SIDES = np.array([[0, 0.8, 1.6, 0.8, 1.6], [1, 1, 1, -1, -1]])
SLOPE_SPREAD, CHANGE_SPREAD = 2.0, 0.7


def _features(log_ratio: Array, spread: float) -> Array:
    """A constant, a line and rounded hinges, each in units of its prior standard deviation."""
    hinges = (
        CHANGE_SPREAD * spread / 4 * np.logaddexp(0, 4 * (side * log_ratio / spread - knot))
        for knot, side in zip(KNOTS, SIDES, strict=True)
    )
    return np.array([np.ones_like(log_ratio), SLOPE_SPREAD * log_ratio, *hinges], np.float32)


@dataclass(frozen=True)
class Bend:
    spread: float
    theta: Array

    def __call__(self, log_ratio: Array) -> Array:
        return log_ratio + np.tensordot(self.theta, _features(log_ratio, self.spread), 1)


def _fit(features: Array, from_x: Array, copies: float) -> tuple[Array, float]:
    """θ, and the log evidence in Laplace's approximation."""
    design, start = Design.of(features, int(from_x.sum()), copies), np.zeros(len(features))
    start[1] = 1 / SLOPE_SPREAD
    theta, covariance = fit_logistic(design, start)
    loss = log_loss(theta @ features + design.offset, from_x) / copies + theta[1:] @ theta[1:] / 2
    return theta, np.linalg.slogdet(covariance)[1] / 2 - loss


def find_bend(held_out: Array, n: int, copies: float) -> Bend | None:
    """What a curve in the held-out log ratios adds to a line, times the chance that it is needed.

    The first n rows are x.
    """
    step = 1 + min(n, len(held_out) - n) * 2 // MAX_ROWS
    held_out, from_x = held_out[::step], np.arange(0, len(held_out), step) < n
    spread = float(held_out.std())
    if spread < 0.1:
        return None
    features = _features(held_out, spread)
    (line, for_line), (curve, for_curve) = (
        _fit(part, from_x, copies) for part in (features[:2], features)
    )
    chance = expit(for_curve - for_line + PRIOR_LOG_ODDS)
    curve[:2] -= line
    return Bend(spread, chance * curve) if chance > MIN_CHANCE else None
