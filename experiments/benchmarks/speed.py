"""Every public call beside its peer, in one process and under default threads."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

import varest
from varest._options import Array

from .. import datasets
from ..seeds import Records, Run
from . import peers
from .accuracy import DIVERGENCES
from .laws import Rng
from .timing import peak_megabytes, shifted, timed

divergence = partial(varest.divergence, progress=False)
pca_error = partial(varest.pca_error, progress=False)
Call = Callable[[], Any]


def _race(
    call: str,
    shape: tuple[int, ...],
    ours: Call,
    peer: str,
    theirs: Call | float,
    target: float = np.nan,
    budget: float = 1.5,
) -> dict[str, Any]:
    """`target` is the least that the peer's time over ours may be."""
    seconds, result = timed(ours, budget)
    peer_seconds, peer_result = timed(theirs, budget) if callable(theirs) else (theirs, None)
    return {
        "call": call,
        "input": " × ".join(f"{side:,}" for side in shape),
        "seconds": seconds,
        "peer": peer,
        "peer_seconds": peer_seconds,
        "target": target,
        "megabytes": peak_megabytes(ours) if np.prod(shape) >= 5e5 else np.nan,
        "estimate": getattr(result, "estimate", np.nan),
        "peer_estimate": peer_result if isinstance(peer_result, float) else np.nan,
        "gap": getattr(result, "gap", np.nan),
    }


def _default(rng: Rng) -> Records:
    x, y = shifted(rng, 1_000, 10)
    ulsif = timed(partial(peers.densratio_ulsif, x, y, rng))[0]
    yield (first := _race("default", x.shape, partial(divergence, x, y), "densratio", ulsif, 3))
    frames = partial(divergence, pd.DataFrame(x), pd.DataFrame(y))
    yield _race("default, from pandas", x.shape, frames, "densratio", ulsif, 3)
    for name, f in list(DIVERGENCES.items())[1:]:
        yield _race(
            f"default, {name}", x.shape, partial(divergence, x, y, f=f), "densratio", ulsif, 3
        )
    yield _race("ulsif", x.shape, partial(divergence, x, y, method="ulsif"), "densratio", ulsif, 5)
    yield _race(
        "risk",
        x.shape,
        partial(divergence, x, y, method="risk"),
        "SciPy k-NN",
        partial(peers.knn, x, y, rng, 1),
    )
    test = partial(varest.two_sample_test, x, y)
    yield _race("two_sample_test", x.shape, test, "one estimate", first["seconds"], 1 / 10)
    yield _race(
        "two_sample_test", x.shape, test, "MMD test", partial(peers.mmd_pvalue, x, y, rng, 999)
    )

    x, y = shifted(rng, 100_000, 10)
    yield (
        large := _race(
            "default",
            x.shape,
            partial(divergence, x, y),
            "SciPy k-NN",
            partial(peers.knn, x, y, rng, 1),
            4,
        )
    )
    yield _race(
        "knn", x.shape, partial(divergence, x, y, method="knn"), "SciPy k-NN", large["peer_seconds"]
    )
    x, y = shifted(rng, 1_000_000, 10)
    yield _race(
        "default",
        x.shape,
        partial(divergence, x, y),
        "itself at 100,000 × 10",
        large["seconds"],
        1 / 12,
    )
    for call, moved in (("default", 3), ("default, all columns shifted", 784)):
        narrow, wide = (
            partial(divergence, *shifted(rng, 5_000, columns, moved)) for columns in (10, 784)
        )
        yield _race(call, (5_000, 784), wide, "itself at 5,000 × 10", narrow, 1 / 10)
    for rows in (1_000, 50_000):
        x, noise = rng.normal(size=(2, rows, 5))
        ours = partial(varest.mutual_information, x, x + noise, progress=False)
        yield _race(
            "mutual_information", (rows, 10), ours, "KSG", partial(peers.ksg, x, x + noise, rng)
        )


