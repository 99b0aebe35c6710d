"""What summaries and plots need to know of each term, beyond its evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeGuard

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.table import Names
from ladybayes.model.importance import importances, typical_values
from ladybayes.model.plan import Part
from ladybayes.scoring.axes import MISSING, Bins
from ladybayes.scoring.forms import Curve, Form, Lookup
from ladybayes.scoring.terms import Term, TermId, TermSet, split
from ladybayes.tallies.counts import Counts
from ladybayes.tallies.moments import Moments
from ladybayes.tallies.vocabulary import Vocabulary


class Fitted(NamedTuple):
    """What a family made of one part's tallies."""

    form: Form
    tally: Any  # the first of them, with the form's own cells
    parameters: Mapping[str, Floats]  # each as (terms, classes)


class Description(NamedTuple):
    """The `DescribedTerm`s of one form, together: a wide `Curve` holds thousands of them."""

    family: str
    figures: Sequence[Sequence[float]]  # each term's fields from `weight` on
    parameters: Mapping[str, Floats]  # each as (terms, classes)
    density: Curve | Lookup | None
    counts: Floats | None


@dataclass(frozen=True, eq=False)
class DescribedTerm:
    id: TermId
    name: str
    form: Form  # the final one
    family: str
    parameters: Mapping[str, Floats]  # each by class
    density: Curve | Lookup | None  # of one column: the family's own form, before any weight
    counts: Floats | None  # training rows in a Lookup's cells, or totals of a Dot's features
    weight: float
    importance: float
    mean: float = 0.0  # of a Curve's values or their logarithms; of a token's worth in a text
    deviation: float = 0.0
    blank: float = 0.0  # the share of training rows in which a Curve had no value
    dropped: float = 0.0  # the share of a text's tokens that were too rare to keep

    @property
    def columns(self) -> Names:
        return self.id.columns


def describe(
    term_set: TermSet, parts: Sequence[Part], fitted: Sequence[Fitted], class_counts: Floats
) -> list[Description]:
    """One for each of the set's forms."""
    by_first_id = {part.term_ids[0]: (part, own) for part, own in zip(parts, fitted, strict=True)}
    ordered = [by_first_id[key] for key in term_set.ids if key in by_first_id]
    counts = [
        _counts(final, own, class_counts)
        for final, (_, own) in zip(term_set.forms, ordered, strict=True)
    ]
    tallies = [own.tally for _, own in ordered]
    judged = importances(term_set.forms, tallies, counts, class_counts)
    return [
        Description(
            part.family.name,
            _figures(part, own.tally, own_importances, class_counts),
            own.parameters,
            own.form if _is_density(own.form) else None,
            own_counts,
        )
        for (part, own), own_importances, own_counts in zip(ordered, judged, counts, strict=True)
    ]


def described_terms(
    terms: Sequence[Term], descriptions: Sequence[Description]
) -> list[DescribedTerm]:
    """Each term on its own, with its share of the descriptions."""
    described, remaining = [], iter(terms)
    for family, figures, parameters, density, counts in descriptions:
        densities: Sequence[Any] = [None] if density is None else split(density)
        for at, (own_figures, own_density) in enumerate(zip(figures, densities, strict=True)):
            own = {name: values[at] for name, values in parameters.items()}
            described.append(
                DescribedTerm(*next(remaining), family, own, own_density, counts, *own_figures)
            )
    return described


def _is_density(form: Form) -> TypeGuard[Curve | Lookup]:
    return isinstance(form, Curve) or (isinstance(form, Lookup) and len(form.axes) == 1)


def _figures(
    part: Part, tally: Any, importances: Sequence[float], class_counts: Floats
) -> list[Sequence[float]]:
    weights = part.weights or [1.0] * part.n_terms
    if isinstance(tally, Moments):
        whole = tally.pooled()
        blank = (1 - whole.count / (class_counts.sum() or 1)).clip(0, 1)
        usual = np.hstack([whole.mean, whole.deviation, blank, np.zeros_like(blank)])
        return list(np.column_stack([weights, importances, usual]).tolist())
    if isinstance(tally, Vocabulary):
        return [(weights[0], importances[0], tally.mean_worth, 0.0, 0.0, tally.dropped_share)]
    return [(weights[0], importances[0], 0.0, 0.0, 0.0, 0.0)]


def _counts(final: Form, fitted: Fitted, class_counts: Floats) -> Floats | None:
    tally = fitted.tally
    if isinstance(tally, Counts):
        return tally.counts
    if isinstance(fitted.form, Curve) and isinstance(final, Lookup):
        return _in_bins(final, *typical_values(fitted.form, tally), class_counts)
    return getattr(tally, "totals", None)


def _in_bins(final: Lookup, values: Floats, rows: Floats, class_counts: Floats) -> Floats:
    """The rows that a curve expects in each bin of the lookup that its correction made of it."""
    (bins,), (values,), (rows,) = final.axes, values, rows
    assert isinstance(bins, Bins)
    counts = np.zeros(final.table.shape)
    np.add.at(counts, (np.searchsorted(bins.edges, values), np.arange(len(values))[:, None]), rows)
    counts[MISSING] = np.maximum(class_counts - rows.sum(axis=1), 0.0)
    return counts
