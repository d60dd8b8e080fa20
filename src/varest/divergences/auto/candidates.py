"""Propose the terms worth weighing, given what the current fit leaves unexplained."""

import math
from functools import partial

import numpy as np

from ..._options import Array
from .catalogue import EVERYTHING, FEW_COLUMNS, MANY_COLUMNS, Catalogue
from .coordinates import INDICATED_LEVELS
from .evidence import MAX_ROTATED_FEATURES
from .screening import Screen, best_pairs, best_rows, strongest
from .terms import Levels, Linear, Mixed, Products, Slopes, Term

# How many terms of each kind survive screening.
SINGLES, PRODUCTS, SMOOTH_CURVES, ROUGH_CURVES, SURFACES, LEVEL_INTERACTIONS = 24, 60, 12, 2, 2, 3
INTERACTING_CATEGORIES = 12


def propose(catalogue: Catalogue, screen: Screen, n: int, flexible: bool) -> dict[Term, Array]:
    """The terms in use, and new ones that correlate with the residuals. The first n rows are x."""
    if not catalogue.main:
        return {}
    catalogue.offered = {term: rows for term, rows in catalogue.offered.items() if term.variance}
    in_use = sorted(catalogue.offered, key=lambda term: -term.variance)
    numbers = {row: catalogue.z[row].astype(np.intp) + 1 for row in catalogue.coordinates.levels}
    categories = sorted(numbers, key=lambda row: -screen.groups(numbers[row]))
    catalogue.levels(categories)
    catalogue.dense()
    _wide_shift(catalogue, screen)
    interest = _single_coordinates(catalogue, screen)
    interest[[term.rows[0] for term in in_use if len(term.rows) == 1]] = np.inf
    shortlist = best_rows(catalogue.main, interest[catalogue.main], MANY_COLUMNS)
    z = catalogue.z[shortlist]
    for pair in best_pairs(shortlist, screen.products(z, z), PRODUCTS, 1):
        catalogue.product(pair)
    if flexible:
        _curves(catalogue, screen)
        _surfaces(catalogue, screen, shortlist)
        catalogue.whole_kernels()
        _joint_kernels(catalogue, in_use)
        _bands(catalogue, shortlist[:FEW_COLUMNS], n)
        _level_interactions(catalogue, screen, shortlist, {row: numbers[row] for row in categories})
    return catalogue.offered


def _wide_shift(catalogue: Catalogue, screen: Screen) -> None:
    """A shift of hundreds of columns is costly to fit, so it needs a hint in the residuals."""
    main, coordinates = catalogue.main, catalogue.coordinates
    if len(main) <= MAX_ROTATED_FEATURES:
        return
    shifts = screen.shifts(catalogue.z)[main]
    shifts -= np.median(shifts)  # cheaper terms explain a common shift, and a few large ones
    shifts[strongest(np.abs(shifts), SINGLES, 5)] = 0
    excess = np.square(coordinates.rotation @ shifts) / coordinates.variances - 1
    if any(
        w @ excess > 2 * np.sqrt(2 * w @ w) for w in (coordinates.variances, np.ones(len(excess)))
    ):
        catalogue.offer("shift", 1, main, partial(Mixed, main, coordinates.rotation), EVERYTHING)


def _single_coordinates(catalogue: Catalogue, screen: Screen) -> Array:
    """Lines and parabolas in one column or axis. Returns each coordinate's better score."""
    main, derived = catalogue.main, catalogue.coordinates.derived
    own = sorted(set(catalogue.coordinates.raw) - set(main))
    interest = np.zeros(len(catalogue.z))
    for suffix, rows in (("", main), (", own scale", own), (" along an axis", derived)):
        z, rivals = catalogue.z[rows], len(rows) * (3 if suffix else 1)
        linear, square = screen.singles(z), screen.singles(z * z)
        interest[rows] = np.maximum(linear, square)
        for row in best_rows(rows, linear, SINGLES):
            catalogue.offer("linear" + suffix, rivals, [row], partial(Linear, [row]))
        if rows is not own:  # a parabola on a skewed scale extrapolates badly
            for row in best_rows(rows, square, SINGLES):
                catalogue.offer(
                    "quadratic" + suffix, rivals, [row], partial(Products, [row], [row])
                )
    return interest


