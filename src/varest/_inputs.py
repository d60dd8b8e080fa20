"""The one way in for users' data: align tables, and refuse what has no clear meaning."""

from dataclasses import replace
from typing import Any

import numpy as np

from ._columns import NUMBERS, Layout, read_table
from ._options import Array, NanPolicy, check_choice

MIN_SAMPLE_ROWS = 10
MAX_INDICATORS = 1_000


def _conform(values: Array, layout: Layout, name: str, target: Layout) -> tuple[Array, Layout]:
    """Put the columns in x's order and recode categories; new levels extend x's."""
    order = list(range(len(layout.kinds)))
    if layout.names and target.names:
        if set(layout.names) != set(target.names):
            raise ValueError(
                f"x and {name} must have the same columns; only x has "
                f"{sorted(set(target.names) - set(layout.names))} and only {name} has "
                f"{sorted(set(layout.names) - set(target.names))}"
            )
        order = [layout.names.index(column) for column in target.names]
    elif len(layout.kinds) != len(target.kinds):
        raise ValueError(
            f"x has {len(target.kinds)} columns and {name} has {len(layout.kinds)}; "
            "they must have the same columns, with one row per observation"
        )
    if layout.names or layout.levels:
        values = values.take(order, axis=1)
    levels = dict(target.levels)
    for column, source in enumerate(order):
        if layout.kinds[source] != target.kinds[column]:
            raise ValueError(
                f"column {target.label(column)} holds {target.kinds[column]} in x but "
                f"{layout.kinds[source]} in {name}; give it one type"
            )
        if column in levels:
            levels[column] = tuple(dict.fromkeys(levels[column] + layout.levels[source]))
            position = {level: index for index, level in enumerate(levels[column])}
            codes = np.array([*map(position.get, layout.levels[source]), np.nan])
            values[:, column] = codes[np.nan_to_num(values[:, column], nan=-1).astype(int)]
    return values, replace(target, names=target.names or layout.names, levels=levels)


def _complete_rows(values: Array, layout: Layout, name: str, omit: bool | None) -> Array | None:
    """Which rows are finite, or None if all are. `omit` is None where rows cannot be dropped."""
    finite = np.isfinite(values)
    if finite.all():
        return None
    if not omit:
        counts = (~finite).sum(axis=0)
        places = [
            f"column {layout.label(j)} ({counts[j]} rows)" for j in np.flatnonzero(counts).tolist()
        ]
        raise ValueError(
            f"{name} has missing or infinite values in {', '.join(places[:5])}"
            + (f" and {len(places) - 5} more columns" if len(places) > 5 else "")
            + ("" if omit is None else '; pass nan_policy="omit" to drop those rows')
        )
    return np.asarray(finite.all(axis=1))


def _clean(
    tables: dict[str, tuple[Array, Layout]], nan_policy: NanPolicy, min_rows: int
) -> list[Array]:
    """Apply the policy to tables whose rows belong together."""
    check_choice("nan_policy", nan_policy, ("raise", "omit"))
    masks = [_complete_rows(*table, name, nan_policy == "omit") for name, table in tables.items()]
    cleaned = [values for values, _ in tables.values()]
    if found := [mask for mask in masks if mask is not None]:
        cleaned = [values[np.logical_and.reduce(found)] for values in cleaned]
    if len(cleaned[0]) < min_rows:
        raise ValueError(
            f"{next(iter(tables))} has {len(cleaned[0])} {'complete ' * bool(found)}rows of "
            f"{cleaned[0].shape[1]} columns; at least {min_rows} rows are needed"
        )
    return cleaned


def read_samples(x: Any, y: Any, nan_policy: NanPolicy) -> tuple[Array, Array, Layout]:
    """Two independent samples over the same columns."""
    x, layout = read_table(x, "x")
    y, layout = _conform(*read_table(y, "y"), "y", layout)
    (x,) = _clean({"x": (x, layout)}, nan_policy, MIN_SAMPLE_ROWS)
    (y,) = _clean({"y": (y, layout)}, nan_policy, MIN_SAMPLE_ROWS)
    return x, y, layout


def read_pairs(x: Any, y: Any, nan_policy: NanPolicy) -> tuple[Array, Array, Layout]:
    """Two tables with paired rows, and the layout of the two side by side."""
    (x, left), (y, right) = read_table(x, "x"), read_table(y, "y")
    if len(x) != len(y):
        raise ValueError(f"x has {len(x)} rows and y has {len(y)}; rows must come in pairs")
    x, y = _clean({"x": (x, left), "y": (y, right)}, nan_policy, MIN_SAMPLE_ROWS)
    levels = left.levels | {j + x.shape[1]: value for j, value in right.levels.items()}
    return x, y, Layout(left.kinds + right.kinds, None, levels)


def read_points(points: Any, layout: Layout) -> Array:
    """New rows in the layout of the fitted samples. An unseen level gets a code past the last."""
    values, own = read_table(points, "points")
    width = len(layout.kinds)
    if own.names is None and values.shape == (width, 1) and np.ndim(points) == 1:
        values, own = read_table([list(points)], "points")  # a single row
    values, layout = _conform(values, own, "points", layout)
    _complete_rows(values, layout, "points", None)
    return values


def read_numbers(data: Any, name: str, nan_policy: NanPolicy, min_rows: int) -> Array:
    """One table of numbers and booleans."""
    values, layout = read_table(data, name)
    for column, kind in enumerate(layout.kinds):
        if kind != NUMBERS:
            raise ValueError(
                f"{name}, column {layout.label(column)}, holds {kind}, which have no scale beside "
                "the other columns; drop it or encode it as numbers"
            )
    return _clean({name: (values, layout)}, nan_policy, min_rows)[0]


def check_magnitude(values: Array, name: str) -> None:
    """For methods that square distances, and then square those."""
    if (size := max(values.max(), -values.min())) and not 1e-40 < size < 1e40:
        raise ValueError(f"{name} has values of size {size:.0e}; rescale to between 1e-40 and 1e40")


def with_indicators(values: Array, layout: Layout) -> Array:
    """Replace each categorical column by 0/1 indicators, for methods that measure distances."""
    if not layout.levels:
        return values
    if (count := sum(map(len, layout.levels.values()))) > MAX_INDICATORS:
        raise ValueError(
            f"the categorical columns have {count:,} levels and this method takes at most "
            f'{MAX_INDICATORS:,}; use method="auto"'
        )
    indicators = [values[:, [j]] == np.arange(len(levels)) for j, levels in layout.levels.items()]
    return np.hstack([np.delete(values, list(layout.levels), axis=1), *indicators])
