"""Propose terms in which categories interact, with each other or with numbers."""

import math
from functools import partial
from itertools import combinations

import numpy as np

from ..._options import Array
from .catalogue import EVERYTHING, FEW_COLUMNS, Catalogue
from .coordinates import INDICATED_LEVELS
from .evidence import MAX_ROTATED_FEATURES
from .screening import Screen, strongest
from .terms import Combined, Levels, Linear, Times

INTERACTIONS = 4  # how many survive screening
INTERACTING_CATEGORIES = 12


def _cell_numbers(first: Array, second: Array) -> Array:
    return np.asarray(first * (second.max() + 1) + second)


def _dependence(first: Array, second: Array) -> float:
    """Pearson's χ² against independence, as a z-score."""
    margins = np.bincount(first), np.bincount(second)
    expected = np.outer(*margins).ravel() / len(first)
    found = np.bincount(_cell_numbers(first, second), minlength=len(expected))
    freedom = math.prod(np.count_nonzero(margin) - 1 for margin in margins)
    squares = np.square(found - expected) / (expected + 1e-9)
    return float((squares.sum() - freedom) / math.sqrt(2 * freedom))


def level_interactions(
    catalogue: Catalogue, screen: Screen, columns: list[int], numbers: dict[int, Array]
) -> None:
    """A value for each pair of levels, or a slope for each level if they lack indicators.

    `numbers` has the level numbers of each category, the most promising first.
    """
    counts = catalogue.coordinates.levels
    many = [row for row in numbers if counts[row] > INDICATED_LEVELS][:INTERACTING_CATEGORIES]
    few = [row for row in numbers if counts[row] <= INDICATED_LEVELS]
    found: list[tuple[float, str, list[int], partial]] = []
    pairs = [*combinations(sorted(few[:INTERACTING_CATEGORIES]), 2)]
    rivals = len(many) * (len(columns) + len(counts)) + len(pairs)
    for row in many:
        pairs += [(row, other) for other in numbers if other > row or other not in many]
        for other in columns[:FEW_COLUMNS]:
            make = partial(Times, Levels(row, counts[row]), Linear([other]))
            score = screen.groups(numbers[row], catalogue.z[other])
            found.append((score, "slopes", [row, other], make))
    for row, other in pairs:
        score = screen.groups(_cell_numbers(numbers[row], numbers[other]))
        found.append((score, "cells", [row, other], partial(catalogue.cells, [row, other])))
    for position in strongest(np.array([entry[0] for entry in found]), INTERACTIONS, 3):
        _, family, pair, make = found[position]
        catalogue.offer(family, rivals, pair, make)
    _linked_cells(catalogue, {row: numbers[row] for row in sorted(few[:FEW_COLUMNS])})


def _linked_cells(catalogue: Catalogue, numbers: dict[int, Array]) -> None:
    """The cells of the pairs that depend on each other most, as the steps of a pathway do."""
    pairs, counts = [*combinations(numbers, 2)], catalogue.coordinates.levels
    scores = np.array([_dependence(numbers[a], numbers[b]) for a, b in pairs])
    linked = [pairs[position] for position in strongest(scores, len(numbers) - 1, 3)]
    sizes = np.cumsum([counts[a] * counts[b] for a, b in linked])
    linked = linked[: np.searchsorted(sizes, MAX_ROTATED_FEATURES)]
    if len(linked) > 1:
        catalogue.offer(
            "linked cells",
            1,
            np.unique(linked).tolist(),
            lambda: Combined([catalogue.cells([*pair]) for pair in linked], np.vstack),
            EVERYTHING,
        )
