"""What is left of a nearly exact linear relation, such as the time between a start and an end.

It can hold the whole divergence, and is too small to survive the columns' own scales. So it is
taken from the table as given, in double precision, and then treated as one more column.
"""

import math
from collections.abc import Container
from dataclasses import dataclass

import numpy as np

from ..._options import Array
from .rounding import DIGITS, rounding_error

MAX_COLUMNS = 100
MAX_ROWS, ROWS_PER_COLUMN = 4_000, 3
MAX_REMAINDERS = 10
MAX_VARIANCE = 1e-3  # along a unit direction of the standardised columns


@dataclass(frozen=True)
class Remainder:
    name: str
    columns: list[int]
    centre: Array
    weights: Array

    def __call__(self, table: Array) -> Array:
        # A matrix product would round equal rows differently, and ranks would magnify that.
        return np.asarray((self.weights * (table[self.columns] - self.centre)).sum(axis=0))


def _typical_rows(values: Array) -> Array:
    """Which rows are not outliers. One of those would make all the columns look proportional."""
    trim = 2 + values.shape[1] // 200
    low, high = np.sort(values)[:, [trim, -1 - trim]].T[..., None]
    return np.all(np.abs(values - values.clip(low, high)) / 2 <= high / 2 - low / 2, axis=0)


def find_remainders(
    table: Array, n: int, names: dict[int, str], dates: Container[int]
) -> list[Remainder]:
    """The least principal components of the named columns, unless rounding explains them.

    The rows of `table` are the columns, as everywhere. Its first n observations are x, which may
    have been rounded differently from the rest.
    """
    if not 1 < len(names) <= MAX_COLUMNS:
        return []
    rows = np.arange(0, table.shape[1], math.ceil(table.shape[1] / MAX_ROWS))
    values = table[:, rows][list(names)]
    if (typical := _typical_rows(values)).sum() < ROWS_PER_COLUMN * len(names):
        return []
    rows, values = rows[typical], values[:, typical]
    varies = values.min(axis=1) < values.max(axis=1)
    columns, values = np.compress(varies, list(names)).tolist(), values[varies]
    size = np.abs(values).max(axis=1, keepdims=True)  # so that no sum overflows
    centre, spread = (size * f(values / size, axis=1, keepdims=True) for f in (np.mean, np.std))
    z = (values - centre) / spread
    if not (count := np.sum(np.linalg.eigvalsh(z @ z.T) < MAX_VARIANCE * len(rows))):
        return []
    distinct = np.unique(values, axis=1, return_index=True)[1]  # copied rows would pass for ties
    errors, found = np.zeros_like(z), []
    for sample in filter(len, (distinct[rows[distinct] < n], distinct[rows[distinct] >= n])):
        for k, column in enumerate(columns):
            errors[k, sample] = rounding_error(values[k, sample], spread[k, 0], column in dates)
    for axis in np.linalg.svd(z.T, full_matrices=False).Vh[::-1][:count]:
        left = axis @ z[:, distinct]
        # A zero has no rounding error, but the axis has.
        bound = np.abs(axis) @ (errors / spread)[:, distinct] + 10.0**-DIGITS
        beyond_rounding = left[np.abs(left) > bound]
        if beyond_rounding @ beyond_rounding > left @ left / 2:
            chief = np.compress(np.abs(axis) > 0.3 * np.abs(axis).max(), columns)
            listed = ", ".join(names[column] for column in chief[:3])
            name = f"remainder of {listed}" + (f" and {len(chief) - 3} more" * (len(chief) > 3))
            # A sign that the data fix keeps the result independent of the order of the columns.
            weights = np.copysign(1, np.sum(left**3)) * axis[:, None] / spread
            found.append(Remainder(name, columns, centre, weights))
    return found[:MAX_REMAINDERS]
