"""A mixture of the pooled rows, within whose clusters the columns are independent."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...._options import Array
from .em import fit_mixture, memberships

MAX_CLUSTERS = 14
MAX_VALUES = 6  # a column with no more is taken for a category
MIN_VARIANCE = 0.05


@dataclass(frozen=True)
class Clusters:
    """Each cluster's log density is `weights` times the sufficient statistics."""

    numeric: list[int]
    discrete: list[int]  # one entry for each value of each discrete coordinate
    values: Array
    weights: Array

    def statistics(self, z: Array) -> Array:
        numeric, indicators = z[self.numeric], z[self.discrete] == self.values[:, None]
        return np.vstack([np.ones_like(z[0]), numeric, numeric * numeric, indicators])

    def __call__(self, z: Array) -> Array:
        """The chance that each row belongs to each cluster."""
        return memberships(self.weights @ self.statistics(z))[0]


def _weights(sums: Array, average_row: Array, numeric: int) -> Array:
    """The M step. Each cluster gets one average row, so that none is empty."""
    counts, sums = np.split(sums + average_row, [1], axis=1)
    mean, square, chances = np.split(sums / counts, [numeric, 2 * numeric], axis=1)
    variance = np.maximum(square - mean**2, MIN_VARIANCE)
    constant = (mean**2 / variance + np.log(variance)).sum(axis=1, keepdims=True) / 2
    return np.hstack(
        [
            np.log(counts / counts.sum()) - constant,
            mean / variance,
            -0.5 / variance,
            np.log(chances),
        ]
    )


def _best_cut(z: Array, share: Array) -> tuple[float, Array]:
    """How far a cluster's top correlation eigenvalue exceeds chance, and the sides of that axis."""
    mass = share.sum() + 1
    centred = z - (z @ share / mass)[:, None]
    centred /= np.sqrt(np.square(centred) @ share / mass + MIN_VARIANCE)[:, None]
    values, vectors = np.linalg.eigh((centred * share) @ centred.T / mass)
    return mass * (values[-1] - (1 + (len(z) / mass) ** 0.5) ** 2), vectors[:, -1] @ centred > 0


def find_clusters(z: Array, rows: list[int], categories: list[int], main: Array) -> Clusters | None:
    """Cut the most correlated cluster in two for as long as that earns half of BIC's price.

    `rows` has one coordinate for each column, and cuts follow the principal axes of `main`.
    """
    values = {row: np.unique(z[row]) for row in rows}
    values = {row: v for row, v in values.items() if row in categories or len(v) <= MAX_VALUES}
    numeric = [row for row in rows if row not in values]
    discrete = [row for row in values for _ in values[row]]
    clusters = Clusters(numeric, discrete, np.hstack([[], *values.values()]), np.empty(0))
    statistics = clusters.statistics(z)
    price = (len(statistics) - len(values)) * np.log(z.shape[1]) / 4
    maximise = partial(_weights, average_row=statistics.mean(axis=1), numeric=len(numeric))
    likelihood, weights, shares = fit_mixture(statistics, np.ones_like(z[:1]), maximise)
    while len(shares) < MAX_CLUSTERS:
        excess, sides = zip(*(_best_cut(main, share) for share in shares), strict=True)
        k = int(np.argmax(excess))
        if excess[k] < 0:
            break
        halves = shares[k] * np.array([sides[k], ~sides[k]])
        trial = fit_mixture(statistics, np.vstack([np.delete(shares, k, axis=0), halves]), maximise)
        if trial[0] < likelihood + price:
            break
        likelihood, weights, shares = trial
    largest_first = np.argsort(-shares.sum(axis=1))
    return replace(clusters, weights=weights[largest_first]) if len(shares) > 1 else None
