"""Weigh the closed forms against the variational estimate.

A classifier learns nothing of the ratio where only x has rows. A normal law for y does, and its
estimate is less noisy too.
"""

import math

import numpy as np

from ...._options import Array
from ..bound import Evaluation
from ..coordinates import MIN_AXIS_VARIANCE, Coordinates
from ..departures import MAX_DISAGREEMENT, agreement
from ..marginals import normal_scores
from .closed_forms import (
    ClosedForm,
    common_covariance,
    separate_covariances,
    weight_of_common_covariance,
)
from .normality import chance_of_normality
from .samples import Sample

MAX_COLUMNS = 100
MIN_ROWS, ROWS_PER_COLUMN = 200, 3  # fewer cannot vouch for normality
SINGULAR = 1e-9  # a variance within one sample, in units of the pooled one
MIN_NORMALITY = 0.01
MAX_COLUMN_SHARE = 1 / 3
INEFFICIENCY = 0.4  # the share of the bound's variance that the closed forms are credited to save


def _standardised(z: Array, n: int) -> tuple[Sample, Sample]:
    """The first n rows and the rest, without the columns that are linear in the others."""
    z = z / np.abs(z).max(axis=1, keepdims=True)  # so that no square overflows
    z -= z.mean(axis=1, keepdims=True)
    z /= z.std(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(z @ z.T / z.shape[1])
    if variances[0] < MIN_AXIS_VARIANCE:
        z = axes.T[variances > MIN_AXIS_VARIANCE] @ z
    return Sample(z[:, :n]), Sample(z[:, n:])


def _normality(x: Sample, y: Sample) -> float:
    return chance_of_normality(x, y) if min(*x.variances, *y.variances) > SINGULAR else 0.0


def _largest_column(coordinates: Coordinates) -> float:
    """The most that one column's mean and variance give, as the mean of KL and reverse KL."""
    x, y = (coordinates.pooled[coordinates.main, sample] for sample in coordinates.samples)
    a, b = x.var(axis=1) + 1e-6, y.var(axis=1) + 1e-6
    shifts = np.square(x.mean(axis=1) - y.mean(axis=1))
    return float(np.max((a + shifts) / b + (b + shifts) / a - 2) / 4)


def _most_normal(z: Array, n: int, by_ranks: bool) -> tuple[float, Sample, Sample]:
    """The chance that the samples are normal, in their own units or else as normal scores."""
    z = z[z.min(axis=1) < z.max(axis=1)]
    samples = _standardised(z, n)
    found = [(_normality(*samples), *samples)]
    if by_ranks and found[0][0] < 0.5:
        samples = _standardised(np.array([normal_scores(column, n) for column in z]), n)
        found.append((_normality(*samples), *samples))
    return max(found, key=lambda entry: entry[0])


def _weight(form: ClosedForm, estimate: float, bound: Evaluation, rows: int) -> float:
    """s²/(s² + t²), or less if the two estimates are more than a few √(s² + t²) apart.

    s is the error that only the bound has, and t that of only the closed form, which has seen
    `rows` rows. The bound misses what lies beyond y's rows and what is spread over many faint
    correlations, so s grows with its shortfall: if Q is normal, KL is at least the normal laws'.
    """
    gap = form.estimate - estimate
    # The bound has seen all the rows of a large table, and the closed form only some.
    of_subset = (1 - rows / len(bound.held_out)) * form.first_order
    shortfall = max(gap - MAX_DISAGREEMENT * math.sqrt(of_subset), 0)
    of_bound = INEFFICIENCY * bound.variance + (bound.optimism / 2) ** 2 + shortfall**2 / 2
    of_gap = of_bound + form.second_order + of_subset
    return float(of_bound / of_gap * agreement(gap, of_gap))


def second_opinion(
    x: Array, y: Array, coordinates: Coordinates, estimate: float, bound: Evaluation
) -> tuple[float, float]:
    """KL moved towards the closed forms as far as they deserve, and the error that this brings.

    x and y are the rows that chose the terms.
    """
    columns = x.shape[1]
    enough_rows = min(len(x), len(y)) >= max(MIN_ROWS, ROWS_PER_COLUMN * columns)
    if not (coordinates.all_numeric and enough_rows and columns <= MAX_COLUMNS):
        return estimate, 0.0
    # Ranks make any one column look normal, tails and all, so none of them may matter much.
    by_ranks = columns > 3 and _largest_column(coordinates) < MAX_COLUMN_SHARE * estimate
    z = coordinates.with_remainders(np.vstack([x, y]).T)
    normality, first, second = _most_normal(z, len(x), by_ranks)
    if normality < MIN_NORMALITY:
        return estimate, 0.0
    common, move, error = weight_of_common_covariance(first, second), 0.0, 0.0
    for closed_form, share in ((common_covariance, common), (separate_covariances, 1 - common)):
        form = closed_form(first, second)
        gap = form.estimate - estimate
        weight = normality * _weight(form, estimate, bound, len(x) + len(y))
        move += share * weight * gap
        noise = weight**2 * (form.first_order + form.second_order)
        error += share * math.sqrt(noise + weight * (1 - weight) * gap**2)
    return max(float(estimate + move), 0.0), error
