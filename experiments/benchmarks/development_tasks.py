"""Two-sample tasks that were in view while the default estimator was designed."""

from collections.abc import Callable

import numpy as np
from scipy import stats

from varest._options import Array

from ..datasets import digits, health_insurance, standardised
from .laws import (
    Law,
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


def _independent(*laws: object) -> Law:
    return product(*map(frozen, laws))


def _common_factor() -> Task:
    """Uniform margins, with a one-factor Gaussian copula under P and independence under Q."""
    loadings = np.linspace(0.15, 0.55, 25)
    correlation = np.outer(loadings, loadings) + np.diag(1 - loadings**2)
    return Task(normal(np.zeros(25), correlation), normal(np.zeros(25)), stats.norm.cdf)


def _reweighted_clusters() -> Task:
    """The same five clusters, of unequal spread, in different proportions."""
    rng = np.random.default_rng(0)
    clusters = [normal(rng.normal(0, 1.5, 8), rng.uniform(0.3, 1.5, 8)) for _ in range(5)]
    return Task(
        mixture([0.05, 0.1, 0.15, 0.3, 0.4], *clusters),
        mixture([0.35, 0.3, 0.2, 0.1, 0.05], *clusters),
    )


def _helix(z: Array) -> Array:
    """Wind the first column into a helix, around which the other two are noise."""
    angle = 2 * z[:, 0]
    return np.column_stack([z[:, 0], np.cos(angle) + 0.3 * z[:, 1], np.sin(angle) + 0.3 * z[:, 2]])


def _two_helices(z: Array) -> Array:
    return np.hstack([_helix(z[:, :3]), _helix(z[:, 3:])])


def _customers(region: list[int], plan: list[int], visits: float, successes: float) -> Law:
    """Two labels, two overdispersed counts and a bounded count."""
    return product(
        finite(region),
        finite(plan),
        _independent(
            stats.nbinom(2, 2 / (2 + visits)), stats.geom(0.3), stats.binom(10, successes)
        ),
    )


def _customer_segments() -> Task:
    """Two segments, which make the columns dependent; only the second differs between P and Q."""
    casual = _customers([5, 4, 3, 2, 1, 1], [6, 3, 1], 1.5, 0.3)
    before = _customers([1, 1, 2, 3, 4, 5], [2, 5, 3], 4, 0.45)
    after = _customers([1, 6, 1, 6, 1, 1], [1, 2, 7], 8, 0.55)
    return Task(
        mixture([0.4, 0.6], casual, after), mixture([0.6, 0.4], casual, before), categorical=(0, 1)
    )


def _few_skewed_columns() -> Task:
    """Gamma columns, of which one changes its shape, one its scale, and one both."""
    q = [stats.gamma(2)] * 40
    changed = {6: stats.gamma(3), 19: stats.gamma(2, scale=0.55), 33: stats.gamma(6, scale=1 / 3)}
    return Task(_independent(*(changed.get(i, law) for i, law in enumerate(q))), _independent(*q))


def _tilted_digits() -> Task:
    """MNIST averaged down to 7 × 7 pixels; P prefers dark centres and top-heavy digits."""
    images = digits().reshape(-1, 7, 4, 7, 4).mean(axis=(2, 4))
    centre = images[:, 3, 3]
    balance = images[:, :3].sum(axis=(1, 2)) - images[:, 4:].sum(axis=(1, 2))
    return tilted(images.reshape(-1, 49), 3 * centre + 1.5 * np.tanh(balance))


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
    "logistic shift, 20-d": lambda: Task(
        _independent(*map(stats.logistic, np.linspace(-0.9, 0.9, 20))),
        _independent(*[stats.logistic()] * 20),
    ),
    "Laplace scales, 12-d": lambda: Task(
        _independent(*(stats.laplace(0, scale) for scale in np.geomspace(0.5, 1.7, 12))),
        _independent(*[stats.laplace()] * 12),
    ),
    "factor copula, 25-d": _common_factor,
    "reweighted clusters, 8-d": _reweighted_clusters,
    "Pareto tails, 1-d": lambda: Task(frozen(stats.lomax(1.3)), frozen(stats.lomax(3))),
    "helices, 6-d": lambda: Task(
        _independent(*map(stats.gumbel_r, [0.4, 0.9, 0, 0, -0.5, 0.9])),
        _independent(*[stats.gumbel_r()] * 6),
        _two_helices,
    ),
    "customer segments, 5-d": _customer_segments,
    "3 skewed columns, 40-d": _few_skewed_columns,
    "unequal beta samples, 2-d": lambda: Task(
        _independent(stats.beta(5, 2), stats.beta(1.5, 2.5)),
        _independent(stats.beta(2, 2), stats.beta(1, 1)),
        y_share=2.0,
    ),
    "tilted digits, 49-d": _tilted_digits,
}
