"""The default estimator, its interval and its test, on the tasks that the peers also get."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

import varest
from varest._options import Array
from varest.divergences.auto.bound import evaluate_bound
from varest.divergences.auto.logistic import Design, fit_logistic

from ..seeds import Records, Run
from .laws import Task
from .peers import mmd_pvalue, prepare
from .suites import draws, load_suite

DIVERGENCES = {**varest.GENERATORS, "alpha(0.3)": varest.alpha(0.3)}
PERMUTATIONS = 199


def _as_tables(task: Task, *samples: Array) -> list[Any]:
    """The samples as a user would hold them: unscaled, with categories marked as such."""
    types = dict.fromkeys(task.categorical, "category")
    return [pd.DataFrame(sample).astype(types) if types else sample for sample in samples]


def truths(run: Run, suites: list[str]) -> Records:
    for suite in suites:
        for name, task in load_suite(suite).items():
            for f, (truth, error) in task.truths(DIVERGENCES).items():
                yield {"task": name, "f": f, "truth": truth, "truth_error": error}


def _fit(task: Task, x: Array, y: Array, f: str) -> dict[str, Any]:
    fit = varest.divergence(*_as_tables(task, x, y), f=DIVERGENCES[f], progress=False)
    low, high = fit.interval
    return {"method": "varest", "f": f, "estimate": fit.estimate, "low": low, "high": high}


def _oracle(task: Task, x: Array, y: Array) -> float:
    """Our bound when told the true log ratio up to scale and shift, with no search to make."""
    pooled = np.vstack([x, y])
    log_ratio = task.p.log_density(pooled) - task.q.log_density(pooled)
    prior_spread = 30  # so wide that the fit is not penalised
    design = Design.of(
        np.array([np.ones(len(pooled)), prior_spread * log_ratio], np.float32), len(x), 1
    )
    bound = evaluate_bound(
        DIVERGENCES["kl"], design, *fit_logistic(design, np.array([0, 1 / prior_spread]))
    )
    return bound.fitted - bound.optimism / 2


def estimates(run: Run, suites: list[str], sizes: list[int]) -> Records:
    for cell, task, x, y in draws(run, suites, sizes):
        yield cell | _fit(task, x, y, "kl")
        unwarped = replace(task, warp=np.asarray).draw(run.rng(cell["task"], len(x)), len(x))
        yield cell | {"method": "oracle", "f": "kl", "estimate": _oracle(task, *unwarped)}


def other_divergences(run: Run, suites: list[str], sizes: list[int]) -> Records:
    for cell, task, x, y in draws(run, suites, sizes):
        for f in DIVERGENCES:
            yield cell | _fit(task, x, y, f)


def tests(run: Run, suites: list[str], sizes: list[int]) -> Records:
    """p-values for P against Q, and for Q against itself."""
    for cell, task, x, y in draws(run, suites, sizes):
        rng = run.rng("test", cell)
        for differ, first in {True: x, False: task.warp(task.q.draw(rng, len(x)))}.items():
            ours = varest.two_sample_test(
                *_as_tables(task, first, y), permutations=PERMUTATIONS, rng=rng
            )
            mmd = mmd_pvalue(*prepare(first, y, task.categorical), rng, PERMUTATIONS)
            yield cell | {"differ": differ, "varest": ours.pvalue, "MMD": mmd}
