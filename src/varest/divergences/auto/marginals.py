"""A common scale for numeric columns that units, outliers and monotone warps do not change."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from ..._options import Array

KNOTS = 96
# Sampling alone puts a normal column about this far, in N·(1 − correlation), from its scores.
RANK_NOISE = 1.2
_GRID = np.linspace(-6, 6, 97)


@dataclass(frozen=True)
class Scale:
    """A monotone, piecewise linear map that is constant past its end knots."""

    knots: Array
    scores: Array

    def __call__(self, values: Array) -> Array:
        knots = self.knots
        if np.diff(knots).min() < 1e-300:  # as p-values can be; the slope would overflow
            values, knots = np.clip(values, knots[0], knots[-1]) * 2.0**100, knots * 2.0**100
        if len(knots) > 2:
            return np.interp(values, knots, self.scores)
        slope = np.diff(self.scores)[0] / np.diff(knots)[0]
        return self.scores[0] + slope * (np.clip(values, *knots) - knots[0])


def _moments(scores: Array, shares: Array) -> tuple[float, float]:
    mean = float(shares @ scores)
    return mean, float(np.sqrt(shares @ (scores - mean) ** 2))


def _standardise(scores: Array, shares: Array) -> Array:
    mean, spread = _moments(scores, shares)
    return (scores - mean) / spread


def _binormal_scores(ranks: Array, x_shares: Array, y_shares: Array, prior: float) -> Array:
    """The scale on which x and y are each as near normal as one monotone map can make them.

    Plain normal scores make the *pooled* sample normal, which bends even a Gaussian log ratio.
    So fit a normal law to each sample, and move the scores to the quantiles of that mixture.
    """
    scores, shares = ndtri(ranks), prior * x_shares + (1 - prior) * y_shares
    for _ in range(5):
        scores = _standardise(scores, shares)
        laws = [_moments(scores, sample) for sample in (x_shares, y_shares)]
        (x_mean, x_spread), (y_mean, y_spread) = ((mean, max(spread, 0.1)) for mean, spread in laws)
        if abs(x_mean - y_mean) < 0.2 and abs(x_spread - y_spread) < 0.05:
            return scores  # the mixture is normal as it is
        grid = np.sort(np.concatenate([x_mean + x_spread * _GRID, y_mean + y_spread * _GRID]))
        mixture = prior * ndtr((grid - x_mean) / x_spread) + (1 - prior) * ndtr(
            (grid - y_mean) / y_spread
        )
        scores = np.interp(ranks, mixture, grid)
    return _standardise(scores, shares)


def _rank_scale(column: Array, pooled: Array, n: int, use_labels: bool) -> tuple[Scale, Array]:
    """Normal scores, and the share of the rows at each knot. `pooled` is the column, sorted."""
    size = len(pooled)
    edge = ndtri(0.5 / size)
    knots = np.unique(pooled[(ndtr(np.linspace(edge, -edge, KNOTS)) * size).astype(int)])
    below, up_to = np.searchsorted(pooled, knots), np.searchsorted(pooled, knots, "right")
    ranks = (below + up_to) / (2 * size)
    cell_ends = (up_to[:-1] + below[1:] - 1) // 2
    shares = (
        np.diff(np.searchsorted(pooled, pooled[cell_ends], "right"), prepend=0, append=size) / size
    )
    if use_labels and shares.max() < 0.25:
        counts = np.diff(
            np.searchsorted(np.sort(column[:n]), pooled[cell_ends], "right"), prepend=0, append=n
        )
        scores = _binormal_scores(
            ranks, counts / n, (shares * size - counts).round() / (size - n), n / size
        )
    else:
        scores = _standardise(ndtri(ranks), shares)
    return Scale(knots, scores), shares


def normal_scores(column: Array, n: int) -> Array:
    """The column, whose first n values are x, on the scale that makes both samples most normal."""
    return _rank_scale(column, np.sort(column), n, use_labels=True)[0](column)


def fit_scales(column: Array, n: int, use_labels: bool) -> list[Scale]:
    """The scales of a column whose first n values are x: none if constant, two if far from normal.

    The first makes the samples normal. The second is the column itself, standardised, with its
    extreme values pulled in; it serves alone if the two agree.
    """
    pooled = np.sort(column)
    if pooled[0] == pooled[-1]:
        return []
    ranked, shares = _rank_scale(column, pooled, n, use_labels)
    knots, scores, size = ranked.knots, ranked.scores, len(pooled)
    trim = 2 + size // 2000
    low, high = pooled[trim], pooled[-1 - trim]
    if low == high:
        return [ranked]
    ends = np.array([low - (high - low) / 5, high + (high - low) / 5])
    position = (np.clip(knots, *ends) - ends[0]) / (ends[1] - ends[0])
    mean, spread = _moments(position, shares)
    linear = Scale(ends, (np.array([0, 1]) - mean) / spread)
    # Ranks are noisy, so shrink towards the column's own scale by the share that noise explains.
    trust = (RANK_NOISE / size + 0.0005) / max(1 - shares @ (linear(knots) * scores), 1e-12)
    if trust >= 1:
        return [linear]
    blend = _standardise(trust * linear(knots) + (1 - trust) * scores, shares)
    return [Scale(knots, blend), linear] if trust < 0.2 else [Scale(knots, blend)]


def point_mass(column: Array) -> tuple[float, float] | None:
    """A value far commoner than any other, such as an imputed 0, and its share of the rows."""
    distinct, counts = np.unique(column, return_counts=True)
    if len(distinct) <= 20 or counts.max() < max(10, len(column) / 50):
        return None
    if counts.max() < 5 * np.sort(counts)[-2]:
        return None
    return distinct[counts.argmax()] + 0.0, counts.max() / len(column)  # never −0
