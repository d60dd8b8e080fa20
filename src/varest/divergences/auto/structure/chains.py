"""Columns that respond along curves to other columns, as in a chain of causes.

Each is a sum of curves in its parents, plus an innovation. The innovations are independent, so
the log ratio is often simple in them when it is not in the columns. The graph only has to
describe the pooled rows; it says nothing sure about causes.
"""

from functools import cache

import numpy as np
from scipy.linalg import solve_triangular

from ...._options import Array
from ..terms import Gaussians
from .relations import MIN_UNEXPLAINED, Residual, regress

MAX_PARENTS = 4
LINE_SPREAD, CURVE_SPREAD = 2.2, 4.5  # of a coefficient's prior, in units of the noise
OCCAM = 0.7  # a needless parent costs little here, so charge less than the evidence would


@cache
def response_curve() -> Gaussians:
    return Gaussians.through([0], np.linspace(-3.6, 3.6, 19)[:, None], 0.8, 12)


def _log_stretch(scores: Array, own: Array) -> float:
    """The mean log slope of a column's normal scores against its own scale."""
    gaps = np.diff(np.quantile([scores, own], np.linspace(0.01, 0.99, 15), axis=1), axis=0)
    return float(np.log(gaps + 1e-3).mean(axis=0) @ [1, -1])


class _Regressions:
    """Any column on lines and curves in any others. `scales` has the two rows of each column."""

    def __init__(self, z: Array, scales: Array) -> None:
        curves = (CURVE_SPREAD * response_curve()(z[rows[:1]]) for rows in scales)
        features = np.hstack([LINE_SPREAD * z[scales], np.array([*curves], float)])
        self.positions = np.arange(features[..., 0].size).reshape(len(scales), -1)
        flat = np.concatenate(features - features.mean(axis=2, keepdims=True))
        self.gram, self.size = flat @ flat.T, z.shape[1]
        self.jacobians = np.array([[_log_stretch(*z[rows]), 0] for rows in scales])

    def evidence(self, child: int, parents: Array) -> Array:
        """The log evidence for these parents, with the child on either of its scales."""
        used, own = self.positions[parents].ravel(), self.positions[child, :2]
        root = np.linalg.cholesky(self.gram[used[:, None], used] + np.eye(len(used)))
        explained = solve_triangular(root, self.gram[used[:, None], own], lower=True)
        left = (self.gram[own, own] - np.square(explained).sum(axis=0)) / LINE_SPREAD**2
        fit = self.size * (self.jacobians[child] - np.log(left / self.size + 1e-3) / 2)
        price = OCCAM * np.log(root.diagonal()).sum() + parents.sum() * np.log(len(parents))
        return np.asarray(fit - price)

    def gains(self, child: int, parents: Array) -> Array:
        """What adding each other column to the parents, or dropping it from them, would gain."""
        trials = parents ^ np.eye(len(parents), dtype=bool)
        after = [
            -np.inf
            if trial[child] or trial.sum() > MAX_PARENTS
            else self.evidence(child, trial).max()
            for trial in trials
        ]
        return np.asarray(after - self.evidence(child, parents).max())


def _climb(regressions: _Regressions, count: int) -> Array:
    """Add, drop or reverse the best edge until none helps. Row i marks the parents of column i."""
    graph, identity = np.zeros((count, count), bool), np.eye(count, dtype=bool)
    gains = np.array([regressions.gains(child, graph[child]) for child in range(count)])
    while True:
        ancestors = np.linalg.matrix_power(graph | identity, count)
        detours = graph @ (ancestors & ~identity)
        toggles = np.where(ancestors.T, -np.inf, gains)  # no move may close a cycle
        moves = np.array([toggles, np.where(graph & ~detours, gains + gains.T, -np.inf)])
        if moves.max() < 0.01:
            return graph
        reverse, child, parent = np.unravel_index(moves.argmax(), moves.shape)
        for row, column in [(child, parent), (parent, child)][: 1 + reverse]:
            graph[row, column] ^= True
            gains[row] = regressions.gains(int(row), graph[row])


def find_chain(z: Array, scales: Array) -> list[Residual]:
    """The innovation of each column that has parents, on the scale that suits it.

    `scales` has two rows of z for each numeric column: its normal scores and its own scale.
    """
    regressions, found = _Regressions(z, scales), []
    for child, parents in enumerate(_climb(regressions, len(scales))):
        if parents.any():
            target = scales[child, regressions.evidence(child, parents).argmax()]
            curves = [response_curve().on([row]) for row in scales[parents, 0].tolist()]
            found.append(regress(z, int(target), np.unique(scales[parents]).tolist(), curves))
    return [residual for residual in found if residual(z).var() > MIN_UNEXPLAINED]
