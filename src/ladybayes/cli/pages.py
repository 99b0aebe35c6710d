"""The commands that write a page about a table: explore and report."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from ladybayes.cli.evaluate import Test, Time
from ladybayes.cli.model_options import ModelOptions, read_as_names
from ladybayes.cli.options import Data, Target
from ladybayes.cli.reading import Labelled, ReadingOptions
from ladybayes.i18n import N_, _

if TYPE_CHECKING:
    from ladybayes.pages.dataset import Dataset

NoRows = Annotated[bool, Option("--no-rows", help=N_("Show no row of the table."))]
FirstRows = Annotated[int | None, Option(metavar="N", help=N_("Show the first N rows."))]


def explore(
    data: Data,
    target: Target,
    reading: ReadingOptions,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", metavar="FILE", help=N_("Draw the matrices: .html, .png or .svg.")
        ),
    ] = None,
    column: Annotated[
        list[str] | None,
        Option(metavar="COL", help=N_("A column to draw, instead of the strongest. Repeatable.")),
    ] = None,
    no_rows: NoRows = False,
    first_rows: FirstRows = None,
    ignore: Annotated[
        list[str] | None,
        Option(metavar="COL", help=N_("Show none of a column's values. Repeatable.")),
    ] = None,
    group: Annotated[
        str | None,
        Option(metavar="COL|none", help=N_("The column that tells which rows belong together.")),
    ] = None,
) -> None:
    from ladybayes.pages.explore import Exploration

    rows = Labelled.read(data, target, reading.options())
    exploration = Exploration(
        _dataset(rows, data, ModelOptions(group=group).settings(rows.find).groups),
        list(map(rows.find, column or ())) or None,
        rows=not no_rows,
        first_rows=first_rows,
        ignore=list(map(rows.find, ignore or ())),
    )
    if output is not None:
        exploration.save(output)
    print(exploration)


def report(
    data: Data,
    target: Target,
    model: ModelOptions,
    reading: ReadingOptions,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help=N_("Where to write the page."))
    ] = Path("report.html"),
    no_rows: NoRows = False,
    first_rows: FirstRows = None,
    time: Time = None,
    test: Test = None,
) -> None:
    from ladybayes.display.sheet import Sheet
    from ladybayes.pages.report import write_report

    options = reading.options(read_as_names(model.family))
    rows, other = Labelled.read(data, target, options), None
    if test:
        other = _dataset(rows.read_alike(test, options), test)
    paragraphs = write_report(
        _dataset(rows, data),
        output,
        model.settings(rows.find),
        not no_rows,
        first_rows or 0,
        time and rows.find(time),
        (other.X, other.labels) if other else None,
    )
    sheet = Sheet()
    for paragraph in [*paragraphs, _("The report is in {path}.", path=output)]:
        sheet.say(paragraph)
    print(sheet.text())


def _dataset(rows: Labelled, files: list[str], groups: Any = None) -> "Dataset":
    from ladybayes.pages.dataset import Dataset

    source = ", ".join(Path(file).name for file in files if file != "-")
    return Dataset.of(rows.table, rows.target, groups, source, rows.row_numbers)
