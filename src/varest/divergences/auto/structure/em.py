"""EM for a mixture whose log densities are linear in some statistics of each row."""

from collections.abc import Callable

import numpy as np

from ...._options import Array

TOLERANCE = 0.5  # in log likelihood


def memberships(log_densities: Array) -> tuple[Array, float]:
    """The E step, with the log likelihood."""
    top = log_densities.max(axis=0)
    densities = np.exp(np.maximum(log_densities - top, -30))
    total = densities.sum(axis=0)
    return densities / total, float((top + np.log(total)).sum(dtype=float))


def fit_mixture(
    statistics: Array, shares: Array, maximise: Callable[[Array], Array], steps: int = 20
) -> tuple[float, Array, Array]:
    """The log likelihood, each cluster's weights on the statistics, and the new memberships.

    `maximise` makes those weights from each cluster's sums of the statistics. The clusters are
    only candidates, which the evidence then weighs, so EM need not converge.
    """
    previous = -np.inf
    for _ in range(steps):
        weights = maximise(shares @ statistics.T)
        shares, likelihood = memberships(weights @ statistics)
        if likelihood < previous + TOLERANCE:
            break
        previous = likelihood
    return likelihood, weights, shares
