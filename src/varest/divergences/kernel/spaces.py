"""Two coordinate systems for a function h in the kernel's Hilbert space.

The solvers see h only as a coefficient vector, through the methods of `Space`. Coefficients are
either weights on the data (`GramSpace`) or on a few explicit features (`FeatureSpace`).
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs
from scipy.sparse.linalg import LinearOperator, cg

from ..._compute import map_threads, row_blocks
from ..._kernels import gaussian_kernel, kernel_sum, squared_kernel_norm
from ..._options import Array, ConvergenceError
from .lowrank import Features, candidate_rows, extend, largest, pivoted_cholesky

ALWAYS_DENSE_ROWS = 200
MAX_DENSE_ROWS = 8_000
MAX_FULL_RANK_ROWS = 120_000
MAX_RANK = 1_000
BINS = 8_192
MAX_FEATURE_VALUES = 10**8

NewtonSolve = Callable[[Array, float], tuple[Array, float]]


@dataclass(frozen=True)
class KernelExpansion:
    """h(z) = Σⱼ weightsⱼ k(z, centresⱼ)."""

    centres: Array
    weights: Array
    bandwidth: float

    def __call__(self, points: Array) -> Array:
        return kernel_sum(points, self.centres, self.weights, self.bandwidth)


class Space(ABC):
    m: int  # rows of y
    size: int  # coefficients
    masses: Array  # the probability of each row of y
    binned: "Space | None" = None  # the same coefficients over fewer, weighted rows

    @abstractmethod
    def values(self, coefficients: Array) -> Array:
        """h(yⱼ) for every j."""

    @abstractmethod
    def discrepancy(self, alpha: Array) -> Array:
        """The coefficients of g(α) = mean Φ(xᵢ) − Σ αⱼ Φ(yⱼ)."""

    @abstractmethod
    def inner(self, first: Array, second: Array) -> float:
        """⟨h₁, h₂⟩."""

    def squared_norm(self, coefficients: Array) -> float:
        return max(self.inner(coefficients, coefficients), 0.0)

    @abstractmethod
    def newton_solver(self, weights: Array, regularization: float, simplex: bool) -> NewtonSolve:
        """Factorise the system that both solvers need; return a map from (ρ, ρ₀) to (h, ν).

        With sⱼ = h(yⱼ) + ν, the system is λh + Σ wⱼ sⱼ Φ(yⱼ) = ρ and Σ wⱼ sⱼ = ρ₀.
        Off the simplex, ν = 0 replaces the second equation.
        """

    @abstractmethod
    def expansion(self, coefficients: Array) -> KernelExpansion:
        """h as a function of new points."""


def _cholesky_solver(matrix: Array) -> Callable[[Array], Array]:
    factor, failed = dpotrf(matrix.T, lower=1, overwrite_a=1, clean=0)
    if failed:
        raise ConvergenceError("the Newton system is singular; try a larger regularization")
    return lambda rhs: dpotrs(factor, rhs, lower=1)[0]


class GramSpace(Space):
    """h = c₀·mean Φ(xᵢ) + Σ cⱼ Φ(yⱼ), with the whole kernel matrix of y."""

    def __init__(self, x: Array, y: Array, bandwidth: float, sketch: Array | None = None) -> None:
        self.x, self.y, self.bandwidth, self.sketch = x, y, bandwidth, sketch
        self.m, self.size = len(y), len(y) + 1
        self.masses = np.full(self.m, 1 / self.m)
        uniform = np.full(len(x), 1 / len(x))
        self.kernel = gaussian_kernel(y, y, bandwidth)
        self.cross = kernel_sum(y, x, uniform, bandwidth)
        self.x_norm = squared_kernel_norm(x, uniform, bandwidth)

    def values(self, coefficients: Array) -> Array:
        return coefficients[0] * self.cross + self.kernel @ coefficients[1:]

    def discrepancy(self, alpha: Array) -> Array:
        return np.concatenate([[1.0], -alpha])

    def inner(self, first: Array, second: Array) -> float:
        mean_on_x = second[0] * self.x_norm + self.cross @ second[1:]
        return float(first[0] * mean_on_x + first[1:] @ self.values(second))

    def _scaled_solver(self, root: Array, regularization: float) -> Callable[[Array], Array]:
        """Invert λ + S K S, by conjugate gradients for as long as they beat a factorisation."""

        def factorise() -> Callable[[Array], Array]:
            matrix = self.kernel * root
            matrix *= root[:, None]
            matrix.flat[:: self.m + 1] += regularization
            return _cholesky_solver(matrix)

        if self.sketch is None:
            return factorise()
        sketch = self.sketch * root
        inner = _cholesky_solver(sketch @ sketch.T + regularization * np.eye(len(sketch)))
        system, woodbury = (
            LinearOperator((self.m, self.m), product, dtype=float)
            for product in (
                lambda v: regularization * v + root * (self.kernel @ (root * v)),
                lambda v: v - inner(sketch @ v) @ sketch,
            )
        )
        direct: list[Callable[[Array], Array]] = []

        def solve(rhs: Array) -> Array:
            if not direct:
                solution, failed = cg(system, rhs, rtol=1e-4, maxiter=self.m // 20, M=woodbury)
                if not failed:
                    return np.asarray(solution)
                self.sketch = None
                direct.append(factorise())
            return direct[0](rhs)

        return solve

    def newton_solver(self, weights: Array, regularization: float, simplex: bool) -> NewtonSolve:
        root = np.sqrt(weights)
        inverse = self._scaled_solver(root, regularization)
        shift_response = root * inverse(root) if simplex else np.zeros(self.m)
        # (λ + WK)⁻¹ = S(λ + SKS)⁻¹S⁻¹ divides by √w; rows with almost no weight go round that.
        light = weights < 1e-8 * regularization
        safe_root = np.where(light, np.inf, root)

        def solve(rho: Array, rho_sum: float) -> tuple[Array, float]:
            step = rho / regularization
            rhs = rho[1:] / safe_root - root * self.cross * step[0]
            step[1:] *= light
            if light.any():
                rhs -= root * (self.kernel @ step[1:])
            step[1:] += root * inverse(rhs)
            if not simplex:
                return step, 0.0
            excess = step[1:].sum() - (rho[1:].sum() - rho_sum) / regularization
            shift = float(excess / shift_response.sum())
            step[1:] -= shift * shift_response
            return step, shift

        return solve

    def expansion(self, coefficients: Array) -> KernelExpansion:
        on_x = np.full(len(self.x), coefficients[0] / len(self.x))
        weights = np.concatenate([on_x, coefficients[1:]])
        return KernelExpansion(np.vstack([self.x, self.y]), weights, self.bandwidth)


class FeatureSpace(Space):
    """h = ⟨c, Φ⟩ with explicit features. `truncated` says that they miss more than rounding."""

    def __init__(self, features: Features, bandwidth: float, truncated: bool) -> None:
        self.features, self.bandwidth, self.truncated = features, bandwidth, truncated
        self.size, self.m = features.on_y.shape
        self.masses = np.full(self.m, 1 / self.m)
        self.blocks = row_blocks(self.m, self.size // 4, 2048)

    def bin_rows(self, y: Array) -> None:
        """h is smooth, so on a line a fine histogram of y stands in for y almost exactly."""
        cells = ((y - y.min()) * (BINS / (np.ptp(y) or 1))).astype(np.intp)
        counts = np.bincount(cells)
        centres = np.bincount(cells, y)[counts > 0] / counts[counts > 0]
        kernel = gaussian_kernel(self.features.pivots, centres[:, None], self.bandwidth)
        features = replace(self.features, on_y=self.features.whitening @ kernel)
        self.binned = FeatureSpace(features, self.bandwidth, self.truncated)
        self.binned.masses = counts[counts > 0] / len(y)

    def _each_block(self, function: Callable[[Array, slice], Array]) -> list[Array]:
        on_y = self.features.on_y
        return list(map_threads(lambda rows: function(on_y[:, rows], rows), self.blocks))

    def values(self, coefficients: Array) -> Array:
        return np.concatenate(self._each_block(lambda block, _: coefficients @ block))

    def discrepancy(self, alpha: Array) -> Array:
        return self.features.mean_x - sum(self._each_block(lambda block, rows: block @ alpha[rows]))

    def inner(self, first: Array, second: Array) -> float:
        return float(first @ second)

    def newton_solver(self, weights: Array, regularization: float, simplex: bool) -> NewtonSolve:
        size = self.size + simplex  # ν is the coefficient of a constant feature

        def gram(block: Array, rows: slice) -> Array:
            scaled = np.empty((self.size + 1, block.shape[1]))
            np.multiply(block, np.sqrt(weights[rows], out=scaled[-1]), out=scaled[:-1])
            return scaled[:size] @ scaled[:size].T

        matrix = np.add.reduce(self._each_block(gram))
        matrix.flat[: self.size * (size + 1) : size + 1] += regularization
        inverse = _cholesky_solver(matrix)

        def solve(rho: Array, rho_sum: float) -> tuple[Array, float]:
            step = inverse(np.append(rho, rho_sum)[:size])
            return step[: self.size], float(step[-1]) if simplex else 0.0

        return solve

    def expansion(self, coefficients: Array) -> KernelExpansion:
        weights = coefficients @ self.features.whitening
        return KernelExpansion(self.features.pivots, weights, self.bandwidth)


def choose_space(x: Array, y: Array, bandwidth: float, tolerance: float) -> Space:
    """Features if a few reproduce the kernel to `tolerance`; else the matrix; else a truncation."""
    n, m = len(x), len(y)
    if m <= ALWAYS_DENSE_ROWS and n <= MAX_DENSE_ROWS:
        return GramSpace(x, y, bandwidth)
    points = np.vstack([x, y])
    dense = m <= MAX_DENSE_ROWS and n + m <= MAX_FULL_RANK_ROWS
    max_rank = max(48, max(n, m) // 10) if dense else MAX_RANK
    max_rank = min(max_rank, MAX_RANK, MAX_FEATURE_VALUES // m)
    candidates = candidate_rows(points)
    while True:
        cholesky = pivoted_cholesky(points[candidates], bandwidth, tolerance, max_rank)
        exhausted = len(cholesky[0]) == max_rank
        if exhausted and n + m > MAX_FULL_RANK_ROWS:
            raise ValueError(
                f"x and y have {n + m:,} rows and their kernel has rank above {max_rank:,}; past "
                f"{MAX_FULL_RANK_ROWS:,} rows this method needs a lower rank. "
                'Use method="auto", a larger bandwidth or fewer rows'
            )
        if exhausted and cholesky[2].mean() > 1e-4:
            # Greedy pivots chase outliers; typical rows make the better rough approximation.
            candidates = np.linspace(0, n + m - 1, max_rank).astype(int)
            cholesky = pivoted_cholesky(points[candidates], bandwidth, tolerance, max_rank)
        features = extend(points, n, candidates, cholesky, bandwidth)
        if features.residuals.mean() <= tolerance:
            space = FeatureSpace(features, bandwidth, truncated=False)
            if y.shape[1] == 1 and m > 4 * BINS:
                space.bin_rows(y[:, 0])
            return space
        if exhausted and dense:
            return GramSpace(x, y, bandwidth, sketch=features.on_y if m > 500 else None)
        wider = np.union1d(candidates, largest(features.residuals))
        if exhausted or len(wider) == len(candidates):
            return FeatureSpace(features, bandwidth, truncated=exhausted)
        candidates = wider
        del features
