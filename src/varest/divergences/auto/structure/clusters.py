"""A mixture of the pooled rows, within whose clusters the columns are independent."""

from dataclasses import dataclass, replace

import numpy as np

from ...._options import Array

MAX_CLUSTERS = 14
MAX_ITERATIONS = 20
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


def memberships(log_densities: Array) -> tuple[Array, float]:
    """The E step, with the log likelihood."""
    top = log_densities.max(axis=0)
    densities = np.exp(np.maximum(log_densities - top, -30))
    total = densities.sum(axis=0)
    return densities / total, float((top + np.log(total)).sum(dtype=float))


def _fit(statistics: Array, shares: Array, numeric: int) -> tuple[float, Array, Array]:
    """EM from these memberships. Returns the log likelihood, the weights and the memberships."""
    average_row, previous = statistics.mean(axis=1), -np.inf
    for _ in range(MAX_ITERATIONS):
        counts, sums = np.split(shares @ statistics.T + average_row, [1], axis=1)
        mean, square, chances = np.split(sums / counts, [numeric, 2 * numeric], axis=1)
        variance = np.maximum(square - mean**2, MIN_VARIANCE)
        constant = (mean**2 / variance + np.log(variance)).sum(axis=1, keepdims=True) / 2
        weights = np.hstack(
            [
                np.log(counts / counts.sum()) - constant,
                mean / variance,
                -0.5 / variance,
                np.log(chances),
            ]
        )
        shares, likelihood = memberships(weights @ statistics)
        if likelihood < previous + 0.5:
            break
        previous = likelihood
    return likelihood, weights, shares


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
    likelihood, weights, shares = _fit(statistics, np.ones_like(z[:1]), len(numeric))
    while len(shares) < MAX_CLUSTERS:
        excess, sides = zip(*(_best_cut(main, share) for share in shares), strict=True)
        k = int(np.argmax(excess))
        if excess[k] < 0:
            break
        halves = shares[k] * np.array([sides[k], ~sides[k]])
        trial = _fit(statistics, np.vstack([np.delete(shares, k, axis=0), halves]), len(numeric))
        if trial[0] < likelihood + price:
            break
        likelihood, weights, shares = trial
    largest_first = np.argsort(-shares.sum(axis=1))
    return replace(clusters, weights=weights[largest_first]) if len(shares) > 1 else None
