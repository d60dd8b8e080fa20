"""The Gaussian kernel, k(a, b) = exp(−‖a − b‖² / (2·bandwidth²))."""

import math

import numpy as np
from scipy.spatial.distance import cdist

from ._compute import map_threads, row_blocks
from ._options import Array, check_positive


def squared_distances(a: Array, b: Array) -> Array:
    """‖aᵢ − bⱼ‖². Differences come first, so a large offset or an outlier costs no digits."""
    if a.shape[1] == 1:
        differences = a - b.T
        return np.square(differences, out=differences)
    return cdist(a, b, "sqeuclidean")


def _kernel_block(a: Array, b: Array, bandwidth: float) -> Array:
    exponent = squared_distances(a, b)
    exponent *= -0.5 / bandwidth**2
    # Stopping at e⁻¹⁵⁰ keeps products of entries out of the slow subnormal range.
    return np.exp(np.maximum(exponent, -150.0, out=exponent), out=exponent)


def gaussian_kernel(a: Array, b: Array, bandwidth: float) -> Array:
    """The matrix k(aᵢ, bⱼ)."""
    blocks = row_blocks(len(a), len(b))
    if len(blocks) <= 2:
        return _kernel_block(a, b, bandwidth)
    matrix = np.empty((len(a), len(b)))

    def fill(rows: slice) -> None:
        matrix[rows] = _kernel_block(a[rows], b, bandwidth)

    list(map_threads(fill, blocks))
    return matrix


def kernel_sum(points: Array, centres: Array, weights: Array, bandwidth: float) -> Array:
    """Σⱼ weightsⱼ k(z, centresⱼ) at each point z, without storing the kernel."""
    parts = map_threads(
        lambda rows: _kernel_block(points[rows], centres, bandwidth) @ weights,
        row_blocks(len(points), len(centres)),
    )
    return np.concatenate(list(parts))


def squared_kernel_norm(
    points: Array, weights: Array, bandwidth: float, label: str | None = None
) -> float:
    """‖Σᵢ weightsᵢ Φ(pointsᵢ)‖², from the lower triangle of the kernel, tile by tile."""
    tiles = row_blocks(len(points), 362)

    def tile_row(index: int) -> float:
        rows = tiles[index]
        sums = [
            weights[rows] @ _kernel_block(points[rows], points[other], bandwidth) @ weights[other]
            for other in tiles[: index + 1]
        ]
        return float(2 * sum(sums) - sums[-1])

    return sum(map_threads(tile_row, range(len(tiles)), label))


def resolve_bandwidth(bandwidth: float | None, *samples: Array) -> float:
    """The user's value, or the paper's: 2·bandwidth² is the pooled variance, summed by column."""
    if bandwidth is not None:
        return check_positive("bandwidth", bandwidth)
    return math.sqrt(np.concatenate(samples).var(axis=0, ddof=1).sum() / 2) or 1.0
