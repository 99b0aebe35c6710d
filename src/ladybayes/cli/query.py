"""ladybayes query"""

import json
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from ladybayes.cli.model_options import Families, Positive, Threshold, named_families, read_as_names
from ladybayes.cli.options import AsJson, Data, Target
from ladybayes.cli.reading import Labelled, ReadingOptions
from ladybayes.errors import SettingError
from ladybayes.i18n import N_, _


def query(
    data: Data,
    target: Target,
    given: Annotated[list[str], Option(metavar="COL=VALUE", help=N_("What is known. Repeatable."))],
    reading: ReadingOptions,
    positive: Positive = None,
    threshold: Threshold = None,
    alpha: Annotated[float, Option(metavar="A", help=N_("Additive smoothing."))] = 0.0,
    prior_alpha: Annotated[
        float, Option(metavar="A", help=N_("Added to each class's count, for the prior."))
    ] = 0.0,
    ddof: Annotated[
        int, Option(metavar="0|1", help=N_("1 divides the variance by n - 1, and 0 by n."))
    ] = 0,
    evidence: Annotated[
        Literal["summed", "counted"],
        Option(help=N_("Divide by the sum of the products, or by the share of rows that match.")),
    ] = "summed",
    family: Families = None,
    as_json: AsJson = False,
) -> None:
    """Answer a question straight from a table, and show the working."""
    from ladybayes.analysis import query as analysis
    from ladybayes.planning.assignment import EVERY_OTHER

    # In `--given a=1 b=2`, the parser takes b=2 for another file.
    given = given + [text for text in data[1:] if "=" in text and not Path(text).exists()]
    files = [text for text in data if text not in given]
    rows = Labelled.read(files, target, reading.options(read_as_names(family)))
    values: dict[str, str] = {}
    for text in given:
        column, equals, value = text.replace("＝", "=").partition("=")
        if not equals:
            raise SettingError(_("--given takes COL=VALUE, not {text!r}.", text=text))
        if values.setdefault(rows.find(column), value.strip()) != value.strip():
            raise SettingError(_("--given has two values for {column!r}.", column=column))
    families = named_families(family, rows.find)
    answer = analysis.query(
        rows.table,
        rows.target,
        values,
        positive=positive,
        threshold=threshold,
        alpha=alpha,
        prior_alpha=prior_alpha,
        ddof=ddof,
        evidence=evidence,
        families=dict.fromkeys(values, families.pop(EVERY_OTHER, None)) | families,
    )
    print(json.dumps(answer.to_dict(), ensure_ascii=False, indent=2) if as_json else answer)
