"""A mixture of normal laws for the pooled rows, each with its own correlations.

Clusters of independent columns slice such a law into many pieces, so start there and merge.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...._options import Array
from .em import fit_mixture, memberships

MAX_COLUMNS = 20
ITERATIONS_PER_MERGE = 4
RIDGE = 0.003


def _statistics(z: Array) -> Array:
    """1, z and the products of its coordinates, in which a normal log density is linear."""
    first, second = np.triu_indices(len(z))
    return np.vstack([np.ones_like(z[0]), z, z[first] * z[second]])


@dataclass(frozen=True)
class Ellipses:
    rows: list[int]
    counts: Array
    centres: Array
    covariances: Array

    @classmethod
    def of(cls, rows: list[int], sums: Array, clusters: int) -> "Ellipses":
        """From sums of the statistics, shrunk to the covariance within the first `clusters`."""
        d, (first, second) = len(rows), np.triu_indices(len(rows))
        counts = sums[:, 0] + 1e-3
        centres, scatter = sums[:, 1 : d + 1] / counts[:, None], np.empty((len(sums), d, d))
        scatter[:, first, second] = scatter[:, second, first] = sums[:, d + 1 :]
        scatter -= np.einsum("k,ki,kj->kij", counts, centres, centres)
        within = scatter[:clusters].sum(axis=0) / counts[:clusters].sum()
        covariances = (scatter + (d + 2) * within) / (counts + d + 2)[:, None, None]
        return cls(rows, counts, centres, covariances + RIDGE * np.eye(d))

    def log_heights(self) -> Array:
        """Each cluster's log density at its centre, up to a constant."""
        return np.asarray(np.log(self.counts) - np.linalg.slogdet(self.covariances)[1] / 2)

    @cached_property
    def weights(self) -> Array:
        """Each cluster's log density is these times the statistics."""
        precisions = np.linalg.inv(self.covariances)
        first, second = np.triu_indices(len(self.rows))
        slopes = np.einsum("kij,kj->ki", precisions, self.centres)
        constants = self.log_heights() - (slopes * self.centres).sum(axis=1) / 2
        curvatures = -precisions[:, first, second] / (1 + (first == second))
        return np.column_stack([constants, slopes, curvatures])

    def __call__(self, z: Array) -> Array:
        """The chance that each row belongs to each cluster."""
        return memberships(self.weights @ _statistics(z[self.rows]))[0]


def _merge(rows: list[int], statistics: Array, shares: Array) -> Array:
    """Join the two clusters whose rows lose the least likelihood by sharing one law."""
    sums, count = shares @ statistics.T, len(shares)
    first, second = np.triu_indices(count, 1)
    trials = Ellipses.of(rows, np.vstack([sums, sums[first] + sums[second]]), count)
    alone, joined = np.split(trials.counts * trials.log_heights(), [count])
    best = np.argmax(joined - alone[first] - alone[second])
    pair = [first[best], second[best]]
    return np.vstack([np.delete(shares, pair, axis=0), shares[pair].sum(axis=0)])


def find_ellipses(z: Array, rows: list[int], shares: Array) -> Ellipses | None:
    """Merge down to one cluster, and keep the stage that is best at half of BIC's price."""
    if not 1 < len(rows) <= MAX_COLUMNS:
        return None

    def maximise(sums: Array) -> Array:
        return Ellipses.of(rows, sums, len(sums)).weights

    statistics = _statistics(z[rows].astype(float))
    price, best = len(statistics) * np.log(z.shape[1]) / 4, (-np.inf, shares)
    for count in range(len(shares), 0, -1):
        likelihood, _, shares = fit_mixture(statistics, shares, maximise, ITERATIONS_PER_MERGE)
        best = max(best, (likelihood - price * count, shares), key=lambda stage: stage[0])
        if count > 1:
            shares = _merge(rows, statistics, shares)
    if len(best[1]) == 1:
        return None
    sums = fit_mixture(statistics, best[1], maximise)[2] @ statistics.T
    return Ellipses.of(rows, sums[np.argsort(-sums[:, 0])], len(sums))
