"""The cells on which a term's evidence rests, as text."""

from collections.abc import Callable

from ladybayes.arrays import Integers
from ladybayes.data.records import RecordTable
from ladybayes.data.table import Table
from ladybayes.display.calendar import part_names
from ladybayes.i18n import _
from ladybayes.scoring.axes import Bins
from ladybayes.scoring.calendar import CALENDAR_PARTS, CalendarPart
from ladybayes.scoring.cell_finding import cells_of
from ladybayes.scoring.terms import Term

MOST_CELLS_SHOWN = 3


def cell_texts(
    term: Term, table: Table, rows: Integers, written: Callable[[str], str] = str
) -> list[str]:
    """A term's cell or cells in each of some rows. A single blank cell is ""."""
    columns = term.id.columns
    if len(columns) > MOST_CELLS_SHOWN:
        return [_("{n:,} columns", n=len(columns))] * len(rows)
    if term.id.role in CALENDAR_PARTS:
        return _calendar_texts(columns[0], term.id.role, table, rows)
    # Taking rows converts every column. Records are few, and only they know their unknown cells.
    table = (table if isinstance(table, RecordTable) else table.select(columns))[rows]
    cells, missing = [list(map(written, table.texts(name))) for name in columns], _("missing")
    if len(cells) == 1:
        return cells[0]
    return [", ".join(cell or missing for cell in row) for row in zip(*cells, strict=True)]


def _calendar_texts(column: str, part: CalendarPart, table: Table, rows: Integers) -> list[str]:
    texts = [*part_names(part).values(), "", _("unknown")]  # then MISSING and UNSEEN
    return [texts[cell] for cell in cells_of([Bins.of_part(column, part)], table)[0, rows].tolist()]
