"""One offline page that says whether a table's target can be predicted, and from what."""

import os
from pathlib import Path
from typing import Any

from ladybayes.analysis.summary import Treatment, treatments
from ladybayes.errors import SettingError
from ladybayes.families.base import require_number
from ladybayes.pages.dataset import Dataset
from ladybayes.pages.rendering import render, write
from ladybayes.pages.report import pictures
from ladybayes.pages.report.mistakes import worst_mistakes
from ladybayes.pages.report.scores import scores_of
from ladybayes.pages.report.study import Study
from ladybayes.pages.report.verdict import Verdict, verdict_of
from ladybayes.pages.report.what_if import form_data

_MOST_COLUMNS, _MOST_DRIVERS = 150, 12
_MOST_FIRST_ROWS, _MOST_ACROSS = 50, 30


def report(
    table: Any,
    target: object,
    output: str | os.PathLike[str],
    model: Any = None,
    *,
    rows: bool = True,
    first_rows: int = 0,
) -> Path:
    """Fit and evaluate a model, and write what was found as one HTML page.

    Parameters
    ----------
    table : any frame, or a file's path
    target : the name of the column with the classes
    output : where to write the page
    model : any of this package's estimators, optional
        By default, `NaiveBayes()`. A fitted one is shown as it is, and the scores come from
        fitting its parameters afresh on parts of the table.
    rows : bool
        If false, even the worst mistakes are left out, and the page holds no row at all.
    first_rows : int
        Show so many of the table's first rows, up to 50.
    """
    write_report(Dataset.of(table, target), output, model, rows, first_rows)
    return Path(output)


def write_report(
    data: Dataset, output: str | os.PathLike[str], model: Any, rows: bool, first_rows: int
) -> Verdict:
    require_number("first_rows", first_rows, whole=True)
    if first_rows > _MOST_FIRST_ROWS * rows:
        limit = f"at most {_MOST_FIRST_ROWS}" if rows else "no"
        raise SettingError(f"This report can show {limit} first rows, not {first_rows}.")
    if Path(output).suffix.lower() not in (".html", ".htm", ""):
        raise SettingError(f"A report's name must end in .html, not {Path(output).name!r}.")
    study = Study.of(data, model, rows)
    verdict, mistakes = verdict_of(study), worst_mistakes(study) if rows else []
    columns = treatments(study.model)
    shown = study.model.inputs.schema.keys() - study.withheld
    used = [name for name in data.X.names if name in shown][:_MOST_ACROSS]
    page = render(
        "report.html",
        data=data,
        verdict=verdict,
        distributions=pictures.distributions(study),
        first_rows=data.first_rows(first_rows, used) if first_rows else None,
        columns=[(each, _missing_share(data, each.column)) for each in _worth_listing(columns)],
        columns_left_out=max(len(columns) - _MOST_COLUMNS, 0),
        drivers=[term for term in study.drivers if term.importance][:_MOST_DRIVERS],
        effects=pictures.effects(study),
        words=pictures.words(study),
        scores=scores_of(study.evaluation),
        curves=pictures.curves(study),
        mistakes=mistakes,
        what_if=form_data(study, [mistake.row for mistake in mistakes]),
    )
    write(page, output)
    return verdict


def _worth_listing(columns: list[Treatment]) -> list[Treatment]:
    kept = set(sorted(columns, key=lambda each: -each.importance)[:_MOST_COLUMNS])
    return [each for each in columns if each in kept]


def _missing_share(data: Dataset, name: str) -> float:
    return data.facts(name).missing / len(data.X) if name in data.X.places else 0.0
