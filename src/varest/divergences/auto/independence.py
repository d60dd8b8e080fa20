"""A less noisy bound, if the columns are independent under the law that KL divides by.

The bound's mean over Q is ruled by regions of high ratio, where y has few rows. If its columns
are independent, shuffling each on its own gives further draws from Q, and those reach there.
"""

import math

import numpy as np

from ..._options import Array
from ..generators import KL, Generator
from .bound import Evaluation, contributions
from .coordinates import Coordinates
from .departures import agreement, chance_of_none
from .model import LogRatio
from .shapes import bell, squash

MAX_COORDINATES, MIN_ROWS = 100, 200
MIN_CHANCE = 0.1
SHUFFLES = 12
SAVED_VARIANCE = 0.2  # the share of the bound's variance that shuffling is credited to remove


def _standardised(z: Array) -> Array:
    z = z - z.mean(axis=1, keepdims=True)
    return np.asarray(z / np.sqrt(np.square(z).mean(axis=1, keepdims=True) + 1e-6))


def chance_of_independence(z: Array, columns: Array) -> float:
    """Against a correlation of two coordinates' values, of their sizes, or of one with the other.

    `columns` says which column of the table each coordinate comes from.
    """
    values = _standardised(squash(_standardised(z)))
    sizes = bell(values)
    sizes = _standardised(sizes - values * (sizes * values).mean(axis=1, keepdims=True))
    apart, rows = columns[:, None] != columns, z.shape[1]
    kinds = (values, values, np.triu(apart)), (sizes, sizes, np.triu(apart)), (values, sizes, apart)
    return chance_of_none(((a @ b.T)[pairs] / math.sqrt(rows), rows) for a, b, pairs in kinds)


def _shuffled(coordinates: Coordinates, sample: slice, rng: np.random.Generator) -> Array:
    """All coordinates of one sample, once each of its columns has been put in a random order."""
    columns = coordinates.structure.columns
    basic = coordinates.pooled[: len(columns), sample]
    positions = np.arange(basic.shape[1])
    # An order that the data fix keeps the result independent of the order of the columns.
    ranked = columns[np.argsort(np.abs(basic @ np.sqrt(positions)))]
    orders = {column: rng.permutation(positions) for column in dict.fromkeys(ranked)}
    return coordinates.complete(
        np.array([row[orders[column]] for row, column in zip(basic, columns, strict=True)])
    )


def gain_by_shuffling(
    f: Generator, model: LogRatio, bound: Evaluation, rng: np.random.Generator
) -> float:
    """The change in the bound if y is shuffled (x for reverse KL), as far as that is deserved."""
    coordinates, side = model.coordinates, int(f is KL)
    z, sample = coordinates.pooled, coordinates.samples[side]
    main, columns = z[coordinates.main, sample], coordinates.structure.columns[coordinates.main]
    if len(main) > MAX_COORDINATES or main.shape[1] < MIN_ROWS or len(set(columns)) < 2:
        return 0.0
    if (chance := chance_of_independence(main, columns)) < MIN_CHANCE:
        return 0.0
    parts = [model.at(z[:, rows]) for rows in coordinates.samples]
    parts[side] = np.concatenate(
        [model.at(_shuffled(coordinates, sample, rng)) for _ in range(SHUFFLES)]
    )
    n, m = map(len, parts)
    gap = contributions(f, np.concatenate(parts), np.arange(n + m) < n, n, m).sum() - bound.fitted
    variance = SAVED_VARIANCE * bound.variance + (bound.optimism / 2) ** 2
    return float(chance * agreement(gap, variance) * gap) if variance else 0.0
