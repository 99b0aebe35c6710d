"""What `check` found, as a page."""

import os

from ladybayes.display.wording import short_names
from ladybayes.drift.result import Check
from ladybayes.i18n import in_language
from ladybayes.pages.evaluation import EvaluationSection
from ladybayes.pages.rendering import render, require_html, write

_MOST_COLUMNS, _MOST_CLASSES = 150, 30


def write_check(found: Check, path: str | os.PathLike[str]) -> None:
    require_html(path)
    columns = sorted(found.by_column, key=lambda each: not each.drifted)[:_MOST_COLUMNS]
    classes = sorted(found.by_class, key=lambda each: -each.training_share)[:_MOST_CLASSES]
    with in_language(found.lang):
        page = render(
            "check.html",
            found=found,
            columns=[*zip(short_names([each.column for each in columns]), columns, strict=True)],
            classes=[*zip(short_names([each.name for each in classes]), classes, strict=True)],
            evaluation=found.scores and EvaluationSection.of(found.scores),
        )
    write(page, path)
