"""Clocks for the speed benchmarks. Only ratios within one run mean anything."""

import time
import tracemalloc
from collections.abc import Callable
from typing import Any

import numpy as np

from varest._options import Array

from .laws import Rng


def timed(call: Callable[[], Any], budget: float = 1.5) -> tuple[float, Any]:
    """The median time of up to 25 calls within the budget, and the last result."""
    times: list[float] = []
    while len(times) < 25 and sum(times) < budget:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return float(np.median(times)), result


def peak_megabytes(call: Callable[[], Any]) -> float:
    """The most that a call holds in NumPy arrays and Python objects, beyond its input."""
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def shifted(rng: Rng, rows: int, columns: int, moved: int = 3) -> tuple[Array, Array]:
    """Standard normal samples, with KL ½ from a shift in a random direction of `moved` columns."""
    x, y = rng.normal(size=(2, rows, columns))
    direction = rng.normal(size=min(moved, columns))
    x[:, : len(direction)] += direction / np.linalg.norm(direction)
    return x, y
