"""The commands that write a page about a table: explore and report."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ladybayes.cli.model_options import ModelOptions, read_as_names
from ladybayes.cli.options import Data, Target
from ladybayes.cli.reading import Labelled, ReadingOptions

if TYPE_CHECKING:
    from ladybayes.pages.dataset import Dataset


def explore(
    data: Data,
    target: Target,
    reading: ReadingOptions,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Draw the matrices: .html, .png or .svg."),
    ] = None,
    column: Annotated[
        list[str] | None,
        Option(metavar="COL", help="A column to draw, instead of the strongest. Repeatable."),
    ] = None,
) -> None:
    """Describe a table, and draw its scatter matrices."""
    from ladybayes.pages.explore import Exploration

    rows = Labelled.read(data, target, reading.options())
    exploration = Exploration(_dataset(rows, data), list(map(rows.find, column or ())) or None)
    if output is not None:
        exploration.save(output)
    print(exploration)


def report(
    data: Data,
    target: Target,
    model: ModelOptions,
    reading: ReadingOptions,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="Where to write the page.")
    ] = Path("report.html"),
    no_rows: Annotated[
        bool, Option("--no-rows", help="Show no row at all, not even the worst mistakes.")
    ] = False,
    first_rows: Annotated[int, Option(metavar="N", help="Show the first N rows too.")] = 0,
) -> None:
    """Fit and evaluate a model, and write what was found as one HTML page."""
    from ladybayes.display.sheet import Sheet
    from ladybayes.pages.report import write_report

    rows = Labelled.read(data, target, reading.options(read_as_names(model.family)))
    settings = model.settings(rows.find)
    verdict = write_report(_dataset(rows, data), output, settings, not no_rows, first_rows)
    sheet = Sheet().say(f"{verdict.headline}. {verdict.sentences[0]}")
    for caution in verdict.cautions:
        sheet.say(caution)
    print(sheet.say(f"The report is in {output}.").text())


def _dataset(rows: Labelled, files: list[str]) -> "Dataset":
    from ladybayes.pages.dataset import Dataset

    source = ", ".join(Path(file).name for file in files if file != "-")
    return Dataset.of(rows.table, rows.target, source)
