"""From two samples to the default estimate."""

import math
from dataclasses import replace

import numpy as np

from ..._columns import Layout
from ..._compute import map_threads, row_blocks
from ..._options import Array
from ..generators import KL, REVERSE_KL, Generator
from ..results import AutoFit, RatioModel
from .bend import find_bend
from .bound import evaluate_bound
from .coordinates import Coordinates
from .copies import mean_copies
from .independence import gain_by_shuffling
from .interval import CRITICAL_VALUE, interval
from .logistic import Design, fit_logistic
from .model import select_terms, with_faint_terms
from .normal.opinion import second_opinion

SELECTION_ROWS = 8_000


def _for_selection(sample: Array, rng: np.random.Generator) -> Array:
    """The rows that choose the terms: all, or for a large sample a share that grows with it."""
    budget = max(SELECTION_ROWS, min(len(sample) // 25, 500_000 // sample.shape[1], 40_000))
    if len(sample) <= budget:
        return sample
    return sample[np.sort(rng.choice(len(sample), budget, replace=False))]


def _all_coordinates(coordinates: Coordinates, x: Array, y: Array, label: str | None) -> Array:
    z = np.empty((len(coordinates.pooled), len(x) + len(y)), np.float32)

    def fill(job: tuple[Array, Array, slice]) -> None:
        sample, target, rows = job
        target[:, rows] = coordinates(sample[rows])

    jobs = [
        (sample, target, rows)
        for sample, target in ((x, z[:, : len(x)]), (y, z[:, len(x) :]))
        for rows in row_blocks(len(sample), sample.shape[1] // 2, 2048)
    ]
    list(map_threads(fill, jobs, label))
    return z


def fit_auto(
    samples: tuple[Array, Array, Layout],
    f: Generator,
    rng: np.random.Generator,
    label: str | None,
    independent: bool = True,
) -> AutoFit:
    """Choose the terms, refit them to all rows, and put the ratio into the variational bound.

    `independent` is false if the rows of y were made from those of x.
    """
    x, y, layout = samples
    n, m = len(x), len(y)
    some_x, some_y = _for_selection(x, rng), _for_selection(y, rng)
    thinned = len(some_x) + len(some_y) < n + m
    coordinates = Coordinates(some_x, some_y, layout)
    copies = mean_copies(some_x, some_y)
    selection = select_terms(coordinates, len(some_x), copies, rng, label)
    model, differ = selection.model, selection.chance_of_difference
    design, theta, covariance = selection.design, model.theta, selection.covariance
    if thinned:
        model, z = with_faint_terms(selection), _all_coordinates(coordinates, x, y, label)
        design = Design(
            lambda rows: model.features(z[:, rows]), len(model.theta), n, m, copies, label
        )
        theta, covariance = fit_logistic(design, model.theta)
        model = replace(model, theta=theta)
    bound = evaluate_bound(f, design, theta, covariance)
    if bend := find_bend(bound.held_out, n, copies):
        model, bound = replace(model, bend=bend), evaluate_bound(f, design, theta, covariance, bend)
    if thinned and bound.fitted - bound.optimism > bound.variance**0.5:
        differ = 1.0  # all the rows show what the selection's rows could not
    estimate = bound.estimate(differ)
    # KL rests on a region where one sample is thin, so a model of that sample can help.
    use_models = f in (KL, REVERSE_KL) and independent and copies == 1
    if use_models and not thinned:
        estimate += differ * gain_by_shuffling(f, model, bound, rng)
    estimate = min(max(estimate, 0.0), f.maximum)
    low, high = interval(f, estimate, bound, selection.doubt, n)
    if use_models:
        first, second = (some_x, some_y) if f is KL else (some_y, some_x)
        revised, error = second_opinion(first, second, coordinates, estimate, bound)
        # The interval stretches on the side to which the estimate moves.
        reach = max(revised + math.copysign(CRITICAL_VALUE * error, revised - estimate), 0.0)
        estimate, low, high = revised, min(low, reach), max(high, reach)
    del coordinates.pooled
    terms = sorted(
        (term for term in model.terms if term.chance > 0.5), key=lambda term: -term.variance
    )
    return AutoFit(
        estimate=estimate,
        f=f.name,
        method="auto",
        _model=RatioModel.of(model, *samples),
        interval=(low, high),
        terms=tuple(term.name for term in terms),
    )
