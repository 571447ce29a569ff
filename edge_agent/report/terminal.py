"""Tables and styled text in a terminal."""

from rich.console import Console
from rich.table import Table

from edge_agent.report.lines import printable as printable

console = Console(highlight=False, markup=False, emoji=False)


def plain_table(*headers: str) -> Table:
    return Table(*headers, box=None, pad_edge=False, padding=(0, 2, 0, 0))
