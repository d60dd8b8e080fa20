"""Threads, blocks and progress bars."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Value = TypeVar("Value")

# A few arrays of this many float64 values stay in a core's cache.
BLOCK_VALUES = 2**17
QUEUE_LENGTH = 16

_controller = cache(ThreadpoolController)
_limit_lock = threading.Lock()
_open_limits: list[Any] = []


@contextmanager
def single_blas_thread() -> Iterator[None]:
    """Run BLAS on the calling thread.

    NumPy and SciPy each bring a BLAS whose idle threads spin, and alternating between the two
    makes small solves many times slower. Large jobs get their parallelism from `map_threads`.
    The limit is process-wide, so the last caller to leave restores what the first one found.
    """
    with _limit_lock:
        _open_limits.append(None if _open_limits else _controller().limit(limits=1))
    try:
        yield
    finally:
        with _limit_lock:
            if (limit := _open_limits.pop()) is not None:
                limit.restore_original_limits()


def blas_threads_for(flops: float) -> AbstractContextManager[None]:
    """Leave BLAS its threads only for a factorisation large enough to repay them."""
    return nullcontext() if flops > 1e8 else single_blas_thread()


def core_count() -> int:
    """The cores that this process may use, capped by OMP_NUM_THREADS as BLAS is."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    cap = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cores, int(cap) if cap.isdigit() else 8))


def with_progress(items: Iterable[Item], label: str | None, total: int) -> Iterable[Item]:
    """Show a bar named `label` once the loop has run for two seconds; None shows nothing."""
    if label is None:
        return items
    from tqdm import tqdm

    return tqdm(items, desc=label, total=total, delay=2, leave=False)


def map_threads(
    function: Callable[[Item], Value], items: Sequence[Item], label: str | None = None
) -> Iterator[Value]:
    """Yield function(item) in order, so that sums do not depend on the number of cores."""
    if len(items) < 4:
        yield from with_progress(map(function, items), label, len(items))
        return
    errors: Any = np.geterr()

    def run(item: Item) -> Value:
        with np.errstate(**errors):
            return function(item)

    pool = ThreadPoolExecutor(core_count())
    try:
        # A short queue keeps finished results from piling up behind a slow consumer.
        pending = deque(pool.submit(run, item) for item in items[:QUEUE_LENGTH])
        for index in with_progress(range(len(items)), label, len(items)):
            if index + QUEUE_LENGTH < len(items):
                pending.append(pool.submit(run, items[index + QUEUE_LENGTH]))
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def row_blocks(rows: int, width: int, min_rows: int = 16) -> list[slice]:
    """Split rows of `width` values into cache-sized slices."""
    step = max(min_rows, BLOCK_VALUES // max(width, 1))
    return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]
