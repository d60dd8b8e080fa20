"""More development tasks, modelled on the comparisons that applied work makes."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit, softmax

from varest._options import Array

from ..datasets import penguins, standardised
from .laws import (
    Law,
    Rng,
    Task,
    autoregressive,
    finite,
    frozen,
    mixture,
    normal,
    product,
    rotation,
    tilted,
)


def _exchangeable(columns: int, correlation: float) -> Array:
    return np.asarray(correlation + (1 - correlation) * np.eye(columns))


def _batch_effect() -> Task:
    """Measurements in unlike units, with three common factors and a small offset in each."""
    rng = np.random.default_rng(1)
    loadings = rng.normal(0, 0.5, (18, 3))
    covariance = loadings @ loadings.T + np.diag(rng.uniform(0.3, 0.8, 18))
    offset, units = rng.normal(0, 0.25, 18), 10 ** rng.uniform(-1, 2, 18)
    return Task(normal(offset, covariance), normal(np.zeros(18), covariance), lambda z: z * units)


def _volatile_returns() -> Task:
    """Heavy-tailed returns, which under P are larger and move together more."""
    spread = np.linspace(1.2, 1.8, 7)
    stressed = _exchangeable(7, 0.55) * np.outer(spread, spread)
    return Task(
        frozen(stats.multivariate_t(np.zeros(7), stressed, df=4)),
        frozen(stats.multivariate_t(np.zeros(7), _exchangeable(7, 0.3), df=6)),
    )


def _rewired_correlations() -> Task:
    """The same margins and three correlated groups of columns, two of which trade a member."""

    def law(groups: list[int]) -> Law:
        return normal(np.zeros(12), _exchangeable(12, 0.5) * np.equal.outer(groups, groups))

    return Task(
        law([0, 0, 0, 1, 0, 1, 1, 1, 2, 2, 2, 2]), law([0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2])
    )


def _growing_subgroup() -> Task:
    """Two large groups and a third, which grows from 3% of the rows to 30%."""
    groups = (
        normal(np.zeros(4), autoregressive(4, 0.5)),
        normal([2.5, 1, -1, 0], autoregressive(4, -0.3)),
        normal([0.5, -2, 1.5, 2], [0.4, 0.6, 0.5, 0.8]),
    )
    return Task(mixture([0.42, 0.28, 0.3], *groups), mixture([0.58, 0.39, 0.03], *groups))


def _regression(interaction: float, spread: float) -> Law:
    """Four correlated covariates and a response whose noise varies with the last of them."""
    covariates = normal(np.zeros(4), autoregressive(4, 0.3))

    def response(x: Array) -> tuple[Array, Array]:
        mean = x[:, 0] + np.tanh(x[:, 1]) + interaction * x[:, 0] * x[:, 2]
        return mean, 0.8 * np.exp(spread * np.tanh(x[:, 3]))

    def draw(rng: Rng, rows: int) -> Array:
        x = covariates.draw(rng, rows)
        return np.column_stack([x, rng.normal(*response(x))])

    def log_density(z: Array) -> Array:
        return np.asarray(
            covariates.log_density(z[:, :4]) + stats.norm.logpdf(z[:, 4], *response(z[:, :4]))
        )

    return Law(draw, log_density)


def _bend(z: Array) -> Array:
    """Twice, rotate the rows and then move half of the columns by a curve in the other half."""
    for seed in (2, 3):
        kept, moved = np.hsplit(z @ rotation(8, seed), 2)
        z = np.hstack([kept, moved + np.sin(1.5 * kept) + 0.2 * kept**2])
    return z


def _bent_normals() -> Task:
    mean, variance = np.r_[0.9, -0.7, 0.5, np.zeros(5)], np.r_[np.ones(5), 0.5, 0.6, 1.6]
    return Task(normal(mean, variance), normal(np.zeros(8)), _bend)


def _shares(concentration: list[float]) -> Law:
    """Dirichlet shares, without the last one, which the others determine."""
    return Law(
        lambda rng, rows: rng.dirichlet(concentration, rows)[:, :-1],
        lambda z: np.asarray(stats.dirichlet.logpdf(z.T, concentration)),
    )


def _zero_inflated(zeros: Array, means: Array) -> Law:
    """Independent negative binomial counts, each set to zero with its own probability."""
    counts = stats.nbinom(1.5, 1.5 / (1.5 + means))

    def draw(rng: Rng, rows: int) -> Array:
        shape = (rows, len(means))
        return np.asarray(counts.rvs(shape, random_state=rng) * (rng.random(shape) >= zeros))

    def log_density(z: Array) -> Array:
        return np.asarray(np.log(zeros * (z == 0) + (1 - zeros) * counts.pmf(z)).sum(axis=1))

    return Law(draw, log_density)


def _zero_inflated_counts() -> Task:
    rng = np.random.default_rng(4)
    log_odds, means = rng.normal(-0.5, 0.7, 14), np.geomspace(0.8, 40, 14)
    return Task(
        _zero_inflated(
            expit(log_odds + rng.normal(0, 0.4, 14)), means * rng.lognormal(0, 0.35, 14)
        ),
        _zero_inflated(expit(log_odds), means),
    )


def _survey_answers() -> Task:
    """Labels with two to seven levels in three latent classes; P changes sizes and answers."""
    rng = np.random.default_rng(5)
    levels = (2, 2, 3, 3, 4, 4, 5, 6, 7)
    classes = [[rng.normal(0, 0.9, count) for count in levels] for _ in range(3)]
    changes = [rng.normal(0, 0.4, count) for count in levels]

    def law(weights: list[float], drift: float) -> Law:
        answers = [
            [finite(softmax(a + drift * b)) for a, b in zip(logits, changes, strict=True)]
            for logits in classes
        ]
        return mixture(weights, *(product(*columns) for columns in answers))

    return Task(law([0.25, 0.3, 0.45], 1), law([0.5, 0.3, 0.2], 0), categorical=tuple(range(9)))


def _few_markers() -> Task:
    """Correlated log-normal markers, of which four change their level."""
    mean = np.zeros(50)
    mean[[4, 17, 29, 42]] = 0.9, -0.7, 0.6, 0.5
    covariance = autoregressive(50, 0.4)
    return Task(normal(mean, covariance), normal(np.zeros(50), covariance), lambda z: np.exp(z / 2))


def _cases_and_controls() -> Task:
    """Site, smoking, age and 27 genotypes, three of which matter; four controls to each case."""
    frequencies = np.random.default_rng(6).uniform(0.1, 0.5, 27)
    odds_ratios = np.ones(27)
    odds_ratios[[2, 11, 20]] = 2.0, 1.6, 0.5

    def law(smokers: float, age: float, odds: Array) -> Law:
        return product(
            finite([8, 5, 3, 2, 2]),
            finite([1 - smokers, smokers]),
            normal(age, 100.0),
            *(frozen(stats.binom(2, value / (1 + value))) for value in odds),
        )

    odds = frequencies / (1 - frequencies)
    return Task(
        law(0.45, 59, odds * odds_ratios), law(0.2, 52, odds), y_share=4.0, categorical=(0, 1)
    )


def _tilted_penguins() -> Task:
    """Complete rows; P prefers birds that are heavy for their species, and those on Dream."""
    table = penguins().dropna().drop(columns="year")
    mass = table.groupby("species").body_mass_g.transform(stats.zscore)
    tilt = (0.8 * mass + 1.0 * (table.island == "Dream")).to_numpy(float)
    labels = ["species", "island", "sex"]
    codes = [pd.factorize(table[name], sort=True)[0] for name in labels]
    rows = np.column_stack([*codes, table.drop(columns=labels).to_numpy(float)])
    return replace(tilted(rows, tilt), categorical=(0, 1, 2))


def _tilted_diabetes() -> Task:
    """P prefers the middle-aged, and those with high body mass, high pressure and low HDL."""
    table = standardised("diabetes")
    age, mass, pressure, hdl = table[:, [0, 2, 3, 6]].T
    return tilted(table, 0.7 * mass + 0.4 * pressure - 0.5 * hdl - 0.5 * age**2)


def _tilted_marriage_survey() -> Task:
    """Fair's (1978) 6,366 respondents, with a logistic chance of replying; y is half as large."""
    from statsmodels.datasets import fair

    table = fair.load_pandas().data
    log_odds = (
        -2.5
        + 0.45 * (table.educ - 14)
        + 0.8 * (table.rate_marriage - 4)
        - 1.0 * (table.children > 0)
        + 1.0 * table.occupation.isin([2, 4])
    )
    task = tilted(table.to_numpy(float), np.log(expit(log_odds.to_numpy())), y_share=0.5)
    labels = np.flatnonzero(table.columns.str.startswith("occupation"))
    return replace(task, categorical=tuple(map(int, labels)))


TASKS: dict[str, Callable[[], Task]] = {
    "waiting times, 1-d": lambda: Task(
        frozen(stats.weibull_min(2.2, scale=1.8)), frozen(stats.lognorm(0.9))
    ),
    "batch effect, 18-d": _batch_effect,
    "volatile returns, 7-d": _volatile_returns,
    "rewired correlations, 12-d": _rewired_correlations,
    "growing subgroup, 4-d": _growing_subgroup,
    "changed regression, 5-d": lambda: Task(_regression(0.7, 0.4), _regression(0, 0)),
    "bent normals, 8-d": _bent_normals,
    "budget shares, 3-d": lambda: Task(_shares([8, 3, 4.5, 2]), _shares([3, 3, 2, 1.5])),
    "zero-inflated counts, 14-d": _zero_inflated_counts,
    "survey answers, 9-d": _survey_answers,
    "4 correlated markers, 50-d": _few_markers,
    "cases and controls, 30-d": _cases_and_controls,
    "tilted penguins, 7-d": _tilted_penguins,
    "tilted diabetes data, 10-d": _tilted_diabetes,
    "tilted marriage survey, 9-d": _tilted_marriage_survey,
}
