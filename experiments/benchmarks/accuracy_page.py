"""docs/accuracy.md, from the accuracy benchmarks."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from ..publishing.style import MARKERS, OUTPUT, WIDTH, markdown_table, results, save_figure
from .page import write_page
from .peers import PEERS

CELL = ["suite", "task", "rows"]
LEVEL = 0.05
PEER_RESULTS = [
    f"peers_{size}{suite}"
    for size in ("small", "large")
    for suite in ("", "_applied", "_field", "_process", "_held_out")
]


def _geometric_mean(values: pd.DataFrame) -> pd.Series:
    return np.exp(np.log(values).mean())


def _scored(*names: str) -> pd.DataFrame:
    records = (
        pd.concat(map(results, names))
        .fillna({"f": "kl"})
        .replace({"suite": dict.fromkeys(["applied", "field", "process"], "development")})
        .merge(results("truths"), on=["task", "f"])
    )
    return records.assign(
        squared=(records.estimate - records.truth) ** 2,
        covered=(records.low <= records.truth) & (records.truth <= records.high),
        width=records.high - records.low,
    )


def _groups(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    by_suite = {f"{name.replace('_', '-')} tasks": part for name, part in table.groupby("suite")}
    return (
        {"all": table} | by_suite | {f"{rows:,} rows": part for rows, part in table.groupby("rows")}
    )


def _figure(scored: pd.DataFrame) -> None:
    summary = scored.groupby(["rows", "method", "suite", "task"]).squared.agg(["mean", "sem"])
    figure, axes = plt.subplots(1, 2, sharey=True, figsize=(WIDTH, 0.2 * scored.task.nunique() + 1))
    for ax, rows in zip(axes, summary.index.unique("rows"), strict=True):
        for offset, marker, method in zip(
            np.linspace(-0.3, 0.3, 6), MARKERS, ["varest", *PEERS], strict=False
        ):
            part = summary.loc[rows, method]
            places = np.arange(len(part))
            ax.errorbar(
                part["mean"].clip(upper=3),
                places + offset,
                xerr=part["sem"].where(part["mean"] < 3, 0),
                fmt=marker,
                label=method,
                capsize=0,
                linewidth=0.8,
            )
        for place in places[::2]:
            ax.axhspan(place - 0.5, place + 0.5, color="0.95", linewidth=0, zorder=0)
        ax.axhline(len(part.loc["development"]) - 0.5, color="black", linewidth=0.8)
        ax.set(
            xscale="log",
            xlabel="mean squared error, cut at 3",
            title=f"{rows:,} rows",
            ylim=(len(part) - 0.5, -0.5),
        )
    axes[0].set_yticks(places, part.index.get_level_values("task"))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=6)
    save_figure(figure, OUTPUT / "docs/images/accuracy.svg")


def _intervals(scored: pd.DataFrame) -> pd.DataFrame:
    cells = (
        scored[scored.method == "varest"]
        .groupby(CELL)[["truth", "covered", "width", "squared"]]
        .mean()
    )
    cells = cells[cells.truth <= 2].assign(rmses=lambda t: t.width / np.sqrt(t.squared))
    rows = {name: part[["covered", "rmses"]].mean() for name, part in _groups(cells).items()}
    return (
        pd.DataFrame(rows).T.set_axis(["coverage", "width in RMSEs"], axis=1).rename_axis("tasks")
    )


def _other_divergences() -> pd.DataFrame:
    scored = _scored("other_divergences")
    # Where the simulated truth has not settled, the divergence is huge or infinite.
    settled = scored[scored.truth_error < 0.005 * scored.truth]
    cells = settled.groupby(["f", "task"], sort=False)[["truth", "squared", "covered"]].mean()
    by_f = cells.assign(relative=np.sqrt(cells.squared) / cells.truth).groupby("f", sort=False)
    columns = {
        "tasks": by_f.size(),
        "median relative RMSE": by_f.relative.median(),
        "worst": by_f.relative.max(),
        "coverage": by_f.covered.mean(),
    }
    return pd.DataFrame(columns)


def main() -> None:
    scored = _scored("ours_small", "ours_large", *PEER_RESULTS)
    _figure(scored)
    mse = scored.pivot_table("squared", CELL, "method")
    mse["best for each task"] = mse[list(PEERS)].min(axis=1)
    ratios = mse[[*PEERS, "best for each task", "oracle"]].div(mse.varest, axis=0)
    summary = pd.DataFrame(
        {name: _geometric_mean(part) for name, part in _groups(ratios).items()}
    ).T
    overall = summary.loc["all"]
    tasks = mse.varest.unstack().pow(0.5).rename(columns="RMSE at {:,} rows".format)
    tasks.insert(0, "KL", scored.groupby(["suite", "task"]).truth.first())

    power = results("power")
    rejected = (power[["varest", "MMD"]] <= LEVEL).groupby(power.differ).mean()
    information = results("information").set_index(["task", "rows"])
    errors = (
        information[["varest", "KSG"]]
        .sub(information.truth, axis=0)
        .pow(2)
        .groupby(["task", "rows"], sort=False)
        .mean()
    )
    information_table = errors.pow(0.5).unstack(sort=False)
    information_table.columns = [
        f"{method}, {rows:,}" for method, rows in information_table.columns
    ]
    information_table.insert(0, "true MI", information.truth.groupby("task").first())

    write_page(
        "accuracy",
        best_peer=overall[list(PEERS)].idxmin(),
        single=f"{overall[list(PEERS)].min():.1f}",
        picked=f"{overall['best for each task']:.1f}",
        oracle_single=f"{overall[list(PEERS)].min() / overall['oracle']:.1f}",
        task_count=str(len(tasks)),
        held_out_count=str(len(tasks.loc["held_out"])),
        oracle=f"{1 / overall['oracle']:.2f}",
        worst=" and ".join(
            f"{share:.0%} coverage on *{task}*"
            for task, share in scored[scored.method == "varest"]
            .groupby("task")
            .covered.mean()
            .nsmallest(2)
            .items()
        ),
        summary=markdown_table(summary.rename_axis("tasks"), ".2f"),
        tasks=markdown_table(tasks.rename(index={"held_out": "held-out"})),
        intervals=markdown_table(_intervals(scored), {"coverage": ".1%", "width in RMSEs": ".1f"}),
        others=markdown_table(_other_divergences(), ".1%"),
        power=markdown_table(
            rejected.rename({False: "false alarms", True: "power"}).rename_axis("rate"), ".1%"
        ),
        trials=f"{len(power) // 2:,}",
        noise=f"{np.sqrt(LEVEL * (1 - LEVEL) * 2 / len(power)):.1%}",
        information=markdown_table(information_table),
        information_ratio=f"{_geometric_mean(errors).KSG / _geometric_mean(errors).varest:.1f}",
    )


if __name__ == "__main__":
    main()
