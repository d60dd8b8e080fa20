"""Two-sample tasks that were in view while the default estimator was designed."""

from collections.abc import Callable

import numpy as np
from scipy import stats

from varest._options import Array

from ..datasets import health_insurance, standardised
from .laws import (
    Task,
    autoregressive,
    finite,
    frozen,
    mixture,
    normal,
    product,
    rotation,
    swirl,
    tilted,
)


def _noise(columns: int) -> Array:
    return np.zeros(columns)


def _direction(columns: int) -> Array:
    return rotation(columns, seed=1)[0]


def _banana(z: Array) -> Array:
    return np.column_stack([z[:, 0], z[:, 1] + z[:, 0] ** 2, z[:, 2:]])


def _tilted_insurance() -> Task:
    table = health_insurance()
    tilt = 0.7 * np.log1p(table.mdvis) - 0.25 * table.lncoins + 0.8 * table.hlthg * table.idp
    return tilted(table.to_numpy(float), tilt.to_numpy())


def _tilted_cancer() -> Task:
    table = standardised("breast_cancer")
    return tilted(table, np.tanh(table[:, 0]) + 0.6 * np.tanh(table[:, 1] - table[:, 4]))


TASKS: dict[str, Callable[[], Task]] = {
    "shift, 1-d": lambda: Task(normal(1.0), normal(0.0)),
    "shift, 10-d": lambda: Task(normal(_direction(10)), normal(_noise(10))),
    "shift, 50-d": lambda: Task(normal(1.4 * _direction(50)), normal(_noise(50))),
    "large shift, 5-d": lambda: Task(normal(2.5 * _direction(5)), normal(_noise(5))),
    "narrower, 5-d": lambda: Task(normal(_noise(5), 0.5), normal(_noise(5))),
    "wider, 2-d": lambda: Task(normal(_noise(2), [2.5, 1.5]), normal(_noise(2))),
    "correlation, 2-d": lambda: Task(normal(_noise(2), autoregressive(2, 0.8)), normal(_noise(2))),
    "correlation, 10-d": lambda: Task(
        normal(_noise(10), autoregressive(10, 0.4)), normal(_noise(10))
    ),
    "two modes, 1-d": lambda: Task(
        mixture([0.5, 0.5], normal(-1, 0.15), normal(1, 0.15)), normal(0.0, 1.15)
    ),
    "four modes, 2-d": lambda: Task(
        mixture(
            [0.25] * 4, *(normal(mean, 0.2) for mean in 1.3 * np.vstack([np.eye(2), -np.eye(2)]))
        ),
        normal(_noise(2)),
    ),
    "Student shift, 5-d": lambda: Task(
        frozen(stats.multivariate_t(1.3 * _direction(5), df=3)),
        frozen(stats.multivariate_t(_noise(5), df=3)),
    ),
    "Cauchy, 2-d": lambda: Task(
        product(frozen(stats.cauchy(2)), frozen(stats.cauchy(0, 0.4))),
        product(frozen(stats.cauchy()), frozen(stats.cauchy())),
    ),
    "banana, 3-d": lambda: Task(normal([0, 1, 0], [1, 0.5, 1]), normal(_noise(3)), _banana),
    "swirl, 2-d": lambda: Task(normal([1.2, 0]), normal(_noise(2)), swirl),
    "counts, 4-d": lambda: Task(
        product(*(frozen(stats.poisson(rate)) for rate in (2, 3, 0.5, 12))),
        product(*(frozen(stats.poisson(rate)) for rate in (1, 3, 1, 10))),
    ),
    "categories and numbers, 3-d": lambda: Task(
        product(finite(1 / np.arange(1, 13)), finite([1, 3]), frozen(stats.gamma(3))),
        product(finite(np.ones(12)), finite([1, 1]), frozen(stats.gamma(2.5))),
        categorical=(0, 1),
    ),
    "2 columns among 50": lambda: Task(
        normal(np.eye(50)[0], np.r_[1, 0.3, np.ones(48)]), normal(_noise(50))
    ),
    "unequal sizes, 5-d": lambda: Task(normal(_direction(5), 0.8), normal(_noise(5)), y_share=0.25),
    "tilted insurance data, 10-d": _tilted_insurance,
    "tilted cancer data, 30-d": _tilted_cancer,
}
