"""ladybayes check"""

import sys
from pathlib import Path

from ladybayes.cli import options
from ladybayes.cli.model_settings import Texts
from ladybayes.cli.options import command, flag, option, output_option
from ladybayes.cli.reading_options import reading_options
from ladybayes.i18n import N_
from ladybayes.io.options import ReadOptions

_DRIFTED = 3


@command(N_("Find the columns of new rows that have drifted, and score a saved model on them."))
@options.model_argument
@options.data_argument
@option("-t --target", "COL", N_("The labels. By default, the model's target, if DATA has it."))
@output_option("FILE", N_("Write an HTML page too."))
@flag("--strict", N_("Exit with status 3 if a column has drifted."))
@options.json_option
@reading_options
def check(
    model_path: Path,
    data: Texts,
    target: str | None,
    output: Path | None,
    strict: bool,
    as_json: bool,
    reading: ReadOptions,
) -> None:
    from ladybayes.drift.check import check_files
    from ladybayes.storage.file import load

    found = check_files(load(model_path).checked(), data, target, reading)
    if output is not None:
        from ladybayes.pages.check import write_check

        write_check(found, output)
    options.print_result(found, as_json)
    if strict and found.drifted:
        sys.exit(_DRIFTED)
