"""Fill a page of docs/ from its template beside this file."""

from pathlib import Path
from string import Template

from ..publishing.style import write_text


def write_page(name: str, **values: str) -> None:
    template = Template(Path(__file__).with_name(f"{name}_page.md").read_text("utf-8"))
    write_text(f"docs/{name}.md", template.substitute(values))
