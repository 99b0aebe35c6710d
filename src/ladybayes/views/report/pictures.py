"""The report's pictures, and the sentences under them."""

from functools import partial

import numpy as np

from ladybayes.views.pages import Picture, embedded
from ladybayes.views.plots import calibration, precision_recall, roc
from ladybayes.views.plots.distributions import draw_distribution
from ladybayes.views.plots.effect import draw_effect
from ladybayes.views.profiles import Profile, has_distribution, largest_classes, profile_of
from ladybayes.views.report.study import Study
from ladybayes.views.wording import quoted, short

_WIDTH, _MOST_EFFECTS, _MOST_DISTRIBUTIONS = 3.8, 6, 3
_CURVES = {
    roc: "The nearer the top left corner, the better. Guessing gives the dotted line.",
    precision_recall: "The more of a class it must find, the more of its calls are wrong.",
    calibration: "Near the dotted line, a probability can be taken at face value.",
}


def distributions(study: Study) -> list[Picture]:
    terms = [term for term, _ in study.drivers if has_distribution(term)][:_MOST_DISTRIBUTIONS]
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
    for term in [term for term, importance in study.drivers if importance][:_MOST_EFFECTS]:
        profile = profile_of(study.model, term, study.table, study.fewest)
        address = embedded(partial(draw_effect, study.model, term, profile), _size(study))
        caption = _described(profile, study.model.class_names)
        pictures.append(Picture(f"Evidence from {short(term.name)}", address, caption))
    return pictures


def curves(study: Study) -> list[Picture]:
    pictures = []
    for plot, caption in _CURVES.items():
        address = embedded(lambda ax, plot=plot: plot(study.evaluation, ax=ax), (_WIDTH, 3.5))
        pictures.append(Picture(plot.__name__.replace("_", " and "), address, caption))
    return pictures


def _size(study: Study) -> tuple[float, float]:
    return _WIDTH, max(2.9, 1.2 + 0.14 * len(largest_classes(study.model.tallies.counts)))


def _described(profile: Profile, classes: list[str]) -> str:
    """Say which way a term leans, going by values that are not rare."""
    usual = profile.mass >= min(profile.mass.max(initial=0), 0.002 * profile.mass.sum())
    profile = profile.only(np.flatnonzero(usual))
    if not profile.evidence.any():
        return ""

    def value(at: np.intp) -> str:
        label = profile.labels[at]
        return quoted(label) if profile.points is None else f"a value near {label}"

    if len(classes) > 2:
        at, label = np.unravel_index(profile.evidence.argmax(), profile.evidence.shape)
        return f"The strongest sign is {value(at)}, for {quoted(classes[label])}."
    lean, (first, second) = profile.lean(1), map(quoted, classes)
    steps = np.diff(lean)
    if profile.points is not None and abs(steps.sum()) > 0.8 * np.abs(steps).sum():
        return f"The higher it is, the more it points to {second if steps.sum() > 0 else first}."
    signs = [(lean.argmax(), second)] * bool(lean.max() > 0) + [(lean.argmin(), first)] * bool(
        lean.min() < 0
    )
    return " ".join(f"The strongest sign of {name} is {value(at)}." for at, name in signs)
