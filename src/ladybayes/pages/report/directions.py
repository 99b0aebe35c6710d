"""Which way a term points, in a sentence."""

from dataclasses import replace

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.schema import Kind
from ladybayes.display.wording import in_words, paragraph, quoted
from ladybayes.i18n import _
from ladybayes.model.description import DescribedTerm
from ladybayes.pages.report.study import Study
from ladybayes.plots.profiles import Profile
from ladybayes.plots.terms import is_text
from ladybayes.scoring.forms import Dot
from ladybayes.scoring.quadratic import Quadratic

_STEADY = 0.9  # the share of a curve's rises and falls that go one way
_LEAST_SHARE, _BANDS = 0.02, 12


def direction_of(study: Study, term: DescribedTerm) -> str:
    if study.disclosure.withheld & set(term.columns):
        return _("Its values are left off this page, since they may identify people.")
    if isinstance(term.form, Quadratic):
        return _("These numbers move together, so the model reads them as one pattern.")
    profile = _common_values(study.profile(term))
    if not profile.mass.any():
        return _("No value is common enough to show.")
    names = list(map(quoted, study.class_names))
    # How much likelier each value makes each class than the column's usual value does.
    chances = profile.scores + np.log(study.model.class_counts.clip(1e-9))
    chances = np.exp(chances - np.logaddexp.reduce(chances, axis=1, keepdims=True))
    is_alone = len(chances) == 1 or isinstance(term.form, Dot)
    shares = study.model.class_counts / study.model.class_counts.sum()
    gains = chances - (shares if is_alone else np.average(chances, 0, profile.mass))
    if profile.points is not None and len(gains) > 1:
        is_date = study.model.inputs.schema[term.columns[0]] is Kind.DATE
        if sentence := _trend(gains, names, is_date):
            return sentence
    merits = gains * (np.sqrt(profile.mass)[:, None] if isinstance(term.form, Dot) else 1)
    labels = [1, 0] if len(names) == 2 else np.argsort(-merits.max(axis=0))[:2].tolist()
    signs = [
        _sign(term, profile, int(merits[:, label].argmax()), names[label])
        for label in labels
        if merits[:, label].max() > 0
    ]
    return paragraph(signs)


def _common_values(profile: Profile) -> Profile:
    """Numbers at evenly spaced ranks, so that a few far rows do not set the direction."""
    if not profile.mass.any():
        return profile
    if profile.points is None:
        least = min(profile.mass.max() / 10, _LEAST_SHARE * profile.mass.sum())
        return profile.only(np.flatnonzero(profile.mass >= least))
    ranks = np.linspace(_LEAST_SHARE, 1 - _LEAST_SHARE, _BANDS) * profile.mass.sum()
    places, counts = np.unique(profile.mass.cumsum().searchsorted(ranks), return_counts=True)
    return replace(profile.only(places), mass=counts.astype(float))


def _trend(gains: Floats, names: list[str], is_date: bool) -> str:
    steps = np.diff(gains, axis=0)
    rises, travel = steps.sum(axis=0), np.abs(steps).sum(axis=0)
    low, high = int(rises.argmin()), int(rises.argmax())
    if (np.abs(rises) <= (2 * _STEADY - 1) * travel)[[low, high]].any():
        return ""
    sides = {"high": names[high], "low": names[low]}
    if is_date:
        return _("Later dates point to {high}, and earlier ones to {low}.", **sides)
    return _("Higher values point to {high}, and lower ones to {low}.", **sides)


def _sign(term: DescribedTerm, profile: Profile, at: int, label: str) -> str:
    values = profile.labels[at].split("\n")
    if profile.points is not None:
        return _("Values near {value} point to {label}.", value=values[0], label=label)
    if isinstance(term.form, Dot) and not is_text(term):
        return _("More of {value} points to {label}.", value=quoted(values[0]), label=label)
    value = in_words(list(map(quoted, values)))
    if len(values) > 1:
        return _("Together, {value} point to {label}.", value=value, label=label)
    return _("{value} points to {label}.", value=value, label=label)
