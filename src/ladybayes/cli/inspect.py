"""The commands that look into a saved model: show and explain."""

from pathlib import Path

from ladybayes.cli.model_settings import Texts
from ladybayes.cli.options import (
    command,
    data_argument,
    flag,
    model_argument,
    option,
    output_option,
)
from ladybayes.cli.reading_options import reading_options
from ladybayes.errors import SettingError
from ladybayes.i18n import N_, _
from ladybayes.io.options import ReadOptions


@command(N_("Say how a model treats each column, and why."))
@model_argument
@flag("-v --verbose", N_("Show the parameters too."))
@output_option("FILE", N_("A nomogram: .png or .svg."))
def show(model_path: Path, verbose: bool, output: Path | None) -> None:
    from ladybayes.analysis.summary import model_sheet
    from ladybayes.storage.file import load

    model = load(model_path)
    if output is not None:
        from ladybayes import plots

        plots.save(plots.nomogram(model), output)
    print(model_sheet(model, verbose).text())


@command(N_("Show the evidence behind one row's prediction."))
@model_argument
@data_argument
@option("--row", "N", N_("The data row, counted from 1."), default=1)
@option("--class label", "CLASS", N_("The class to explain. By default, the prediction."))
@output_option("FILE", N_("A waterfall: .png or .svg."))
@reading_options
def explain(
    model_path: Path,
    data: Texts,
    row: int,
    label: str | None,
    output: Path | None,
    reading: ReadOptions,
) -> None:
    from ladybayes.analysis import explain as analysis
    from ladybayes.fitting.batches import reader_for
    from ladybayes.io.frames import whole_table
    from ladybayes.storage.file import load

    model = load(model_path)
    reader = reader_for(model, data, reading)
    reader.keep_footers()  # rows are numbered as predict scores them
    table = whole_table(reader, may_be_empty=True)
    numbers, n_rows = reader.row_numbers(len(table)), len(table) + reader.skipped_rows
    if not 1 <= row <= n_rows:
        raise SettingError(
            _("--row {row} is not in the table, which has rows 1 to {n:,}.", row=row, n=n_rows)
        )
    if row not in numbers:
        raise SettingError(_("Row {row:,} has too few or too many cells.", row=row))
    why = analysis.explain(model, table.slice(int(numbers.searchsorted(row)), 1))
    if output is not None:
        from ladybayes import plots

        plots.save(plots.waterfall(why, label=label), output)
    print(why.sheet(label).text())
