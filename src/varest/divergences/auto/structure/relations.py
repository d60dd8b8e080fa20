"""What is left of a column once the others have predicted it.

Where one column follows another closely, a small change in their relation is a large divergence.
It is hard to see in the columns, and plain in the residual.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...._options import Array
from ..screening import best_pairs, strongest
from ..terms import Basis, Gaussians, Products

MAX_RESIDUALS = 10
MAX_CURVES, MAX_PRODUCTS = 3, 3
MIN_EXPLAINED = 0.25
# With less left than this, a column is a function of the others, and the rest is the fit's error.
MIN_UNEXPLAINED = 2e-3
RIDGE = 1e-4


@dataclass(frozen=True)
class Residual:
    """A coordinate, less a line in some others, and curves in a few or their products."""

    target: int
    lines: list[int]
    curves: Sequence[Basis]
    coefficients: Array

    def __call__(self, z: Array) -> Array:
        return z[self.target] - self.coefficients @ _predictors(z, self.lines, self.curves)


def _predictors(z: Array, lines: list[int], curves: Sequence[Basis]) -> Array:
    return np.vstack([np.ones_like(z[0]), z[lines], *(curve(z) for curve in curves)])


def _linear_residuals(z: Array, columns: Array) -> Array:
    """Each row's residual on those of other columns: (Θ_gg)⁻¹Θ_g z, for the precision matrix Θ."""
    z = z - z.mean(axis=1, keepdims=True)
    precision = np.linalg.inv(np.cov(z) + RIDGE * np.eye(len(z)))
    own = precision * (columns[:, None] == columns)
    return np.linalg.solve(own, precision).astype(np.float32) @ z


def _explained(features: Array, residuals: Array) -> Array:
    """The variance of each residual that a regression on the features explains."""
    crossed = features @ residuals.T
    slopes = np.linalg.solve(features @ features.T + np.eye(len(features)), crossed)
    return (slopes * crossed).sum(axis=0) / features.shape[1]


def regress(z: Array, target: int, lines: list[int], curves: Sequence[Basis]) -> Residual:
    predictors = _predictors(z, lines, curves).astype(float)
    gram = predictors @ predictors.T + RIDGE * z.shape[1] * np.eye(len(predictors))
    coefficients = np.linalg.solve(gram, predictors @ z[target])
    return Residual(target, lines, curves, coefficients.astype(np.float32))


def _best_product(z: Array, residuals: Array, allowed: Array) -> Array:
    """The most variance of each residual that a product of two allowed coordinates explains."""
    first, second = np.triu_indices(len(z), 1)
    products = z[first] * z[second]
    explained = np.square(residuals @ products.T) / (np.vecdot(products, products) + 1)
    explained *= allowed[:, first] & allowed[:, second]
    return np.maximum(explained.max(axis=1) - 25 * residuals.var(axis=1), 0) / z.shape[1]


def _products(z: Array, rows: list[int], residual: Array) -> Products | None:
    """The products of two coordinates that the residual clearly follows."""
    weighted = z[rows] * residual
    scores = np.square(weighted @ z[rows].T) / (np.square(weighted) @ np.square(z[rows]).T + 1)
    pairs = best_pairs(rows, scores, MAX_PRODUCTS, 10 + 2 * np.log(1 + math.comb(len(rows), 2)))
    return Products(*np.transpose(pairs).tolist()) if pairs else None


def find_residuals(z: Array, main: list[int], raw: list[int], columns: Array) -> list[Residual]:
    """The residuals of the best predicted columns, each on the scale where it is predicted best.

    `columns` says which column of the table each coordinate comes from.
    """
    rows, size = np.union1d(main, raw), z.shape[1]
    if size < 3 * len(rows):
        return []
    residuals = _linear_residuals(z[rows], columns[rows])
    left = residuals.var(axis=1)
    curve = Gaussians.through([0], np.linspace(-3.2, 3.2, 21)[:, None], 0.4, 18)
    # The share of each linear residual that a curve in each column explains, beyond chance.
    gains = np.array([_explained(curve(z[[row]]), residuals) for row in main]) / (left + RIDGE)
    gains -= len(curve.mixing) / size
    gains[(columns[main][:, None] == columns[rows]) | (gains < 0.05 + 25 / size)] = 0
    by_product = _best_product(z[main], residuals, columns[main] != columns[rows][:, None])
    best_gains = np.maximum(gains.max(axis=0), by_product / (left + RIDGE))
    promise = 1 - left * (size / (size - len(rows)) - best_gains)
    promise[left < MIN_UNEXPLAINED] = 0
    found = []
    for position in strongest(promise, 2 * MAX_RESIDUALS, MIN_EXPLAINED):
        target = int(rows[position])
        lines = rows[columns[rows] != columns[target]].tolist()
        curves = [curve.on([main[k]]) for k in strongest(gains[:, position], MAX_CURVES, 0)]
        residual = regress(z, target, lines, curves)
        if products := _products(z, [row for row in main if row in lines], residual(z)):
            residual = regress(z, target, lines, [*curves, products])
        found.append((float(residual(z).var()), residual))
    best: dict[int, Residual] = {}
    for unexplained, residual in sorted(found, key=lambda entry: entry[0]):
        if unexplained > MIN_UNEXPLAINED:
            best.setdefault(columns[residual.target], residual)
    return list(best.values())[:MAX_RESIDUALS]