def _against_cvxopt(call: str, x: Array, y: Array, target: float, **options: Any) -> dict[str, Any]:
    ours = partial(divergence, x, y, **{"method": "restricted"} | options)
    return _race(call, x.shape, ours, "CVXOPT", partial(ours, solver="cvxopt"), target)


def _kernel(rng: Rng) -> Records:
    for rows, columns, target in ((100, 1, 4), (100, 10, 2), (1_000, 1, 50), (2_000, 10, 4)):
        yield _against_cvxopt("restricted, kl", *shifted(rng, rows, columns), target)
    for rows in (100, 1_000):
        x, y = shifted(rng, rows, 5)
        # Between the squared MMD at equal weights and at nearly free ones, the constraint binds.
        ends = [varest.divergence(x, y, method="restricted", regularization=w) for w in (1e-5, 1e3)]
        binding = np.mean([2 * fit.regularization * (fit.objective - fit.estimate) for fit in ends])
        yield _against_cvxopt("nwj, kl", x, y, 2, method="nwj")
        for name, f in DIVERGENCES.items():
            if name != "kl":
                yield _against_cvxopt(f"restricted, {name}", x, y, 2, f=f)
            yield _against_cvxopt(
                f"norm penalty, {name}", x, y, 2, f=f, penalty="norm", regularization=binding
            )
    for rows, columns, least in ((1_000_000, 1, 1), (50_000, 10, np.nan)):
        x, y = shifted(rng, rows, columns)
        ours = partial(divergence, x, y, method="restricted")
        yield _race(
            "restricted, kl", x.shape, ours, "SciPy k-NN", partial(peers.knn, x, y, rng, 1), least
        )


def _full_fit(data: Array) -> float:
    return timed(partial(PCA(svd_solver="full").fit, data))[0]


def _pca(rng: Rng) -> Records:
    images = datasets.digits()[:1_500]
    shapes = (200, 50), (1_000, 1_000), (5_000, 500), (500, 5_000), (5_000, 5_000), (100_000, 300)
    for data in (
        images,
        *(rng.normal(size=shape) * np.linspace(3, 1, shape[1]) for shape in shapes),
    ):
        fit, digits = _full_fit(data), ", digits" if data is images else ""
        for call, rate in (("pca_error", None), ("pca_error, rate 1", 1)):
            ours = partial(pca_error, data, rate=rate)
            yield _race(
                call + digits,
                data.shape,
                ours,
                "one full PCA fit",
                fit,
                1 / 2 if fit >= 0.1 else np.nan,
            )
    # Ten refits of the drawn rows are timed, and scaled to 200.
    refits = 20 * sum(
        _full_fit(images[np.repeat(np.arange(1_500), rng.poisson(1, 1_500))]) for _ in range(10)
    )
    for method, rate in (("auto", None), ("auto", 1), ("ec", 1), ("bootstrap", 1)):
        options = {"resamples": 200} if method == "bootstrap" else {}
        ours = partial(pca_error, images, method=method, rate=rate, **options)
        yield _race(
            f"pca_error, {method}, rate {rate}, digits",
            images.shape,
            ours,
            "200 refits",
            refits,
            np.nan if options else 50,
        )


def _imports() -> dict[str, Any]:
    def python(code: str) -> str:
        return subprocess.run(
            [sys.executable, "-c", code], check=True, capture_output=True, text=True
        ).stdout

    loaded = python("import sys, varest; print(*sys.modules)").split()
    used = ", ".join(name for name in loaded if name.startswith("scipy.") and "._" not in name)
    return _race(
        "import varest",
        (),
        partial(python, "import varest"),
        "its SciPy modules",
        partial(python, f"import {used}"),
        1 / 1.3,
        budget=8,
    )


def targets(run: Run) -> Records:
    for group in (_default, _kernel, _pca):
        yield from group(run.rng(group.__name__))
    yield _imports()
