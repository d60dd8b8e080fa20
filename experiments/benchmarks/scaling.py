"""Time and error as the samples grow, on ten columns with a true KL of ½."""

from collections.abc import Callable
from functools import partial

import varest
from varest._options import Array

from ..seeds import Records, Run
from . import peers
from .timing import shifted, timed

DRAWS = {100: 20, 1_000: 10, 10_000: 5, 100_000: 5, 1_000_000: 5}


def curves(run: Run) -> Records:
    rng = run.rng("peers")

    def ours(x: Array, y: Array, method: str) -> float:
        return varest.divergence(x, y, method=method, progress=False).estimate

    methods: dict[str, tuple[Callable[[Array, Array], float], int]] = {
        "varest, default": (partial(ours, method="auto"), 1_000_000),
        "varest, restricted": (partial(ours, method="restricted"), 1_000),
        "SciPy k-NN": (partial(peers.knn, rng=rng, neighbours=1), 100_000),
        "densratio": (partial(peers.densratio_ulsif, rng=rng), 1_000),
        "boosting": (partial(peers.classifier, "boosting", rng=rng), 100_000),
    }
    for rows, draws in DRAWS.items():
        for draw in range(draws):
            x, y = shifted(run.rng("scaling", rows, draw), rows, 10)
            for name, (method, most_rows) in methods.items():
                if rows <= most_rows:
                    seconds, estimate = timed(partial(method, x, y), budget=0.01)
                    yield {
                        "method": name,
                        "rows": rows,
                        "seconds": seconds,
                        "error": estimate - 0.5,
                    }
