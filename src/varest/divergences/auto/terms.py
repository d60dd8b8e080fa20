"""Small function classes. The log ratio is a sum of terms, each with its own prior variance.

A basis maps coordinates to an array with one row per feature and one column per observation.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..._options import Array

Basis = Callable[[Array], Array]


@dataclass(frozen=True)
class Linear:
    rows: list[int]

    def __call__(self, z: Array) -> Array:
        return z[self.rows]


@dataclass(frozen=True)
class Products:
    """zᵢzⱼ for each listed pair."""

    first: list[int]
    second: list[int]

    def __call__(self, z: Array) -> Array:
        return z[self.first] * z[self.second]


@dataclass(frozen=True)
class Shaped:
    """One fixed function of each coordinate."""

    rows: list[int]
    shape: Callable[[Array], Array]

    def __call__(self, z: Array) -> Array:
        return self.shape(z[self.rows])


@dataclass(frozen=True)
class Offsets:
    """A basis on the coordinates' offsets from a centre."""

    rows: list[int]
    centre: Array
    then: Basis

    def __call__(self, z: Array) -> Array:
        return self.then(z[self.rows] - self.centre)


@dataclass(frozen=True)
class Times:
    """The products of two bases, feature by feature. One of them may have a single feature."""

    left: Basis
    right: Basis

    def __call__(self, z: Array) -> Array:
        return self.left(z) * self.right(z)


@dataclass(frozen=True)
class Common:
    """One coefficient for a weighted sum of the features of a basis."""

    basis: Basis
    weights: Array

    def __call__(self, z: Array) -> Array:
        return self.weights.astype(np.float32)[None] @ self.basis(z)


@dataclass(frozen=True)
class Combined:
    """The features of several bases, side by side or added up."""

    bases: list[Basis]
    combine: Callable[[list[Array]], Any]

    def __call__(self, z: Array) -> Array:
        return np.asarray(self.combine([basis(z) for basis in self.bases]))


@dataclass(frozen=True)
class Mixed:
    """Linear combinations of coordinates, and optionally a basis on those."""

    rows: list[int]
    mixing: Array
    then: Basis = np.asarray

    def __call__(self, z: Array) -> Array:
        return self.then(self.mixing.astype(np.float32, copy=False) @ z[self.rows])


def symmetric_whitening(variances: Array, axes: Array) -> Array:
    """Σ^(−1/2) from its eigensystem. Of all whitenings, it changes the columns least."""
    return np.asarray(axes / np.sqrt(variances)[..., None, :] @ axes.mT)


@dataclass(frozen=True)
class Levels:
    row: int
    count: int

    def __call__(self, z: Array) -> Array:
        return (z[self.row] == np.arange(self.count)[:, None]).astype(np.float32)


@dataclass(frozen=True)
class Cells:
    """Indicators of pairs of levels of two categories."""

    rows: list[int]
    cells: Array  # 2 × count

    def __call__(self, z: Array) -> Array:
        return (z[self.rows][:, None] == self.cells[..., None]).all(axis=0).astype(np.float32)


@dataclass(frozen=True)
class Steps:
    """Steps along one coordinate. With independent heights they form a random walk."""

    row: int
    edges: Array

    def __call__(self, z: Array) -> Array:
        return (z[self.row] > self.edges[:, None]).astype(np.float32)


@dataclass(frozen=True)
class Gaussians:
    """Nyström features of a Gaussian kernel on some coordinates: its leading eigenfunctions."""

    rows: list[int]
    centres: Array  # in units of the width
    width: float
    mixing: Array

    @classmethod
    def through(cls, rows: list[int], centres: Array, width: float, size: int) -> "Gaussians":
        centres = (centres / width).astype(np.float32)
        values, vectors = np.linalg.eigh(_bumps(centres, centres.T).astype(float))
        leading = np.flatnonzero(values > 1e-3 * values[-1])[-size:]
        mixing = (vectors[:, leading] / np.sqrt(values[leading])).T.astype(np.float32)
        return cls(rows, centres, width, mixing)

    def on(self, rows: list[int]) -> "Gaussians":
        return replace(self, rows=rows)

    def __call__(self, z: Array) -> Array:
        return self.mixing @ _bumps(self.centres, z[self.rows] / np.float32(self.width))


def _bumps(centres: Array, points: Array) -> Array:
    exponent = centres @ points
    exponent -= np.square(points).sum(axis=0) / 2
    exponent -= np.square(centres).sum(axis=1, keepdims=True) / 2
    return np.exp(np.maximum(exponent, -25, out=exponent), out=exponent)


@dataclass(eq=False)
class Term:
    """A basis, centred and scaled to a total variance of 1 over the pooled rows.

    Attributes:
        name: What the user is told.
        family: Terms of one family share a prior chance of being needed.
        rivals: The size of that family, before any screening.
        rows: The coordinates that it reads.
        variance: The prior variance of its share of the log ratio; 0 leaves it out.
        chance: The posterior chance that it is needed.
        established: Whether the evidence for it has ever been overwhelming.
    """

    name: str
    family: str
    rivals: float
    rows: list[int]
    basis: Basis
    mean: Array
    scale: float
    variance: float = 0.0
    chance: float = 0.0
    established: bool = False

    def __call__(self, z: Array) -> Array:
        features = self.basis(z)
        features -= self.mean
        features *= self.scale
        return features
