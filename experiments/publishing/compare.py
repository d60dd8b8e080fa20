"""After a run: fail if a table differs from the committed one by more than rounding."""

import re
import subprocess
from decimal import Decimal

from ..plan import ROOT

NUMBER = re.compile(r"(-?\d+\.\d+(?:e[-+]\d+)?|-?\d+e[-+]\d+)")


def same_up_to_rounding(old: str, new: str) -> bool:
    """Words and whole numbers are equal; decimals are within one unit of their last place."""
    before, after = (NUMBER.split(re.sub(r" +|(?<=-)-+", "", text)) for text in (old, new))
    return before[::2] == after[::2] and all(
        abs(Decimal(a) - Decimal(b)) <= Decimal(10) ** int(Decimal(a).as_tuple().exponent)
        for a, b in zip(before[1::2], after[1::2], strict=True)
    )


def main() -> None:
    changed = []
    for path in sorted((ROOT / "tables").glob("*.*")):
        command = ["git", "show", f"HEAD:tables/{path.name}"]
        committed = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8").stdout
        if not same_up_to_rounding(committed, path.read_text("utf-8")):
            changed.append(path.name)
    if changed:
        raise SystemExit(f"these tables differ from the committed ones: {', '.join(changed)}")
    print("The tables equal the committed ones.")


if __name__ == "__main__":
    main()
