"""Propose terms in which the effect of one column depends on others."""

import math
from functools import partial, reduce

import numpy as np

from ..._options import Array
from .catalogue import CHAIN_RIVALS, FEW_COLUMNS, Catalogue
from .screening import Screen, best_pairs, best_rows, beyond_chance, strongest
from .shapes import bell, excess, ripples, sharp_sign, soft_sign
from .structure.chains import response_curve
from .terms import Basis, Linear, Mixed, Products, Shaped, Term, Times

# How many terms of each kind survive screening.
SURFACES, TRIPLES, RELATIONS, PARTNERS, RESPONSES = 2, 4, 2, 4, 3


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
    structure = catalogue.structure
    labels = [*catalogue.coordinates.levels, *structure.clusters, *structure.ellipses]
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


def responses(catalogue: Catalogue, screen: Screen) -> None:
    """A change in the curves along which the columns of a chain follow their parents."""
    if not (edges := catalogue.structure.edges):
        return
    innovations, parents = np.transpose(edges).tolist()
    for family, shape in (("slopes", np.asarray), ("bends", bell)):
        basis = Times(Linear(innovations), Shaped(parents, shape))
        catalogue.everywhere(f"{family} of responses", CHAIN_RIVALS, innovations + parents, basis)
    bases = [Times(Linear([row]), response_curve().on([parent])) for row, parent in edges]
    scores = np.array([screen.singles(basis(catalogue.z)) for basis in bases])
    for k in strongest(scores.sum(axis=1), RESPONSES, beyond_chance(scores.shape[1], 1)):
        catalogue.offer("response", 2 * len(edges), edges[k], partial(bases.__getitem__, k))
