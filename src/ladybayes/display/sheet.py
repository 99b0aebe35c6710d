"""Paragraphs and tables, laid out as plain text or as HTML."""

import html
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # a user's text must not steer the terminal
_FIGURE = re.compile(r"[-+<>]?\d[\d.,/e+-]*%?( ± .*)?|[-–]?")


@dataclass(frozen=True)
class _Grid:
    rows: list[list[str]]  # the first is the header

    def are_figures(self) -> list[bool]:
        """Which columns are aligned to the right."""
        columns = zip(*self.rows, strict=True)
        return [
            at > 0 and all(map(_FIGURE.fullmatch, cells[1:])) for at, cells in enumerate(columns)
        ]

    def text(self) -> str:
        from rich.cells import cell_len

        rows = [[_printable(cell) for cell in row] for row in self.rows]
        widths = [max(map(cell_len, cells)) for cells in zip(*rows, strict=True)]
        figures = self.are_figures()

        def padded(cell: str, width: int, is_figure: bool) -> str:
            space = " " * (width - cell_len(cell))
            return space + cell if is_figure else cell + space

        return "\n".join(
            "  " + "  ".join(map(padded, row, widths, figures)).rstrip() for row in rows
        )

    def html(self) -> str:
        sides = ["right" if is_figure else "left" for is_figure in self.are_figures()]
        style = "text-align:{};white-space:pre-wrap"
        lines = [
            "".join(
                f'<{tag} style="{style.format(side)}">{html.escape(cell)}</{tag}>'
                for cell, side in zip(row, sides, strict=True)
            )
            for tag, row in zip(["th"] + ["td"] * len(self.rows), self.rows, strict=False)
        ]
        return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


@dataclass
class Sheet:
    """A short document. Whatever is put in it stays text."""

    _blocks: list[str | _Grid] = field(default_factory=list)

    def say(self, *paragraphs: str) -> Self:
        """Add paragraphs, but no empty one."""
        self._blocks += filter(None, paragraphs)
        return self

    def table(self, header: Sequence[object], rows: Iterable[Sequence[object]]) -> Self:
        self._blocks.append(_Grid([list(map(str, row)) for row in (header, *rows)]))
        return self

    def extend(self, other: "Sheet") -> Self:
        self._blocks += other._blocks
        return self

    def text(self) -> str:
        return "\n\n".join(_printable(b) if isinstance(b, str) else b.text() for b in self._blocks)

    def html(self) -> str:
        blocks = (
            f"<p>{html.escape(b)}</p>" if isinstance(b, str) else b.html() for b in self._blocks
        )
        return f"<div>{''.join(blocks)}</div>"


def _printable(text: str) -> str:
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


class Displayed(ABC):
    """A result that shows itself, in a terminal and in a notebook."""

    @abstractmethod
    def sheet(self) -> Sheet: ...

    def __str__(self) -> str:
        return self.sheet().text()

    def _repr_html_(self) -> str:
        return self.sheet().html()
