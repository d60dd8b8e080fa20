"""The posterior chance that two samples are both normal."""

import math

import numpy as np
from numpy.polynomial.hermite_e import hermegauss

from ...._options import Array
from ..departures import chance_of_none
from ..shapes import kurtosis, skew
from .samples import Sample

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


def chance_of_normality(x: Sample, y: Sample) -> float:
    """Against departures in the columns' shapes, the principal axes' shapes, or joint tails."""
    x_scores, y_scores = (
        [*_shape_scores(sample.standard), *_shape_scores(sample.white), _mardia(sample)]
        for sample in (x, y)
    )
    return chance_of_none(
        (np.append(a, b), np.repeat([x.size, y.size], len(a)))
        for a, b in zip(x_scores, y_scores, strict=True)
    )
