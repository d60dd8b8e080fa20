"""The suites of two-sample tasks, and the data that every estimator sees."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module

from varest._options import Array

from ..seeds import Run
from .laws import Task


@cache
def load_suite(suite: str) -> dict[str, Task]:
    module = import_module(f"{__package__}.{suite}_tasks")
    return {name: build() for name, build in module.TASKS.items()}


def draws(
    run: Run, suites: list[str], sizes: list[int]
) -> Iterator[tuple[dict[str, object], Task, Array, Array]]:
    """A label, the task and its two samples, for each task and size."""
    for suite in suites:
        for name, task in load_suite(suite).items():
            for rows in sizes:
                yield (
                    {"suite": suite, "task": name, "rows": rows},
                    task,
                    *task.draw(run.rng(name, rows), rows),
                )
