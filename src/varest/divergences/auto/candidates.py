"""Propose the terms worth weighing, given what the current fit leaves unexplained."""

from functools import partial

import numpy as np

from ..._options import Array
from . import interactions, mixtures, whitened
from .catalogue import EVERYTHING, FEW_COLUMNS, MANY_COLUMNS, Catalogue
from .categories import level_interactions
from .evidence import MAX_ROTATED_FEATURES
from .screening import Screen, best_pairs, best_rows, strongest
from .shapes import blunt, lower_tail, upper_tail
from .terms import Linear, Mixed, Products, Shaped, Steps, Term

# How many terms of each kind survive screening.
SINGLES, PRODUCTS, BLUNT, TAILS, SMOOTH_CURVES, ROUGH_CURVES, JUMPS = 24, 60, 4, 4, 12, 2, 4
JUMP_PLACES = 20  # about as many as the data can tell apart in one column


def propose(catalogue: Catalogue, screen: Screen, flexible: bool) -> dict[Term, Array]:
    """The terms in use, and new ones that correlate with the residuals."""
    if not catalogue.main:
        return {}
    catalogue.offered = {term: rows for term, rows in catalogue.offered.items() if term.variance}
    in_use = sorted(catalogue.offered, key=lambda term: -term.variance)
    numbers = {row: catalogue.z[row].astype(np.intp) + 1 for row in catalogue.coordinates.levels}
    categories = sorted(numbers, key=lambda row: -screen.groups(numbers[row]))
    catalogue.levels(categories)
    catalogue.dense()
    catalogue.damped()
    whitened.transports(catalogue, screen)
    _wide_shift(catalogue, screen)
    interest = _single_coordinates(catalogue, screen)
    interest[[term.rows[0] for term in in_use if len(term.rows) == 1]] = np.inf
    shortlist = best_rows(catalogue.main, interest[catalogue.main], MANY_COLUMNS)
    z = catalogue.z[shortlist]
    for pair in best_pairs(shortlist, screen.products(z, z), PRODUCTS, 1):
        catalogue.product(pair)
    if flexible:
        catalogue.subtle()
        whitened.polynomials(catalogue, screen)
        _tails(catalogue, screen, shortlist)
        interactions.relations(catalogue, screen, shortlist)
        interactions.responses(catalogue, screen)
        _curves(catalogue, screen)
        catalogue.whole_kernels()
        interactions.surfaces(catalogue, screen, shortlist)
        interactions.triples(catalogue, screen, shortlist[:FEW_COLUMNS])
        interactions.relations_to_two(catalogue, screen, shortlist[:FEW_COLUMNS])
        mixtures.clusters(catalogue, screen)
        mixtures.ellipses(catalogue, screen)
        interactions.joint_kernels(catalogue, in_use)
        interactions.bands(catalogue, shortlist[:FEW_COLUMNS])
        ranked = {row: numbers[row] for row in categories}
        level_interactions(catalogue, screen, shortlist, ranked)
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
    """Lines and parabolas in one coordinate. Returns each coordinate's better score."""
    main, coordinates = catalogue.main, catalogue.coordinates
    own = sorted(set(coordinates.raw) - set(main))
    interest = np.zeros(len(catalogue.z))
    residuals = catalogue.structure.residuals + catalogue.structure.innovations
    axes = [row for row in coordinates.derived if row not in residuals]
    kinds = {"": main, ", own scale": own, " along an axis": axes, " residual": residuals}
    for suffix, rows in kinds.items():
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
        if rows is main:
            for row in filter(coordinates.has_heavy_tails, best_rows(rows, square, BLUNT, 4)):
                catalogue.offer("blunt quadratic", rivals, [row], partial(Shaped, [row], blunt))
    return interest


def _tails(catalogue: Catalogue, screen: Screen, rows: list[int]) -> None:
    """One tail of one column that is heavier in one sample."""
    for family, shape in (("upper tail", upper_tail), ("lower tail", lower_tail)):
        for row in best_rows(rows, screen.singles(shape(catalogue.z[rows])), TAILS):
            catalogue.offer(family, 2 * len(catalogue.main), [row], partial(Shaped, [row], shape))


def _curves(catalogue: Catalogue, screen: Screen) -> None:
    """Any function of one column or axis: smooth, wavy, or with jumps."""
    rows = catalogue.main + catalogue.coordinates.derived
    coarse, fine = np.array([screen.curves(catalogue.z[row]) for row in rows]).T
    for row in best_rows(rows, coarse, SMOOTH_CURVES):
        catalogue.smooth(row)
    for row in best_rows(rows, fine, ROUGH_CURVES):
        catalogue.rough(row)
    for row in best_rows(rows, fine, JUMPS):
        _jump(catalogue, screen, row, JUMP_PLACES * len(rows))


def _jump(catalogue: Catalogue, screen: Screen, row: int, rivals: int) -> None:
    """One step at the best place, as where a rule or the edge of a support cuts a column."""
    values = catalogue.z[row]
    edges = catalogue.steps(row, values, fineness=4).edges
    for k in strongest(screen.jumps(np.searchsorted(edges, values), len(edges)), 1, 8):
        name = (
            f"{catalogue.coordinates.names[row]} at its {np.mean(values < edges[k]):.1%} quantile"
        )
        catalogue.offer("jump", rivals, [row], partial(Steps, row, edges[[k]]), name)
