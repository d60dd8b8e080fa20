"""A multivariate Student law for the pooled rows, if their columns are extreme together.

The log ratio of two such laws grows like ln|z|, which a parabola overshoots.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import polygamma

from ...._options import Array
from ..terms import symmetric_whitening

FREEDOM = 4.0
ITERATIONS = 5
MIN_OVERDISPERSION = 1.5


@dataclass(frozen=True)
class Student:
    """Gives w = (ν + d)/(ν + q) and ln w, for the squared Mahalanobis distance q.

    The family's scores are those of a normal law times w, and ln w for ν.
    """

    rows: list[int]
    whitening: Array

    def distance(self, z: Array) -> Array:
        return np.square(self.whitening @ z[self.rows]).sum(axis=0)

    def __call__(self, z: Array) -> Array:
        damping = (FREEDOM + len(self.rows)) / (FREEDOM + self.distance(z))
        return np.array([damping, np.log(damping)])


def find_student(z: Array, rows: list[int]) -> Student | None:
    """EM for the scatter matrix, kept if ln q varies far more than it does for a normal law."""
    numbers, damping = z[rows].astype(float), np.ones(z.shape[1])
    for _ in range(ITERATIONS):
        scatter = (numbers * damping) @ numbers.T / damping.sum()
        variances, vectors = np.linalg.eigh(scatter)
        student = Student(rows, symmetric_whitening(variances + 1e-3, vectors))
        damping = student(z)[0]
    spread = np.var(np.log(student.distance(z) + 1e-3))
    return student if spread > MIN_OVERDISPERSION * polygamma(1, len(rows) / 2) else None
