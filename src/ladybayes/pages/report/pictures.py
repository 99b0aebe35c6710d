"""The report's pictures, and the sentences under them."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ladybayes.data.schema import Kind
from ladybayes.display.wording import quoted, short
from ladybayes.model.description import DescribedTerm
from ladybayes.pages.rendering import Picture, embedded
from ladybayes.pages.report.study import Study
from ladybayes.plots import calibration, precision_recall, roc
from ladybayes.plots.distributions import draw_distribution
from ladybayes.plots.effect import draw_effect, draw_pair, is_pair_of_two_classes
from ladybayes.plots.profiles import (
    Profile,
    has_distribution,
    largest_classes,
    profile_of,
    telling_features,
)
from ladybayes.scoring.forms import Dot

_WIDTH, _MOST_EFFECTS, _MOST_DISTRIBUTIONS = 3.8, 6, 3
_MOST_TEXTS, _MOST_WORDS = 3, 12
_PAIR = "What the two say together, beyond what each says alone."
_CURVES: list[tuple[Callable[..., object], str, str]] = [
    (roc, "ROC curve", "The nearer the top left corner, the better. The dotted line is a guess."),
    (
        precision_recall,
        "Precision",
        "How many of its calls are right, as it finds more of a class.",
    ),
    (calibration, "Calibration", "Near the dotted line, a probability means what it says."),
]


def distributions(study: Study) -> list[Picture]:
    terms = [term for term in study.drivers if has_distribution(term)][:_MOST_DISTRIBUTIONS]
    rows = study.table, study.data.labels
    return [
        Picture(
            f"Distribution of {short(term.name)} in each class",
            embedded(
                partial(draw_distribution, study.model, term, *rows, fewest=study.fewest),
                _size(study),
            ),
        )
        for term in terms
    ]


def effects(study: Study) -> list[Picture]:
    pictures = []
    terms = [term for term in study.drivers if term.importance and not _is_text(term)]
    for term in terms[:_MOST_EFFECTS]:
        if is_pair_of_two_classes(term):
            draw, caption = partial(draw_pair, study.model, term, fewest=study.fewest), _PAIR
        else:
            profile = profile_of(study.model, term, study.table, study.fewest)
            draw = partial(draw_effect, study.model, term, profile)
            is_date = study.model.inputs.schema.get(term.name) is Kind.DATE
            caption = _described(profile, study.model.class_names, "later" if is_date else "higher")
        address = embedded(draw, _size(study))
        pictures.append(Picture(f"Evidence from {short(term.name)}", address, caption))
    return pictures


def words(study: Study) -> list[tuple[str, dict[str, list[str]]]]:
    """For each text column, the words that speak most for each class."""
    names, texts = study.model.class_names, []
    terms = [term for term in study.drivers if term.name not in study.withheld]
    for term in list(filter(_is_text, terms))[:_MOST_TEXTS]:
        assert isinstance(term.form, Dot)
        tokens = term.form.vocabulary or ()
        merits = telling_features(term.form, term, fewest=2)
        by_class = {}
        for label in largest_classes(study.model.class_counts):
            best = np.argsort(-merits[:, label], kind="stable")[
                : _MOST_WORDS if len(names) < 9 else 6
            ]
            by_class[names[label]] = [tokens[at] for at in best if merits[at, label] > 0]
        texts += [(term.name, by_class)] * any(by_class.values())
    return texts


def curves(study: Study) -> list[Picture]:
    def picture(plot: Callable[..., object], title: str, caption: str) -> Picture:
        address = embedded(lambda ax: plot(study.evaluation, ax=ax), (_WIDTH, 3.5))
        return Picture(title, address, caption)

    return [picture(*each) for each in _CURVES]


def _is_text(term: DescribedTerm) -> bool:
    return isinstance(term.form, Dot) and term.form.vocabulary is not None


def _size(study: Study) -> tuple[float, float]:
    return _WIDTH, max(2.9, 1.2 + 0.14 * len(largest_classes(study.model.class_counts)))


def _described(profile: Profile, classes: list[str], higher: str) -> str:
    """Say which way a term leans, going by values that are not rare."""
    usual = profile.mass >= min(profile.mass.max(initial=0), 0.002 * profile.mass.sum())
    profile = profile.only(np.flatnonzero(usual))
    if not profile.evidence.any():
        return ""

    def value(at: np.intp) -> str:
        label = profile.labels[at]
        return quoted(label) if profile.points is None else f"values near {label}"

    if len(classes) > 2:
        chances = profile.evidence - np.logaddexp.reduce(profile.evidence, axis=1, keepdims=True)
        at, label = np.unravel_index(chances.argmax(), chances.shape)
        return f"Clearest sign: {value(at)}, for {quoted(classes[label])}."
    log_odds, (first, second) = profile.log_odds(1, 0), map(quoted, classes)
    steps = np.diff(log_odds)
    if profile.points is not None and abs(steps.sum()) > 0.8 * np.abs(steps).sum():
        return f"The {higher} it is, the more it points to {second if steps.sum() > 0 else first}."
    signs = [
        (log_odds.argmax(), second, log_odds.max()),
        (log_odds.argmin(), first, -log_odds.min()),
    ]
    return "\n".join(f"Most for {name}: {value(at)}." for at, name, size in signs if size > 0)
