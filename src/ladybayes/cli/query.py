"""ladybayes query"""

from pathlib import Path
from typing import Any

from click import Choice

from ladybayes.cli import options
from ladybayes.cli.model_options import family_option, positive_option, threshold_option
from ladybayes.cli.model_settings import FindColumn, Texts, named_families
from ladybayes.cli.options import command, option
from ladybayes.cli.reading_options import reading_options
from ladybayes.errors import SettingError
from ladybayes.i18n import N_, _
from ladybayes.io.options import ReadOptions
from ladybayes.model.settings import Settings


@command(N_("Answer a question straight from a table, and show the working."))
@options.data_argument
@options.target_option
@option("--given", "COL=VALUE", N_("What is known. Repeatable."), multiple=True, required=True)
@positive_option
@threshold_option
@option("--alpha", "A", N_("Additive smoothing."), default=0.0)
@option("--prior-alpha", "A", N_("Added to each class's count, for the prior."), default=0.0)
@option("--ddof", "0|1", N_("1 divides the variance by n - 1, and 0 by n."), default=0)
@option(
    "--evidence",
    "summed|counted",
    N_("Divide by the sum of the products, or by the share of rows that match."),
    type=Choice(["summed", "counted"]),
    default="summed",
)
@family_option
@options.json_option
@reading_options
def query(
    data: Texts,
    target: str,
    given: Texts,
    family: Texts,
    as_json: bool,
    reading: ReadOptions,
    **method: Any,
) -> None:
    from ladybayes.analysis import query as analysis
    from ladybayes.fitting.files import FileSource
    from ladybayes.io.frames import whole_table
    from ladybayes.planning.assignment import EVERY_OTHER

    # In `--given a=1 b=2`, the parser takes b=2 for another file.
    given += tuple(text for text in data[1:] if "=" in text and not Path(text).exists())
    source = FileSource.for_fitting([text for text in data if text not in given], target, reading)
    values, families = _values(given, source.find), named_families(family, source.find)
    for_the_others = dict.fromkeys(values, families.pop(EVERY_OTHER, None))
    source.read_for(Settings(families))
    table, families = whole_table(source.reader), for_the_others | families
    answer = analysis.query(table, source.target, values, families=families, **method)
    options.print_result(answer, as_json)


def _values(given: Texts, find: FindColumn) -> dict[str, str]:
    values: dict[str, str] = {}
    for text in given:
        column, equals, value = text.replace("＝", "=").partition("=")
        if not equals:
            raise SettingError(_("--given takes COL=VALUE, not {text!r}.", text=text))
        if values.setdefault(find(column), value.strip()) != value.strip():
            raise SettingError(_("--given has two values for {column!r}.", column=column))
    return values
