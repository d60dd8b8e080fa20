"""The standardised coordinates in which the function classes are written."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ..._columns import Layout
from ..._options import Array
from .marginals import Scale, fit_scales

INDICATED_LEVELS = 6
MAX_LEVELS = 300
MAX_AXES = 24
AXIS_COLUMNS = 256


@dataclass(frozen=True)
class Indicator:
    """Whether a column has one value, standardised."""

    level: float
    share: float

    def __call__(self, values: Array) -> Array:
        return ((values == self.level) - self.share) / np.sqrt(self.share * (1 - self.share))


@dataclass(frozen=True)
class LevelNumber:
    """A category's position among the common levels, or −1 for a rare or unseen one."""

    table: Array

    def __call__(self, values: Array) -> Array:
        return self.table[np.minimum(values.astype(int), len(self.table) - 1)]


class Coordinates:
    """Maps a table to an array with one row per coordinate and one column per observation.

    Attributes:
        main: The rows that stand for the columns: normal scores, and indicators of common levels.
        raw: For each of those, the row with the column's own, linear scale.
        levels: For each categorical column, the row of level numbers and their count.
        axes: The rows of the principal components of `main`, each with unit variance.
        derived: Those, and the row of the distance from the centre, as a normal score.
        names: What each row is called.
    """

    def __init__(self, x: Array, y: Array, layout: Layout, use_labels: bool = True) -> None:
        self.maps: list[tuple[int, Scale | Indicator | LevelNumber]] = []
        self.names: list[str] = []
        self.main: list[int] = []
        self.raw: list[int] = []
        self.levels: dict[int, int] = {}
        for column, (on_x, on_y) in enumerate(zip(x.T.copy(), y.T.copy(), strict=True)):
            name = layout.names[column] if layout.names else f"column {column}"
            if column in layout.levels:
                self._add_categories(column, name, np.concatenate([on_x, on_y]))
            elif scales := fit_scales(on_x, on_y, use_labels):
                rows = [self._add(column, name, scale) for scale in scales]
                self.main.append(rows[0])
                self.raw.append(rows[-1])
        self.axes: list[int] = []
        self.derived: list[int] = []
        self.pooled = self._basic(np.vstack([x, y]))
        if len(self.main) > 1:
            self._add_axes()

    def _add(self, column: int, name: str, function: Scale | Indicator | LevelNumber) -> int:
        self.maps.append((column, function))
        self.names.append(name)
        return len(self.maps) - 1

    def _add_categories(self, column: int, name: str, codes: Array) -> None:
        counts = np.bincount(codes.astype(int))
        if np.count_nonzero(counts) < 2:
            return
        common = np.argsort(-counts, kind="stable")[: min(MAX_LEVELS, int((counts > 1).sum()))]
        for level in common[: 1 if np.count_nonzero(counts) == 2 else INDICATED_LEVELS]:
            row = self._add(column, name, Indicator(level, counts[level] / len(codes)))
            self.main.append(row)
            self.raw.append(row)
        if np.count_nonzero(counts) > 2 and len(common):
            table = np.full(len(counts) + 1, -1)
            table[common] = np.arange(len(common))
            self.levels[self._add(column, name, LevelNumber(table))] = len(common)

    def _add_axes(self) -> None:
        main = self.pooled[self.main]
        variances, vectors = np.linalg.eigh((main @ main.T).astype(float) / main.shape[1])
        order = np.flatnonzero(variances > 1e-4)[::-1]
        if len(order) > MAX_AXES:
            order = np.concatenate([order[: MAX_AXES * 2 // 3], order[-MAX_AXES // 3 :]])
        whitening = (vectors[:, order] / np.sqrt(variances[order])).T
        # A sign that the data fix keeps the result independent of the order of the columns.
        whitening *= np.copysign(1, ((whitening @ main) ** 3).sum(axis=1))[:, None]
        self.whitening = whitening.astype(np.float32)
        self.axes = list(range(len(self.names), len(self.names) + len(order)))
        self.derived = [*self.axes, self.axes[-1] + 1]
        self.names += [f"principal axis {k + 1}" for k in range(len(order))] + ["distance from the centre"]
        knots = np.unique(np.quantile(self._distance(self.pooled), shares := np.linspace(0.001, 0.999, 64)))
        self.radial_scale = Scale(np.append(knots, knots[-1] + 1), ndtri(np.linspace(*shares[[0, -1]], len(knots) + 1)))
        self.pooled = self._with_derived(self.pooled)

    def _basic(self, table: Array) -> Array:
        columns, rows = table.T.copy(), np.empty((len(self.maps), len(table)), np.float32)
        for row, (column, function) in zip(rows, self.maps, strict=True):
            row[:] = function(columns[column])
        return rows

    def _distance(self, basic: Array) -> Array:
        return np.square(basic[self.raw]).sum(axis=0)

    def _with_derived(self, basic: Array) -> Array:
        radius = self.radial_scale(self._distance(basic)).astype(np.float32)
        return np.vstack([basic, self.whitening @ basic[self.main], radius])

    def __call__(self, table: Array) -> Array:
        basic = self._basic(table)
        return self._with_derived(basic) if self.axes else basic
