"""What summaries and plots need to know of each term, beyond its evidence."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.table import Names
from ladybayes.model.importance import importance_of, importance_of_curves, typical_values
from ladybayes.model.plan import Part
from ladybayes.scoring.axes import MISSING, Bins
from ladybayes.scoring.forms import Curve, Form, Lookup
from ladybayes.scoring.terms import Term, TermId, split
from ladybayes.tallies.counts import Counts
from ladybayes.tallies.moments import Moments
from ladybayes.tallies.vocabulary import Vocabulary


class Fitted(NamedTuple):
    """What a family made of one part's tallies."""

    form: Form
    tally: Any  # the first of them, with the form's own cells
    parameters: Mapping[str, Floats]  # each as (terms, classes)


@dataclass(frozen=True, eq=False)
class DescribedTerm:
    id: TermId
    name: str
    form: Form  # the final one
    family: str
    weight: float
    importance: float
    parameters: Mapping[str, Floats]  # each by class
    density: Curve | Lookup | None  # of one column: the family's own form, before any weight
    counts: Floats | None  # training rows in a Lookup's cells, or totals of a Dot's features
    mean: float = 0.0  # of a Curve's values or their logarithms; of a token's worth in a text
    deviation: float = 0.0
    blank: float = 0.0  # the share of training rows in which a Curve had no value
    dropped: float = 0.0  # the share of a text's tokens that were too rare to keep

    @property
    def columns(self) -> Names:
        return self.id.columns


def describe(
    terms: Sequence[Term], parts: Sequence[Part], fitted: Sequence[Fitted], class_counts: Floats
) -> list[DescribedTerm]:
    by_id = {term.id: term for term in terms}
    described = {
        each.id: each
        for part, own in zip(parts, fitted, strict=True)
        for each in _of_part([by_id[key] for key in part.term_ids], part, own, class_counts)
    }
    return [described[term.id] for term in terms]


def _of_part(
    terms: list[Term], part: Part, fitted: Fitted, class_counts: Floats
) -> Iterator[DescribedTerm]:
    tally, weights = fitted.tally, part.term_weights.tolist()
    usual = np.zeros((len(terms), 4))
    if isinstance(tally, Moments):
        whole = tally.pooled()
        usual[:, :3] = np.hstack(
            [whole.mean, whole.deviation, (1 - whole.count / (class_counts.sum() or 1)).clip(0, 1)]
        )
    elif isinstance(tally, Vocabulary):
        usual[0, 0], usual[0, 3] = tally.mean_worth, tally.dropped_share
    counts: Any = tally.counts if isinstance(tally, Counts) else getattr(tally, "totals", None)
    if isinstance(fitted.form, Curve):
        values, rows = typical_values(fitted.form, tally)
        counts = _in_bins(terms[0].form, values[0], rows[0], class_counts)
        importances = importance_of_curves(
            [term.form for term in terms], values, rows, class_counts
        )
    else:
        importances = [importance_of(terms[0].form, counts, class_counts)]
    for at, (term, form) in enumerate(zip(terms, split(fitted.form), strict=True)):
        yield DescribedTerm(
            *term,
            part.family.name,
            weights[at],
            importances[at],
            {name: values[at] for name, values in fitted.parameters.items()},
            form if len(form.columns) == 1 and isinstance(form, Curve | Lookup) else None,
            counts,
            *usual[at].tolist(),
        )


def _in_bins(final: Form, values: Floats, rows: Floats, class_counts: Floats) -> Floats | None:
    """The rows that a curve expects in each bin of the lookup that its correction made of it."""
    if not isinstance(final, Lookup) or not isinstance(bins := final.axes[0], Bins):
        return None
    counts = np.zeros(final.table.shape)
    np.add.at(counts, (np.searchsorted(bins.edges, values), np.arange(len(values))[:, None]), rows)
    counts[MISSING] = np.maximum(class_counts - rows.sum(axis=1), 0.0)
    return counts
