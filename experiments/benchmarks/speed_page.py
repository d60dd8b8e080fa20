"""docs/speed.md, from the speed benchmarks."""

import os
import platform

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from ..publishing.style import MARKERS, OUTPUT, WIDTH, markdown_table, results, save_figure
from .page import write_page


def _ratio(speed_up: float) -> str:
    if np.isnan(speed_up):
        return ""
    return f"{speed_up:.3g}× faster" if speed_up >= 1 else f"{1 / speed_up:.3g}× the time"


def _figure(scaling: pd.DataFrame) -> pd.DataFrame:
    cells = scaling.assign(squared=scaling.error**2).groupby(["method", "rows"], sort=False)
    summary = pd.DataFrame({"seconds": cells.seconds.median(), "rmse": cells.squared.mean() ** 0.5})
    summary["spread"] = cells.squared.sem() / (2 * summary.rmse)
    figure, (left, right) = plt.subplots(1, 2, figsize=(WIDTH, 2.9))
    for marker, (method, part) in zip(MARKERS, summary.groupby("method", sort=False), strict=False):
        left.loglog(part.index.get_level_values("rows"), part.seconds, marker=marker, label=method)
        right.errorbar(part.seconds, part.rmse, part.spread, marker=marker)
    left.set(xlabel="rows in each sample", ylabel="seconds")
    right.set(xlabel="seconds", ylabel="RMSE (nats)", xscale="log", yscale="log")
    figure.legend(loc="outside upper center", ncols=5, columnspacing=1)
    save_figure(figure, OUTPUT / "docs/images/scaling.svg")
    return summary.rmse


def main() -> None:
    races = results("speed_targets").fillna({"input": ""})
    speed_up = races.peer_seconds / races.seconds
    missed = speed_up < races.target
    table = races[["call", "input", "seconds", "peer"]].assign(
        ratio=speed_up.map(_ratio),
        target=races.target.map(_ratio) + np.where(missed, " (**missed**)", ""),
        MB=races.megabytes,
    )
    sections = {
        "kernel": races.call.str.match("restricted|nwj|norm"),
        "pca": races.call.str.match("pca"),
    }
    sections["default"] = ~(sections["kernel"] | sections["pca"])
    rmse = _figure(results("speed_scaling"))
    low_rank = races[races.input == "50,000 × 10"].dropna(subset="gap").iloc[0]
    write_page(
        "speed",
        machine=f"{os.cpu_count()} {platform.machine()} cores under {platform.system()}",
        met=f"{races.target.count() - missed.sum()} of the {races.target.count()}",
        large=f"{rmse['varest, default', 100_000]:.4f}",
        largest=f"{rmse['varest, default', 1_000_000]:.4f}",
        neighbours=f"{rmse['SciPy k-NN', 100_000]:.4f}",
        low_rank=f"{low_rank.estimate:.3f}, with a certified duality gap of {low_rank.gap:.2f}",
        **{
            name: markdown_table(table[rows], {"seconds": ".2g", "MB": ",.0f"})
            for name, rows in sections.items()
        },
    )


if __name__ == "__main__":
    main()
