"""Cheap score statistics: how much of the current residuals a feature could explain."""

import math

import numpy as np

from ..._options import Array


def beyond_chance(freedom: int, deviations: float) -> float:
    """A threshold for a χ² statistic."""
    return freedom + deviations * math.sqrt(2 * freedom)


def strongest(scores: Array, count: int, threshold: float = -np.inf) -> Array:
    """The positions of up to `count` scores above the threshold, highest first."""
    order = np.argsort(-scores, kind="stable")[:count]
    return order[scores[order] > threshold]


def best_rows(rows: list[int], scores: Array, count: int, threshold: float = -np.inf) -> list[int]:
    return [rows[position] for position in strongest(scores, count, threshold)]


def best_pairs(rows: list[int], scores: Array, count: int, threshold: float) -> list[list[int]]:
    pairs = np.stack(np.triu_indices(len(rows), 1))
    best = pairs.T[strongest(scores[*pairs], count, threshold)]
    return [sorted([rows[a], rows[b]]) for a, b in best]


class Screen:
    """The residuals and weights of a logistic fit. Features are rows, as everywhere."""

    def __init__(self, residuals: Array, weights: Array) -> None:
        self.residuals, self.weights = residuals.astype(np.float32), weights.astype(np.float32)

    def singles(self, features: Array) -> Array:
        """For each feature: χ² with one degree of freedom if it is not needed."""
        centred = features - (features @ self.weights)[:, None] / self.weights.sum()
        score = centred @ self.residuals
        return score**2 / (np.square(centred, out=centred) @ self.weights + 1e-6)

    def products(self, left: Array, right: Array) -> Array:
        """The same for each product of one feature from either side."""
        information = (left * left * self.weights) @ (right * right).T
        return np.square((left * self.residuals) @ right.T) / (information + 1e-6)

    def curves(self, coordinate: Array) -> tuple[float, float]:
        """χ² over 8 and over 32 bins of a coordinate."""
        bins = np.clip(coordinate * 7 + 16, 0, 31).astype(np.intp)
        fine = np.array([np.bincount(bins, side, 32) for side in (self.residuals, self.weights)])
        coarse = fine.reshape(2, 8, 4).sum(axis=2)
        return (coarse[0] ** 2 / (coarse[1] + 1)).sum(), (fine[0] ** 2 / (fine[1] + 1)).sum()

    def jumps(self, bins: Array, edges: int) -> Array:
        """χ² for a step at each edge between the bins."""
        score, weight = (
            np.bincount(bins, side, edges + 1).cumsum() for side in (self.residuals, self.weights)
        )
        share = weight[:-1] / weight[-1]
        return (score[:-1] - share * score[-1]) ** 2 / (weight[:-1] * (1 - share) + 0.25)

    def groups(self, numbers: Array, values: Array | float = 1.0) -> float:
        """χ² for one coefficient of `values` in each group, as a z-score."""
        information = np.bincount(numbers, self.weights * values**2)
        squares = np.bincount(numbers, self.residuals * values) ** 2 / (information + 1)
        expected = information / (information + 1)
        return float((squares - expected).sum() / np.sqrt(2 * expected @ expected + 1))

    def shifts(self, coordinates: Array) -> Array:
        """The signed z-score of each standardised coordinate."""
        return coordinates @ self.residuals / np.sqrt(self.weights.sum())
