"""The kinds of term, and how many rivals each has. None is fitted to the labels."""

import math
from collections.abc import Callable
from functools import cached_property, partial
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from ..._options import Array
from .coordinates import MAX_LEVELS, Coordinates
from .evidence import MAX_ROTATED_FEATURES
from .screening import strongest
from .shapes import bell, common_curve, excess, kurtosis, skew
from .structure.links import find_links
from .terms import (
    Basis,
    Cells,
    Common,
    Gaussians,
    Levels,
    Linear,
    Mixed,
    Products,
    Shaped,
    Steps,
    Term,
    Times,
)

FEW_COLUMNS = 20  # all their pairs can be afforded
MANY_COLUMNS = 100
LEVEL_FEATURES = 1_500
CHAIN_RIVALS = 6  # clusters pass for curves too, so a chain is often found where none is needed
EVERYTHING = "all columns"


class Links(NamedTuple):
    first: list[int]
    second: list[int]
    strengths: Array


class Catalogue:
    """Makes each term once, and collects those on offer with their features on the pooled rows."""

    def __init__(self, coordinates: Coordinates, rng: np.random.Generator) -> None:
        self.coordinates, self.z, self.main = coordinates, coordinates.pooled, coordinates.main
        self.structure = coordinates.structure
        self.size = int(np.clip(1.3 * math.sqrt(self.z.shape[1]), 24, 160))  # of a flexible term
        self.centres = self.z[:, rng.permutation(self.z.shape[1])[: 2 * self.size]].T
        self.made: dict[tuple[str, tuple[int, ...], str], tuple[Term, Array] | None] = {}
        self.offered: dict[Term, Array] = {}
        self.links: dict[Basis, Links | None] = {}  # by the shape in which columns are compared

    def offer(
        self, family: str, rivals: float, rows: list[int], make: Callable[[], Basis], name: str = ""
    ) -> None:
        key = family, tuple(rows), name
        if key not in self.made:
            basis = make()
            features = basis(self.z)
            mean = features.mean(axis=1, keepdims=True)
            features -= mean
            variance = float(np.square(features).sum()) / self.z.shape[1]
            self.made[key] = None
            if variance > 1e-8:
                names = dict.fromkeys(self.coordinates.names[row] for row in rows)
                title = f"{family}: {name or ' × '.join(names)}"
                features *= variance**-0.5
                self.made[key] = (
                    Term(title, family, rivals, rows, basis, mean, variance**-0.5),
                    features,
                )
        if entry := self.made[key]:
            self.offered[entry[0]] = entry[1]

    def dense(self) -> None:
        """Differences that are spread thinly over all columns."""
        main, raw, axes = self.main, self.coordinates.raw, self.coordinates.axes
        if len(main) < 2:
            return
        affordable, leading = len(main) <= MAX_ROTATED_FEATURES, axes[:FEW_COLUMNS]
        ones = np.ones(len(main))
        first, second = (np.take(leading, side).tolist() for side in np.triu_indices(len(leading)))
        for wanted, family, rows, make in (
            (affordable, "shift", main, partial(Linear, main)),
            (
                raw != main and len(main) <= MANY_COLUMNS,
                "shift, own scale",
                raw,
                partial(Linear, raw),
            ),
            (affordable, "spread", main, partial(Products, main, main)),
            (len(main) > 2, "common shift", main, partial(Common, Linear(main), ones)),
            (len(main) > 2, "common spread", raw, partial(Common, Products(raw, raw), ones)),
            (True, "shift along axes", axes, partial(Linear, axes)),
            (True, "spread along axes", axes, partial(Products, axes, axes)),
            (True, "covariance", leading, partial(Products, first, second)),
        ):
            if wanted:
                self.offer(family, 1, rows, make, EVERYTHING)
        if chain := self.structure.chain:
            self.everywhere("shift of innovations", CHAIN_RIVALS, chain, Linear(chain))
            self.everywhere("spread of innovations", CHAIN_RIVALS, chain, Products(chain, chain))

    def damped(self) -> None:
        """The differences between two multivariate Student laws."""
        if not (student := self.structure.student):
            return
        rows, damping = student.rows, self.structure.damping
        self.everywhere("tail weight", 2, damping, Linear(damping))
        white, count = partial(Mixed, rows, student.whitening), len(rows)
        bases: dict[str, Basis] = {
            "shift": Linear(rows),
            "spread": white(Products([*range(count)], [*range(count)])),
        }
        if count <= FEW_COLUMNS:
            bases["covariance"] = white(Products(*np.array(np.triu_indices(count)).tolist()))
        for family, basis in bases.items():
            self.everywhere(f"damped {family}", 2, rows, Times(Linear(damping[:1]), basis))
        if linked := self._damped_links:
            basis = Times(Linear(damping[:1]), Products(linked.first, linked.second))
            self._each_or_common("damped dependence", 2, basis, linked.strengths)

    def subtle(self) -> None:
        """Thinly spread differences in the residuals, the columns' shapes, and linked pairs."""
        main, residuals = self.main, self.structure.residuals
        if len(residuals) > 1:
            self.everywhere("shift of residuals", 2, residuals, Linear(residuals))
            self.everywhere("spread of residuals", 2, residuals, Products(residuals, residuals))
        if not 2 < len(main) <= MANY_COLUMNS:
            return
        self.everywhere("common curve", 1, main, Shaped(main, common_curve))
        for family, shape in (("skew", skew), ("kurtosis", kurtosis)):
            self._each_or_common(family, 2, Shaped(main, shape), np.ones(len(main)))
        for family, rivals, link in (("dependence", 1, np.asarray), ("joint spread", 2, bell)):
            if link not in self.links:
                self.links[link] = self._find_links(main, link(self.z[main]))
            if linked := self.links[link]:
                basis = Times(Shaped(linked.first, link), Shaped(linked.second, link))
                self._each_or_common(family, rivals, basis, linked.strengths)
        if linked := self.links[bell]:
            # One column's variance follows the other's size, as in a series of returns.
            both, partners = linked.first + linked.second, linked.second + linked.first
            basis = Times(Shaped(both, excess), Shaped(partners, bell))
            self._each_or_common("volatility", 2, basis, np.tile(linked.strengths, 2))

    @cached_property
    def _damped_links(self) -> Links | None:
        if not (student := self.structure.student):
            return None
        damping = self.z[self.structure.damping[0]]
        return self._find_links(student.rows, self.z[student.rows] * np.sqrt(damping))

    def _find_links(self, rows: list[int], values: Array) -> Links | None:
        """Each sample is centred first, or a shift alone would link all the columns it moves."""
        parts = (values[:, sample] for sample in self.coordinates.samples)
        centred = np.hstack([part - part.mean(axis=1, keepdims=True) for part in parts])
        first, second, strengths = find_links(centred)
        if len(strengths) <= 2:
            return None
        return Links(np.take(rows, first).tolist(), np.take(rows, second).tolist(), strengths)

    def everywhere(self, family: str, rivals: float, rows: list[int], basis: Basis) -> None:
        """Offer a term that is named for all columns."""
        self.offer(family, rivals, rows, lambda: basis, EVERYTHING)

    def _each_or_common(self, family: str, rivals: float, basis: Basis, weights: Array) -> None:
        self.everywhere(family, rivals, self.main, basis)
        self.everywhere(f"common {family}", rivals, self.main, Common(basis, weights))

    def levels(self, rows: list[int]) -> None:
        """A value for each level, for as many of these categories as can be afforded."""
        counts = [self.coordinates.levels[row] for row in rows]
        for row, count, total in zip(rows, counts, np.cumsum(counts), strict=True):
            if total <= LEVEL_FEATURES:
                self.offer("levels", len(rows), [row], partial(Levels, row, count))

    def product(self, pair: list[int]) -> None:
        rivals = math.comb(len(self.main), 2)
        self.offer("product", rivals, pair, partial(Products, pair[:1], pair[1:]))

    def smooth(self, row: int) -> None:
        rivals, grid = len(self.main) * (1 if row in self.main else 3), np.linspace(-3.2, 3.2, 17)
        self.offer(
            "smooth", rivals, [row], partial(Gaussians.through, [row], grid[:, None], 0.8, 10)
        )

    def rough(self, row: int) -> None:
        rivals, grid = 2 * len(self.main + self.coordinates.derived), np.linspace(-3, 3, 41)
        self.offer("rough", rivals, [row], partial(self.steps, row, self.z[row]))
        self.offer(
            "wavy", rivals, [row], partial(Gaussians.through, [row], grid[:, None], 0.25, 30)
        )

    def kernels(
        self, family: str, rivals: float, rows: list[int], widths: tuple[float, ...], name: str = ""
    ) -> None:
        """Any smooth function of some coordinates, at each of up to three widths."""
        for width, label in zip(widths, ("", "fine ", "finest "), strict=False):
            length = width * math.sqrt(len(rows) / 2)
            make = partial(Gaussians.through, rows, self.centres[:, rows], length, self.size)
            self.offer(label + family, rivals * len(widths), rows, make, name)

    def whole_kernels(self) -> None:
        count, axes = len(self.main), self.coordinates.axes
        if count > 1:
            widths = (1.2, 0.6, 0.3) if count == 2 else (1.2, 0.6) if count < 7 else (1,)
            self.kernels(
                "kernel", 1, self.main if count <= len(axes) + 8 else axes, widths, EVERYTHING
            )

    def steps(self, row: int, values: Array, fineness: int = 1) -> Steps:
        """Steps in gaps between values, closer in rank towards the tails.

        Equal rows can differ by rounding, which follows their position and so their label. A step
        must never part them.
        """
        ordered = np.sort(values).astype(float)
        gaps = np.append(np.flatnonzero(np.diff(ordered) > 1e-4), len(ordered) - 1)
        ranks = ndtr(np.linspace(-2.3, 2.3, fineness * self.size))
        places = (ranks * (len(ordered) - 1)).astype(int)
        chosen = np.unique(gaps[np.searchsorted(gaps, places)])
        return Steps(row, (ordered[chosen] + np.append(ordered, np.inf)[chosen + 1]) / 2)

    def cells(self, rows: list[int]) -> Cells:
        cells, counts = np.unique(self.z[rows], axis=1, return_counts=True)
        return Cells(rows, cells[:, strongest(counts, MAX_LEVELS)])

    def unscreened(self) -> list[Term]:
        """A fixed choice of terms, as a permutation test needs."""
        main = self.main
        self.levels(list(self.coordinates.levels))
        self.dense()
        self.damped()
        self.subtle()
        self.whole_kernels()
        self.offer("shift", 1, main, partial(Linear, main), EVERYTHING)
        for row in main + self.coordinates.derived:
            rivals = len(main) * (1 if row in main else 3)
            self.offer("linear", rivals, [row], partial(Linear, [row]))
            self.offer("quadratic", rivals, [row], partial(Products, [row], [row]))
            if len(main) <= MANY_COLUMNS:
                self.smooth(row)
            if len(main) <= 2:
                self.rough(row)
        for pair in combinations(main[:FEW_COLUMNS], 2):
            self.product(list(pair))
        return list(self.offered)
