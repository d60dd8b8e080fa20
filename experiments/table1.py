"""Table 1 of Ruderman et al.: Beta against Beta, in 1 and 10 dimensions.

`table1_published.csv` holds the printed table (Ruderman et al. 2012, Table 1).
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betaln, digamma

import varest
from varest._options import Array

from .seeds import Records, Run

ROWS = 100
NOISE = 0.01
METHODS = {
    "restricted": "Ours",
    "nwj": "NWJ",
    "knn": "WKV",
    "ulsif": "uLSIF",
    "risk": "(f,l)",
    "auto": "Auto",
}


def beta_kl(p_a: float, p_b: float, q_a: float, q_b: float) -> float:
    """KL(Beta(p_a, p_b) ‖ Beta(q_a, q_b))."""
    mean_log, mean_log_rest = digamma([p_a, p_b]) - digamma(p_a + p_b)
    return float(
        betaln(q_a, q_b) - betaln(p_a, p_b) + (p_a - q_a) * mean_log + (p_b - q_b) * mean_log_rest
    )


def published() -> pd.DataFrame:
    """The printed table, indexed by a label for each row."""
    table = pd.read_csv(Path(__file__).with_name("table1_published.csv"))
    labels = [f"B({r.p_a},{r.p_b}) vs B({r.q_a},{r.q_b}), {r.dim}-d" for r in table.itertuples()]
    return table.set_axis(pd.Index(labels, name="row"))


def _draws(run: Run, noise: float = NOISE) -> Iterator[tuple[Any, Array, Array]]:
    for row in published().itertuples():
        rng = run.rng("table1", row.Index)
        x, y = (
            np.column_stack([rng.beta(a, b, ROWS), noise * rng.normal(size=(ROWS, row.dim - 1))])
            for a, b in ((row.p_a, row.p_b), (row.q_a, row.q_b))
        )
        yield row, x, y


def estimates(run: Run) -> Records:
    """Every estimator, with its defaults, on the same two samples."""
    for row, x, y in _draws(run):
        for method in METHODS:
            fit = varest.divergence(x, y, method=method, progress=False)
            objective = getattr(fit, "objective", np.nan)
            yield {
                "row": row.Index,
                "method": method,
                "estimate": fit.estimate,
                "objective": objective,
            }
            if isinstance(fit, varest.RatioFit) and method == "ulsif":
                with np.errstate(divide="ignore"):
                    over_x = np.log(fit.ratio(x)).mean()
                plain = fit.estimate + fit.ratio(y).mean() - 1  # the mean of r ln r
                yield {"row": row.Index, "method": "ulsif_over_x", "estimate": over_x}
                yield {"row": row.Index, "method": "ulsif_plain", "estimate": plain}


def readings(run: Run) -> Records:
    """The two variational estimators under other readings of the paper's σ and of N(0, 0.01)."""
    for noise in (NOISE, NOISE**0.5):
        for row, x, y in _draws(run, noise):
            pooled = np.vstack([x, y])
            summed = pooled.var(axis=0, ddof=1).sum()
            sigmas = {
                "σ = variance of the flattened array": pooled.var(ddof=1),
                "σ = mean variance of a column": summed / row.dim,
                "σ = twice the summed variance": 2 * summed,
            }
            for reading, sigma in (
                sigmas if noise == NOISE else {"0.01 is a variance": summed}
            ).items():
                for method in ("restricted", "nwj"):
                    fit = varest.divergence(x, y, method=method, bandwidth=np.sqrt(sigma / 2))
                    yield {
                        "row": row.Index,
                        "reading": reading,
                        "method": method,
                        "estimate": fit.estimate,
                    }


def equal_samples(run: Run) -> Records:
    """Every estimator when P = Q, for the paper's advice on false positives."""
    for columns in (1, 10):
        rng = run.rng("equal samples", columns)
        x, y = np.dstack(
            [rng.beta(2, 2, (2, ROWS)), NOISE * rng.normal(size=(2, ROWS, columns - 1))]
        )
        for method in METHODS:
            yield {
                "dim": columns,
                "method": method,
                "estimate": varest.divergence(x, y, method=method).estimate,
            }
