"""Weigh the closed forms against the variational estimate.

A classifier learns nothing of the ratio where only x has rows. A normal law for y does, and its
estimate is less noisy too.
"""

import math

import numpy as np
from scipy.special import expit

from ...._options import Array
from ..bound import Evaluation
from .closed_forms import chance_of_common_covariance, common_covariance, separate_covariances
from .normality import chance_of_normality
from .samples import Sample

MAX_COLUMNS = 100
MIN_ROWS, ROWS_PER_COLUMN = 200, 3  # fewer cannot vouch for normality
MIN_VARIANCE = 1e-9  # of standardised columns; less is rounding
MIN_NORMALITY = 0.01
INEFFICIENCY = 0.4  # the share of the bound's variance that the closed forms are credited to save
MAX_DISAGREEMENT = 3.0  # in standard deviations


def _standardised(x: Array, y: Array) -> tuple[Sample, Sample]:
    """The samples without the columns that are constant, or linear in the others."""
    z = np.vstack([x, y]).T
    z = z[z.min(axis=1) < z.max(axis=1)]
    z /= np.abs(z).max(axis=1, keepdims=True)  # so that no square overflows
    z -= z.mean(axis=1, keepdims=True)
    z /= z.std(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(z @ z.T / z.shape[1])
    if variances[0] < MIN_VARIANCE:
        z = axes.T[variances > MIN_VARIANCE] @ z
    return Sample(z[:, : len(x)]), Sample(z[:, len(x) :])


def second_opinion(x: Array, y: Array, estimate: float, bound: Evaluation) -> tuple[float, float]:
    """KL moved towards the closed forms as far as they deserve, and the error that they bring.

    Each is weighed against the bound by their errors, unless the two disagree, which shows a
    difference that normal laws lack. x and y are the rows that chose the terms.
    """
    columns = x.shape[1]
    if columns > MAX_COLUMNS or min(len(x), len(y)) < max(MIN_ROWS, ROWS_PER_COLUMN * columns):
        return estimate, 0.0
    first, second = _standardised(x, y)
    if min(*first.variances, *second.variances) < MIN_VARIANCE:
        return estimate, 0.0
    if (normality := chance_of_normality(first, second)) < MIN_NORMALITY:
        return estimate, 0.0
    reach = math.log(len(y))  # y has no rows where the log ratio is higher
    unused = 1 - (len(x) + len(y)) / len(bound.held_out)
    common, move, error = chance_of_common_covariance(first, second), 0.0, 0.0
    for closed_form, chance in ((common_covariance, common), (separate_covariances, 1 - common)):
        form = closed_form(first, second)
        gap = form.estimate - estimate
        # Fitted log ratios are too large, so scale them to their unbiased mean.
        log_ratio = form.log_ratio * form.estimate / max(form.log_ratio.mean(), 1e-9)
        unseen = np.maximum(log_ratio - reach, 0).mean() if gap > 0 else 0
        ours = INEFFICIENCY * bound.variance + (bound.optimism / 2) ** 2 + unseen**2
        together = ours + form.excess + unused * form.variance
        agreement = expit((MAX_DISAGREEMENT**2 - gap**2 / together) / 2)
        weight = chance * normality * agreement * ours / together
        move += weight * gap
        error += weight * math.sqrt(form.variance + form.excess)
    return max(float(estimate + move), 0.0), float(error)
