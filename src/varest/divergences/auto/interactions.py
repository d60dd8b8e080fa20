"""Propose terms in which the effect of one column depends on others."""

import math
from functools import partial, reduce

import numpy as np

from ..._options import Array
from .catalogue import EVERYTHING, FEW_COLUMNS, Catalogue
from .coordinates import INDICATED_LEVELS
from .screening import Screen, best_pairs, best_rows, beyond_chance, strongest
from .shapes import bell, excess, odds, ripples, sharp_sign, soft_sign
from .terms import Basis, Levels, Linear, Mixed, Offsets, Products, Shaped, Term, Times

# How many terms of each kind survive screening.
SURFACES, TRIPLES, RELATIONS, PARTNERS, CLUSTERS, LEVEL_INTERACTIONS = 2, 4, 2, 4, 3, 3
INTERACTING_CATEGORIES = 12


def _centred(features: Array) -> Array:
    return features - features.mean(axis=-1, keepdims=True)


def _parity(catalogue: Catalogue, family: str, rivals: int, rows: list[int], sign: Basis) -> None:
    signs: list[Basis] = [Shaped([row], sign) for row in rows]
    catalogue.offer(family, rivals, rows, partial(reduce, Times, signs))


def relations(catalogue: Catalogue, screen: Screen, columns: list[int]) -> None:
    """A change in how the mean, or the noise, of one column or residual follows the others."""
    if len(columns) < 3:
        return
    z, residuals, columns = catalogue.z, catalogue.structure.residuals, sorted(columns)
    rows = residuals + columns
    # The mean of a column against one other is a plain product, which is on offer already.
    for family, shape, paired in (("relation", np.asarray, residuals), ("noise", excess, rows)):
        scores = screen.products(shape(z[rows]), z[columns]) * np.not_equal.outer(rows, columns)
        rivals = len(rows) * (1 if family == "relation" else 2)
        for row in best_rows(rows, scores.sum(axis=1), RELATIONS, beyond_chance(len(columns), 3)):
            others = [column for column in columns if column != row]
            make = partial(Times, Shaped([row], shape), Linear(others))
            catalogue.offer(family, rivals, [row, *others], make, catalogue.coordinates.names[row])
        for position in strongest(scores[: len(paired)].ravel(), PARTNERS, 8):
            row, other = rows[position // len(columns)], columns[position % len(columns)]
            make = partial(Times, Shaped([row], shape), Linear([other]))
            catalogue.offer(f"{family} to one", 2 * len(paired) * len(columns), [row, other], make)


def relations_to_two(catalogue: Catalogue, screen: Screen, columns: list[int]) -> None:
    """A change in how a column follows the product of two others, or the square of one."""
    z, residuals = catalogue.z, catalogue.structure.residuals
    if not residuals:
        return
    first, second = np.take(sorted(columns), np.triu_indices(len(columns))).tolist()
    scores = screen.products(z[residuals], _centred(z[first] * z[second]))
    for position in strongest(scores.ravel(), PARTNERS, 8):
        which, pair = divmod(position, len(first))
        rows = [residuals[which], first[pair], second[pair]]
        make = partial(Times, Linear(rows[:1]), Products(rows[1:2], rows[2:]))
        catalogue.offer("relation to two", 2 * scores.size, rows, make)


def triples(catalogue: Catalogue, screen: Screen, rows: list[int]) -> None:
    """Products of the signs of three columns, which no pair of them need show."""
    if len(rows) < 3:
        return
    z, (first, second) = soft_sign(catalogue.z[rows]), np.triu_indices(len(rows), 1)
    scores = screen.products(z[first] * z[second], z) * (np.arange(len(rows)) > second[:, None])
    rivals = math.comb(len(catalogue.main), 3)
    for position in strongest(scores.ravel(), TRIPLES, 6 + 2 * math.log(rivals)):
        pair, third = divmod(position, len(rows))
        triple = sorted(rows[k] for k in (first[pair], second[pair], third))
        _parity(catalogue, "triple", 2 * rivals, triple, soft_sign)
        _parity(catalogue, "octants", 2 * rivals, triple, sharp_sign)


def clusters(catalogue: Catalogue, screen: Screen) -> None:
    """A change in the clusters' shares, or in the place or spread of one of them."""
    z, raw, rows = catalogue.z, catalogue.coordinates.raw, catalogue.structure.clusters
    if not rows:
        return
    catalogue.offer("cluster shares", 3, rows, partial(Linear, rows), EVERYTHING)
    # A cluster that only one sample has adds ln(1 + its odds) to the log ratio.
    catalogue.offer("cluster odds", 3, rows, partial(Shaped, rows, odds), EVERYTHING)
    for row in best_rows(rows, screen.singles(odds(z[rows])), CLUSTERS):
        catalogue.offer("odds", 3 * len(rows), [row], partial(Shaped, [row], odds))
    _within_clusters(catalogue, screen, "spread within", raw, 2)
    _within_clusters(catalogue, screen, "shift within", catalogue.main, 1)
    if raw != catalogue.main:
        _within_clusters(catalogue, screen, "shift within, own scale", raw, 1)


def _within_clusters(
    catalogue: Catalogue, screen: Screen, family: str, columns: list[int], power: int
) -> None:
    """A power of the offset from one cluster's centre, in all columns or in one."""
    z, rows = catalogue.z, catalogue.structure.clusters
    centres = z[rows] @ z[columns].T / (z[rows].sum(axis=1, keepdims=True) + 1)

    def within(k: int, part: slice = slice(None)) -> Basis:
        return Times(Linear([rows[k]]), Offsets(columns[part], centres[k, part, None], power))

    scores = np.array([screen.singles(within(k)(z)) for k in range(len(rows))])
    for k in strongest(scores.sum(axis=1), CLUSTERS, beyond_chance(len(columns), 2)):
        name = catalogue.coordinates.names[rows[k]]
        catalogue.offer(family, len(rows), [rows[k], *columns], partial(within, k), name)
    for position in strongest(scores.ravel(), 2 * CLUSTERS, 7):
        k, column = divmod(position, len(columns))
        make = partial(within, k, slice(column, column + 1))
        catalogue.offer(f"{family}, one column", 2 * scores.size, [rows[k], columns[column]], make)


def surfaces(catalogue: Catalogue, screen: Screen, rows: list[int]) -> None:
    """Any smooth function of two columns, screened by products of bell curves and of ripples."""
    if len(rows) < 3:
        return
    z, rivals = catalogue.z[rows], math.comb(len(catalogue.main), 2)
    bent = _centred(bell(z))
    mixed = screen.products(z, bent)
    for pair in best_pairs(rows, mixed + mixed.T + screen.products(bent, bent), SURFACES, 10):
        catalogue.kernels("surface", rivals, pair, (1.2, 0.6))
        _parity(catalogue, "quadrants", 3 * rivals, pair, sharp_sign)
    waves = _centred(ripples(z[:FEW_COLUMNS]))
    flat, (count, columns, _) = np.concatenate(waves), waves.shape
    scores = screen.products(flat, flat).reshape(count, columns, count, columns).sum(axis=(0, 2))
    for pair in best_pairs(rows[:columns], scores, 1, beyond_chance(count**2, 5)):
        catalogue.kernels("surface", rivals, pair, (1.2, 0.6, 0.3))


def joint_kernels(catalogue: Catalogue, in_use: list[Term]) -> None:
    """Any smooth function of the few coordinates that have proved to matter."""
    proved = (term.rows for term in in_use if term.chance > 0.5 and len(term.rows) <= 3)
    found = dict.fromkeys(row for rows in proved for row in rows)
    labels = [*catalogue.coordinates.levels, *catalogue.structure.clusters]
    rows = [row for row in found if row not in labels][:5]
    if 1 < len(rows) < len(catalogue.main):
        catalogue.kernels("joint", 2, sorted(rows), (1.2, 0.6))


def bands(catalogue: Catalogue, columns: list[int]) -> None:
    """Any function of b − βa, for the two columns whose covariance differs most.

    If b is βa plus noise in x, the edges of that noise are straight lines in these columns.
    """
    own = dict(zip(catalogue.main, catalogue.coordinates.raw, strict=True))
    z, rows = catalogue.z, [own[row] for row in columns]
    x, y = (z[:, sample] for sample in catalogue.coordinates.samples)
    change = np.abs(np.atleast_2d(np.cov(x[rows]) - np.cov(y[rows])))
    for pair in best_pairs(rows, change, 1, 0.3):
        for ordered in (pair, pair[::-1]):
            moments = np.cov(x[ordered])
            mixing = np.array([[-moments[0, 1] / (moments[0, 0] + 1e-6), 1]])
            steps = catalogue.steps(0, (mixing @ z[ordered])[0])
            catalogue.offer("band", 2 * len(rows), ordered, partial(Mixed, ordered, mixing, steps))


def level_interactions(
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
                (
                    score,
                    "slopes",
                    [row, other],
                    partial(Times, Levels(row, counts[row]), Linear([other])),
                )
            )
        for other in numbers:
            if other > row or other not in many:
                score = screen.groups(numbers[row] * (counts[other] + 1) + numbers[other])
                found.append((score, "cells", [row, other], partial(catalogue.cells, [row, other])))
    rivals = len(many) * (len(columns) + len(counts))
    for position in strongest(np.array([entry[0] for entry in found]), LEVEL_INTERACTIONS, 3):
        _, family, pair, make = found[position]
        catalogue.offer(family, rivals, pair, make)
