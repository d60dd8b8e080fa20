"""One look for every figure and table, and where generated files go."""

import os
import subprocess
import sys
from pathlib import Path

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from varest.plotting import COLOURS

from ..files import atomic
from ..plan import ROOT

PREFIX = os.environ.get("VAREST_OUTPUT", "")
IN_WORKFLOW = "VAREST_OUTPUT" in os.environ
OUTPUT = ROOT / PREFIX
FULL_SIZE = not PREFIX
WIDTH = 6.9  # inches: two columns of a journal page
MARKERS = "os^Dv<P"

mpl.rcParams.update(
    {
        "axes.prop_cycle": mpl.rcsetup.cycler(color=COLOURS),
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlesize": 9,
        "errorbar.capsize": 1.5,
        "figure.constrained_layout.use": True,
        "figure.facecolor": "white",
        "font.size": 8.5,
        "legend.fontsize": 8,
        "legend.frameon": False,
        "lines.linewidth": 1.3,
        "lines.markersize": 3.5,
        "pdf.fonttype": 42,
        "svg.hashsalt": "varest",
    }
)


def save_figure(figure: Figure, path: Path) -> None:
    """Without a date or a version, so that the same figure gives the same bytes."""
    blank = {".svg": ("Date", "Creator"), ".pdf": ("CreationDate", "Creator", "Producer")}[
        path.suffix
    ]
    with atomic(path) as scratch:
        figure.savefig(scratch, metadata=dict.fromkeys(blank))


def write_text(relative: str, text: str) -> None:
    with atomic(OUTPUT / relative) as scratch:
        scratch.write_text(text, "utf-8", newline="\n")


def results(name: str) -> pd.DataFrame:
    """An experiment's records. Outside the workflow, a missing one is computed first."""
    if not (path := OUTPUT / f"results/{name}.csv").exists():
        command = [sys.executable, "-m", "snakemake", str(path.relative_to(ROOT)), "--quiet", "all"]
        subprocess.run(command, cwd=ROOT, check=True)
    return pd.read_csv(path)


def as_text(table: pd.DataFrame, formats: str | dict[str, str]) -> pd.DataFrame:
    """Format the floats, by one format or by column, and turn a named index into columns."""
    table = table.reset_index(drop=not any(table.index.names))

    def cell(value: object, column: str) -> str:
        if not isinstance(value, float):
            return str(value)
        spec = formats if isinstance(formats, str) else formats.get(column, ".3f")
        return (
            ""
            if pd.isna(value)
            else format(value, spec if spec[0] == "+" else "z" + spec).replace("inf", "∞")
        )

    return pd.DataFrame({str(c): [cell(value, c) for value in table[c]] for c in table.columns})


def markdown_table(table: pd.DataFrame, formats: str | dict[str, str] = ".3f") -> str:
    text = as_text(table, formats)
    sides = [
        "right" if text[c].str.fullmatch(r"[-+*\d.,e%×∞± ()]*").all() else "left" for c in text
    ]
    return str(text.to_markdown(index=False, disable_numparse=True, colalign=sides))
