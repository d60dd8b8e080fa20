"""The posterior chance, from even odds, that a simple model of the data holds.

Passing a test is not enough, since few rows pass any test. A Bayes factor asks for evidence.
"""

import math
from collections.abc import Iterable

import numpy as np
from scipy.special import expit

from ..._options import Array

# The variance of a departure's score in one row: from barely there to plain at a glance.
DEPARTURES = np.geomspace(0.003, 0.3, 5)
MAX_DISAGREEMENT = 3.0  # in standard deviations


def _log_mean_exp(values: Array) -> float:
    top = values.max()
    return float(top + math.log(np.exp(values - top).mean()))


def _log_bayes_factor(scores: Array, rows: Array) -> float:
    """For a departure in one of these z-scores, in each of them, or in all alike."""

    def log_factors(squares: Array, information: Array) -> Array:
        signal = np.multiply.outer(DEPARTURES, information)
        return np.asarray(squares * signal / (1 + signal) - np.log1p(signal)) / 2

    each = log_factors(scores**2, rows)
    alike = log_factors((scores @ np.sqrt(rows)) ** 2 / rows.sum(), rows.sum())
    return _log_mean_exp(np.array([*map(_log_mean_exp, (each, each.sum(axis=1), alike))]))


def chance_of_none(kinds: Iterable[tuple[Array, Array | int]]) -> float:
    """Each kind of departure has some z-scores, and the number of rows behind each of them."""
    factors = [_log_bayes_factor(*np.broadcast_arrays(*kind)) for kind in kinds]
    return float(expit(-_log_mean_exp(np.array(factors))))


def agreement(gap: float, variance: float) -> float:
    """Near 1, but ½ if two estimates are three standard deviations apart, and soon 0 past that."""
    return float(expit((MAX_DISAGREEMENT**2 - gap**2 / variance) / 2))
