"""Arrays, lists and data frames as typed columns of float64, with NaN where a value is missing."""

import datetime
import sys
from dataclasses import dataclass, field
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from ._options import Array

NUMBERS, DATES, CATEGORIES = "numbers", "dates", "categories"


@dataclass(frozen=True)
class Column:
    values: Array
    kind: str = NUMBERS
    levels: tuple[str, ...] = ()  # for categories, `values` are positions in this tuple


@dataclass(frozen=True)
class Layout:
    """What the columns of a table are called and what they hold."""

    kinds: tuple[str, ...]
    names: tuple[str, ...] | None = None
    levels: dict[int, tuple[str, ...]] = field(default_factory=dict)

    def label(self, column: int) -> str:
        return repr(self.names[column]) if self.names else str(column)


def read_table(data: Any, name: str) -> tuple[Array, Layout]:
    """A float64 matrix and its layout. The matrix may be the caller's own: never write to it."""
    if not isinstance(data, np.ndarray | list | tuple):
        import narwhals as nw

        frame = nw.from_native(data, allow_series=True, pass_through=True)
        if isinstance(frame, nw.Series):
            return _assemble([_read_series(frame, name)], None)
        if isinstance(frame, nw.DataFrame) and frame.shape[1]:
            names = tuple(map(str, frame.columns))
            columns = [
                _read_series(series, f"{name}, column {label!r},")
                for label, series in zip(names, frame.iter_columns(), strict=True)
            ]
            return _assemble(columns, names)
    return _read_array(data, name)


def _assemble(columns: list[Column], names: tuple[str, ...] | None) -> tuple[Array, Layout]:
    levels = {j: column.levels for j, column in enumerate(columns) if column.kind == CATEGORIES}
    layout = Layout(tuple(column.kind for column in columns), names, levels)
    return np.column_stack([column.values for column in columns]), layout


def _read_array(data: Any, name: str) -> tuple[Array, Layout]:
    need = "it must be a table with one row per observation"
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise ValueError(f"{name} is ragged: its rows differ in length; {need}") from error
    if array.dtype.names and array.ndim == 1:
        fields = array.dtype.names
        return _assemble([_read_values(array[f], f"{name}, column {f!r},") for f in fields], fields)
    if array.ndim == 0:
        raise ValueError(f"{name} is a {type(data).__name__}; {need}, dense and in memory")
    if array.ndim > 2 or array.size == 0:
        problem = f"{array.ndim}-dimensional" if array.size else "empty"
        raise ValueError(f"{name} is {problem}, with shape {array.shape}; {need}")
    if array.dtype.kind in "US" and not isinstance(data, np.ndarray):
        array = np.array(data, dtype=object)  # NumPy turned the numbers beside text into text
    if np.ma.is_masked(data):
        array = np.where(
            data.mask, np.nan, array if array.dtype.kind in "biuf" else array.astype("O")
        )
    array = array.reshape(len(array), -1)
    if array.dtype.kind in "biuf":
        return np.ascontiguousarray(array, dtype=float), Layout((NUMBERS,) * array.shape[1])
    return _assemble([_read_values(v, f"{name}, column {j},") for j, v in enumerate(array.T)], None)


def _read_series(series: Any, where: str) -> Column:
    import narwhals as nw

    dtype = series.dtype
    if dtype.is_integer() or dtype.is_float() or dtype == nw.Boolean:
        return Column(np.asarray(series.cast(nw.Float64).to_numpy(), dtype=float))
    if dtype in (nw.Datetime, nw.Duration):
        return _read_values(series.to_numpy(), where)
    missing = series.is_null().to_numpy().astype(bool)
    values = np.fromiter(series.to_list(), dtype=object, count=len(series))
    values[missing] = None
    if dtype in (nw.Categorical, nw.Enum):
        return _read_categories(values, missing)
    return _read_values(values, where)


def _read_values(values: Array, where: str) -> Column:
    if values.dtype.kind in "biuf":
        return Column(values.astype(float))
    if values.dtype.kind == "M":
        return Column((values - np.datetime64(0, "s")) / np.timedelta64(1, "s"), DATES)
    if values.dtype.kind == "m":
        fixed = values.astype("m8[s]") if np.datetime_data(values.dtype)[0] in "YM" else values
        return Column(fixed / np.timedelta64(1, "s"))
    values = values.astype(object)
    absent = getattr(sys.modules.get("pandas"), "NA", None)
    missing = np.array(
        [value is None or value is absent or _is_nan(value) for value in values], bool
    )
    present = values[~missing]
    types = set(map(type, present))
    if types and all(issubclass(kind, str | bytes) for kind in types):
        return _read_text(values, missing, where)
    numbers = np.full(len(values), np.nan)
    if all(issubclass(kind, Real | Decimal | np.bool_) for kind in types):
        numbers[~missing] = present
        return Column(numbers)
    if all(issubclass(kind, _TIMES) for kind in types):
        numbers[~missing] = [_seconds(value) for value in present]
        return Column(numbers, DATES if isinstance(present[0], _DATES) else NUMBERS)
    found = " and ".join(sorted(kind.__name__ for kind in types))
    raise ValueError(f"{where} holds {found} values; it must be all real numbers, dates or text")


_DATES = (datetime.date, np.datetime64)
_TIMES = (*_DATES, datetime.time, datetime.timedelta)


def _is_nan(value: object) -> bool:
    return isinstance(value, (Real, Decimal, *_DATES)) and value != value


def _seconds(value: Any) -> float:
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if isinstance(value, datetime.time):
        return value.hour * 3600 + value.minute * 60 + value.second + value.microsecond / 1e6
    if isinstance(value, datetime.datetime) and value.tzinfo:
        return value.timestamp()
    return float((np.datetime64(value, "us") - np.datetime64(0, "s")) / np.timedelta64(1, "s"))


def _read_categories(values: Array, missing: Array) -> Column:
    present = values[~missing]
    # 1 and 1.0 are one level: a missing value turns a column of integers into floats.
    labels = {
        v: str(int(v) if isinstance(v, float) and v.is_integer() else v) for v in set(present)
    }
    levels = tuple(sorted(set(labels.values())))
    position = {level: index for index, level in enumerate(levels)}
    codes = np.full(len(values), np.nan)
    codes[~missing] = [position[labels[value]] for value in present]
    return Column(codes, CATEGORIES, levels)


def _read_text(values: Array, missing: Array, where: str) -> Column:
    """Text is categorical, unless it hardly repeats: then comparing labels would find nothing."""
    column = _read_categories(values, missing)
    rows = int((~missing).sum())
    if len(column.levels) > max(9, rows / 2):
        raise ValueError(
            f"{where} is text with {len(column.levels)} different values in {rows} rows, such as "
            f"{column.levels[0][:40]!r}. Convert numbers or dates from text, drop an identifier, "
            "or give the column a categorical type if these really are categories"
        )
    return column
