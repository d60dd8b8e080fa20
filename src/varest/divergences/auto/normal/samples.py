"""A sample's mean and covariance."""

from functools import cached_property

import numpy as np
from scipy.special import digamma

from ...._options import Array


class Sample:
    """The rows of z are the table's columns, as everywhere."""

    def __init__(self, z: Array) -> None:
        self.z, (self.columns, self.size) = z, z.shape
        self.mean, self.covariance = z.mean(axis=1, keepdims=True), np.atleast_2d(np.cov(z))
        self.variances, self.axes = np.linalg.eigh(self.covariance)
        # A sign that the data fix keeps the result independent of the order of the columns.
        self.axes *= np.copysign(1, self.axes.sum(axis=0))

    @cached_property
    def whitening(self) -> Array:
        return np.asarray((self.axes / np.sqrt(self.variances)).T)

    @property
    def standard(self) -> Array:
        return np.asarray((self.z - self.mean) / np.sqrt(self.covariance.diagonal())[:, None])

    @cached_property
    def white(self) -> Array:
        return self.whitening @ (self.z - self.mean)

    @property
    def log_determinant(self) -> float:
        """Unbiased for ln det Σ, from the mean log determinant of a Wishart matrix."""
        halves = (self.size - 1 - np.arange(self.columns)) / 2
        return float(np.sum(np.log(self.variances * (self.size - 1) / 2) - digamma(halves)))
