"""Columns that restate the label, found from the tallies, for plans that held no rows out."""

from collections.abc import Iterator
from itertools import compress

import numpy as np
from msgspec import structs

from ladybayes.arrays import Floats, Mask
from ladybayes.model.findings import Giveaway, Notes
from ladybayes.model.plan import Plan
from ladybayes.model.tallies import Tallies
from ladybayes.tallies.counts import Counts
from ladybayes.tallies.moments import Moments
from ladybayes.tallies.vocabulary import Vocabulary

# The most log loss that a giveaway leaves, in the tallies or on held-out rows.
SHARE_OF_LOSS_LEFT = 0.1  # of the prior's; honest columns almost never remove so much
MOST_LOSS_LEFT = 0.2  # for a row; among many classes, a tenth is still much doubt

_FEWEST_ROWS = 20
_DEVIATIONS_APART = 3.0  # by Cantelli's inequality, a tenth of any distribution at most lies beyond
_IN_OWN_TEXTS, _IN_OTHER_TEXTS = 0.8, 0.02  # occurrences a text, of a word that marks a class


def with_giveaways(plan: Plan, tallies: Tallies) -> Notes:
    notes = plan.notes
    found = {
        name: (*notes.findings.get(name, ()), Giveaway())
        for name in _giveaways(plan, tallies)
        if Giveaway() not in notes.findings.get(name, ())
    }
    return structs.replace(notes, findings=notes.findings | found)


def _giveaways(plan: Plan, tallies: Tallies) -> Iterator[str]:
    rows, has_rows = tallies.counts, tallies.counts > 0
    if rows.sum() < _FEWEST_ROWS or has_rows.sum() < 2:
        return
    for part, (tally, *_rest) in zip(plan.parts, tallies.parts, strict=True):
        if isinstance(tally, Moments):
            yield from compress(tally.columns, _are_far_apart(tally, rows))
        elif isinstance(tally, Counts) and len(part.columns) == 1:
            yield from part.columns * _are_pure(tally.counts, rows)
        elif isinstance(tally, Vocabulary):
            occurrences = tally.totals[:, has_rows] / (tally.mean_worth or 1.0)
            yield from part.columns * _have_markers(occurrences / rows[has_rows])


def _are_far_apart(moments: Moments, rows: Floats) -> Mask:
    """For each column, whether nearly all rows have a value, and no two classes' values overlap."""
    means, deviations = moments.mean[:, rows > 0], moments.deviation[:, rows > 0]
    order = means.argsort(axis=1)
    means, deviations = (np.take_along_axis(each, order, axis=1) for each in (means, deviations))
    are_apart = np.diff(means / _DEVIATIONS_APART) - deviations[:, 1:] > deviations[:, :-1]
    return np.asarray(are_apart.all(axis=1) & (moments.count >= 0.9 * rows).all(axis=1))


def _are_pure(counts: Floats, rows: Floats) -> bool:
    """Whether (cells, classes) leave little log loss, with each row left out of its own cell."""
    prior = rows / rows.sum()
    others = (counts - 1).clip(min=0)
    chances = (others + prior) / counts.sum(axis=1, keepdims=True).clip(min=1)
    loss = -(counts * np.log(chances + 1e-300)).sum() / rows.sum()
    return bool(loss < min(-SHARE_OF_LOSS_LEFT * prior @ np.log(prior + 1e-300), MOST_LOSS_LEFT))


def _have_markers(rates: Floats) -> bool:
    """Whether all classes but one have a word of their own, from (words, classes) for each text."""
    is_own_word = (rates > _IN_OTHER_TEXTS).sum(axis=1) == 1
    return bool((rates[is_own_word] >= _IN_OWN_TEXTS).any(axis=0).sum() >= rates.shape[1] - 1)
