"""The pairs of columns that depend on each other directly."""

import numpy as np
from scipy.special import ndtr

from ...._options import Array
from ..screening import strongest

LINKS_PER_COLUMN = 3
FALSE_SHARE = 0.3


def find_links(z: Array) -> tuple[Array, Array, Array]:
    """Pairs of rows whose partial correlation passes Benjamini and Hochberg's rule.

    Each comes with its signed squared z-score, in which the false ones hardly count.
    Few observations call for a ridge, which moves the partial correlations towards the plain ones.
    """
    count, size = z.shape
    first, second = np.triu_indices(count, 1)
    ridge = 0.01 + 5 * count / size
    precision = np.linalg.inv(np.cov(z) / (z.var() + 1e-6) + ridge * np.eye(count))
    spread = np.sqrt(precision.diagonal())
    scores = -precision[first, second] / (spread[first] * spread[second]) * (1 + ridge) * size**0.5
    best = strongest(np.abs(scores), LINKS_PER_COLUMN * count)
    ranks = np.arange(1, len(best) + 1)
    passed = 2 * ndtr(-np.abs(scores[best])) < FALSE_SHARE * ranks / len(scores)
    linked = best[: ranks[passed].max(initial=0)]
    return first[linked], second[linked], scores[linked] * np.abs(scores[linked])
