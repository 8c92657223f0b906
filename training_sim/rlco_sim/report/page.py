"""A page of sections, each holding facts, tables and charts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from jinja2 import Environment, PackageLoader, StrictUndefined

from rlco_sim.report.charts import Bars, Chart, svg


@dataclass(frozen=True)
class Cell:
    text: str
    note: str = ""
    """Shown small after the text: an interval, say."""
    tone: Literal["plain", "good", "bad"] = "plain"


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]


@dataclass(frozen=True)
class Facts:
    """A row of tiles, each a name and a value."""

    values: Mapping[str, str]


Block = str | Facts | Table | Chart | Bars
"""A string is a paragraph."""


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


def render(title: str, subtitle: str, sections: Sequence[Section]) -> str:
    """The whole page, in ASCII, so that it can be written under any locale."""
    environment = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
    environment.filters |= {"svg": svg, "kind": lambda block: type(block).__name__}
    page = environment.get_template("page.html").render(title=title, subtitle=subtitle, sections=sections)
    return page.encode("ascii", "xmlcharrefreplace").decode()
