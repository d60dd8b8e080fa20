"""What is left of a nearly exact linear relation, such as the time between a start and an end.

It can hold the whole divergence, and is too small to survive the columns' own scales. So it is
taken from the table as given, in double precision, and then treated as one more column.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..._options import Array

MAX_COLUMNS = 100
MAX_ROWS = 4_000
MAX_REMAINDERS = 10
MAX_VARIANCE = 1e-3  # along a unit direction of the standardised columns
DIGITS = 13  # those of a double that arithmetic leaves intact


@dataclass(frozen=True)
class Remainder:
    name: str
    columns: list[int]
    centre: Array
    weights: Array

    def __call__(self, table: Array) -> Array:
        # A matrix product would round equal rows differently, and ranks would magnify that.
        return np.asarray((self.weights * (table[self.columns] - self.centre)).sum(axis=0))


def _last_place(values: Array) -> Array:
    """The unit of each value's last nonzero decimal, or four steps of a single that prints as it."""
    size = np.abs(values).clip(1e-290)
    unit = 10 ** (np.floor(np.log10(size)) + 1 - DIGITS)
    digits = np.round(size / unit)
    place = unit * 10.0 ** sum(digits % 10**k == 0 for k in range(1, DIGITS))
    mantissa, exponent = np.frexp(values)
    single = np.ldexp(np.abs(mantissa - mantissa.astype(np.float32)), exponent) <= place / 2
    return np.maximum(place, (single & (values != 0)) * np.ldexp(4.0, exponent - 24))


def _typical_rows(values: Array) -> Array:
    """Without outliers, since one would make all the columns look proportional."""
    trim = 2 + values.shape[1] // 200
    low, high = np.sort(values)[:, [trim, -1 - trim]].T[..., None]
    inside = (values >= 2 * low - high) & (values <= 2 * high - low)
    return values[:, inside.all(axis=0)]


def find_remainders(table: Array, names: dict[int, str]) -> list[Remainder]:
    """The least principal components of the named columns, unless rounding explains them.

    The rows of `table` are the columns, as everywhere. Labels are not used.
    """
    if not 1 < len(names) <= MAX_COLUMNS:
        return []
    values = _typical_rows(table[list(names), :: math.ceil(table.shape[1] / MAX_ROWS)])
    if values.shape[1] < 3 * len(names):
        return []
    varies = np.ptp(values, axis=1) > 0
    columns, values = np.compress(varies, list(names)).tolist(), values[varies]
    centre, width = values.mean(axis=1, keepdims=True), np.ptp(values, axis=1, keepdims=True)
    spread = width * ((values - centre) / width).std(axis=1, keepdims=True)  # no square overflows
    z = (values - centre) / spread
    count = np.count_nonzero(np.linalg.eigvalsh(z @ z.T) < MAX_VARIANCE * z.shape[1])
    if not count:
        return []
    places, found = _last_place(values) / spread, []
    for axis in np.linalg.svd(z.T, full_matrices=False).Vh[::-1][:count]:
        left = axis @ z
        beyond_rounding = left[np.abs(left) > np.abs(axis) @ places]
        if beyond_rounding @ beyond_rounding > left @ left / 2:
            chief = np.compress(np.abs(axis) > 0.3 * np.abs(axis).max(), columns)
            listed = ", ".join(names[column] for column in chief[:3])
            name = f"remainder of {listed}" + (f" and {len(chief) - 3} more" * (len(chief) > 3))
            # A sign that the data fix keeps the result independent of the order of the columns.
            weights = np.copysign(1, np.sum(left**3)) * axis[:, None] / spread
            found.append(Remainder(name, columns, centre, weights))
    return found[:MAX_REMAINDERS]
