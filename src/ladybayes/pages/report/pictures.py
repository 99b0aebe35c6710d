"""The report's pictures and telling words, and the sentences under them."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ladybayes.display.terms import has_distribution, is_text, largest_classes, title_of
from ladybayes.display.wording import short
from ladybayes.i18n import _
from ladybayes.model.description import DescribedTerm
from ladybayes.pages.rendering import Picture, embedded
from ladybayes.pages.report.directions import direction_of
from ladybayes.pages.report.study import Study
from ladybayes.plots.distributions import draw_distribution
from ladybayes.plots.effect import draw_effect
from ladybayes.plots.phrases import as_phrases
from ladybayes.plots.profiles import telling_features
from ladybayes.scoring.forms import Dot

_WIDTH, _MOST_EFFECTS, _MOST_INTERACTIONS, _MOST_DISTRIBUTIONS = 3.8, 6, 3, 3
_MOST_TEXT_COLUMNS, _MOST_WORDS, _MOST_TEXTS = 3, 12, 5000


def distributions(study: Study) -> list[Picture]:
    rows = study.table, study.data.labels, study.disclosure.nameable
    return [
        Picture(
            _("The values of {name} in each class", name=short(term.name)),
            embedded(partial(draw_distribution, study.model, term, *rows), _size(study)),
        )
        for term in _drivers(study, has_distribution)[:_MOST_DISTRIBUTIONS]
    ]


def effects(study: Study) -> list[Picture]:
    """Of the strongest terms, and of the strongest few that join columns or are parts of dates."""
    terms = _drivers(study, lambda term: term.importance > 0 and not is_text(term))
    further = [term for term in terms[_MOST_EFFECTS:] if not has_distribution(term)]
    return [
        Picture(
            _("Evidence from {name}", name=short(title_of(term))),
            embedded(
                partial(draw_effect, study.model, term, study.table, study.disclosure.nameable),
                _size(study, least=3.4 if len(term.columns) > 2 else 2.9),
            ),
            direction_of(study, term),
        )
        for term in terms[:_MOST_EFFECTS] + further[:_MOST_INTERACTIONS]
    ]


def telling_words(study: Study) -> list[tuple[str, dict[str, list[str]]]]:
    """For each text column, the words that speak most for each class."""
    labels, found = largest_classes(study.model.class_counts).tolist(), []
    most = _MOST_WORDS if len(labels) < 9 else _MOST_WORDS // 2
    for term in _drivers(study, is_text)[:_MOST_TEXT_COLUMNS]:
        assert isinstance(term.form, Dot) and term.form.vocabulary is not None
        features, merits = telling_features(term, labels, study.disclosure.nameable)
        by_class = {}
        for label, own in zip(labels, merits.T, strict=True):
            best = np.argsort(-own, kind="stable")[: 4 * most]
            tokens = [term.form.vocabulary[at] for at in features[best[own[best] > 0]]]
            rows = study.disclosure.one_each(np.flatnonzero(study.data.labels.codes == label))
            texts = study.table[rows[:_MOST_TEXTS]].category_names(term.columns[0])
            by_class[study.class_names[label]] = list(as_phrases(tokens, texts).values())[:most]
        if any(by_class.values()):
            found.append((term.name, by_class))
    return found


def _drivers(study: Study, wanted: Callable[[DescribedTerm], bool]) -> list[DescribedTerm]:
    withheld = study.disclosure.withheld
    return [term for term in study.drivers if wanted(term) and withheld.isdisjoint(term.columns)]


def _size(study: Study, least: float = 2.9) -> tuple[float, float]:
    return _WIDTH, max(least, 1.2 + 0.15 * len(largest_classes(study.model.class_counts)))
