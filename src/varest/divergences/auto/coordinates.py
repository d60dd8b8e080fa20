"""The standardised coordinates in which the function classes are written."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ..._columns import DATES, Layout
from ..._compute import map_threads, row_blocks
from ..._options import Array
from .marginals import Scale, fit_scales, point_mass
from .remainders import find_remainders
from .structure.search import Structure

INDICATED_LEVELS = 6
MAX_LEVELS = 300
MAX_AXES = 24
MIN_AXIS_VARIANCE = 1e-4  # less is taken for rounding, as in a column that totals the others
MAX_ATOMS = 40
MAX_COORDINATES = 2_500
STRUCTURE_COLUMNS = 60


def too_wide(count: int) -> str:
    return (
        f"x and y have {count:,} columns (a categorical one counts up to {INDICATED_LEVELS} times) "
        f"and at most {MAX_COORDINATES:,} can be used; project them first, for example by PCA"
    )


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


def _transposed(*tables: Array) -> Array:
    """The tables' rows as the columns of one array, copied in blocks that fit the cache."""
    columns = np.empty((tables[0].shape[1], sum(map(len, tables))))
    blocks = [table[rows].T for table in tables for rows in row_blocks(*table.shape)]
    return np.concatenate(blocks, axis=1, out=columns)


class Coordinates:
    """Maps a table to an array with one row per coordinate and one column per observation.

    Attributes:
        remainders: What is left of nearly exact relations. Each counts as a further column.
        main: The rows that stand for the columns: normal scores, and indicators of common levels.
        raw: For each of those, the row with the column's own, linear scale.
        levels: For each categorical column, the row of level numbers and their count.
        axes: The rows of the principal components of `main`, each with unit variance.
        structure: What the pooled rows show of relations, components, joint tails and clusters.
        derived: The axes, the distance from the centre, residuals, innovations and components.
        samples: Where x and y are among the pooled rows, or all of them if labels are not used.
        rotation: All principal directions of `main`.
        variances: The variance along each.
        names: What each row is called.
    """

    def __init__(self, x: Array, y: Array, layout: Layout, use_labels: bool = True) -> None:
        if x.shape[1] > MAX_COORDINATES:
            raise ValueError(too_wide(x.shape[1]))
        self.maps: list[tuple[int, Scale | Indicator | LevelNumber]] = []
        self.names: list[str] = []
        self.main: list[int] = []
        self.raw: list[int] = []
        self.levels: dict[int, int] = {}
        columns = _transposed(x, y)
        names = layout.names or [f"column {column}" for column in range(len(columns))]
        numeric = {column: name for column, name in enumerate(names) if column not in layout.levels}
        dates = [column for column, kind in enumerate(layout.kinds) if kind == DATES]
        self.remainders = find_remainders(columns, len(x), numeric, dates)
        columns = self.with_remainders(columns)
        names = [*names, *(remainder.name for remainder in self.remainders)]
        atoms: list[tuple[int, str, float, float]] = []
        for column, (name, values) in enumerate(zip(names, columns, strict=True)):
            if column in layout.levels:
                self._add_categories(column, name, values)
            elif scales := fit_scales(values, len(x), use_labels):
                rows = [self._add(column, name, scale) for scale in scales]
                self.main.append(rows[0])
                self.raw.append(rows[-1])
                if len(atoms) <= MAX_ATOMS and (atom := point_mass(values)):
                    atoms.append((column, f"{name} = {atom[0]:g}", *atom))
        # Where they abound, as in sparse data, the columns' own scales have to serve.
        if len(atoms) <= MAX_ATOMS and len(self.main) + len(atoms) <= MAX_COORDINATES:
            for indicator in atoms:
                self._add_indicator(*indicator)
        if len(self.main) > MAX_COORDINATES:
            raise ValueError(too_wide(len(self.main)))
        self.axes: list[int] = []
        self.derived: list[int] = []
        self.samples = [slice(len(x)), slice(len(x), None)] if use_labels else [slice(None)]
        self.pooled = self._basic(columns)
        if len(self.main) > 1:
            self._add_axes()
        self.structure = Structure(len(self.names), [column for column, _ in self.maps])
        if 1 < len(self.main) <= STRUCTURE_COLUMNS:
            self.structure.search(self, len(x), use_labels)
        self.names += self.structure.names
        self.derived += self.structure.residuals + self.structure.innovations
        self.derived += self.structure.components
        self.pooled = self.structure.extend(self.pooled)

    @property
    def all_numeric(self) -> bool:
        """Whether some columns vary, and none of those has categories or a point mass."""
        return bool(self.maps) and all(isinstance(function, Scale) for _, function in self.maps)

    def with_remainders(self, columns: Array) -> Array:
        """The table's columns, one to a row, and then the remainders."""
        extra = [remainder(columns) for remainder in self.remainders]
        return np.vstack([columns, *extra]) if extra else columns

    def has_heavy_tails(self, row: int) -> bool:
        """Whether the samples' mean kurtosis exceeds a normal law's, in the column's own units."""
        if not isinstance(scale := self.maps[row][1], Scale):
            return False
        values = np.interp(self.pooled[row], scale.scores, scale.knots / np.abs(scale.knots).max())
        squares = [np.square(values[part] - values[part].mean()) for part in self.samples]
        return sum(np.mean(s * s) / (s.mean() ** 2 + 1e-300) - 3 for s in squares) > 0

    def _add(self, column: int, name: str, function: Scale | Indicator | LevelNumber) -> int:
        self.maps.append((column, function))
        self.names.append(name)
        return len(self.maps) - 1

    def _add_indicator(self, column: int, name: str, level: float, share: float) -> None:
        row = self._add(column, name, Indicator(level, share))
        self.main.append(row)
        self.raw.append(row)

    def _add_categories(self, column: int, name: str, codes: Array) -> None:
        counts = np.bincount(codes.astype(int))
        if np.count_nonzero(counts) < 2:
            return
        common = np.argsort(-counts, kind="stable")[: min(MAX_LEVELS, int((counts > 1).sum()))]
        for level in common[: 1 if np.count_nonzero(counts) == 2 else INDICATED_LEVELS]:
            self._add_indicator(column, name, level, counts[level] / len(codes))
        if np.count_nonzero(counts) > 2 and len(common):
            table = np.full(len(counts) + 1, -1)
            table[common] = np.arange(len(common))
            self.levels[self._add(column, name, LevelNumber(table))] = len(common)

    def _add_axes(self) -> None:
        main = self.pooled[self.main]
        parts = map_threads(
            lambda part: part @ part.T, np.array_split(main, 1 + 3 * (len(main) > 100), axis=1)
        )
        variances, vectors = np.linalg.eigh(sum(parts, np.zeros(())) / main.shape[1])
        varying = np.flatnonzero(variances > MIN_AXIS_VARIANCE)
        self.rotation, self.variances = vectors.T[varying].astype(np.float32), variances[varying]
        order = varying[::-1]
        if len(order) > MAX_AXES:
            order = np.concatenate([order[: MAX_AXES * 2 // 3], order[-MAX_AXES // 3 :]])
        whitening = (vectors[:, order] / np.sqrt(variances[order])).T
        # A sign that the data fix keeps the result independent of the order of the columns.
        whitening *= np.copysign(1, ((whitening @ main) ** 3).sum(axis=1))[:, None]
        self.whitening = whitening.astype(np.float32)
        self.axes = list(range(len(self.names), len(self.names) + len(order)))
        self.derived = [*self.axes, self.axes[-1] + 1]
        self.names += [f"principal axis {k + 1}" for k in range(len(order))] + [
            "distance from the centre"
        ]
        quantiles = np.quantile(self._distance(self.pooled), np.linspace(0.001, 0.999, 64))
        knots = quantiles[np.diff(quantiles, prepend=-1) > 1e-4 * quantiles]  # closer is rounding
        knots = np.append(knots, knots[-1] + 1)  # a scale needs two, even if all distances tie
        self.radial_scale = Scale(knots, ndtri(np.linspace(0.001, 0.999, len(knots))))
        self.pooled = self._with_derived(self.pooled)

    def _basic(self, columns: Array) -> Array:
        rows = np.empty((len(self.maps), columns.shape[1]), np.float32)
        for row, (column, function) in zip(rows, self.maps, strict=True):
            row[:] = function(columns[column])
        return rows

    def _distance(self, basic: Array) -> Array:
        return np.einsum("ij,ij->j", raw := basic[self.raw], raw)

    def _with_derived(self, basic: Array) -> Array:
        radius = self.radial_scale(self._distance(basic)).astype(np.float32)
        return np.vstack([basic, self.whitening @ basic[self.main], radius])

    def complete(self, basic: Array) -> Array:
        """All coordinates, from those that each come from one column."""
        return self.structure.extend(self._with_derived(basic)) if self.axes else basic

    def __call__(self, table: Array) -> Array:
        return self.complete(self._basic(self.with_remainders(_transposed(table))))
