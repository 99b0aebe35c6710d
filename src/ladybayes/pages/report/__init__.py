"""One offline page that says whether a table's target can be predicted, and from what."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from ladybayes.analysis.summary import Treatment, treatments
from ladybayes.display.decision import decision_sentences
from ladybayes.display.sheet import Sheet
from ladybayes.display.terms import title_of
from ladybayes.display.wording import kind_name, paragraph
from ladybayes.export.javascript import scorer_script
from ladybayes.i18n import in_language
from ladybayes.pages.dataset import Dataset
from ladybayes.pages.disclosure import require_first_rows
from ladybayes.pages.evaluation import EvaluationSection
from ladybayes.pages.rendering import render, require_html, write
from ladybayes.pages.report import pictures
from ladybayes.pages.report.directions import direction_of
from ladybayes.pages.report.interactions import gain_from_interactions
from ladybayes.pages.report.mistakes import worst_mistakes
from ladybayes.pages.report.study import Study
from ladybayes.pages.report.verdict import verdict_of
from ladybayes.pages.report.what_if import form_data

_MOST_COLUMNS, _MOST_DRIVERS, _MOST_LEADING = 150, 12, 4


class ListedColumn(NamedTuple):
    treatment: Treatment
    kind: str
    missing: float  # a share of the rows
    is_active: bool


def report(
    table: Any,
    target: object,
    output: str | os.PathLike[str],
    model: Any = None,
    *,
    rows: bool = True,
    first_rows: int = 0,
    groups: Any = None,
    time: Any = None,
    test: Any = None,
    lang: str | None = None,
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
    groups : a column's name, an array or False, optional
        Which rows belong together. By default they are looked for.
    time : a column's name, optional
        Learn from the earlier rows, and test on the later.
    test : a table with the target, or a pair (X, y), optional
        Learn from all of `table`, and test on these rows.
    lang : "en" or "zh", optional
    """
    with in_language(lang):
        data = Dataset.of(table, target, groups)
        if test is not None and not isinstance(test, tuple):
            test = data.other_rows(test)
        write_report(data, output, model, rows=rows, first_rows=first_rows, time=time, test=test)
    return Path(output)


def write_report(
    data: Dataset,
    output: str | os.PathLike[str],
    model: Any,
    *,
    rows: bool = True,
    first_rows: int = 0,
    time: Any = None,
    test: tuple[Any, Any] | None = None,
) -> Sheet:
    """Write the page, and give its verdict for a terminal."""
    require_first_rows(first_rows, rows)
    require_html(output)
    study = Study.of(data, model, time, test)
    verdict, mistakes = verdict_of(study), worst_mistakes(study) if rows else []
    groups = study.evaluation.validation.sentences()
    columns, interactions = treatments(study.model), gain_from_interactions(study)
    drivers = [term for term in study.drivers if term.importance][:_MOST_DRIVERS]
    leading = drivers[:_MOST_LEADING] if verdict.tone != "poor" else []
    evaluation = EvaluationSection.of(study.evaluation)
    page = render(
        "report.html",
        data=data,
        verdict=verdict,
        rules=decision_sentences(study.evaluation.decision, study.class_names),
        interactions=interactions,
        groups=groups,
        leading=[(title_of(term), direction_of(study, term)) for term in leading],
        distributions=pictures.distributions(study),
        first_rows=first_rows and data.first_rows(first_rows, study.disclosure.withheld),
        columns=_listed(study, columns),
        columns_left_out=max(len(columns) - _MOST_COLUMNS, 0),
        drivers=[(title_of(term), term.importance) for term in drivers],
        effects=pictures.effects(study),
        words=pictures.telling_words(study),
        evaluation=evaluation,
        mistakes=mistakes,
        what_if=form_data(study, {mistake.row: mistake.name for mistake in mistakes}),
        scorer=scorer_script(),
    )
    write(page, output)
    paragraphs = map(paragraph, [verdict.sentences, evaluation.decision, groups])
    return Sheet().say(
        verdict.headline, verdict.scores, *paragraphs, interactions, *verdict.cautions
    )


def _listed(study: Study, columns: list[Treatment]) -> list[ListedColumn]:
    """The most important columns, in the table's order."""
    kept = set(sorted(columns, key=lambda each: -each.importance)[:_MOST_COLUMNS])
    data, active = study.data, {*study.active_columns, *(term.name for term in study.drivers)}

    def blanks(name: str) -> float:
        return data.facts(name).missing / len(data.X) if name in data.X.places else 0.0

    return [
        ListedColumn(each, kind_name(each.kind), blanks(each.column), each.column in active)
        for each in columns
        if each in kept
    ]
