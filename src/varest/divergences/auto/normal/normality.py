"""The posterior chance that two samples are both normal, from even odds.

Passing a test is not enough, since few rows pass any test. A Bayes factor asks for evidence.
"""

import math

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import expit

from ...._options import Array
from ..shapes import kurtosis, skew
from .samples import Sample

# The variance of a departure's score in one row: from barely there to plain at a glance.
DEPARTURES = np.geomspace(0.003, 0.3, 5)
NODES, WEIGHTS = hermegauss(24)


def _shape_scores(z: Array) -> Array:
    """z-scores for the skew, and for the kurtosis, of each standardised coordinate."""
    scores = []
    for shape in (skew, kurtosis):
        mean, square = (np.average(shape(NODES) ** power, weights=WEIGHTS) for power in (1, 2))
        found = shape(z.astype(np.float32)).mean(axis=1, dtype=float)
        scores.append((found - mean) * math.sqrt(z.shape[1] / (square - mean**2)))
    return np.array(scores)


def _mardia(sample: Sample) -> Array:
    """The z-score of Mardia's multivariate kurtosis."""
    d, n = sample.columns, sample.size
    moment = np.mean(np.square(sample.white).sum(axis=0) ** 2) * (n / (n - 1)) ** 2
    mean = d * (d + 2) * (n - 1) / (n + 1)
    variance = 8 * d * (d + 2) * (n - 3) * ((n - d) ** 2 - 1) / ((n + 1) ** 2 * (n + 3) * (n + 5))
    return np.array([(moment - mean) / math.sqrt(variance)])


def _log_mean_exp(values: Array) -> float:
    return float(np.logaddexp.reduce(values, axis=None) - math.log(values.size))


def _log_bayes_factor(scores: Array, rows: Array) -> float:
    """For a departure in one of these z-scores, in each of them, or in all alike."""

    def log_factors(squares: Array, information: Array) -> Array:
        signal = np.multiply.outer(DEPARTURES, information)
        return np.asarray(squares * signal / (1 + signal) - np.log1p(signal)) / 2

    each = log_factors(scores**2, rows)
    alike = log_factors((scores @ np.sqrt(rows)) ** 2 / rows.sum(), rows.sum())
    return _log_mean_exp(np.array([*map(_log_mean_exp, (each, each.sum(axis=1), alike))]))


def chance_of_normality(x: Sample, y: Sample) -> float:
    """Against departures in the columns' shapes, the principal axes' shapes, or joint tails."""
    x_scores, y_scores = (
        [*_shape_scores(sample.standard), *_shape_scores(sample.white), _mardia(sample)]
        for sample in (x, y)
    )
    factors = [
        _log_bayes_factor(np.append(a, b), np.repeat([x.size, y.size], len(a)))
        for a, b in zip(x_scores, y_scores, strict=True)
    ]
    return float(expit(-_log_mean_exp(np.array(factors))))
