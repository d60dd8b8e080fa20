"""Directions along which the pooled rows are far from normal."""

import numpy as np

from ...._options import Array
from ..screening import strongest

MAX_COMPONENTS = 6
ITERATIONS = 25
# For a standard normal u: the mean of exp(−u²/2), and its variance beyond what u² explains.
NORMAL_MEAN, NORMAL_VARIANCE = 2**-0.5, 3**-0.5 - 1 / 2 - 1 / 16


def independent_directions(z: Array, known: Array) -> Array:
    """FastICA with the contrast exp(−u²/2). Returns the directions that are not among `known`.

    The search is for candidates, which the evidence then weighs, so it need not converge. Along
    normal directions it wanders, and only double precision keeps rounding from steering it.
    """
    z, size = z - z.mean(axis=1, keepdims=True, dtype=float), z.shape[1]
    variances, vectors = np.linalg.eigh(np.cov(z))
    whitening = (vectors[:, variances > 1e-3] / np.sqrt(variances[variances > 1e-3])).T
    white = whitening @ z
    rotation = np.eye(len(white))
    for _ in range(ITERATIONS):
        u = rotation @ white
        bell = np.exp(-u * u / 2)
        slope = u * bell
        step = slope @ white.T - (bell - u * slope).sum(axis=1, keepdims=True) * rotation
        left, _, right = np.linalg.svd(step)
        rotation = left @ right
    u = rotation @ white
    chi_squared = size * (np.exp(-u * u / 2).mean(axis=1) - NORMAL_MEAN) ** 2 / NORMAL_VARIANCE
    chi_squared[(np.abs(u @ known.T) / size > 0.95 * known.std(axis=1)).any(axis=1)] = 0
    chosen = strongest(chi_squared, MAX_COMPONENTS, 8 + 1.5 * len(white))
    # A sign that the data fix keeps the result independent of the order of the columns.
    return np.copysign(1, (u[chosen] ** 3).sum(axis=1))[:, None] * rotation[chosen] @ whitening
