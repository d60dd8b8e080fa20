"""Two-sample tasks written after the method was fixed, without running any estimator on them."""

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from scipy import stats
from scipy.special import expit, logsumexp, softmax

from varest._options import Array

from ..datasets import digits, health_insurance, standardised
from .laws import Law, Rng, Task, autoregressive, finite, frozen, mixture, normal, product, tilted


def _blocked(law: Law) -> Law:
    """The same law, evaluated a few thousand rows at a time to save memory."""

    def log_density(z: Array) -> Array:
        return np.concatenate([law.log_density(b) for b in np.array_split(z, 1 + len(z) // 4000)])

    return Law(law.draw, log_density)


def _independent(family: Any, width: int) -> Law:
    """Independent columns from a SciPy distribution with one set of parameters for each."""
    score = getattr(family, "logpmf", None) or family.logpdf
    return _blocked(
        Law(lambda rng, rows: family.rvs((rows, width), rng), lambda z: score(z).sum(1))
    )


def _chain(first: Law, *steps: Callable[[Array], Any]) -> Law:
    """`first`, then a column from the SciPy distribution that each step makes of earlier ones."""

    def draw(rng: Rng, rows: int) -> Array:
        z = first.draw(rng, rows)
        for step in steps:
            z = np.c_[z, step(z.T).rvs(size=rows, random_state=rng)]
        return z

    def log_density(z: Array) -> Array:
        start = z.shape[1] - len(steps)
        rest = (frozen(step(z.T[:i])).log_density(z[:, i]) for i, step in enumerate(steps, start))
        return np.asarray(first.log_density(z[:, :start]) + sum(rest))

    return Law(draw, log_density)


def _flags(shares: Array, logits: Array) -> Law:
    """Yes-or-no columns, independent within each latent class; `logits` is classes × columns."""
    base = np.log(shares) - np.logaddexp(0, logits).sum(axis=1)

    def draw(rng: Rng, rows: int) -> Array:
        return np.asarray(rng.binomial(1, expit(logits)[rng.choice(len(shares), rows, p=shares)]))

    return Law(draw, lambda z: np.asarray(logsumexp(z @ logits.T + base, axis=1)))


def _overdispersed(mean: Any, size: float) -> Any:
    """The negative binomial distribution with this mean."""
    return stats.nbinom(size, size / (size + mean))


def _exchangeable(columns: int, correlation: float) -> Array:
    """The same correlation between every two columns."""
    return correlation + (1 - correlation) * np.eye(columns)


def _correlation(columns: int, seed: int) -> Array:
    """A random correlation matrix with a few strong components and many weak ones."""
    loadings = np.random.default_rng(seed).normal(size=(columns, columns))
    loadings /= np.arange(1, columns + 1)
    covariance = loadings @ loadings.T + 0.7 * np.eye(columns)
    spread = np.sqrt(covariance.diagonal())
    return np.asarray(covariance / np.outer(spread, spread))


def _sparse(columns: int, entries: dict[int, float]) -> Array:
    """A vector that is zero except at the given entries."""
    return np.array([entries.get(i, 0.0) for i in range(columns)])


# Shifts


def _summer_highs() -> Task:
    """The hottest day of the year, in a warmer climate and in the old one."""
    return Task(frozen(stats.gumbel_r(35.1, 1.6)), frozen(stats.gumbel_r(33, 1.6)))


def _blood_pressures() -> Task:
    """Systolic and diastolic pressure and pulse, with and without a beta blocker."""
    spread = np.array([15, 9, 11])
    covariance = np.outer(spread, spread) * [[1, 0.65, 0.1], [0.65, 1, 0.2], [0.1, 0.2, 1]]
    return Task(normal([135, 85, 67], covariance), normal([146, 91, 77], covariance))


def _school_marks() -> Task:
    """Percentage marks in seven subjects, for two cohorts with different strengths."""
    correlation = _exchangeable(7, 0.55)
    p = normal([0.6, 0.5, 0.45, 0, -0.1, 0.1, 0.25], correlation)
    return Task(p, normal(np.zeros(7), correlation), lambda z: 100 * expit(0.5 + 0.7 * z))


def _hourly_load() -> Task:
    """A day of household electricity use, which a new tariff moves from evening to night."""
    hour = np.arange(24)
    evening, night = np.exp(-(((hour - 18.5) / 2.5) ** 2)), np.exp(-(((hour - 2) / 2.5) ** 2))
    covariance = 0.08 + 0.14 * autoregressive(24, 0.65)
    usual = 0.8 * evening - 0.6 * night - 0.7
    p = normal(usual - 0.33 * evening + 0.38 * night, covariance)
    return Task(p, normal(usual, covariance), np.exp)


def _wafer_sites() -> Task:
    """Film thickness at 49 sites on a wafer, which is tilted and bowed in a second chamber."""
    sites = np.argwhere(np.ones((7, 7))) - 3
    distance = np.linalg.norm(sites[:, None] - sites, axis=2)
    covariance = 0.5 * np.exp(-distance / 2) + 0.5 * np.eye(49)
    profile = 0.1 * sites[:, 0] + 0.04 * ((sites**2).sum(axis=1) - 8)
    p, q = (_blocked(normal(mean, covariance)) for mean in (120 + profile, np.full(49, 120)))
    return Task(p, q)


# Scales


def _position_fixes() -> Task:
    """Eastward and northward errors of a satellite receiver, with and without corrections."""
    shape = np.array([[4.0, 1.2], [1.2, 6.5]])
    return Task(normal([0, 0], 0.25 * shape), normal([0, 0], shape))


def _vibration_bands() -> Task:
    """Rayleigh amplitudes in ten frequency bands, of which a worn bearing raises the higher."""
    usual = np.geomspace(3, 0.2, 10)
    p, q = (stats.rayleigh(scale=s) for s in (usual * np.linspace(1, 1.33, 10), usual))
    return Task(_independent(p, 10), _independent(q, 10))


def _laboratory_precision() -> Task:
    """Logistic errors of five assays in two laboratories, neither of which is always better."""
    usual = np.array([0.02, 1.5, 0.3, 8, 0.1])
    p, q = (stats.logistic(scale=s) for s in (usual * [1.6, 0.6, 1.3, 0.55, 1.35], usual))
    return Task(_independent(p, 5), _independent(q, 5))


def _ensemble_spread() -> Task:
    """Weather anomalies at 50 stations, which vary more than a model's ensemble says."""
    correlation, excess = _correlation(50, 501), np.diag(np.linspace(1.05, 1.2, 50))
    p = normal(np.zeros(50), excess @ correlation @ excess)
    return Task(_blocked(p), _blocked(normal(np.zeros(50), correlation)))


# Correlations


def _twin_heights() -> Task:
    """Heights of identical twins against those of fraternal twins."""
    p, q = (normal([171, 171], 49 * _exchangeable(2, value)) for value in (0.92, 0.46))
    return Task(p, q)


def _pollutants() -> Task:
    """Gamma levels of four pollutants, which go together differently in summer and in winter."""
    summer, winter = np.array([0.8, 0.6, 0.35, 0.7]), np.array([0.85, 0.8, 0.7, -0.5])
    p, q = (normal(np.zeros(4), np.outer(w, w) + np.diag(1 - w**2)) for w in (summer, winter))
    margins = stats.gamma([2, 3, 1.5, 5], scale=[8, 9, 0.3, 10])
    return Task(p, q, lambda z: margins.isf(stats.norm.sf(z)))


def _yield_moves() -> Task:
    """Daily moves in eight bond yields, which follow one another less closely under P."""
    maturity = np.log([0.25, 0.5, 1, 2, 3, 5, 10, 30])
    gap = np.abs(np.subtract.outer(maturity, maturity))
    p, q = (normal(np.zeros(8), 25 * np.exp(-gap / reach)) for reach in (2.4, 4.5))
    return Task(p, q)


def _brain_networks() -> Task:
    """Activity in three networks of six regions, the first two of which couple during a task."""

    def law(coupling: float, within: float) -> Law:
        between = np.array([[1, coupling, 0.1], [coupling, 1, -0.2], [0.1, -0.2, 1]])
        shared = within * np.kron(between, np.ones((6, 6)))
        return normal(np.zeros(18), shared + (1 - within) * np.eye(18))

    return Task(law(0.75, 0.55), law(-0.1, 0.42))


def _thinned_dependence() -> Task:
    """Synthetic rows whose margins are right but whose correlations are partly lost."""
    correlation = _correlation(33, 502)
    p = normal(np.zeros(33), 0.76 * correlation + 0.24 * np.eye(33))
    return Task(p, normal(np.zeros(33), correlation))


# Mixtures


def _particle_masses() -> Task:
    """A falling background with a resonance, which a selection makes much more prominent."""
    parts = frozen(stats.gamma(4, scale=20)), normal(91.0, 16.0), normal(125.0, 9.0)
    return Task(mixture([0.45, 0.2, 0.35], *parts), mixture([0.82, 0.15, 0.03], *parts))


def _star_velocities() -> Task:
    """Velocities of thin-disc, thick-disc and halo stars, far from and near the galactic plane."""
    lags, spreads = (-10, -50, -210), np.array([[35, 20, 16], [65, 40, 38], [150, 95, 90]])
    groups = [normal([0, lag, 0], s**2) for lag, s in zip(lags, spreads, strict=True)]
    return Task(mixture([0.25, 0.5, 0.25], *groups), mixture([0.85, 0.13, 0.02], *groups))


def _vowel_sounds() -> Task:
    """Cepstral features of six vowels, two of which a dialect pronounces more nearly alike."""
    centres = np.random.default_rng(503).normal(0, 1.1, (6, 12))
    merged = centres.copy()
    merged[:2] += 0.22 * (centres[1::-1] - centres[:2])
    shapes = [_correlation(12, 510 + i) for i in range(6)]
    shares = [0.22, 0.2, 0.18, 0.16, 0.14, 0.1]
    p, q = (mixture(shares, *map(normal, c, shapes)) for c in (merged, centres))
    return Task(p, q)


def _land_cover() -> Task:
    """Reflectance in seven bands of forest, field, town and water, after clearing and before."""
    spectra = [
        [3, 5, 3, 30, 32, 14, 6],
        [6, 9, 9, 30, 31, 24, 14],
        [11, 13, 14, 20, 21, 22, 19],
        [5, 5, 3, 2, 2, 1, 1],
    ]
    covariance = 0.03 + 0.04 * autoregressive(7, 0.6)
    haze = np.array([0.24, 0.14, 0.08, 0, 0, 0, 0])
    p = mixture([0.22, 0.45, 0.27, 0.06], *(normal(s + haze, covariance) for s in np.log(spectra)))
    q = mixture([0.58, 0.26, 0.09, 0.07], *(normal(s, covariance) for s in np.log(spectra)))
    return Task(p, q, lambda z: np.exp(z) / 100)


# Heavy tails


def _file_sizes() -> Task:
    """Log-logistic sizes of the files on two servers."""
    return Task(frozen(stats.fisk(0.9, scale=160)), frozen(stats.fisk(1.3, scale=25)))


def _storm_losses() -> Task:
    """Damage to buildings, and the losses of contents and of trade that grow with it."""

    def law(tail: float, size: float, trade: float) -> Law:
        return _chain(
            frozen(stats.genpareto(tail, scale=size)),
            lambda c: stats.fisk(2.5, scale=0.3 * c[0]),
            lambda c: stats.lognorm(1.1, scale=trade * np.sqrt(c[0] + c[1])),
        )

    return Task(law(0.75, 22, 2.2), law(0.45, 12, 1))


def _currency_moves() -> Task:
    """Student returns of nine currencies, of which the riskier slide and swing in a crisis."""
    shape, risk = _exchangeable(9, 0.4), np.linspace(0, 1, 9)
    swing = np.diag(1.1 + 0.6 * risk)
    p = stats.multivariate_t(-0.9 * risk, swing @ shape @ swing, df=3)
    return Task(frozen(p), frozen(stats.multivariate_t(np.zeros(9), shape, df=5)))


def _company_accounts() -> Task:
    """Fourteen log-Student items that grow with a firm's size, in two industries."""
    rng, shape = np.random.default_rng(504), 0.6 + 0.4 * _correlation(14, 504)
    level, industry = rng.uniform(0, 4, 14), rng.normal(0.3, 0.19, 14)
    p, q = (frozen(stats.multivariate_t(m, shape, df=8)) for m in (level + industry, level))
    return Task(p, q, np.exp)


def _gradient_noise() -> Task:
    """Independent Student noise in 26 weights, with heavier tails at a larger learning rate."""
    size = np.geomspace(1, 0.01, 26)
    p, q = stats.t(2.5, scale=1.08 * size), stats.t(4.5, scale=size)
    return Task(_independent(p, 26), _independent(q, 26))


# Curved warps


def _predator_cycles() -> Task:
    """Prey and predators around a cycle, whose swing and favoured phase differ between lakes."""

    def record(z: Array) -> Array:
        angle = 2 * np.pi * z[:, 1]
        return np.asarray([80, 15] * np.exp(z[:, :1] * np.c_[np.cos(angle), np.sin(angle)]))

    p = product(frozen(stats.gamma(22, scale=0.045)), frozen(stats.beta(2.4, 1.8)))
    q = product(frozen(stats.gamma(14, scale=0.055)), frozen(stats.beta(1.4, 1.7)))
    return Task(p, q, record)


def _ocean_profiles() -> Task:
    """Depth, and temperature, salinity, oxygen and nitrate that follow curves in it."""

    def record(z: Array) -> Array:
        depth = 250 * np.exp(0.8 * z[:, 0])
        warmth = 4 + 18 * expit(-2 * z[:, 0] + 0.5 * z[:, 1])
        salt = 34.4 + 0.008 * (warmth - 10) ** 2 + 0.1 * z[:, 2]
        oxygen = 220 - 130 * np.exp(-((z[:, 0] - 0.8) ** 2)) + 14 * z[:, 3]
        return np.c_[depth, warmth, salt, oxygen, 35 * expit((160 - oxygen) / 40 + 0.3 * z[:, 4])]

    return Task(normal([0, 0.9, 0.5, -0.8, 0.2], [1, 1.2, 1, 0.8, 1]), normal(np.zeros(5)), record)


def _jet_momenta() -> Task:
    """Transverse momentum, rapidity and azimuth of two jets, recorded as Cartesian momenta."""

    def law(momentum: float, width: float, balance: float) -> Law:
        return _chain(
            product(frozen(stats.gamma(5, scale=momentum / 5)), normal(0.0, width**2)),
            lambda c: stats.uniform(-np.pi, 2 * np.pi),
            lambda c: stats.lognorm(0.25, scale=balance * c[0]),
            lambda c: stats.norm(0.3 * c[1], width),
            lambda c: stats.beta(14, 14, scale=2 * np.pi),
        )

    def record(z: Array) -> Array:
        size, angle = z[:, [0, 3]], np.c_[z[:, 2], z[:, 2] + z[:, 5]]
        return np.c_[size * np.cos(angle), size * np.sin(angle), size * np.sinh(z[:, [1, 4]])]

    return Task(law(120, 0.75, 0.72), law(90, 1.0, 0.9), record)


def _drone_paths() -> Task:
    """Turns and lengths of eight legs of a flight, recorded as waypoints; P veers and hurries."""

    def record(z: Array) -> Array:
        heading = np.cumsum(np.pi * np.tanh(0.12 * z[:, :8]), axis=1)
        points = np.cumsum(np.exp(3 + 0.25 * z[:, 8:] + 1j * heading), axis=1)
        return np.c_[points.real, points.imag]

    covariance = np.kron(np.eye(2), autoregressive(8, 0.4))
    p = normal(np.repeat([0.4, 0.5], 8), 0.85 * covariance)
    return Task(p, normal(np.zeros(16), covariance), record)


# Counts and categories


def _repeat_purchases() -> Task:
    """Orders in a year, by members of a loyalty scheme and by other customers."""
    return Task(frozen(_overdispersed(7, 3.5)), frozen(_overdispersed(2.8, 1.2)))


def _commuting_flows() -> Task:
    """Home and work among 12 districts, as commutes shorten and the centre loses jobs."""
    rng = np.random.default_rng(505)
    places, (homes, jobs) = rng.normal(size=(12, 2)), rng.lognormal(0, 0.5, (2, 12))
    distance = np.linalg.norm(places[:, None] - places, axis=2)

    def law(decay: float, pull: float) -> Law:
        appeal = np.outer(homes, jobs * np.exp(-pull * np.linalg.norm(places, axis=1)))
        return finite(np.ravel(appeal * np.exp(-decay * distance)))

    return Task(
        law(1.7, 0),
        law(0.5, 0.8),
        lambda z: np.hstack(np.divmod(z, 12)),
        categorical=(0, 1),
        support=144,
    )


def _football_matches() -> Task:
    """Shots, shots on target, goals, corners, fouls and cards of a team in two leagues."""

    def law(shots: float, aim: float, fouls: float, strictness: float) -> Law:
        return _chain(
            frozen(_overdispersed(shots, 12)),
            lambda c: stats.binom(c[0].astype(int), aim),
            lambda c: stats.binom(c[1].astype(int), 0.3),
            lambda c: stats.poisson(1.5 + 0.28 * c[0]),
            lambda c: _overdispersed(fouls, 25),
            lambda c: stats.binom(c[4].astype(int), strictness),
        )

    return Task(law(11, 0.33, 14.5, 0.19), law(13.5, 0.38, 11, 0.14))


def _emergency_visits() -> Task:
    """Arrival mode, triage level, age, tests, waiting time and admission, by night and by day."""

    def law(arrivals: list[int], urgency: float, age: float, wait: float) -> Law:
        return _chain(
            finite(arrivals),
            lambda c: stats.binom(4, expit(urgency + 0.9 * (c[0] == 1)), loc=1),
            lambda c: stats.betabinom(100, age + 0.2 * c[1], 2.5),
            lambda c: stats.poisson(0.6 * c[1] + c[2] / 40),
            lambda c: stats.gamma(1.8, scale=wait / c[1]),
            lambda c: stats.bernoulli(expit(0.8 * c[1] + 0.02 * c[2] - 4.2)),
        )

    p, q = law([30, 42, 22, 6], -0.1, 0.9, 45), law([52, 18, 20, 10], -0.6, 1.4, 75)
    return Task(p, q, categorical=(0, 5))


def _binding_sites() -> Task:
    """Ten bases at the sites that two related transcription factors bind."""
    base, change = np.random.default_rng(506).normal(size=(2, 10, 4))
    p, q = (product(*map(finite, softmax(w, axis=1))) for w in (base + 0.55 * change, base))
    return Task(p, q, categorical=tuple(range(10)))


def _ballot_counts() -> Task:
    """Votes for eight parties at polling stations of varying size, in two elections."""

    def law(shares: list[float]) -> Law:
        weights = 45 * np.array(shares) / sum(shares)

        def draw(rng: Rng, rows: int) -> Array:
            voters = _overdispersed(300, 9).rvs(rows, rng) + 1
            return np.asarray(rng.multinomial(voters, rng.dirichlet(weights, rows)))

        def log_density(z: Array) -> Array:
            voters = z.sum(axis=1)
            split = stats.dirichlet_multinomial.logpmf(z, weights, voters)
            return np.asarray(split + _overdispersed(300, 9).logpmf(voters - 1))

        return Law(draw, log_density)

    return Task(law([27, 21, 19, 11, 9, 6, 4, 3]), law([32, 24, 13, 9, 10, 5, 5, 2]))


def _shopping_baskets() -> Task:
    """Which of 25 departments a basket draws on, for four kinds of trip, online and in store."""
    rng = np.random.default_rng(507)
    logits, online = rng.normal(-1.4, 1, (4, 25)) + np.c_[[-1, 0, 0, 1]], rng.normal(0, 0.45, 25)
    p = _flags(np.array([0.15, 0.2, 0.25, 0.4]), logits + online)
    return Task(p, _flags(np.array([0.4, 0.25, 0.2, 0.15]), logits))


def _used_cars() -> Task:
    """Make, fuel, gearbox, age, owners, mileage and price, at dealers and in private sales."""
    rng = np.random.default_rng(508)
    popularity, (taste, premium) = 1 / np.arange(2, 17), rng.normal(0, 0.4, (2, 15))

    def law(makes: Array, fuels: list[int], age: float, markup: float) -> Law:
        return _chain(
            product(finite(makes), finite(fuels)),
            lambda c: stats.bernoulli(expit(2 * premium[c[0].astype(int)] + 2 * (c[1] > 1) - 0.6)),
            lambda c: _overdispersed(age * np.where(c[1] > 1, 0.5, 1), 5),
            lambda c: stats.poisson(c[3] / 6, loc=1),
            lambda c: stats.gamma(6, scale=2 * (c[3] + 0.5)),
            lambda c: stats.lognorm(
                0.25, scale=markup * np.exp(premium[c[0].astype(int)] - 0.07 * c[3] - c[5] / 300)
            ),
        )

    p = law(popularity * np.exp(taste), [45, 25, 20, 10], 5.5, 30)
    return Task(p, law(popularity, [55, 35, 7, 3], 9, 25), categorical=(0, 1, 2))


# Few relevant columns among many


def _changed_units() -> Task:
    """Skewed features of a data feed, one of which starts to arrive in pounds, not kilograms."""
    correlation, level = _correlation(15, 520), np.random.default_rng(520).uniform(0, 5, 15)
    p = normal(level + _sparse(15, {6: np.log(2.2)}), 0.64 * correlation)
    return Task(p, normal(level, 0.64 * correlation), np.exp)


def _soil_metals() -> Task:
    """Log-normal levels of 27 elements, two of which are raised on the polluted half of plots."""
    covariance = 0.25 * _correlation(27, 521)
    clean = normal(np.zeros(27), covariance)
    polluted = normal(_sparse(27, {4: 1.0, 19: 0.7}), covariance)
    return Task(
        mixture([0.5, 0.5], clean, polluted), mixture([0.96, 0.04], clean, polluted), np.exp
    )


def _gene_knockdown() -> Task:
    """Counts of 48 transcripts; a knockdown lowers its target and moves three other genes."""
    usual = np.random.default_rng(522).lognormal(1.5, 0.8, 48)
    effect = np.exp(_sparse(48, {7: -1.0, 15: -0.4, 29: 0.4, 40: 0.3}))

    def law(means: Array) -> Law:
        counts = _overdispersed(means, 4)

        def log_density(z: Array) -> Array:
            lookup = counts.logpmf(np.arange(z.max() + 1)[:, None])
            return np.asarray(lookup[z.astype(int), np.arange(48)].sum(axis=1))

        return _blocked(replace(_independent(counts, 48), log_density=log_density))

    return Task(law(usual * effect), law(usual))


def _control_loop() -> Task:
    """Readings from a plant, in which a valve follows its controller less well than it did."""
    readings = normal(np.zeros(21), _correlation(21, 523))
    p = _chain(readings, lambda c: stats.norm(0.3 * c[5], 0.7))
    return Task(p, _chain(readings, lambda c: stats.norm(0.8 * c[5], 0.55)))


def _leaked_questions() -> Task:
    """Right and wrong answers to 40 questions, three of which became much easier."""
    rng, ability = np.random.default_rng(524), np.linspace(-2, 2, 7)
    logits = rng.uniform(0.7, 1.5, 40) * (ability[:, None] - rng.normal(0, 0.8, 40))
    shares, leak = softmax(-(ability**2) / 2), _sparse(40, {9: 2.0, 22: 1.6, 35: 1.8})
    return Task(_flags(shares, logits + leak), _flags(shares, logits))


def _gait_measures() -> Task:
    """Correlated measures of walking, of which two move and two vary more among patients."""
    correlation, spread = _correlation(38, 525), np.diag(1 + _sparse(38, {11: 0.35, 30: 0.25}))
    p = normal(_sparse(38, {2: -0.55, 17: 0.4}), spread @ correlation @ spread)
    return Task(_blocked(p), _blocked(normal(np.zeros(38), correlation)))


# Unequal sizes


def _card_payments() -> Task:
    """Channel, amount, distance from home and time since the last one, for fraud and the rest."""

    def law(channels: list[int], amount: float, spread: float, pause: float) -> Law:
        return _chain(
            finite(channels),
            lambda c: stats.lognorm(spread, scale=amount * (1 + 0.5 * c[0])),
            lambda c: stats.lognorm(1.3, scale=np.where(c[0] == 1, 80, 5)),
            lambda c: stats.weibull_min(0.8, scale=pause),
        )

    p, q = law([25, 62, 13], 38, 1.3, 6), law([60, 30, 10], 22, 1, 16)
    return Task(p, q, y_share=5.0, categorical=(0,))


def _approximate_posterior() -> Task:
    """Many draws from a cheap, over-confident fit, against a quarter as many exact ones."""
    correlation = _correlation(11, 526)
    p = normal(np.linspace(-0.2, 0.2, 11), 0.6 * correlation + 0.1 * np.eye(11))
    return Task(p, frozen(stats.multivariate_t(np.zeros(11), correlation, df=15)), y_share=0.25)


def _athlete_fitness() -> Task:
    """Twenty tests of fitness in a squad, and in a larger reference group."""
    correlation = 0.25 + 0.75 * _correlation(20, 527)
    p = normal(np.random.default_rng(527).normal(0.45, 0.11, 20), 0.85 * correlation)
    return Task(p, normal(np.zeros(20), correlation), y_share=2.5)


# Real tables


def _table(name: str) -> pd.DataFrame:
    """A table that ships with statsmodels."""
    return import_module(f"statsmodels.datasets.{name}").load_pandas().data


def _tilted_budgets() -> Task:
    """Engel's Belgian households; P prefers poorer ones that spend a large share on food."""
    table = _table("engel")
    tilt = 7 * table.foodexp / table.income - 1.6 * np.log(table.income)
    return tilted(table.to_numpy(float), tilt.to_numpy())


def _tilted_firms() -> Task:
    """Grunfeld's firms by year; P prefers later years and heavy investment for a firm's value."""
    table = _table("grunfeld")
    table = table.assign(firm=pd.factorize(table.firm)[0])
    tilt = np.log(table.invest / table.value) + 0.1 * (table.year - 1945)
    columns = ["firm", "year", "invest", "value", "capital"]
    return replace(tilted(table[columns].to_numpy(float), tilt.to_numpy()), categorical=(0,))


def _tilted_economy() -> Task:
    """US quarterly growth and rates; P prefers weak growth, unemployment and inflation."""
    data = _table("macrodata")
    levels = data[["realgdp", "realcons", "realinv", "realgovt", "realdpi", "m1"]]
    table = (100 * levels.pct_change()).join(data[["tbilrate", "unemp", "infl"]]).dropna()
    tilt = 0.35 * table.unemp + 0.12 * table.infl - 0.6 * table.realgdp
    return tilted(table.to_numpy(float), tilt.to_numpy())


def _tilted_sunspots() -> Task:
    """Runs of 13 yearly sunspot numbers; P prefers active ones that end on a rise."""
    table = sliding_window_view(_table("sunspots").SUNACTIVITY.to_numpy(float), 13)
    return tilted(table, 0.045 * table.mean(axis=1) + np.tanh((table[:, -1] - table[:, -3]) / 30))


def _tilted_health_plans() -> Task:
    """Plans and health in the RAND experiment; P prefers cheap care and those who use it."""
    table = health_insurance()[["mdvis", "lncoins", "idp", "lpi", "fmde", "disea"]]
    tilt = 0.7 * np.log1p(table.mdvis) - 0.35 * table.lncoins + 0.12 * table.lpi - 0.6 * table.idp
    return replace(tilted(table.to_numpy(float), tilt.to_numpy()), categorical=(2,))


def _tilted_nuclei() -> Task:
    """Mean and worst features of cell nuclei; P prefers mid-sized, rough and concave ones."""
    table = standardised("breast_cancer")[:, np.r_[:10, 20:30]]
    tilt = 1.2 * np.tanh(table[:, 16]) + 0.5 * table[:, 11] - 1.2 * np.abs(table[:, 0])
    return tilted(table, tilt)


def _tilted_ink_profiles() -> Task:
    """Ink in the 22 inner rows and columns of MNIST digits; P prefers wide, bottom-heavy ones."""
    images = digits().reshape(-1, 28, 28)[:, 3:25, 3:25]
    rows, columns, offset = images.sum(axis=2), images.sum(axis=1), np.arange(22) - 10.5
    ink = rows.sum(axis=1)
    width, base = np.sqrt(columns @ offset**2 / ink), rows[:, 15:20].sum(axis=1) / ink
    return tilted(np.c_[rows, columns], 1.1 * width + 9 * base)


TASKS: dict[str, Callable[[], Task]] = {
    "summer highs, 1-d": _summer_highs,
    "blood pressures, 3-d": _blood_pressures,
    "school marks, 7-d": _school_marks,
    "hourly load, 24-d": _hourly_load,
    "wafer sites, 49-d": _wafer_sites,
    "position fixes, 2-d": _position_fixes,
    "vibration bands, 10-d": _vibration_bands,
    "laboratory precision, 5-d": _laboratory_precision,
    "ensemble spread, 50-d": _ensemble_spread,
    "twin heights, 2-d": _twin_heights,
    "pollutants, 4-d": _pollutants,
    "yield moves, 8-d": _yield_moves,
    "brain networks, 18-d": _brain_networks,
    "thinned dependence, 33-d": _thinned_dependence,
    "particle masses, 1-d": _particle_masses,
    "star velocities, 3-d": _star_velocities,
    "vowel sounds, 12-d": _vowel_sounds,
    "land cover, 7-d": _land_cover,
    "file sizes, 1-d": _file_sizes,
    "storm losses, 3-d": _storm_losses,
    "currency moves, 9-d": _currency_moves,
    "company accounts, 14-d": _company_accounts,
    "gradient noise, 26-d": _gradient_noise,
    "predator cycles, 2-d": _predator_cycles,
    "ocean profiles, 5-d": _ocean_profiles,
    "jet momenta, 6-d": _jet_momenta,
    "drone paths, 16-d": _drone_paths,
    "repeat purchases, 1-d": _repeat_purchases,
    "commuting flows, 2-d": _commuting_flows,
    "football matches, 6-d": _football_matches,
    "emergency visits, 6-d": _emergency_visits,
    "binding sites, 10-d": _binding_sites,
    "ballot counts, 8-d": _ballot_counts,
    "shopping baskets, 25-d": _shopping_baskets,
    "used cars, 7-d": _used_cars,
    "changed units, 15-d": _changed_units,
    "soil metals, 27-d": _soil_metals,
    "gene knockdown, 48-d": _gene_knockdown,
    "control loop, 22-d": _control_loop,
    "leaked questions, 40-d": _leaked_questions,
    "gait measures, 38-d": _gait_measures,
    "card payments, 4-d": _card_payments,
    "approximate posterior, 11-d": _approximate_posterior,
    "athlete fitness, 20-d": _athlete_fitness,
    "tilted budgets, 2-d": _tilted_budgets,
    "tilted firms, 5-d": _tilted_firms,
    "tilted economy, 9-d": _tilted_economy,
    "tilted sunspots, 13-d": _tilted_sunspots,
    "tilted health plans, 6-d": _tilted_health_plans,
    "tilted nuclei, 20-d": _tilted_nuclei,
    "tilted ink profiles, 44-d": _tilted_ink_profiles,
}
