"""More development tasks, each modelled on the data of one field."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import stats
from scipy.special import expit, softmax

from varest._options import Array

from ..datasets import health_insurance, standardised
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


def _given(first: Law, width: int, rest: Callable[[Array], Any]) -> Law:
    """`width` columns, and one more from the SciPy distribution that `rest` makes of them."""

    def draw(rng: Rng, rows: int) -> Array:
        x = first.draw(rng, rows)
        return np.column_stack([x, rest(x).rvs(rows, random_state=rng)])

    def log_density(z: Array) -> Array:
        x = z[:, :width]
        return np.asarray(first.log_density(x) + frozen(rest(x)).log_density(z[:, width]))

    return Law(draw, log_density)


def _hospital_stays(mean: float, shape: float) -> Law:
    """Whole days, from one upwards."""
    return frozen(stats.nbinom(shape, shape / (shape + mean - 1), loc=1))


def _growth_curves(slope: float, slope_spread: float) -> Law:
    """Six visits, with a random intercept and a random slope for each subject."""
    time = np.arange(6.0)
    return normal(slope * time, 1 + slope_spread**2 * np.outer(time, time) + 0.4 * np.eye(6))


def _sensor_gains() -> Task:
    """Correlated channels, each amplified by its own factor under P."""
    gains = np.random.default_rng(11).lognormal(0.05, 0.2, 16)
    covariance = autoregressive(16, 0.6)
    return Task(
        normal(np.zeros(16), covariance * np.outer(gains, gains)), normal(np.zeros(16), covariance)
    )


def _spectra() -> Task:
    """A peak that moves and grows, on a smooth random baseline with white noise."""
    grid = np.arange(40.0)
    covariance = np.exp(-(np.subtract.outer(grid, grid) ** 2) / 72) + 0.1 * np.eye(40)
    before, after = 8 * stats.norm.pdf(grid, 18, 2.5), 9 * stats.norm.pdf(grid, 18.8, 2.5)
    return Task(normal(after, covariance), normal(before, covariance))


def _embedding_drift() -> Task:
    """Squashed features with a decaying spectrum, whose leading components move and spread."""
    rng, rank = np.random.default_rng(12), np.arange(1, 33)
    mean, variance = rng.normal(0, 0.7, 32) / rank, np.exp(rng.normal(0, 0.7, 32) / rank**0.5)
    axes = rotation(32, seed=12)
    return Task(
        normal(mean, variance / rank), normal(np.zeros(32), 1 / rank), lambda z: np.tanh(z @ axes)
    )


def _joint_extremes() -> Task:
    """Exponential margins and Kendall's τ = 1/2: a Clayton copula against a Gaussian one."""

    def draw(rng: Rng, rows: int) -> Array:
        u = (1 + rng.exponential(size=(rows, 4)) / rng.gamma(0.5, size=(rows, 1))) ** -0.5
        return np.asarray(stats.norm.ppf(u))

    def log_density(z: Array) -> Array:
        log_u = stats.norm.logcdf(z)
        margins = (stats.norm.logpdf(z) - 3 * log_u).sum(axis=1)
        return np.asarray(np.log(105) + margins - 4.5 * np.log(np.exp(-2 * log_u).sum(axis=1) - 3))

    gaussian = normal(np.zeros(4), np.where(np.eye(4), 1, 0.5**0.5))
    return Task(Law(draw, log_density), gaussian, lambda z: -stats.norm.logcdf(z))


def _gene_network() -> Task:
    """A sparse linear network, in which one regulator loses its effect on four targets."""
    rng = np.random.default_rng(13)
    before = np.triu(rng.choice([-0.5, 0, 0.5], (20, 20), p=[0.05, 0.9, 0.05]), 1)
    before[0, [3, 8, 12, 17]] = 0.7, -0.6, 0.6, 0.5
    after = before.copy()
    after[0, [3, 8, 12, 17]] = 0
    p, q = (np.linalg.inv(np.eye(20) - edges) for edges in (after, before))
    return Task(normal(np.zeros(20), p.T @ p), normal(np.zeros(20), q.T @ q))


def _faulty_readings() -> Task:
    """Wild, biased readings rise from 2% of the rows to 25%; y is twice as large."""
    sound = normal(np.zeros(6), autoregressive(6, 0.5))
    wild = frozen(stats.multivariate_t(np.linspace(0, 2, 6), 4, df=2.5))
    return Task(mixture([0.75, 0.25], sound, wild), mixture([0.98, 0.02], sound, wild), y_share=2.0)


