"""Run each search, and append what it finds to the coordinates."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...._options import Array
from ..marginals import Scale, fit_scales
from ..terms import Basis, Mixed
from .chains import find_chain
from .clusters import find_clusters
from .components import independent_directions
from .ellipses import Ellipses, find_ellipses
from .relations import find_residuals
from .student import Student, find_student

if TYPE_CHECKING:
    from ..coordinates import Coordinates

MAX_ROWS = 4_000
MAX_CHAIN_COLUMNS = MAX_ROTATED_COLUMNS = 30


@dataclass(frozen=True)
class Rescaled:
    """A function of the coordinates, on the scale of its ranks.

    Rounding follows a row's position, and so its label, and ranks would magnify it. Equal rows
    stay equal if the function is computed in double precision and then rounded to single.
    """

    function: Basis
    scale: Scale

    def __call__(self, z: Array) -> Array:
        return self.scale(self.function(z).astype(np.float32))


def _numbered(name: str, count: int) -> list[str]:
    return [f"{name} {k + 1}" for k in range(count)]


class Structure:
    """Further coordinates, which follow the first `start`.

    Attributes:
        residuals: The rows of what is left of some columns once the others have predicted them.
        innovations: The same, for the columns of a chain once their parents have predicted them.
        chain: Those, and the rows of the numeric columns that have no parents.
        edges: The row of an innovation and that of a parent, for each such pair.
        components: The rows of the independent components.
        student: A Student law for the numeric columns, if they are extreme together.
        damping: The rows of its weight for each observation, and of the logarithm of that.
        clusters: The rows of the chance of belonging to each cluster.
        ellipse_laws: Normal laws with correlations of their own, if one does not describe the rows.
        ellipses: The rows of the chance of belonging to each of those.
    """

    def __init__(self, start: int, columns: list[int]) -> None:
        """`columns` has the table's column for each coordinate that comes from just one."""
        self.start, self.columns = start, np.array(columns)
        self.functions: list[Basis] = []
        self.names: list[str] = []
        self.residuals: list[int] = []
        self.innovations: list[int] = []
        self.chain: list[int] = []
        self.edges: list[list[int]] = []
        self.components: list[int] = []
        self.student: Student | None = None
        self.damping: list[int] = []
        self.clusters: list[int] = []
        self.ellipse_laws: Ellipses | None = None
        self.ellipses: list[int] = []

    def search(self, known: "Coordinates", n: int, use_labels: bool) -> None:
        z, main = known.pooled, known.main
        some = z[:, :: math.ceil(z.shape[1] / MAX_ROWS)].copy()
        precise, columns = self._precise(z), self.columns

        def add_rescaled(function: Basis, name: str) -> list[int]:
            values = function(precise).astype(np.float32).astype(float)
            scales = fit_scales(values, n, use_labels)
            return self._add(Rescaled(function, scales[0]), [name]) if scales else []

        residuals = find_residuals(some, main, known.raw, columns)
        for residual in residuals:
            name = f"{known.names[residual.target]} given the others"
            self.residuals += add_rescaled(residual, name)
        numeric = [row for row in known.raw if isinstance(known.maps[row][1], Scale)]
        # Lines alone cannot tell a parent from a child, and the principal axes serve for them.
        if 1 < len(numeric) <= MAX_CHAIN_COLUMNS and any(residual.curves for residual in residuals):
            scales = np.array([main, known.raw]).T[np.isin(known.raw, numeric)]
            self._search_chain(some, scales, known.names, add_rescaled)
        if 2 < len(numeric) <= MAX_ROTATED_COLUMNS:
            directions = independent_directions(some[numeric], some[numeric + known.axes])
            for k, direction in enumerate(directions, 1):
                name = f"independent component {k}"
                self.components += add_rescaled(Mixed(numeric, direction), name)
        if len(numeric) > 1 and (student := find_student(some, numeric)):
            self.student = student
            self.damping = self._add(student, ["distance from the centre"] * 2)
        if use_labels:  # the permutation test has no terms for clusters
            self._search_clusters(known, some)

    def _search_chain(
        self, z: Array, scales: Array, names: list[str], add: Callable[[Basis, str], list[int]]
    ) -> None:
        roots = {self.columns[row]: row for row in scales[:, 0].tolist()}
        for residual in find_chain(z, scales):
            parents = np.intersect1d(residual.lines, scales[:, 0]).tolist()
            name = f"{names[residual.target]} given {', '.join(names[row] for row in parents)}"
            for row in add(residual, name):
                self.innovations.append(row)
                self.edges += [[row, parent] for parent in parents]
                del roots[self.columns[residual.target]]
        if self.innovations:
            self.chain = [*roots.values(), *self.innovations]

    def _search_clusters(self, known: "Coordinates", z: Array) -> None:
        # A column's level numbers stand in for its indicators.
        levels = list(known.levels)
        others = [row for row in known.main if self.columns[row] not in self.columns[levels]]
        if not (clusters := find_clusters(z, others + levels, levels, z[known.main])):
            return
        self.clusters = self._add(clusters, _numbered("cluster", len(clusters.weights)))
        if mixture := find_ellipses(z, clusters.numeric, clusters(z)):
            self.ellipse_laws = mixture
            self.ellipses = self._add(mixture, _numbered("ellipse", len(mixture.counts)))

    def _add(self, function: Basis, names: list[str]) -> list[int]:
        first = self.start + len(self.names)
        self.functions.append(function)
        self.names += names
        return list(range(first, first + len(names)))

    def _precise(self, z: Array) -> Array:
        return z[: len(self.columns)].astype(float)

    def extend(self, z: Array) -> Array:
        if not self.functions:
            return z
        precise = self._precise(z)
        return np.vstack([z, *(function(precise) for function in self.functions)], dtype=np.float32)
