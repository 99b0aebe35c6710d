"""The commands that look into a saved model: show, explain and export."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ladybayes.cli.options import Data, ModelPath
from ladybayes.cli.reading import ReadingOptions
from ladybayes.errors import SettingError


def show(
    model_path: ModelPath,
    verbose: Annotated[bool, Option("--verbose", "-v", help="Show the parameters too.")] = False,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="A nomogram: .png or .svg.")
    ] = None,
) -> None:
    """Say how a model treats each column, and why."""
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
    row: Annotated[int, Option(metavar="N", help="The data row, counted from 1.")] = 1,
    label: Annotated[
        str | None, Option("--class", help="The class to explain. By default, the prediction.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="A waterfall: .png or .svg.")
    ] = None,
) -> None:
    """Show the evidence behind one row's prediction."""
    from ladybayes.analysis import explain as analysis
    from ladybayes.fitting.batches import reader_for
    from ladybayes.io.frames import whole_table
    from ladybayes.storage.file import load

    model = load(model_path)
    reader = reader_for(model, data, reading.options())
    reader.keep_footers()  # rows are numbered as predict scores them
    table = whole_table(reader, may_be_empty=True)
    if not 1 <= row <= len(table):
        raise SettingError(f"--row {row} is not in the table, which has rows 1 to {len(table):,}.")
    why = analysis.explain(model, table[row - 1 : row])
    if output is not None:
        from ladybayes import plots

        plots.save(plots.waterfall(why, label=label), output)
    print(why.sheet(label).text())


def export(
    model_path: ModelPath,
    sql: Annotated[
        str,
        Option(
            metavar="DIALECT",
            help="duckdb, postgres, sqlite, mysql, spark, bigquery or snowflake.",
        ),
    ],
    table: Annotated[str, Option(metavar="NAME", help="The table to select from.")] = "data",
    keep: Annotated[
        list[str] | None, Option(metavar="COL", help="A column to pass through. Repeatable.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="By default, standard output.")
    ] = None,
) -> None:
    """Write a model as one SQL SELECT."""
    from ladybayes.export.sql import to_sql
    from ladybayes.io.atomic import whole_file
    from ladybayes.storage.file import load

    select = to_sql(load(model_path).scoring, sql, table, keep=keep or ())
    if output is None:
        print(select)
        return
    with whole_file(output) as file:
        file.write(f"{select}\n".encode())
