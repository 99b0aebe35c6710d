"""Matching one model's tallies to another's plan."""

from collections.abc import Hashable
from dataclasses import replace

from ladybayes.errors import SettingError, listing
from ladybayes.i18n import _
from ladybayes.model.plan import Part, Plan
from ladybayes.model.tallies import Tallies


def under_plan(plan: Plan, other: Plan, tallies: Tallies) -> Tallies:
    """Arrange tallies made under `other` for `plan`. Only the order of columns may differ."""
    if plan == other:
        return tallies
    if odd := set(plan.inputs.names) ^ set(other.inputs.names):
        raise _different(_("only one has the column {names}", names=listing(sorted(odd))))
    mine, theirs = ({_identity(part): part for part in each.parts} for each in (plan, other))
    odd = {name for key in mine.keys() ^ theirs.keys() for name in (mine | theirs)[key].columns}
    odd |= {name for name, _kind in plan.inputs.schema.items() ^ other.inputs.schema.items()}
    if odd:
        raise _different(_("they treat {names} differently", names=listing(sorted(odd))))
    if plan.intercept != other.intercept:
        raise _different(_("their classes have different offsets"))
    found = dict(zip(theirs, tallies.parts, strict=True))
    parts = [
        tuple(each.for_columns(part.columns) for each in found[key]) for key, part in mine.items()
    ]
    return replace(tallies, parts=tuple(parts))


def _identity(part: Part) -> Hashable:
    """All that decides a part's terms, whatever the order of its columns."""
    offsets = [part.offsets[name] for name in sorted(part.offsets)]
    learned = list(zip(part.term_weights.tolist(), *offsets, strict=True))
    if part.family.takes == "each":
        return part.family, frozenset(zip(part.columns, learned, strict=True)), part.correction
    columns = part.columns if part.family.takes == "one" else frozenset(part.columns)
    return part.family, columns, learned[0], part.correction


def _different(how: str) -> SettingError:
    return SettingError(
        _(
            "Cannot merge models with different plans: {how}. Fit one model, and fill copies of "
            "it made by empty_copy().",
            how=how,
        )
    )