def _cell_populations() -> Task:
    """Skewed intensities in four populations, two of which respond in different markers."""
    rng = np.random.default_rng(14)
    centres, variances = rng.choice([0.5, 3], (4, 11)), rng.uniform(0.15, 0.5, (4, 11))
    response = np.zeros((4, 11))
    response[0, [1, 6]], response[2, [3, 6, 9]] = (0.8, 0.6), (1.0, -0.7, 0.6)
    p, q = (
        mixture([0.4, 0.3, 0.2, 0.1], *map(normal, means, variances))
        for means in (centres + response, centres)
    )
    return Task(p, q, np.sinh)


def _claims(vehicles: list[int], rate: float, inflation: float) -> Law:
    """Vehicle class, age, a count that depends on both, and a log-logistic cost."""
    drivers = product(finite(vehicles), frozen(stats.gamma(4, loc=18, scale=7)))
    counts = _given(drivers, 2, lambda x: stats.poisson(rate * (1 + x[:, 0] / 3) * 40 / x[:, 1]))
    return _given(counts, 3, lambda x: stats.fisk(2.2, scale=inflation * 500 * (1 + x[:, 2])))


def _latencies() -> Task:
    """Log-Student times of 24 services that share a load; two slow down and one turns erratic."""
    shape, mean, scale = 0.25 + 0.75 * np.eye(24), np.zeros(24), np.ones(24)
    mean[[5, 14]], scale[20] = (0.9, 0.6), 1.8
    return Task(
        frozen(stats.multivariate_t(mean, shape * np.outer(scale, scale), df=6)),
        frozen(stats.multivariate_t(np.zeros(24), shape, df=6)),
        lambda z: 100 * np.exp(0.3 * z),
    )


def _winds() -> Task:
    """Direction and a speed that depends on it, recorded as eastward and northward parts."""

    def law(prevailing: float, concentration: float, speed: float) -> Law:
        return _given(
            frozen(stats.vonmises(concentration, prevailing)),
            1,
            lambda x: stats.weibull_min(2, scale=speed + 2 * np.cos(x[:, 0] - prevailing)),
        )

    return Task(
        law(1.2, 1.8, 7), law(0.3, 0.9, 6), lambda z: z[:, 1:] * np.c_[np.cos(z), np.sin(z)][:, ::2]
    )


def _arm_poses() -> Task:
    """Angles and lengths of three links, recorded as the positions of the joints."""

    def law(angles: list[float], concentration: float) -> Law:
        joints = (frozen(stats.vonmises(concentration, angle)) for angle in angles)
        return product(*joints, *[frozen(stats.lognorm(0.12))] * 3)

    def positions(z: Array) -> Array:
        joints = np.cumsum(z[:, 3:] * np.exp(1j * np.cumsum(z[:, :3], axis=1)), axis=1)
        return np.hstack([joints.real, joints.imag])

    return Task(law([0.1, 1.2, 0.1], 5), law([0, 0.7, 0.6], 3), positions)


def _word_counts(drift: float) -> Law:
    """Documents of varying length, with bursty words whose frequencies follow Zipf's law."""
    change = np.random.default_rng(15).normal(0, 0.35, 28)
    weights = 30 * softmax(drift * change - np.log(np.arange(1, 29)))
    lengths = stats.nbinom(4, 0.1, loc=5)

    def log_density(z: Array) -> Array:
        total = z.sum(axis=1)
        words = stats.dirichlet_multinomial.logpmf(z, weights, total)
        return np.asarray(lengths.logpmf(total) + words)

    return Law(
        lambda rng, rows: rng.multinomial(lengths.rvs(rows, rng), rng.dirichlet(weights, rows)),
        log_density,
    )


def _ratings(attitude: float, decisiveness: float) -> Law:
    """Eight five-point items, from a graded response model with a trait on seven levels."""
    slopes, offsets = np.linspace(0.7, 1.6, 8), np.random.default_rng(16).normal(0, 0.6, 8)
    cuts, traits = np.array([-np.inf, -2.2, -0.8, 0.6, 2, np.inf]) / decisiveness, np.r_[-3:4]
    answers = (np.diff(expit(cuts - np.c_[slopes * trait + offsets])) for trait in traits)
    weights = softmax(-((traits - attitude) ** 2) / 2).tolist()
    return mixture(weights, *(product(*map(finite, items)) for items in answers))


def _web_sessions(drift: float) -> Law:
    """One of 40 landing pages, a device, and a count of clicks that depends on both."""
    change, appeal = np.random.default_rng(17).normal(0, 0.8, (2, 40))
    labels = product(
        finite(np.exp(drift * change) / np.arange(1, 41)), finite([5, 4 + 5 * drift, 1])
    )
    return _given(
        labels,
        2,
        lambda x: stats.geom(expit(appeal[x[:, 0].astype(int)] - 1 + drift * (x[:, 1] == 1))),
    )


