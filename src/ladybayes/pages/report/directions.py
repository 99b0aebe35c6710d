"""Which way a term points, in a sentence."""

from dataclasses import replace

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.names import class_name
from ladybayes.data.schema import Kind
from ladybayes.display.privacy import LEAST_PEOPLE
from ladybayes.display.terms import is_joint, is_text
from ladybayes.display.wording import joined_by_and, paragraph, quoted, short_names
from ladybayes.i18n import _
from ladybayes.model.description import DescribedTerm
from ladybayes.pages.report.study import Study
from ladybayes.plots.profiles import Profile
from ladybayes.plots.ranges import TAIL
from ladybayes.scoring.forms import Dot
from ladybayes.scoring.quadratic import Quadratic
from ladybayes.scoring.scorer import evidence_at

_STEADY = 0.9  # the share of a curve's rises and falls that go one way
_LEAST_SHARE, _BANDS = 0.02, 12
_MOST_SPECIAL, _NOTABLE = 2, 0.05  # values; a rise in a class's probability


def direction_of(study: Study, term: DescribedTerm) -> str:
    if study.disclosure.withheld & set(term.columns):
        return _("Its values are left off this page, since they may identify people.")
    names = list(map(quoted, study.class_names))
    if isinstance(term.form, Quadratic) and is_joint(term):
        return _of_joint(term.form, names)
    whole = study.profile(term)
    profile = _common_values(whole)
    if not profile.mass.any():
        return _("No value is common enough to show.")
    trend, special = "", []
    if whole.points is not None:
        is_date = study.model.inputs.schema[term.columns[0]] is Kind.DATE
        trend = _trend(_chances(study, profile.scores), names, is_date)
        special = _of_special_values(study, term, whole.points, names)
    return paragraph([trend or _of_telling_values(study, term, profile, names), *special])


def _of_telling_values(
    study: Study, term: DescribedTerm, profile: Profile, names: list[str]
) -> str:
    """For two classes, the value that makes each likeliest, against the column's usual value."""
    chances, priors = _chances(study, profile.scores), study.model.scoring.priors
    if isinstance(term.form, Dot):  # words have no usual value, and a rare one tells little
        gains = (chances - priors) * np.sqrt(profile.mass)[:, None]
    else:
        gains = chances - (np.average(chances, 0, profile.mass) if len(chances) > 1 else priors)
    labels = [1, 0] if len(names) == 2 else np.argsort(-gains.max(axis=0))[:2].tolist()
    return paragraph(
        _points_to(term, profile, int(gains[:, label].argmax()), names[label])
        for label in labels
        if gains[:, label].max() > 0
    )


def _chances(study: Study, evidence: Floats) -> Floats:
    scores = evidence + study.model.scoring.base
    chances: Floats = np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))
    return chances


def _of_joint(form: Quadratic, names: list[str]) -> str:
    """By the column in which the classes' centres lie the most standard deviations apart."""
    at = (np.ptp(form.centres, axis=0) * form.scales.mean(axis=0)).argmax()
    return _(
        "These numbers are read together. Higher values of {column} go with {high}, and lower "
        "ones with {low}.",
        column=quoted(form.columns[at]),
        high=names[form.centres[:, at].argmax()],
        low=names[form.centres[:, at].argmin()],
    )


def _of_special_values(
    study: Study, term: DescribedTerm, points: Floats, names: list[str]
) -> list[str]:
    """Blanks, and codes such as -9999, which no curve shows."""
    values, span = study.table.floats(term.columns[0]), np.ptp(points)
    is_apart = ~((values >= points[0] - span) & (values <= points[-1] + span))
    found, rows = np.unique(values[is_apart], return_counts=True)
    found = found[rows >= max(LEAST_PEOPLE, TAIL * len(values))]
    if not len(found):
        return []
    gains = _chances(study, evidence_at(term.form, found)) - study.model.scoring.priors
    return [
        _(
            "{value} points to {label}.",
            value=quoted(_("(missing)") if np.isnan(found[at]) else class_name(found[at])),
            label=names[gains[at].argmax()],
        )
        for at in np.argsort(-gains.max(axis=1))[:_MOST_SPECIAL]
        if gains[at].max() >= _NOTABLE
    ]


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


def _trend(chances: Floats, names: list[str], is_date: bool) -> str:
    """Empty unless the chances of the classes at the two ends move steadily."""
    # On the square-root scale, a small class at the far end outranks a large one in the middle.
    rises = np.sqrt(chances[-1]) - np.sqrt(chances[0])
    low, high = int(rises.argmin()), int(rises.argmax())
    steps = np.diff(chances[:, [low, high]], axis=0)
    if (np.abs(steps.sum(axis=0)) <= (2 * _STEADY - 1) * np.abs(steps).sum(axis=0)).any():
        return ""
    sides = {"high": names[high], "low": names[low]}
    if is_date:
        return _("Later dates point to {high}, and earlier ones to {low}.", **sides)
    return _("Higher values point to {high}, and lower ones to {low}.", **sides)


def _points_to(term: DescribedTerm, profile: Profile, at: int, label: str) -> str:
    values = profile.labels[at].split("\n")
    if profile.points is not None:
        return _("Values near {value} point to {label}.", value=values[0], label=label)
    if isinstance(term.form, Dot) and not is_text(term):
        return _("More of {value} points to {label}.", value=quoted(values[0]), label=label)
    if len(values) > 1:
        named = zip(short_names(term.columns), map(quoted, values), strict=True)
        value = joined_by_and(list(map(" ".join, named)))
        return _("Together, {value} point to {label}.", value=value, label=label)
    return _("{value} points to {label}.", value=quoted(values[0]), label=label)
