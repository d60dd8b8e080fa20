"""The leave-one-out error: the bootstrap's limit as the rate grows."""

import numpy as np

from .._compute import map_threads, row_blocks
from .._options import Array
from .route import Route
from .secular import SecularSolver
from .spectrum import Spectrum

EXACT_OPERATIONS = 3e6


class LeaveOneOut(Route):
    """Each row's error under the PCA of all other rows, without refitting.

    With centring, leaving out a centred row y takes c·yyᵀ from the scatter and moves the row to
    c·y, where c = N/(N − 1). `per_row=False` puts one average row in place of every row, which is
    the limit of the EC result.
    """

    def __init__(self, spectrum: Spectrum, per_row: bool, label: str | None) -> None:
        rows, rank, omega = spectrum.rows, spectrum.rank, spectrum.eigenvalues
        self.rows, self.omega = rows, omega
        inflation = rows / (rows - spectrum.centred)
        vectors = spectrum.vectors if per_row else np.full((1, rank), rows**-0.5)
        slacks = (
            spectrum.slack()
            if per_row
            else np.array([1 - (rank + spectrum.centred) / rows]).clip(0)
        )
        solver = SecularSolver(omega, exact=vectors.size * rank <= EXACT_OPERATIONS)
        self.errors = vectors  # overwritten, block by block, with the errors at q = 0 … rank − 1
        self.roots = np.empty((rank, len(vectors)), np.float32)  # in units of the largest ω
        self.unexplained = np.empty(len(vectors))

        def solve(block: slice) -> None:
            weights = np.square(vectors[block].T, order="C")
            weights *= inflation
            slack = inflation * slacks[block]
            roots, errors = solver(weights, slack)
            # A row outside the span of the others has its last root at 0, and keeps that error.
            alone = (slack < 1e-9) & (roots[-1] < 1e-3 * omega[-1] / omega[0])
            roots[-1, alone] = 0
            for q in range(rank - 1, 0, -1):  # several times faster than cumsum down the columns
                errors[q - 1] += errors[q]
            errors *= rows * inflation * (omega @ weights) / errors[0]  # they add up to ‖c·y‖²
            self.errors[block], self.roots[:, block] = errors.T, roots
            self.unexplained[block] = alone * errors[-1]

        list(map_threads(solve, row_blocks(len(vectors), rank, min(rows // 4 + 1, 768)), label))
        self.curve = np.minimum.accumulate(
            np.append(self.errors.mean(axis=0), self.unexplained.mean())
        )

    def _errors_at(self, q: int) -> Array:
        return self.errors[:, q] if q < len(self.omega) else self.unexplained

    def row_error(self, q: int) -> Array:
        return np.broadcast_to(self._errors_at(q), self.rows).copy()

    def _split(self, threshold: float) -> tuple[int, Array]:
        """The roots interlace ω, so every row keeps q components and some keep one more."""
        q = int((self.omega[1:] >= threshold).sum())
        return q, self.roots[q].astype(float) * self.omega[0] >= threshold

    def error_below(self, thresholds: Array) -> Array:
        splits = map(self._split, thresholds)
        errors = (np.where(more, self._errors_at(q + 1), self._errors_at(q)) for q, more in splits)
        return np.array([error.mean() for error in errors])

    def kept(self, thresholds: Array) -> Array:
        return np.array([q + more.mean() for q, more in map(self._split, thresholds)])
