"""Explicit features Φ with k(a, b) ≈ ⟨Φ(a), Φ(b)⟩, from a pivoted Cholesky factorisation."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dtrtri

from ..._compute import map_threads, row_blocks
from ..._kernels import gaussian_kernel
from ..._options import Array

CANDIDATE_ROWS = 4096


@dataclass(frozen=True)
class Features:
    """Φ(z) = whitening @ k(pivots, z): the projection of k(·, z) on the span of the pivots."""

    pivots: Array
    whitening: Array
    mean_x: Array
    on_y: Array  # rank × m
    residuals: Array  # k(z, z) − ‖Φ(z)‖² over x, then y


def pivoted_cholesky(
    points: Array, bandwidth: float, tolerance: float, max_rank: int
) -> tuple[list[int], Array, Array]:
    """Greedy pivots, the factor L with K ≈ LᵀL, and the diagonal of K − LᵀL."""
    factor = np.empty((min(max_rank, len(points)), len(points)))
    residuals = np.ones(len(points))
    chosen: list[int] = []
    for rank, row in enumerate(factor):
        pivot = int(residuals.argmax())
        if residuals[pivot] <= tolerance:
            break
        column = gaussian_kernel(points[pivot : pivot + 1], points, bandwidth)[0]
        column -= factor[:rank, pivot] @ factor[:rank]
        np.divide(column, np.sqrt(residuals[pivot]), out=row)
        residuals -= row * row
        chosen.append(pivot)
    return chosen, factor[: len(chosen)], np.maximum(residuals, 0)


def candidate_rows(points: Array) -> Array:
    """Rows to draw pivots from: an even spread, and the outermost rows, which it would miss."""
    if len(points) <= CANDIDATE_ROWS:
        return np.arange(len(points))
    distance = np.square(points - points.mean(axis=0)).sum(axis=1)
    spread = np.linspace(0, len(points) - 1, CANDIDATE_ROWS * 7 // 8).astype(int)
    return np.union1d(spread, largest(distance))


def largest(values: Array) -> Array:
    """The positions of the largest values."""
    return np.argpartition(values, -CANDIDATE_ROWS // 8)[-CANDIDATE_ROWS // 8 :]


def extend(
    points: Array,
    n: int,
    candidates: Array,
    cholesky: tuple[list[int], Array, Array],
    bandwidth: float,
) -> Features:
    """Carry a factorisation of the candidates to all points (Nyström). The first n are x."""
    chosen, factor, residuals = cholesky
    pivots = points[candidates[chosen]]
    whitening = dtrtri(np.tril(factor[:, chosen].T), lower=1)[0]
    if len(candidates) == len(points):
        return Features(
            pivots, whitening, factor[:, :n].mean(axis=1), factor[:, n:].copy(), residuals
        )
    on_y, residuals = np.empty((len(pivots), len(points) - n)), np.empty(len(points))

    def project(start: int, rows: slice) -> Array:
        block = whitening @ gaussian_kernel(pivots, points[start:][rows], bandwidth)
        residuals[start:][rows] = np.maximum(1 - np.einsum("ij,ij->j", block, block), 0)
        return block

    def store(rows: slice) -> None:
        on_y[:, rows] = project(n, rows)

    sums = map_threads(lambda rows: project(0, rows).sum(axis=1), row_blocks(n, len(pivots), 128))
    mean_x = np.sum(list(sums), axis=0) / n
    list(map_threads(store, row_blocks(on_y.shape[1], len(pivots), 128)))
    return Features(pivots, whitening, mean_x, on_y, residuals)
