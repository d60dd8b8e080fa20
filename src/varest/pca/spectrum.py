"""The one eigendecomposition that every method starts from."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._compute import blas_threads_for, row_blocks
from .._inputs import read_numbers
from .._kernels import gaussian_kernel, resolve_bandwidth
from .._options import Array, check_choice

MAX_ORDER = 10_000
EPSILON = np.finfo(float).eps


@dataclass(frozen=True)
class Spectrum:
    """K = Gram matrix / N = U diag(ω) Uᵀ, without its zero eigenvalues.

    Attributes:
        eigenvalues: ω, largest first.
        vectors: U, with a row for each observation. A method may overwrite it.
        centred: Whether every fit subtracts its own mean.
        dimension: The number of columns; for a kernel, the number of rows.
        noise_dimension: The number of directions in which the data can vary.
    """

    eigenvalues: Array
    vectors: Array
    centred: bool
    dimension: int
    noise_dimension: int

    @property
    def rows(self) -> int:
        return len(self.vectors)

    @property
    def rank(self) -> int:
        return len(self.eigenvalues)

    def slack(self) -> Array:
        """1 − Hᵢᵢ, where H projects on the columns of U and, if centred, the constant."""
        if self.rank + self.centred == self.rows:
            return np.zeros(self.rows)
        slack = 1 - self.centred / self.rows - np.vecdot(self.vectors, self.vectors)
        # Where that cancels, use Hᵢᵢ(1 − Hᵢᵢ) = Σ Hᵢⱼ² over j ≠ i.
        extreme = np.flatnonzero(slack < 1e-8)
        for block in row_blocks(len(extreme), self.rows):
            others = self.vectors[extreme[block]] @ self.vectors.T + self.centred / self.rows
            others[np.arange(len(others)), extreme[block]] = 0
            slack[extreme[block]] = np.vecdot(others, others)
        return np.asarray(slack)

    @property
    def train_error(self) -> Array:
        """The sum of the eigenvalues past the first q, for q = 0 … rank."""
        return tail_sums(self.eigenvalues)


def tail_sums(values: Array) -> Array:
    """values[q:].sum() along the last axis for every q, ending in 0."""
    sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    np.cumsum(values[..., ::-1], axis=-1, out=sums[..., -2::-1])
    return sums


def leading_eigenpairs(matrix: Array, max_rank: int) -> tuple[Array, Array]:
    """The eigenpairs above rounding noise, largest first."""
    values, vectors = np.linalg.eigh(matrix)
    noise = max(values[-1] * EPSILON * max(len(matrix), 16), -2 * values[0])
    rank = min(int((values > noise).sum()), max_rank)
    return values[::-1][:rank], np.ascontiguousarray(vectors[:, ::-1][:, :rank])


def singular_pairs(matrix: Array, max_rank: int) -> tuple[Array, Array]:
    """The same for matrix·matrixᵀ, by SVD: slower, and accurate over twice as many decades."""
    vectors, singular, _ = np.linalg.svd(matrix, full_matrices=False)
    rank = min(int((singular > singular[0] * EPSILON * max(16, *matrix.shape)).sum()), max_rank)
    return singular[:rank] ** 2, vectors[:, :rank]


def data_spectrum(data: Array, center: bool) -> Spectrum:
    """From the smaller of the Gram and covariance matrices, or by SVD where that loses digits."""
    rows, columns = data.shape
    order = min(rows, columns)
    if order > MAX_ORDER:
        raise ValueError(
            f"data is {rows:,} × {columns:,}, and the smaller side may be at most {MAX_ORDER:,}; "
            "pass a subset of the rows or columns"
        )
    # Subtracting a row first removes any offset exactly, and makes constant columns exactly 0.
    data = data - data[0] if center else data.copy()
    if center:
        data -= data.mean(axis=0)
    scales = np.einsum("ij,ij->j", data, data)
    scales = scales[scales > 0]
    flops = rows * columns * order
    with blas_threads_for(flops):
        if flops < 1e7 or (scales.size and np.median(scales) < 1e-9 * scales.max()):
            values, vectors = singular_pairs(data, rows - center)
            vectors -= center * vectors.mean(axis=0)  # rounding leaks into the constant direction
        elif rows <= columns:
            values, vectors = leading_eigenpairs(data @ data.T, rows - center)
        else:
            values, axes = leading_eigenpairs(data.T @ data, columns)
            axes /= np.sqrt(values)
            vectors = data[:, : len(values)]
            for block in row_blocks(rows, columns, 2048):
                vectors[block] = data[block] @ axes
    return Spectrum(values / rows, vectors, center, columns, len(scales))


def kernel_spectrum(
    data: Array, kernel: str | Callable[[Array, Array], Any], bandwidth: float | None, center: bool
) -> Spectrum:
    """From a kernel matrix: PCA in the kernel's feature space."""
    rows = len(data)
    if not callable(kernel):
        check_choice("kernel (unless None or a function)", kernel, ("rbf", "precomputed"))
    if rows > MAX_ORDER:
        raise ValueError(
            f"kernel PCA takes at most {MAX_ORDER:,} rows; got {rows:,}. "
            "Pass a subset of the rows, or kernel=None, which scales to millions"
        )
    if kernel == "rbf":
        matrix = gaussian_kernel(data, data, resolve_bandwidth(bandwidth, data))
    elif callable(kernel):
        given = read_numbers(kernel(data.copy(), data.copy()), "kernel(data, data)", "raise", 1)
        matrix = _checked_kernel(given, rows, "kernel(data, data)")
    else:
        matrix = _checked_kernel(data, rows, "data, as a precomputed kernel,")
    rounding = rows * EPSILON * matrix.diagonal().max()
    if center:
        matrix -= matrix.mean(axis=0)
        matrix -= matrix.mean(axis=1, keepdims=True)
    with blas_threads_for(rows**3):
        values, vectors = leading_eigenpairs(matrix, rows - center)
    rank = int((values > rounding).sum())
    return Spectrum(values[:rank] / rows, vectors[:, :rank], center, rows, rank)


def _checked_kernel(matrix: Array, rows: int, name: str) -> Array:
    """A symmetric copy. Faults no larger than single-precision rounding are let through."""
    if matrix.shape != (rows, rows):
        raise ValueError(f"{name} must be square, {rows} × {rows}; got shape {matrix.shape}")
    rounding = 1e-5 * np.abs(matrix).max() or 1.0
    if (asymmetry := np.abs(matrix - matrix.T).max()) > rounding:
        raise ValueError(
            f"{name} must be symmetric; it differs from its transpose by {asymmetry:.3g}"
        )
    matrix = (matrix + matrix.T) / 2
    try:
        np.linalg.cholesky(matrix + rounding * math.sqrt(rows) * np.eye(rows))
    except np.linalg.LinAlgError:
        raise ValueError(
            f"{name} must be positive semi-definite; it has a negative eigenvalue"
        ) from None
    return matrix
