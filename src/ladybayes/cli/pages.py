"""The commands that write a page about a table: explore and report."""

from pathlib import Path

from ladybayes.cli import options
from ladybayes.cli.model_options import group_option, model_options
from ladybayes.cli.model_settings import ModelOptions, Texts, group_setting, predictor_finder
from ladybayes.cli.options import command, flag, option, output_option
from ladybayes.cli.reading_options import reading_options
from ladybayes.i18n import N_, _
from ladybayes.io.options import ReadOptions

_no_rows_option = flag("--no-rows", N_("Show no row of the table."))
_first_rows_option = option("--first-rows", "N", N_("Show the first N rows."), type=int)


@command(N_("Describe a table, and draw its scatter matrices."))
@options.data_argument
@options.target_option
@output_option("FILE", N_("Draw the matrices: .html, .png or .svg."))
@option(
    "--column", "COL", N_("A column to draw, instead of the strongest. Repeatable."), multiple=True
)
@_no_rows_option
@_first_rows_option
@option("--ignore", "COL", N_("Show none of a column's values. Repeatable."), multiple=True)
@group_option
@reading_options
def explore(
    data: Texts,
    target: str,
    output: Path | None,
    column: Texts,
    no_rows: bool,
    first_rows: int | None,
    ignore: Texts,
    group: str | None,
    reading: ReadOptions,
) -> None:
    from ladybayes.fitting.files import FileSource
    from ladybayes.pages.dataset import Dataset
    from ladybayes.pages.explore import Exploration

    source = FileSource.for_fitting(data, target, reading)
    find = predictor_finder(source.find, target)
    exploration = Exploration(
        Dataset.read(source, data, group_setting(group, find)),
        list(map(find, column)) or None,
        rows=not no_rows,
        first_rows=first_rows,
        ignore=list(map(find, ignore)),
    )
    if output is not None:
        exploration.save(output)
    print(exploration)


@command(N_("Fit and evaluate a model, and write what was found as one HTML page."))
@options.data_argument
@options.target_option
@output_option("FILE", N_("Where to write the page."), default="report.html")
@_no_rows_option
@_first_rows_option
@options.time_option
@options.test_option
@model_options
@reading_options
def report(
    data: Texts,
    target: str,
    output: Path,
    no_rows: bool,
    first_rows: int | None,
    time: str | None,
    test: Texts,
    model: ModelOptions,
    reading: ReadOptions,
) -> None:
    from ladybayes.cli.training_files import open_for_validation
    from ladybayes.fitting.whole_files import read_alike
    from ladybayes.pages.dataset import Dataset
    from ladybayes.pages.report import write_report

    source, settings, time = open_for_validation(data, target, time, model, reading)
    verdict = write_report(
        Dataset.read(source, data),
        output,
        settings,
        rows=not no_rows,
        first_rows=first_rows or 0,
        time=time,
        test=read_alike(test, source) if test else None,
    )
    print(verdict.say(_("The report is in {path}.", path=output)).text())
