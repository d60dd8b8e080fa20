"""Propose terms that are plain once the columns' correlations are taken out."""

import math
from functools import partial

import numpy as np

from ..._options import Array
from .catalogue import FEW_COLUMNS, MANY_COLUMNS, Catalogue
from .screening import Screen, beyond_chance, strongest
from .shapes import cubics, quadratics, squash
from .terms import Basis, Linear, Mixed, Times, symmetric_whitening

SINGLES = 4  # how many survive screening
RIDGE = 0.02
MIN_INFLATION = 1.15  # below this mean variance inflation factor, plain terms do as well
QUADRATIC_COLUMNS, CUBIC_COLUMNS = 50, 11


def _whitening(catalogue: Catalogue) -> Array:
    coordinates = catalogue.coordinates
    return symmetric_whitening(coordinates.variances + RIDGE, coordinates.rotation.T)


def transports(catalogue: Catalogue, screen: Screen) -> None:
    """Some columns moved or rescaled, with their correlations intact.

    Moving rows by v(z) adds −v·∇ln q to the log ratio, and ∇ln q = −Σ⁻¹z for a normal law. A
    Student law damps that.
    """
    count, size = len(catalogue.main), catalogue.z.shape[1]
    if not 2 < count <= min(MANY_COLUMNS, size / 2):
        return
    whitening = _whitening(catalogue)
    if np.square(whitening).sum() / count > MIN_INFLATION + count / size:
        _transports(catalogue, screen, catalogue.main, whitening, damped=False)
    if student := catalogue.structure.student:
        _transports(catalogue, screen, student.rows, student.whitening, damped=True)


def _transports(
    catalogue: Catalogue, screen: Screen, rows: list[int], whitening: Array, damped: bool
) -> None:
    precision = whitening @ whitening
    precision /= np.sqrt(precision.diagonal() + 1e-12)[:, None]

    def moved(which: list[int]) -> Basis:
        slopes = Mixed(rows, precision[which])
        return Times(Linear(catalogue.structure.damping[:1]), slopes) if damped else slopes

    def rescaled(which: list[int]) -> Basis:
        return Times(Linear([rows[k] for k in which]), moved(which))

    for name, make in (("moved", moved), ("rescaled", rescaled)):
        family, basis = f"damped {name}" if damped else name, make([*range(len(rows))])
        catalogue.everywhere(family, 2, rows, basis)
        for k in strongest(screen.singles(basis(catalogue.z)), SINGLES, 5):
            catalogue.offer(f"{family} alone", 2 * len(rows), [rows[k]], partial(make, [k]))


def polynomials(catalogue: Catalogue, screen: Screen) -> None:
    """All products of two columns, or of three. They are costly, so the residuals must ask."""
    main, size = catalogue.main, catalogue.z.shape[1]
    count = len(main)
    # Up to FEW_COLUMNS, the covariance term has all products of two already.
    if not (1 < count <= CUBIC_COLUMNS or FEW_COLUMNS < count <= QUADRATIC_COLUMNS):
        return
    white = partial(Mixed, main, _whitening(catalogue))
    if count > FEW_COLUMNS:
        family, shape, degree, z = "all pairs", quadratics, 2, squash(white()(catalogue.z))
        score, deviations = np.triu(screen.products(z, z)).sum(), 3
    else:
        family, shape, degree = "cubic", cubics, 3
        score, deviations = screen.singles(white(cubics)(catalogue.z)).sum(), 1
    features = math.comb(count + degree - 1, degree)
    if features < size / 2 and score > beyond_chance(features, deviations):
        catalogue.everywhere(family, 1, main, white(shape))