def _diagnosis_flags() -> Task:
    """Mostly rare flags, commoner among the frail; four change their odds, and y is smaller."""
    base, change = np.random.default_rng(18).normal(-2.3, 0.8, 45), np.zeros(45)
    change[[3, 16, 27, 38]] = 1.6, 1.2, -1.3, 1.4

    def law(log_odds: Array) -> Law:
        groups = ([finite([1, odds]) for odds in np.exp(log_odds + extra)] for extra in (0, 1.3))
        return mixture([0.7, 0.3], *(product(*flags) for flags in groups))

    return Task(law(base + change), law(base), y_share=0.5, categorical=tuple(range(45)))


def _detection_limits() -> Task:
    """Log-normal concentrations, of which those below 1 are recorded as 0."""

    def assay(median: float, spread: float) -> Law:
        level = stats.lognorm(spread, scale=median)

        def draw(rng: Rng, rows: int) -> Array:
            values = level.rvs((rows, 1), random_state=rng)
            return np.where(values < 1, 0, values)

        return Law(draw, lambda z: np.where(z == 0, level.logcdf(1), level.logpdf(z))[:, 0])

    return Task(
        product(*map(assay, [1.6, 2.5, 2, 9, 0.7], [1.1, 1, 0.8, 1.2, 1.5])),
        product(*map(assay, [0.7, 1.3, 2, 5, 0.7], [1, 1, 0.8, 0.9, 1])),
    )


def _tilted_wine() -> Task:
    """P prefers strong, low-acid wines, and those whose colour and flavanoids go together."""
    table = standardised("wine")
    alcohol, acid, flavanoids, colour = table[:, [0, 1, 6, 9]].T
    return tilted(table, 0.7 * alcohol - 0.4 * acid + 0.6 * np.tanh(flavanoids * colour))


def _tilted_handwriting() -> Task:
    """The six inner columns of the 8 × 8 digits; P prefers odd digits and heavy ink."""
    from sklearn.datasets import load_digits

    data = load_digits()
    pixels = data.images[:, :, 1:7].reshape(-1, 48)
    return tilted(pixels, 1.5 * (data.target % 2) + 0.8 * stats.zscore(pixels.sum(axis=1)))


def _tilted_patients() -> Task:
    """P prefers poorer health, more diseases and any visit at all; y is three times as large."""
    table = health_insurance()
    health = table.hlthg + 2 * table.hlthf + 3 * table.hlthp
    tilt = 0.5 * health + 0.06 * table.disea.clip(upper=30) + 1.2 * (table.mdvis > 0)
    rows = np.column_stack([health, table[["mdvis", "disea", "lpi"]]])
    return replace(tilted(rows, tilt.to_numpy(float), y_share=3.0), categorical=(0,))


TASKS: dict[str, Callable[[], Task]] = {
    "skewed scores, 1-d": lambda: Task(frozen(stats.skewnorm(-4, 78, 16)), normal(58.0, 225.0)),
    "hospital stays, 1-d": lambda: Task(_hospital_stays(8, 3), _hospital_stays(4, 1.2)),
    "treatment responders, 2-d": lambda: Task(
        mixture([0.45, 0.55], normal([0, 0], autoregressive(2, 0.6)), normal([0, -1.6], [1, 0.6])),
        normal([0, 0], autoregressive(2, 0.6)),
    ),
    "growth curves, 6-d": lambda: Task(
        _growth_curves(0.65, 0.35), _growth_curves(0.3, 0.25), y_share=0.5
    ),
    "sensor gains, 16-d": _sensor_gains,
    "moved spectral peak, 40-d": _spectra,
    "embedding drift, 32-d": _embedding_drift,
    "joint extremes, 4-d": _joint_extremes,
    "gene network, 20-d": _gene_network,
    "faulty readings, 6-d": _faulty_readings,
    "cell populations, 11-d": _cell_populations,
    "motor claims, 4-d": lambda: Task(
        _claims([2, 3, 3, 2, 2], 0.9, 1.7), _claims([5, 4, 2, 1, 1], 0.6, 1), categorical=(0,)
    ),
    "3 slow services, 24-d": _latencies,
    "wind vectors, 2-d": _winds,
    "arm poses, 6-d": _arm_poses,
    "word counts, 28-d": lambda: Task(_word_counts(1), _word_counts(0)),
    "five-point ratings, 8-d": lambda: Task(_ratings(0.8, 1.5), _ratings(0, 1)),
    "web sessions, 3-d": lambda: Task(
        _web_sessions(1), _web_sessions(0), y_share=5.0, categorical=(0, 1)
    ),
    "4 diagnosis flags, 45-d": _diagnosis_flags,
    "detection limits, 5-d": _detection_limits,
    "tilted wine data, 13-d": _tilted_wine,
    "tilted handwriting, 48-d": _tilted_handwriting,
    "tilted patients, 4-d": _tilted_patients,
}
