"""ladybayes predict"""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ladybayes.cli.model_options import DecisionOptions
from ladybayes.cli.options import Data, ModelPath
from ladybayes.cli.reading import ReadingOptions
from ladybayes.i18n import N_
from ladybayes.progress import progress_bar

if TYPE_CHECKING:
    import polars as pl

    from ladybayes.analysis.scored import Scored


def predict(
    model_path: ModelPath,
    data: Data,
    decision: DecisionOptions,
    reading: ReadingOptions,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            help=N_(
                "A .csv, .tsv, .gz, .xlsx or .parquet file. By default, CSV on standard output."
            ),
        ),
    ] = None,
    keep: Annotated[
        list[str] | None, Option(metavar="COL", help=N_("Copy a column to the output. Repeatable."))
    ] = None,
    reasons: Annotated[
        int, Option(metavar="N", min=0, max=100, help=N_("Give each row's N strongest reasons."))
    ] = 0,
) -> None:
    from ladybayes.analysis.scored import ScoredColumns
    from ladybayes.fitting.batches import reader_for, score_batches
    from ladybayes.io.reader import tell_of_skipped_rows
    from ladybayes.io.writing import write_frames
    from ladybayes.storage.file import load

    model = load(model_path)
    model = decision.applied_to_model(model)
    reader = reader_for(model, data, reading.options())
    reader.keep(list(dict.fromkeys(map(reader.find, keep or ()))))
    columns = ScoredColumns(model, reader.kept, reasons)
    gaps = _Gaps()
    prints_to_terminal = output is None and sys.stdout.isatty()  # where a bar would be in the way
    with progress_bar("Scoring") as show:
        batches = score_batches(reader, columns.of, None if prints_to_terminal else show)
        write_frames(gaps.frames(batches), output)
    tell_of_skipped_rows(reader.skipped_rows)
    print(gaps, file=sys.stderr)


class _Gaps:
    """How many rows were scored, and how many of their cells were missing or unseen."""

    def __init__(self) -> None:
        self.rows = 0
        self.missing: Counter[str] = Counter()
        self.unseen: Counter[str] = Counter()

    def frames(self, batches: "Iterable[Scored]") -> "Iterator[pl.DataFrame]":
        for batch in batches:
            self.missing += batch.missing
            self.unseen += batch.unseen
            for frame in batch.frames:
                self.rows += len(frame)
                yield frame

    def __str__(self) -> str:
        from ladybayes.display.wording import counted

        said = [counted(self.rows, "row")]
        for what, by_column in ("missing", self.missing), ("unseen", self.unseen):
            most = [f"{count:,} in {name}" for name, count in by_column.most_common(3)]
            where = f" ({', '.join(most)}{', ...' * (len(by_column) > 3)})" if most else ""
            said.append(counted(by_column.total(), f"{what} cell") + where)
        return "Scored {}: {}, {}.".format(*said)
