"""More development tasks, each modelled on how one kind of record comes about."""

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit, gammaln, softmax

from varest._options import Array

from ..datasets import standardised
from .laws import Law, Rng, Task, autoregressive, finite, frozen, mixture, normal, product, tilted


def _columns(family: Any, width: int) -> Law:
    """Independent columns from a SciPy distribution whose parameters vary by column."""
    score = getattr(family, "logpmf", None) or family.logpdf

    def log_density(z: Array) -> Array:
        blocks = np.array_split(z, 1 + len(z) // 2000)  # SciPy makes many copies of its input
        return np.concatenate([score(block).sum(axis=1) for block in blocks])

    return Law(lambda rng, rows: family.rvs((rows, width), rng), log_density)


def _extended(law: Law, *steps: Callable[[Array], Any]) -> Law:
    """One more column for each step, which maps the columns so far to a SciPy distribution."""

    def draw(rng: Rng, rows: int) -> Array:
        table = law.draw(rng, rows)
        for step in steps:
            table = np.c_[table, step(table).rvs(size=rows, random_state=rng)]
        return table

    def log_density(z: Array) -> Array:
        start = z.shape[1] - len(steps)
        total = law.log_density(z[:, :start])
        for column, step in enumerate(steps, start):
            total = total + frozen(step(z[:, :column])).log_density(z[:, column])
        return total

    return Law(draw, log_density)


def _factor_correlation(columns: int, factors: int, seed: int) -> Array:
    """A correlation matrix in which common factors explain about half of the variance."""
    loadings = np.random.default_rng(seed).normal(size=(columns, factors))
    covariance = loadings @ loadings.T + factors * np.eye(columns)
    spread = np.sqrt(covariance.diagonal())
    return np.asarray(covariance / spread / spread[:, None])


# Shifts


def _fill_weights() -> Task:
    """Packets from a filling machine whose setting has drifted upwards."""
    return Task(frozen(stats.logistic(504.2, 2.2)), frozen(stats.logistic(500, 2.2)))


def _blood_panel() -> Task:
    """Correlated, mildly skewed laboratory values, all of whose levels move."""
    rng, correlation = np.random.default_rng(101), _factor_correlation(9, 2, 101)
    change, typical = rng.normal(0, 0.35, 9), rng.lognormal(3, 1.5, 9)
    p, q = normal(change, correlation), normal(np.zeros(9), correlation)
    return Task(p, q, lambda z: typical * np.exp(z / 4))


def _cortical_thickness() -> Task:
    """Correlated brain regions, nearly all of which are a little thinner under P."""
    rng, covariance = np.random.default_rng(102), 0.04 * (0.3 + 0.7 * autoregressive(34, 0.3))
    healthy = rng.uniform(2, 3.2, 34)
    loss = rng.gamma(4, 0.018, 34)
    return Task(normal(healthy - loss, covariance), normal(healthy, covariance))


# Scales


def _machining_errors() -> Task:
    """Errors along three axes, which a worn tool spreads out."""
    correlation, wear = autoregressive(3, 0.35), np.diag([1.7, 1.4, 1.15])
    return Task(normal(np.zeros(3), wear @ correlation @ wear), normal(np.zeros(3), correlation))


def _shrunken_synthetic() -> Task:
    """Synthetic rows with the right means and correlations but too little spread."""
    correlation = _factor_correlation(22, 4, 103)
    return Task(normal(np.zeros(22), 0.64 * correlation), normal(np.zeros(22), correlation))


def _step_durations() -> Task:
    """Gamma durations of eight steps in a process, each rescaled by its own factor."""
    shape = np.array([1, 1.5, 2, 2, 3, 4, 1.2, 6])
    minutes = np.array([5, 12, 3, 30, 8, 2, 45, 10])
    factor = np.array([1.4, 0.7, 1.25, 0.75, 0.8, 1.2, 0.6, 0.9])
    p, q = (_columns(stats.gamma(shape, scale=s), 8) for s in (minutes * factor, minutes))
    return Task(p, q)


# Correlations


def _paired_lifetimes() -> Task:
    """Weibull lifetimes of two parts, tightly coupled under P and loosely under Q."""
    p, q = (normal([0, 0], autoregressive(2, value)) for value in (0.88, 0.25))
    return Task(p, q, lambda z: stats.weibull_min([1.3, 2.5], scale=[8, 5]).isf(stats.norm.sf(z)))


def _monitoring_grid() -> Task:
    """Stations on a 3 × 5 grid, whose spatial correlation reaches further under P."""
    sites = np.argwhere(np.ones((3, 5)))
    distance = np.linalg.norm(sites[:, None] - sites, axis=2)
    p, q = (normal(np.zeros(15), np.exp(-distance / reach)) for reach in (1.9, 1.0))
    return Task(p, q, y_share=1.5)


def _daily_demand() -> Task:
    """Four weeks of serially correlated demand, with a weekly echo only under P."""
    carry_over = autoregressive(28, 0.5)
    weekly = np.kron(autoregressive(4, 0.8), np.eye(7))
    level = np.tile([5.0, 5, 5, 5, 6, 8, 7], 4)
    return Task(normal(level, 0.8 * carry_over + 0.2 * weekly), normal(level, carry_over))


# Mixtures


def _fish_lengths() -> Task:
    """Four year classes, with few young fish under P."""
    ages = [normal(mean, (0.09 * mean) ** 2) for mean in (12.0, 21.0, 28.0, 33.0)]
    return Task(mixture([0.07, 0.18, 0.4, 0.35], *ages), mixture([0.5, 0.3, 0.13, 0.07], *ages))


def _dropped_modes() -> Task:
    """Seven correlated clusters, two of which a generator, P, has all but lost."""
    centres = np.random.default_rng(104).normal(0, 1.3, (7, 13))
    modes = [normal(c, _factor_correlation(13, 2, 200 + i)) for i, c in enumerate(centres)]
    return Task(
        mixture([0.36, 0.01, 0.27, 0.2, 0.01, 0.1, 0.05], *modes),
        mixture([0.2, 0.2, 0.15, 0.15, 0.14, 0.08, 0.08], *modes),
    )


def _engine_regimes() -> Task:
    """Idling, cruising and full load, each of which drifts in its own way."""
    centres = np.outer([0, 2.5, 4.5], [1, 0.8, 0.5, -0.4, 0.2])
    drift = np.random.default_rng(105).normal(0, 0.4, (3, 5))
    covariances = [size * autoregressive(5, 0.4) for size in (0.4, 0.8, 1.3)]
    return Task(
        mixture([0.2, 0.45, 0.35], *map(normal, centres + drift, covariances)),
        mixture([0.3, 0.5, 0.2], *map(normal, centres, covariances)),
    )


# Heavy tails


def _household_finances() -> Task:
    """Power-law income, with spending and wealth that scale with it."""

    def law(income: float, elasticity: float, tail: float) -> Law:
        return _extended(
            frozen(stats.burr12(2.5, 1, scale=income)),
            lambda z: stats.lognorm(0.35, scale=30 * (z[:, 0] / 40) ** elasticity),
            lambda z: stats.lomax(tail, scale=4 * z[:, 0]),
        )

    return Task(law(58, 0.55, 1.3), law(40, 0.8, 2))


def _river_floods() -> Task:
    """Fréchet yearly maxima at six rivers, larger and heavier-tailed under P."""
    flow = np.array([40, 120, 15, 600, 250, 75])
    growth = np.array([1.25, 1.1, 1.35, 1.15, 1.2, 1.3])
    return Task(
        _columns(stats.invweibull(2.6, scale=flow * growth), 6),
        _columns(stats.invweibull(3, scale=flow), 6),
    )


def _forecast_errors() -> Task:
    """Correlated Student errors, which under P are biased and have heavier tails."""
    shape = _factor_correlation(17, 3, 106)
    return Task(
        frozen(stats.multivariate_t(np.linspace(0, 0.45, 17), shape, df=3)),
        frozen(stats.multivariate_t(np.zeros(17), shape, df=10)),
    )


# Curved warps


def _radar_returns() -> Task:
    """Range and bearing, recorded as points on an arc in the plane."""
    p = product(frozen(stats.gamma(70, scale=0.155)), frozen(stats.beta(4.5, 2.5)))
    q = product(frozen(stats.gamma(50, scale=0.2)), frozen(stats.beta(2.5, 3)))
    return Task(p, q, lambda z: np.c_[z[:, 0] * np.cos(4 * z[:, 1]), z[:, 0] * np.sin(4 * z[:, 1])])


def _turbine_curves() -> Task:
    """Wind, and power, rotor speed and pitch that scatter around curves in it."""

    def record(z: Array) -> Array:
        wind = 8 * np.exp(0.35 * z[:, 0])
        power = 2000 * expit((wind - 9) / 1.5 + 0.3 * z[:, 1])
        rotor = 16 * np.tanh(wind / 8) + 0.6 * z[:, 2]
        return np.c_[wind, power, rotor, 2 * np.logaddexp(0, wind - 12) + 0.8 * z[:, 3]]

    p = normal([0.3, -1.0, -0.4, 0.3], [1, 1.4, 1, 0.7])
    return Task(p, normal(np.zeros(4)), record)


def _reaction_cascade() -> Task:
    """Each column responds along a curve to the two before it; the inputs move and narrow."""

    def respond(z: Array) -> Array:
        levels = np.array(z)
        for i in range(2, 12):
            response = 1.5 * np.tanh(levels[:, i - 1]) + np.hypot(1, levels[:, i - 2]) - 1.7
            levels[:, i] = response + 0.7 * z[:, i]
        return levels

    rng = np.random.default_rng(107)
    p = normal(rng.normal(0, 0.35, 12), rng.uniform(0.6, 1.1, 12))
    return Task(p, normal(np.zeros(12)), respond)


# Counts and categories


def _product_codes() -> Task:
    """One label with 60 levels and a long tail, whose popularities change."""
    popularity = np.arange(3, 63) ** -1.1
    fashion = np.random.default_rng(108).lognormal(0, 1, 60)
    return Task(finite(popularity * fashion), finite(popularity), categorical=(0,), support=60)


def _sales_funnel() -> Task:
    """Visits, and the nested numbers of views, baskets and purchases among them."""

    def law(visits: float, view: float, basket: float, buy: float) -> Law:
        return _extended(
            frozen(stats.nbinom(3, 3 / (3 + visits))),
            lambda z: stats.betabinom(z[:, 0].astype(int), 8 * view, 8 * (1 - view)),
            lambda z: stats.binom(z[:, 1].astype(int), basket),
            lambda z: stats.binom(z[:, 2].astype(int), buy),
        )

    return Task(law(34, 0.45, 0.4, 0.42), law(25, 0.55, 0.3, 0.5))


def _species_counts() -> Task:
    """Poisson counts of common and rare species, which share each site's gamma richness."""

    def law(means: Array) -> Law:
        def draw(rng: Rng, rows: int) -> Array:
            return np.asarray(rng.poisson(rng.gamma(3, 1 / 3, (rows, 1)) * means))

        def log_density(z: Array) -> Array:
            total, rate = z.sum(axis=1), 3 + means.sum()
            shared = gammaln(3 + total) - gammaln(3) + 3 * np.log(3) - (3 + total) * np.log(rate)
            return np.asarray(shared + z @ np.log(means) - gammaln(z + 1).sum(axis=1))

        return Law(draw, log_density)

    means = np.geomspace(9, 0.15, 19)
    return Task(law(means * np.random.default_rng(109).lognormal(0, 0.25, 19)), law(means))


def _care_pathways() -> Task:
    """Seven successive states out of four, from Markov chains with different transitions."""

    def law(logits: Array) -> Law:
        moves, first = softmax(logits, axis=1), finite([5, 3, 1, 1])

        def draw(rng: Rng, rows: int) -> Array:
            path = [first.draw(rng, rows)[:, 0].astype(int)]
            for _ in range(6):
                path.append(rng.multinomial(1, moves[path[-1]]).argmax(axis=1))
            return np.column_stack(path)

        def log_density(z: Array) -> Array:
            path = z.astype(int)
            return np.asarray(
                first.log_density(z) + np.log(moves)[path[:, :-1], path[:, 1:]].sum(axis=1)
            )

        return Law(draw, log_density)

    base, change = np.random.default_rng(110).normal(0, 0.6, (2, 4, 4))
    before = base + 1.2 * np.eye(4)
    return Task(law(before + change), law(before), categorical=tuple(range(7)))


def _loan_applications() -> Task:
    """Purpose, housing, age, income, open accounts, amount and default, which are dependent."""

    def law(purposes: list[int], housing: list[int], age: float, leverage: float) -> Law:
        return _extended(
            product(finite(purposes), finite(housing)),
            lambda z: stats.nbinom(4, 4 / (4 + age + 6 * z[:, 1]), loc=18),
            lambda z: stats.lognorm(0.5, scale=8 * np.sqrt(z[:, 2])),
            lambda z: stats.poisson(1 + z[:, 3] / 25),
            lambda z: stats.gamma(3, scale=leverage * z[:, 3] * np.where(z[:, 0] == 2, 2, 1)),
            lambda z: stats.bernoulli(expit(2 * np.tanh(z[:, 5] / z[:, 3]) - 2.5)),
        )

    p, q = (
        law([5, 6, 2, 4, 2, 1], [6, 3, 1], 11, 0.11),
        law([8, 4, 4, 2, 1, 1], [4, 4, 2], 16, 0.08),
    )
    return Task(p, q, categorical=(0, 1, 6))


# Few relevant columns among many


def _methylation_sites() -> Task:
    """Proportions, mostly near 0 or 1, of which three change their mean."""
    rng = np.random.default_rng(111)
    log_odds, change = rng.choice([-1.8, 0, 1.6], 50) + rng.normal(0, 0.3, 50), np.zeros(50)
    change[[8, 23, 41]] = 0.5, -0.55, 0.4
    p, q = (
        _columns(stats.beta(15 * expit(level), 15 * expit(-level)), 50)
        for level in (log_odds + change, log_odds)
    )
    return Task(p, q)


def _loose_probe() -> Task:
    """Correlated plant readings, one of which gains an offset and noise of its own."""
    correlation, probe = _factor_correlation(36, 5, 112), np.eye(36)[21]
    return Task(
        normal(0.6 * probe, correlation + 0.9 * np.diag(probe)), normal(np.zeros(36), correlation)
    )


def _error_logs() -> Task:
    """Overdispersed counts of 42 kinds of message, three of which change their rate."""
    usual = np.random.default_rng(113).lognormal(0.7, 1, 42)
    incident = usual.copy()
    incident[[2, 18, 30]] *= 1.7, 0.5, 1.55

    def law(means: Array) -> Law:
        counts = stats.nbinom(3, 3 / (3 + means))

        def log_density(z: Array) -> Array:
            lookup = counts.logpmf(np.arange(z.max() + 1)[:, None])
            return np.asarray(np.take_along_axis(lookup, z.astype(int), axis=0).sum(axis=1))

        return replace(_columns(counts, 42), log_density=log_density)

    return Task(law(incident), law(usual))


def _changed_outcome() -> Task:
    """The same 20 covariates, and a yes-or-no outcome whose link to three of them changes."""
    covariates = normal(np.zeros(20), _factor_correlation(20, 3, 114))

    def law(intercept: float, slopes: list[float]) -> Law:
        return _extended(
            covariates, lambda z: stats.bernoulli(expit(intercept + z[:, [1, 9, 15]] @ slopes))
        )

    return Task(law(0.4, [1.4, -0.9, 0]), law(-1, [0.5, 0.6, 1.1]), categorical=(20,))


# Unequal sizes


def _trial_and_registry() -> Task:
    """Sex, smoking and eight measurements in a trial, and in a registry six times as large."""
    correlation = _factor_correlation(8, 2, 115)
    screened = np.diag([0.65, 0.8, 1, 1, 0.85, 1, 1, 1])
    trial = normal([-0.6, -0.3, 0, 0.2, 0.4, 0, -0.1, 0], screened @ correlation @ screened)
    return Task(
        product(finite([65, 35]), finite([6, 3, 1]), trial),
        product(finite([48, 52]), finite([45, 30, 25]), normal(np.zeros(8), correlation)),
        y_share=6.0,
        categorical=(0, 1),
    )


def _taxi_trips() -> Task:
    """Distance, duration and fare in slow traffic, against a third as many ordinary trips."""

    def law(distance: float, pace: float) -> Law:
        return _extended(
            frozen(stats.lognorm(0.8, scale=distance)),
            lambda z: stats.gamma(7, scale=(3 + pace * z[:, 0]) / 7),
            lambda z: stats.lognorm(0.12, scale=3 + 1.5 * z[:, 0] + 0.3 * z[:, 1]),
        )

    return Task(law(2.4, 3.6), law(3.6, 2.1), y_share=1 / 3)


# Real tables


def _statsmodels(name: str) -> pd.DataFrame:
    """A table that ships with statsmodels."""
    return import_module(f"statsmodels.datasets.{name}").load_pandas().data


def _tilted_voters() -> Task:
    """The 1996 US election study; P prefers older, educated partisans who watch the news."""
    table = _statsmodels("anes96").drop(columns="logpopul")
    tilt = 0.03 * table.age + 0.35 * table.educ + 0.5 * (table.PID - 3).abs() + 0.15 * table.TVnews
    task = tilted(table.to_numpy(float), tilt.to_numpy(float))
    return replace(task, categorical=(list(table).index("vote"),))


def _tilted_schools() -> Task:
    """Californian districts, without product terms; P prefers poor ones with large classes."""
    table = _statsmodels("star98").iloc[:, :14]
    rank = table.rank(pct=True)
    tilt = 3.5 * rank.LOWINC + 2 * rank.PTRATIO - 1.5 * rank.AVSALK
    return tilted(table.to_numpy(float), tilt.to_numpy(), y_share=2.0)


def _tilted_travel() -> Task:
    """Options for travel between cities; P prefers cheap, chosen ones and richer households."""
    table = _statsmodels("modechoice").drop(columns="individual")
    tilt = 1.3 * table.choice - 0.015 * table.gc + 0.025 * table.hinc + 0.6 * (table["mode"] == 2)
    return replace(tilted(table.to_numpy(float), tilt.to_numpy()), categorical=(0, 1))


def _tilted_fertility() -> Task:
    """Births per woman by country, every other year from 1960; P prefers steep declines."""
    rates = _statsmodels("fertility")[[str(year) for year in range(1960, 2011, 2)]].dropna()
    decline = rates["1970"] - rates["2000"]
    return tilted(rates.to_numpy(float), 0.9 * decline.to_numpy(float))


def _tilted_irises() -> Task:
    """P prefers petals of middling length and wide sepals; y is half as large."""
    table = standardised("iris")
    return tilted(table, 0.9 * table[:, 1] - 1.6 * table[:, 2] ** 2, y_share=0.5)


TASKS: dict[str, Callable[[], Task]] = {
    "fill weights, 1-d": _fill_weights,
    "blood panel, 9-d": _blood_panel,
    "cortical thickness, 34-d": _cortical_thickness,
    "machining errors, 3-d": _machining_errors,
    "shrunken synthetic, 22-d": _shrunken_synthetic,
    "step durations, 8-d": _step_durations,
    "paired lifetimes, 2-d": _paired_lifetimes,
    "monitoring grid, 15-d": _monitoring_grid,
    "daily demand, 28-d": _daily_demand,
    "fish lengths, 1-d": _fish_lengths,
    "dropped modes, 13-d": _dropped_modes,
    "engine regimes, 5-d": _engine_regimes,
    "household finances, 3-d": _household_finances,
    "river floods, 6-d": _river_floods,
    "forecast errors, 17-d": _forecast_errors,
    "radar returns, 2-d": _radar_returns,
    "turbine curves, 4-d": _turbine_curves,
    "reaction cascade, 12-d": _reaction_cascade,
    "product codes, 1-d": _product_codes,
    "sales funnel, 4-d": _sales_funnel,
    "species counts, 19-d": _species_counts,
    "care pathways, 7-d": _care_pathways,
    "loan applications, 7-d": _loan_applications,
    "3 methylation sites, 50-d": _methylation_sites,
    "1 loose probe, 36-d": _loose_probe,
    "3 error messages, 42-d": _error_logs,
    "changed outcome, 21-d": _changed_outcome,
    "trial and registry, 10-d": _trial_and_registry,
    "taxi trips, 3-d": _taxi_trips,
    "tilted voters, 10-d": _tilted_voters,
    "tilted schools, 14-d": _tilted_schools,
    "tilted travel modes, 8-d": _tilted_travel,
    "tilted fertility, 26-d": _tilted_fertility,
    "tilted irises, 4-d": _tilted_irises,
}
