"""Propose the terms worth weighing, given what the current fit leaves unexplained."""

import math
from collections.abc import Callable
from functools import partial
from itertools import combinations

import numpy as np
from scipy.special import ndtr

from ..._options import Array
from .coordinates import INDICATED_LEVELS, MAX_LEVELS, Coordinates
from .evidence import MAX_ROTATED_FEATURES
from .terms import Basis, Cells, Gaussians, Levels, Linear, Mixed, Products, Slopes, Steps, Term

SINGLE_TERMS = 24
PAIR_TERMS = 60
SMOOTH_TERMS = 12
ROUGH_TERMS = 2
SURFACE_TERMS = 2
LEVEL_INTERACTIONS = 3
INTERACTING_CATEGORIES = 12
DENSE_QUADRATIC_COLUMNS = 20
SCREENED_COLUMNS = 100


def _strongest(scores: Array, count: int, threshold: float = -np.inf) -> Array:
    order = np.argsort(-scores, kind="stable")[:count]
    return order[scores[order] > threshold]


class Candidates:
    """The terms made so far, with their features on the pooled rows."""

    def __init__(self, coordinates: Coordinates, n: int, rng: np.random.Generator) -> None:
        self.coordinates, self.z = coordinates, coordinates.pooled
        self.n, rows = n, self.z.shape[1]
        self.size = int(np.clip(1.3 * math.sqrt(rows), 24, 160))
        self.sample = self.z[:, rng.permutation(rows)[: 2 * self.size]].T
        self.known: dict[tuple[str, tuple[int, ...]], tuple[Term, Array] | None] = {}
        self.proposed: dict[Term, Array] = {}

    def _offer(
        self, family: str, rivals: float, rows: list[int], make: Callable[[], Basis], name: str = ""
    ) -> None:
        key = family, tuple(rows)
        if key not in self.known:
            basis = make()
            features = basis(self.z)
            mean = features.mean(axis=1, keepdims=True)
            variance = float(np.square(features - mean).sum()) / self.z.shape[1]
            self.known[key] = None
            if variance > 1e-8:
                name = name or " × ".join(
                    dict.fromkeys(self.coordinates.names[row] for row in rows)
                )
                term = Term(f"{family}: {name}", family, rivals, rows, basis, mean, variance**-0.5)
                features -= mean
                features *= term.scale
                self.known[key] = term, features
        if entry := self.known[key]:
            self.proposed[entry[0]] = entry[1]

    def propose(self, residuals: Array, weights: Array, flexible: bool) -> dict[Term, Array]:
        """The terms in use, and new ones that correlate with the residuals."""
        self.proposed = {
            term: features for term, features in self.proposed.items() if term.variance
        }
        in_use = sorted(self.proposed, key=lambda term: -term.variance)
        self.residuals, self.weights = residuals.astype(np.float32), weights.astype(np.float32)
        self._offer_dense()
        self._offer_wide_shift()
        shortlist = self._offer_single_coordinates(in_use)
        self._offer_products(shortlist)
        if flexible:
            self._offer_curves()
            self._offer_surfaces(shortlist)
            self._offer_kernels(in_use)
            self._offer_residuals(shortlist)
            self._offer_level_interactions(shortlist)
        return self.proposed

    def unscreened(self) -> list[Term]:
        """Terms chosen without a look at the labels, as a permutation test needs."""
        main = self.coordinates.main
        self._offer_dense()
        self._offer_kernels([])
        if len(main) > MAX_ROTATED_FEATURES:
            self._offer("shift", 1, main, partial(Linear, main))
        for row in main + self.coordinates.derived:
            rivals = len(main) * (1 if row in main else 3)
            self._offer("linear", rivals, [row], partial(Linear, [row]))
            self._offer("quadratic", rivals, [row], partial(Products, [row], [row]))
            if len(main) <= SCREENED_COLUMNS:
                self._offer_smooth(row)
            if len(main) <= ROUGH_TERMS:
                self._offer_rough(row)
        for pair in combinations(main[:DENSE_QUADRATIC_COLUMNS], 2):
            self._offer_product(list(pair))
        return list(self.proposed)

    def _score(self, features: Array) -> Array:
        """Each feature's score statistic: χ² with one degree of freedom if it is not needed."""
        centred = features - (features @ self.weights)[:, None] / self.weights.sum()
        return np.square(centred @ self.residuals) / (
            np.square(centred, out=centred) @ self.weights + 1e-6
        )

    def _offer_dense(self) -> None:
        """Differences that are spread thinly over all columns."""
        main, raw, axes = self.coordinates.main, self.coordinates.raw, self.coordinates.axes
        for row, count in self.coordinates.levels.items():
            self._offer("levels", len(self.coordinates.levels), [row], partial(Levels, row, count))
        if len(main) < 2:
            return
        everything = "all columns"
        if len(main) <= MAX_ROTATED_FEATURES:
            self._offer("shift", 1, main, partial(Linear, main), everything)
        if raw != main and len(main) <= SCREENED_COLUMNS:
            self._offer("shift, own scale", 1, raw, partial(Linear, raw), everything)
        if len(main) <= MAX_ROTATED_FEATURES:
            self._offer("spread", 1, main, partial(Products, main, main), everything)
        if len(main) > 2:
            self._offer(
                "common shift", 1, main, partial(Mixed, main, np.ones((1, len(main)))), everything
            )
            self._offer(
                "common spread", 1, raw, partial(Products, raw, raw, summed=True), everything
            )
        self._offer("shift along axes", 1, axes, partial(Linear, axes), everything)
        self._offer("spread along axes", 1, axes, partial(Products, axes, axes), everything)
        leading = axes[:DENSE_QUADRATIC_COLUMNS]
        first, second = (np.take(leading, side).tolist() for side in np.triu_indices(len(leading)))
        self._offer("covariance", 1, leading, partial(Products, first, second), everything)

    def _offer_wide_shift(self) -> None:
        """A shift of hundreds of columns is costly to fit, so it needs a hint in the residuals."""
        main, coordinates = self.coordinates.main, self.coordinates
        if len(main) <= MAX_ROTATED_FEATURES:
            return
        shifts = (self.z @ self.residuals)[main] / np.sqrt(self.weights.sum())
        shifts -= np.median(shifts)  # cheaper terms explain a common shift, and a few large ones
        shifts[_strongest(np.abs(shifts), SINGLE_TERMS, 5)] = 0
        scores = np.square(coordinates.rotation @ shifts)
        hints = [
            (weights @ (scores / coordinates.variances - 1)) / np.sqrt(2 * weights @ weights)
            for weights in (coordinates.variances, np.ones(len(scores)))
        ]
        if max(hints) > 2:
            self._offer("shift", 1, main, partial(Mixed, main, coordinates.rotation), "all columns")

    def _offer_single_coordinates(self, in_use: list[Term]) -> list[int]:
        """Differences along one column or axis. Returns the columns most worth pairing."""
        coordinates = self.coordinates
        main, derived = coordinates.main, coordinates.derived
        own = sorted(set(coordinates.raw) - set(main))
        interest = np.zeros(len(self.z))
        for suffix, rows in (("", main), (", own scale", own), (" along an axis", derived)):
            if not rows:
                continue
            z, rivals = self.z[rows], len(rows) * (3 if suffix else 1)
            linear, square = self._score(z), self._score(z * z)
            interest[rows] = np.maximum(linear, square)
            for row in np.take(rows, _strongest(linear, SINGLE_TERMS)).tolist():
                self._offer("linear" + suffix, rivals, [row], partial(Linear, [row]))
            if rows is own:  # a parabola on a skewed scale extrapolates badly
                continue
            for row in np.take(rows, _strongest(square, SINGLE_TERMS)).tolist():
                self._offer("quadratic" + suffix, rivals, [row], partial(Products, [row], [row]))
        interest[[term.rows[0] for term in in_use if len(term.rows) == 1]] = np.inf
        return np.take(main, _strongest(interest[main], SCREENED_COLUMNS)).tolist()

    def _offer_curves(self) -> None:
        """Any function of one column or axis: smooth, wavy, or with jumps."""
        rows = self.coordinates.main + self.coordinates.derived
        coarse, fine = np.array([self._binned_scores(self.z[row]) for row in rows]).T
        for row in np.take(rows, _strongest(coarse, SMOOTH_TERMS)).tolist():
            self._offer_smooth(row)
        for row in np.take(rows, _strongest(fine, ROUGH_TERMS)).tolist():
            self._offer_rough(row)

    def _offer_smooth(self, row: int) -> None:
        main, grid = self.coordinates.main, np.linspace(-3.2, 3.2, 17)[:, None]
        rivals = len(main) * (1 if row in main else 3)
        self._offer("smooth", rivals, [row], partial(Gaussians.through, [row], grid, 0.8, 10))

    def _offer_rough(self, row: int) -> None:
        rivals, grid = (
            2 * len(self.coordinates.main + self.coordinates.derived),
            np.linspace(-3, 3, 41)[:, None],
        )
        self._offer("rough", rivals, [row], partial(self._steps, row, self.z[row]))
        self._offer("wavy", rivals, [row], partial(Gaussians.through, [row], grid, 0.25, 30))

    def _binned_scores(self, coordinate: Array) -> list[float]:
        """χ² statistics of the residuals over 8 and over 32 bins."""
        bins = np.clip(coordinate * 7 + 16, 0, 31).astype(np.intp)
        sums, weights = (np.bincount(bins, values, 32) for values in (self.residuals, self.weights))
        return [
            float(
                (
                    sums.reshape(-1, merged).sum(axis=1) ** 2
                    / (weights.reshape(-1, merged).sum(axis=1) + 1)
                ).sum()
            )
            for merged in (4, 1)
        ]

    def _steps(self, row: int, values: Array) -> Steps:
        ordered = np.sort(values)
        places = (ndtr(np.linspace(-2.3, 2.3, self.size)) * (len(ordered) - 1)).astype(int)
        lower = np.unique(ordered[places])
        upper = ordered[np.minimum(np.searchsorted(ordered, lower, "right"), len(ordered) - 1)]
        return Steps(row, (lower + upper) / 2)

    def _pair_scores(self, left: Array, right: Array) -> Array:
        information = (left * left * self.weights) @ (right * right).T
        return np.square((left * self.residuals) @ right.T) / (information + 1e-6)

    def _best_pairs(
        self, rows: list[int], scores: Array, count: int, threshold: float
    ) -> list[list[int]]:
        pairs = np.stack(np.triu_indices(len(rows), 1))
        best = pairs.T[_strongest(scores[*pairs], count, threshold)]
        return [sorted(pair) for pair in np.take(rows, best).tolist()]

    def _offer_products(self, rows: list[int]) -> None:
        """Differences in the correlation of two columns."""
        z = self.z[rows]
        for pair in self._best_pairs(rows, self._pair_scores(z, z), PAIR_TERMS, 1):
            self._offer_product(pair)

    def _offer_product(self, pair: list[int]) -> None:
        rivals = math.comb(len(self.coordinates.main), 2)
        self._offer("product", rivals, pair, partial(Products, pair[:1], pair[1:]))

    def _offer_surfaces(self, rows: list[int]) -> None:
        """Any smooth function of two columns, screened by products with a bell curve of each."""
        if len(rows) < 3:
            return
        z, rivals = self.z[rows], math.comb(len(self.coordinates.main), 2)
        bent = np.exp(-z * z / 2)
        bent -= bent.mean(axis=1, keepdims=True)
        mixed = self._pair_scores(z, bent)
        for pair in self._best_pairs(
            rows, mixed + mixed.T + self._pair_scores(bent, bent), SURFACE_TERMS, 10
        ):
            self._offer_kernel("surface", rivals, pair, (1.2, 0.6))

    def _offer_residuals(self, rows: list[int]) -> None:
        """Any function of b − βa, for the two columns whose correlation differs most.

        If b is βa plus noise in x, the edges of that noise are straight lines in these columns.
        """
        own = dict(zip(self.coordinates.main, self.coordinates.raw, strict=True))
        rows = [own[row] for row in rows[:DENSE_QUADRATIC_COLUMNS]]
        on_x, on_y = self.z[rows, : self.n], self.z[rows, self.n :]
        change = np.abs(np.atleast_2d(np.cov(on_x) - np.cov(on_y)))
        for pair in self._best_pairs(rows, change, 1, 0.3):
            for a, b in (pair, pair[::-1]):
                moments = np.cov(self.z[[a, b], : self.n]) + 1e-6 * np.eye(2)
                mixing = np.array([[-moments[0, 1] / moments[0, 0], 1]])
                steps = self._steps(0, (mixing @ self.z[[a, b]])[0])
                self._offer("band", 2 * len(rows), [a, b], partial(Mixed, [a, b], mixing, steps))

    def _offer_level_interactions(self, rows: list[int]) -> None:
        """Interactions of categories that have too many levels for an indicator each."""
        levels = self.coordinates.levels
        many = [row for row, count in levels.items() if count > INDICATED_LEVELS][
            :INTERACTING_CATEGORIES
        ]
        numbers = {row: self.z[row].astype(np.intp) + 1 for row in levels}
        rivals, found = len(many) * (len(rows) + len(levels)), []
        for row in many:
            for other in rows[:DENSE_QUADRATIC_COLUMNS]:
                slopes = partial(Slopes, Levels(row, levels[row]), other)
                found.append(
                    (self._group_score(numbers[row], self.z[other]), "slopes", [row, other], slopes)
                )
            for other in levels:
                if other > row or other not in many:
                    cells = partial(self._cells, [row, other])
                    pairs = numbers[row] * (levels[other] + 1) + numbers[other]
                    found.append(
                        (self._group_score(pairs, np.ones(1)), "cells", [row, other], cells)
                    )
        for score, family, pair, make in sorted(found, key=lambda entry: -entry[0])[
            :LEVEL_INTERACTIONS
        ]:
            if score > 3:
                self._offer(family, rivals, pair, make)

    def _group_score(self, groups: Array, values: Array) -> float:
        """The χ² statistic for one coefficient of `values` in each group, as a z-score."""
        information = np.bincount(groups, self.weights * values**2)
        squares = np.bincount(groups, self.residuals * values) ** 2 / (information + 1)
        expected = information / (information + 1)
        return float((squares - expected).sum() / np.sqrt(2 * expected @ expected + 1))

    def _cells(self, rows: list[int]) -> Cells:
        cells, counts = np.unique(self.z[rows], axis=1, return_counts=True)
        return Cells(rows, cells[:, _strongest(counts, MAX_LEVELS)])

    def _offer_kernels(self, in_use: list[Term]) -> None:
        """Any smooth function: of all columns, and of those that have proved to matter."""
        main, axes = self.coordinates.main, self.coordinates.axes
        if len(main) < 2:
            return
        widths = (1.2, 0.6, 0.3) if len(main) == 2 else (1.2, 0.6) if len(main) < 7 else (1,)
        self._offer_kernel(
            "kernel", 1, main if len(main) <= len(axes) + 8 else axes, widths, "all columns"
        )
        found = [
            row for term in in_use if term.chance > 0.5 and len(term.rows) < 3 for row in term.rows
        ]
        found = [row for row in dict.fromkeys(found) if row not in self.coordinates.levels][:5]
        if len(found) > 1 and set(found) != set(main):
            self._offer_kernel("joint", 2, sorted(found), (1.2, 0.6))

    def _offer_kernel(
        self, family: str, rivals: float, rows: list[int], widths: tuple[float, ...], name: str = ""
    ) -> None:
        for width, label in zip(widths, ("", "fine ", "finest "), strict=False):
            make = partial(
                Gaussians.through,
                rows,
                self.sample[:, rows],
                width * math.sqrt(len(rows) / 2),
                self.size,
            )
            self._offer(label + family, rivals * len(widths), rows, make, name)
