"""The commands that look into a saved model: show and explain."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ladybayes.cli.options import Data, ModelPath
from ladybayes.cli.reading import ReadingOptions
from ladybayes.errors import SettingError
from ladybayes.i18n import N_, _


def show(
    model_path: ModelPath,
    verbose: Annotated[
        bool, Option("--verbose", "-v", help=N_("Show the parameters too."))
    ] = False,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help=N_("A nomogram: .png or .svg."))
    ] = None,
) -> None:
    from ladybayes.analysis.summary import model_sheet
    from ladybayes.storage.file import load

    model = load(model_path)
    if output is not None:
        from ladybayes import plots

        plots.save(plots.nomogram(model), output)
    print(model_sheet(model, verbose).text())


def explain(
    model_path: ModelPath,
    data: Data,
    reading: ReadingOptions,
    row: Annotated[int, Option(metavar="N", help=N_("The data row, counted from 1."))] = 1,
    label: Annotated[
        str | None, Option("--class", help=N_("The class to explain. By default, the prediction."))
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help=N_("A waterfall: .png or .svg."))
    ] = None,
) -> None:
    from ladybayes.analysis import explain as analysis
    from ladybayes.fitting.batches import reader_for
    from ladybayes.io.frames import whole_table
    from ladybayes.storage.file import load

    model = load(model_path)
    reader = reader_for(model, data, reading.options())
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
