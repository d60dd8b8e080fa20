"""Build the executed notebooks and the manual into one HTML book, and record how it was made."""

import json
import platform
import re
import shutil
import sys
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from sphinx.cmd.build import build_main

from ..plan import ROOT
from .style import OUTPUT, write_text


def _fold_code(path: Path) -> None:
    """Readers of the book see the mathematics and results first, and can open the code."""
    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        teaches_the_library = "your_own_data" in path.name and re.search(
            r"= varest\.\w+\(", cell.source
        )
        if cell.cell_type == "code" and not (teaches_the_library and "figure" not in cell.source):
            cell.metadata["tags"] = ["hide-input"]
    nbformat.write(notebook, path)


def main(settings: str) -> None:
    packages = dict(sorted((found.name, found.version) for found in distributions()))
    record = {
        "python": platform.python_version(),
        "configuration": json.loads(settings),
        "packages": packages,
    }
    write_text("results/provenance.json", json.dumps(record, indent=1, ensure_ascii=False) + "\n")
    with TemporaryDirectory(dir=OUTPUT / "results") as scratch:
        # The pages keep their places in the repository, so that one link works there and here.
        source, built = Path(scratch, "source"), Path(scratch, "book")
        shutil.copytree(ROOT / "docs", source / "docs", ignore=shutil.ignore_patterns("book"))
        shutil.copytree(ROOT / "docs/book", source, dirs_exist_ok=True)
        for folder in ("notebooks", "figures", "tables", "docs"):
            shutil.copytree(
                OUTPUT / folder,
                source / folder,
                dirs_exist_ok=True,
                ignore=shutil.ignore_patterns("*.py", ".*", "book"),
            )
        for notebook in source.glob("notebooks/*.ipynb"):
            _fold_code(notebook)
        shutil.copy(OUTPUT / "results/provenance.json", source)
        if build_main(["-q", "-W", "-d", f"{scratch}/cache", str(source), str(built)]):
            raise SystemExit("the book has errors")
        shutil.rmtree(OUTPUT / "book", ignore_errors=True)
        built.rename(OUTPUT / "book")


if __name__ == "__main__":
    main(sys.argv[1])
