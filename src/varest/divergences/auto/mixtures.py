"""Propose terms for a change in the clusters of the pooled rows: their shares, places or shapes."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ..._options import Array
from .catalogue import Catalogue
from .screening import Screen, best_rows, beyond_chance, strongest
from .shapes import excess, odds, quadratics
from .terms import (
    Basis,
    Combined,
    Common,
    Linear,
    Mixed,
    Offsets,
    Shaped,
    Times,
    symmetric_whitening,
)

CLUSTERS, SINGLES = 3, 6  # how many of each survive screening


def clusters(catalogue: Catalogue, screen: Screen) -> None:
    """For the clusters within which the columns are independent."""
    z, rows = catalogue.z, catalogue.structure.clusters
    if not rows:
        return
    _shares(catalogue, screen, "cluster", rows)
    main, raw = catalogue.main, catalogue.coordinates.raw
    kinds: list[tuple[str, list[int], Basis]] = [
        ("spread within", raw, np.square),
        ("shift within", main, np.asarray),
    ]
    if raw != main:
        kinds.append(("own-scale shift within", raw, np.asarray))
    for family, columns, shape in kinds:
        centres = z[rows] @ z[columns].T / (z[rows].sum(axis=1, keepdims=True) + 1)
        bases = [
            Times(Linear([row]), Offsets(columns, centre[:, None], shape))
            for row, centre in zip(rows, centres, strict=True)
        ]
        _within(catalogue, screen, family, rows, columns, bases)


def ellipses(catalogue: Catalogue, screen: Screen) -> None:
    """For the clusters with correlations of their own: the scores of each one's normal law."""
    rows, law = catalogue.structure.ellipses, catalogue.structure.ellipse_laws
    if not law:
        return
    _shares(catalogue, screen, "ellipse", rows)
    whitenings = symmetric_whitening(*np.linalg.eigh(law.covariances))
    everything, centres = [*range(len(law.rows))], law.centres[..., None].astype(np.float32)

    def each(mixings: Array, then: Basis) -> list[Basis]:
        return [
            Times(Linear([row]), Offsets(law.rows, centre, Mixed(everything, mixing, then)))
            for row, centre, mixing in zip(rows, centres, mixings, strict=True)
        ]

    shifts, moves = each(whitenings, np.asarray), each(whitenings @ whitenings, np.asarray)
    spreads = each(whitenings, Common(excess, np.ones(len(everything))))
    for family, basis in (
        ("shift of ellipses", Combined(shifts, np.vstack)),
        ("spread of ellipses", Combined(spreads, np.vstack)),
        ("common shift of ellipses", Combined(moves, sum)),
        ("common spread of ellipses", Combined(spreads, sum)),
    ):
        catalogue.everywhere(family, 2, rows + law.rows, basis)
    _within(catalogue, screen, "whitened shift within", rows, law.rows, shifts)
    _within(catalogue, screen, "covariance within", rows, law.rows, each(whitenings, quadratics))


def _shares(catalogue: Catalogue, screen: Screen, kind: str, rows: list[int]) -> None:
    catalogue.everywhere(f"{kind} shares", 3, rows, Linear(rows))
    # A cluster that only one sample has adds ln(1 + its odds) to the log ratio.
    catalogue.everywhere(f"{kind} odds", 3, rows, Shaped(rows, odds))
    for row in best_rows(rows, screen.singles(odds(catalogue.z[rows])), CLUSTERS):
        catalogue.offer("odds", 3 * len(rows), [row], partial(Shaped, [row], odds))


def _within(
    catalogue: Catalogue,
    screen: Screen,
    family: str,
    rows: list[int],
    columns: list[int],
    bases: Sequence[Basis],
) -> None:
    """One cluster's basis, and if that has a feature for each column, one of those."""
    scores = np.array([screen.singles(basis(catalogue.z)) for basis in bases])
    features = scores.shape[1]
    for k in strongest(scores.sum(axis=1), CLUSTERS, beyond_chance(features, 2)):
        name = catalogue.coordinates.names[rows[k]]
        catalogue.offer(family, len(rows), [rows[k], *columns], partial(bases.__getitem__, k), name)
    if features == len(columns):
        for position in strongest(scores.ravel(), SINGLES, 7):
            k, column = divmod(position, features)
            make = partial(Common, bases[k], np.arange(features) == column)
            catalogue.offer(f"one {family}", 2 * scores.size, [rows[k], columns[column]], make)
