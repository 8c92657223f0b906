"""Self-contained HTML reports: no script, no outside resource, and every string stays text."""

from rlco_sim.report.charts import Bars, Chart, Series
from rlco_sim.report.page import Block, Cell, Facts, Section, Table, render

__all__ = ["Bars", "Block", "Cell", "Chart", "Facts", "Section", "Series", "Table", "render"]
