"""The default estimator, its interval and its test, on the tasks that the peers also get."""

from typing import Any

import pandas as pd

import varest
from varest._options import Array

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


def estimates(run: Run, suites: list[str], sizes: list[int], every_f: bool = False) -> Records:
    for cell, task, x, y in draws(run, suites, sizes):
        for name in [name for name in DIVERGENCES if (name != "kl") == every_f]:
            fit = varest.divergence(*_as_tables(task, x, y), f=DIVERGENCES[name], progress=False)
            low, high = fit.interval
            yield cell | {
                "method": "varest",
                "f": name,
                "estimate": fit.estimate,
                "low": low,
                "high": high,
            }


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
