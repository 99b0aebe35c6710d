"""ladybayes check"""

import json
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from ladybayes.cli.options import AsJson, Data, ModelPath
from ladybayes.cli.reading import ReadingOptions
from ladybayes.i18n import N_

_DRIFTED = 3


def check(
    model_path: ModelPath,
    data: Data,
    reading: ReadingOptions,
    target: Annotated[
        str | None,
        Option(
            "--target",
            "-t",
            metavar="COL",
            help=N_("The labels. By default, the model's target, if DATA has it."),
        ),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help=N_("Write an HTML page too."))
    ] = None,
    strict: Annotated[
        bool, Option("--strict", help=N_("Exit with status 3 if a column has drifted."))
    ] = False,
    as_json: AsJson = False,
) -> None:
    from ladybayes.drift.check import check_files
    from ladybayes.storage.file import load

    found = check_files(load(model_path).checked(), data, target, reading.options())
    if output is not None:
        from ladybayes.pages.check import write_check

        write_check(found, output)
    print(json.dumps(found.to_dict(), ensure_ascii=False, indent=2) if as_json else found)
    if strict and found.drifted:
        raise Exit(_DRIFTED)