def _curves(catalogue: Catalogue, screen: Screen) -> None:
    """Any function of one column or axis: smooth, wavy, or with jumps."""
    rows = catalogue.main + catalogue.coordinates.derived
    coarse, fine = np.array([screen.curves(catalogue.z[row]) for row in rows]).T
    for row in best_rows(rows, coarse, SMOOTH_CURVES):
        catalogue.smooth(row)
    for row in best_rows(rows, fine, ROUGH_CURVES):
        catalogue.rough(row)


def _surfaces(catalogue: Catalogue, screen: Screen, rows: list[int]) -> None:
    """Any smooth function of two columns, screened by products with a bell curve of each."""
    if len(rows) < 3:
        return
    z = catalogue.z[rows]
    bent = np.exp(-z * z / 2)
    bent -= bent.mean(axis=1, keepdims=True)
    mixed = screen.products(z, bent)
    for pair in best_pairs(rows, mixed + mixed.T + screen.products(bent, bent), SURFACES, 10):
        catalogue.kernels("surface", math.comb(len(catalogue.main), 2), pair, (1.2, 0.6))


def _joint_kernels(catalogue: Catalogue, in_use: list[Term]) -> None:
    """Any smooth function of the few coordinates that have proved to matter."""
    proved = (term.rows for term in in_use if term.chance > 0.5 and len(term.rows) < 3)
    found = dict.fromkeys(row for rows in proved for row in rows)
    rows = [row for row in found if row not in catalogue.coordinates.levels][:5]
    if len(rows) > 1 and set(rows) != set(catalogue.main):
        catalogue.kernels("joint", 2, sorted(rows), (1.2, 0.6))


def _bands(catalogue: Catalogue, columns: list[int], n: int) -> None:
    """Any function of b − βa, for the two columns whose covariance differs most.

    If b is βa plus noise in x, the edges of that noise are straight lines in these columns.
    """
    own = dict(zip(catalogue.main, catalogue.coordinates.raw, strict=True))
    z, rows = catalogue.z, [own[row] for row in columns]
    change = np.abs(np.atleast_2d(np.cov(z[rows, :n]) - np.cov(z[rows, n:])))
    for pair in best_pairs(rows, change, 1, 0.3):
        for ordered in (pair, pair[::-1]):
            moments = np.cov(z[ordered, :n])
            mixing = np.array([[-moments[0, 1] / (moments[0, 0] + 1e-6), 1]])
            steps = catalogue.steps(0, (mixing @ z[ordered])[0])
            catalogue.offer("band", 2 * len(rows), ordered, partial(Mixed, ordered, mixing, steps))


def _level_interactions(
    catalogue: Catalogue, screen: Screen, columns: list[int], numbers: dict[int, Array]
) -> None:
    """Interactions of categories that have too many levels for an indicator each."""
    counts = catalogue.coordinates.levels
    many = [row for row in numbers if counts[row] > INDICATED_LEVELS][:INTERACTING_CATEGORIES]
    found: list[tuple[float, str, list[int], partial]] = []
    for row in many:
        for other in columns[:FEW_COLUMNS]:
            score = screen.groups(numbers[row], catalogue.z[other])
            found.append(
                (score, "slopes", [row, other], partial(Slopes, Levels(row, counts[row]), other))
            )
        for other in numbers:
            if other > row or other not in many:
                score = screen.groups(numbers[row] * (counts[other] + 1) + numbers[other])
                found.append((score, "cells", [row, other], partial(catalogue.cells, [row, other])))
    rivals = len(many) * (len(columns) + len(counts))
    for position in strongest(np.array([entry[0] for entry in found]), LEVEL_INTERACTIONS, 3):
        _, family, pair, make = found[position]
        catalogue.offer(family, rivals, pair, make)
