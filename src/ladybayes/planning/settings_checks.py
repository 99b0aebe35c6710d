"""The `weights` and `pairs` settings, checked."""

import numbers
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ladybayes.data.table import Names, column_called
from ladybayes.errors import SettingError
from ladybayes.families import AUTO
from ladybayes.families.base import require_number
from ladybayes.i18n import _
from ladybayes.model.plan import Part
from ladybayes.scoring.terms import distinct_names

AUTO_PAIRS = 64
"""The most pairs that `pairs="auto"` adds."""


def learns_weights(weights: Any) -> bool:
    if weights is None or isinstance(weights, Mapping):
        return False
    if isinstance(weights, str) and weights == AUTO:
        return True
    raise SettingError(
        _("weights must be 'auto', None or a dict by column, not {value!r}.", value=weights)
    )


def with_given_weights(parts: list[Part], weights: Any, columns: Names) -> list[Part]:
    """Apply a dict of weights, whose keys are columns or the names of other terms."""
    if not isinstance(weights, Mapping):
        return parts
    ids = [each for part in parts for each in part.term_ids]
    terms = dict(zip(distinct_names(ids, columns), ids, strict=True))
    grouped = {
        name: part for part in parts if part.family.takes == "group" for name in part.columns
    }
    given = {}
    for key, weight in weights.items():
        name = key if key in terms else column_called(key, columns)
        if name in grouped and name not in terms:
            group = grouped[name].family.name
            raise SettingError(
                _(
                    "Column {name!r} is part of one term with the other {group} columns. Give the "
                    "weight of that term, as {{{group!r}: weight}}.",
                    name=name,
                    group=group,
                )
            )
        require_number(_("The weight of {name!r}", name=name), "None" if weight is None else weight)
        given[terms.get(name)] = float(weight)
    return [
        replace(part, weights=tuple([given.get(each, 1.0) for each in part.term_ids]))
        for part in parts
    ]


def wanted_pairs(pairs: Any, columns: Names) -> int | list[Names]:
    """The most pairs to search for, or else the pairs themselves."""
    if pairs is None:
        return 0
    if pairs is True or (isinstance(pairs, str) and pairs == AUTO):
        return AUTO_PAIRS
    if isinstance(pairs, numbers.Integral) and int(pairs) >= 0:
        return int(pairs)
    if not isinstance(pairs, list | tuple) or not all(map(_is_two, pairs)):
        raise SettingError(
            _(
                "pairs must be 'auto', a count or a list of (column, column), not {value!r}.",
                value=pairs,
            )
        )
    listed: dict[frozenset[str], Names] = {}
    for pair in pairs:
        names = tuple([column_called(key, columns) for key in pair])
        if names[0] == names[1]:
            raise SettingError(
                _("A pair needs two different columns, not {name!r} twice.", name=names[0])
            )
        listed.setdefault(frozenset(names), names)
    return list(listed.values())


def _is_two(pair: Any) -> bool:
    return isinstance(pair, list | tuple) and len(pair) == 2
