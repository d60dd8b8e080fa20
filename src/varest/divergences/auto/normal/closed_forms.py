"""Unbiased estimates of KL between two normal laws."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ...._options import Array
from .samples import Sample


class ClosedForm(NamedTuple):
    estimate: float
    first_order: float  # the variance that every estimator has
    second_order: float  # the further variance that comes from fitting every parameter


def separate_covariances(x: Sample, y: Sample) -> ClosedForm:
    """½ [tr(Σy⁻¹Σx) + δᵀΣy⁻¹δ − d + ln det Σy − ln det Σx], for δ the difference of means."""
    d, n, m = x.columns, x.size, y.size
    spread, shift = y.whitening @ x.covariance @ y.whitening.T, y.whitening @ (x.mean - y.mean)
    second_moment = spread * (1 - 1 / n) + shift @ shift.T
    # The inverse of a sample covariance is too large by (m − 1)/(m − d − 2).
    quadratic = np.trace(second_moment) * (m - d - 2) / (m - 1) - d / m
    estimate = (quadratic - d + y.log_determinant - x.log_determinant) / 2
    from_x = np.square(spread - np.eye(d)).sum() / 2 + (shift.T @ spread @ shift).item()
    from_y = np.square(second_moment - np.eye(d)).sum() / 2 + np.square(shift).sum()
    inflation = 1 / (1 - (d + 2) / min(n, m))
    noise = d * (d + 3) / 4 * (1 / n + 1 / m) ** 2 * inflation**2
    # The fitted parameters' own noise enters the plug-in variance twice over.
    first_order = max((from_x / n + from_y / m - 2 * noise) / inflation**2, 0)
    second_order = noise + first_order * (inflation - 1)
    return ClosedForm(estimate, first_order, second_order)


def common_covariance(x: Sample, y: Sample) -> ClosedForm:
    """½ δᵀΣ⁻¹δ, for δ the difference of means."""
    d, size, noise = x.columns, x.size + y.size, 1 / x.size + 1 / y.size
    direction = np.linalg.solve(_pooled_covariance(x, y), x.mean - y.mean)[:, 0]
    squared_distance = (direction @ (x.mean - y.mean)).item()
    estimate = (squared_distance * (size - d - 3) / (size - 2) - d * noise) / 2
    first_order = 2 * max(estimate, 0) * (noise + estimate / size)
    second_order = d / 2 * noise**2 + first_order * d / size
    return ClosedForm(estimate, first_order, second_order)


def weight_of_common_covariance(x: Sample, y: Sample) -> float:
    """From 1 to 0 as Box's M, which is χ² if the covariances are equal, passes a z-score of 1.5."""
    d, a, b = x.columns, x.size - 1, y.size - 1
    box = (a + b) * np.linalg.slogdet(_pooled_covariance(x, y))[1]
    box -= a * np.log(x.variances).sum() + b * np.log(y.variances).sum()
    box *= 1 - (2 * d**2 + 3 * d - 1) / (6 * (d + 1)) * (1 / a + 1 / b - 1 / (a + b))
    freedom = d * (d + 1) / 2
    return float(expit(3 - 2 * (box - freedom) / math.sqrt(2 * freedom)))


def _pooled_covariance(x: Sample, y: Sample) -> Array:
    return np.average([x.covariance, y.covariance], axis=0, weights=[x.size - 1, y.size - 1])
