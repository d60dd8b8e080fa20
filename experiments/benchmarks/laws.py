"""Distributions that can be sampled and evaluated, and pairs of them with a known divergence."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats
from scipy.special import logsumexp, softmax

from varest import Generator
from varest._options import Array

Rng = np.random.Generator
TRUTH_DRAWS = 400_000


@dataclass(frozen=True)
class Law:
    draw: Callable[[Rng, int], Array]  # rows × columns
    log_density: Callable[[Array], Array]


def frozen(law: Any) -> Law:
    """A frozen SciPy distribution, in one dimension or several."""
    log_density = law.logpmf if hasattr(law, "logpmf") else law.logpdf
    return Law(
        lambda rng, rows: np.reshape(law.rvs(size=rows, random_state=rng), (rows, -1)),
        lambda z: np.ravel(log_density(z)),
    )


def normal(mean: Any, covariance: Any = 1.0) -> Law:
    return frozen(stats.multivariate_normal(np.atleast_1d(mean), covariance))


def product(*laws: Law) -> Law:
    """Independent blocks of columns."""

    def log_density(z: Array) -> Array:
        ends = np.cumsum([law.draw(np.random.default_rng(0), 2).shape[1] for law in laws])
        blocks = np.split(z, ends[:-1], axis=1)
        return np.sum([law.log_density(b) for law, b in zip(laws, blocks, strict=True)], axis=0)

    return Law(lambda rng, rows: np.hstack([law.draw(rng, rows) for law in laws]), log_density)


def mixture(weights: list[float], *laws: Law) -> Law:
    def draw(rng: Rng, rows: int) -> Array:
        choice = rng.choice(len(laws), rows, p=weights)
        return np.stack([law.draw(rng, rows) for law in laws])[choice, np.arange(rows)]

    def log_density(z: Array) -> Array:
        return np.asarray(logsumexp([law.log_density(z) for law in laws], axis=0, b=np.c_[weights]))

    return Law(draw, log_density)


def finite(probabilities: Any) -> Law:
    """A law on 0, 1, 2, …"""
    p = np.asarray(probabilities) / np.sum(probabilities)
    return Law(
        lambda rng, rows: rng.choice(len(p), (rows, 1), p=p),
        lambda z: np.log(p)[z[:, 0].astype(int)],
    )


@dataclass(frozen=True)
class Task:
    """P against Q. A one-to-one `warp` of the rows changes no divergence.

    `categorical` lists columns that hold labels, and y has `y_share` times as many rows as x.
    """

    p: Law
    q: Law
    warp: Callable[[Array], Array] = np.asarray
    y_share: float = 1.0
    categorical: tuple[int, ...] = ()
    support: int | None = None  # if both laws live on 0 … support − 1

    def draw(self, rng: Rng, rows: int) -> tuple[Array, Array]:
        return self.warp(self.p.draw(rng, rows)), self.warp(
            self.q.draw(rng, int(rows * self.y_share))
        )

    def truths(self, generators: dict[str, Generator]) -> dict[str, tuple[float, float]]:
        """Each divergence and its standard error: a sum, or a mean over draws from (P + Q)/2."""
        rng = np.random.default_rng(0)
        if self.support:
            z = np.arange(self.support)[:, None]
        else:
            z = np.vstack([law.draw(rng, TRUTH_DRAWS) for law in (self.p, self.q)])
        log_q = self.q.log_density(z)
        ratio = np.exp(np.clip(self.p.log_density(z) - log_q, -200, 200))
        values = {name: f.value(ratio) for name, f in generators.items()}
        if self.support:
            return {name: (float(np.exp(log_q) @ value), 0.0) for name, value in values.items()}
        terms = {name: 2 * value / (1 + ratio) for name, value in values.items()}
        return {
            name: (float(t.mean()), float(t.std() / len(t) ** 0.5)) for name, t in terms.items()
        }


def tilted(table: Array, log_tilt: Array, y_share: float = 1.0) -> Task:
    """Q draws real rows evenly, and P in proportion to exp(log_tilt): the truth is a finite sum."""
    p, q = finite(softmax(log_tilt)), finite(np.ones(len(table)))
    return Task(p, q, lambda index: table[index[:, 0]], y_share, support=len(table))


def rotation(columns: int, seed: int) -> Array:
    return np.asarray(stats.ortho_group.rvs(columns, random_state=seed))


def autoregressive(columns: int, correlation: float) -> Array:
    return correlation ** np.abs(np.subtract.outer(np.arange(columns), np.arange(columns)))


def swirl(z: Array, speed: float = 1.0) -> Array:
    """Turn the first two columns by an angle that grows with their radius."""
    turned = (z[:, 0] + 1j * z[:, 1]) * np.exp(1j * speed * np.hypot(z[:, 0], z[:, 1]))
    return np.column_stack([turned.real, turned.imag, z[:, 2:]])
