"""ladybayes predict"""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from click import IntRange

from ladybayes.cli.model_options import decision_options
from ladybayes.cli.model_settings import DecisionOptions, Texts
from ladybayes.cli.options import (
    command,
    data_argument,
    flag,
    model_argument,
    option,
    output_option,
)
from ladybayes.cli.reading_options import reading_options
from ladybayes.i18n import N_, _, ngettext
from ladybayes.io.options import ReadOptions
from ladybayes.progress import progress_bar

if TYPE_CHECKING:
    import polars as pl

    from ladybayes.analysis.scored import Scored
    from ladybayes.data.table import Table
    from ladybayes.io.reader import Batch, TableReader


@command(N_("Score a table of any size with a saved model."))
@model_argument
@data_argument
@output_option(
    "OUT", N_("A .csv, .tsv, .gz, .xlsx or .parquet file. By default, CSV on standard output.")
)
@option("--keep", "COL", N_("Copy a column to the output. Repeatable."), multiple=True)
@flag("--keep-all", N_("Copy all the input's columns to the output."))
@option(
    "--top", "K", N_("Give the K likeliest classes in place of every p_ column."), type=IntRange(1)
)
@option(
    "--reasons", "N", N_("Give each row's N strongest reasons."), type=IntRange(0, 100), default=0
)
@option("--reasons-for", "CLASS", N_("The class that reasons are for. By default, the prediction."))
@decision_options
@reading_options
def predict(
    model_path: Path,
    data: Texts,
    output: Path | None,
    keep: Texts,
    keep_all: bool,
    top: int | None,
    reasons: int,
    reasons_for: str | None,
    decision: DecisionOptions,
    reading: ReadOptions,
) -> None:
    from ladybayes.analysis.prediction_columns import PredictionColumns
    from ladybayes.analysis.scored import ScoredColumns
    from ladybayes.display.decision import decision_sentences
    from ladybayes.display.wording import paragraph
    from ladybayes.drift.watch import DriftWatch
    from ladybayes.fitting.batches import reader_for, score_batches
    from ladybayes.io.reader import tell_of_skipped_rows
    from ladybayes.io.writing import write_frames
    from ladybayes.storage.file import load

    model = load(model_path)
    if decision != DecisionOptions():
        model = model.deciding_by(decision.applied_to(model.settings))
    model = model.checked()
    predictions = PredictionColumns(model, top, reasons, reasons_for)
    reader = reader_for(model, data, reading)
    reader.keep(list(dict.fromkeys(map(reader.find, keep))))
    if keep_all:
        reader.keep_all()
    columns = ScoredColumns(model, reader.kept, predictions)
    kept, watch = _kept_cells(reader, output, len(columns.names)), DriftWatch(model)

    def score(batch: "Batch", table: "Table") -> "Scored":
        watch.look_at(table := model.read(table))
        return columns.of(kept(batch), batch, table)

    counts = _CellCounts()
    prints_to_terminal = output is None and sys.stdout.isatty()  # where a bar would be in the way
    with progress_bar(_("Scoring")) as show:
        batches = score_batches(reader, score, None if prints_to_terminal else show)
        write_frames(counts.counting(batches), output)
    tell_of_skipped_rows(reader.skipped_rows)
    rules = decision_sentences(model.scoring.decision, model.class_names)
    print(paragraph([counts.sentence(), *rules]), file=sys.stderr)
    if warning := watch.warning():
        print(_("Warning: {message}", message=warning), file=sys.stderr)


def _kept_cells(
    reader: "TableReader", output: Path | None, width: int
) -> "Callable[[Batch], list[pl.Series]]":
    """Choose how kept columns are written. A table too large for Excel is refused unscored."""
    from ladybayes.io.kept_columns import SpreadsheetCells, as_in_the_file

    if output is None or output.suffix.lower() != ".xlsx":
        return as_in_the_file
    from ladybayes.io.xlsx_writer import require_fit

    reader.keep_footers()
    with progress_bar(_("Reading")) as show:
        cells = reader.retrying(partial(SpreadsheetCells, reader, show))
    require_fit(cells.n_rows, width)
    return cells


class _CellCounts:
    """How many rows were scored, and how many of their cells were missing or unseen."""

    def __init__(self) -> None:
        self.rows = 0
        self.missing: Counter[str] = Counter()
        self.unseen: Counter[str] = Counter()

    def counting(self, batches: "Iterable[Scored]") -> "Iterator[pl.DataFrame]":
        for batch in batches:
            self.missing += batch.missing
            self.unseen += batch.unseen
            for frame in batch.frames:
                self.rows += len(frame)
                yield frame

    def sentence(self) -> str:
        missing = ngettext("{n:,} missing cell", "{n:,} missing cells", self.missing.total())
        unseen = ngettext("{n:,} unseen cell", "{n:,} unseen cells", self.unseen.total())
        return ngettext(
            "Scored {n:,} row: {missing}, {unseen}.",
            "Scored {n:,} rows: {missing}, {unseen}.",
            self.rows,
            missing=_with_columns(missing, self.missing),
            unseen=_with_columns(unseen, self.unseen),
        )


def _with_columns(total: str, by_column: Counter[str]) -> str:
    from ladybayes.display.wording import short

    most = [_("{n:,} in {name}", n=n, name=short(name)) for name, n in by_column.most_common(3)]
    columns = _(", ").join(most + ["..."] * (len(by_column) > 3))
    return _("{total} ({columns})", total=total, columns=columns) if most else total
