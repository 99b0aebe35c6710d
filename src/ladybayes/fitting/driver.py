"""The one way to fit, and to update: plan on a sample of a source's rows, then tally them all."""

import warnings
from dataclasses import replace
from functools import partial

import numpy as np
from msgspec import structs

from ladybayes.arrays import Array, Floats
from ladybayes.data.class_spellings import Respelling, misspellings, recoded, respelled
from ladybayes.data.labels import Labels, refuse_continuous
from ladybayes.data.table import Table
from ladybayes.errors import DataError, SettingError, StalePlanWarning
from ladybayes.families.base import Family, require_number
from ladybayes.fitting.reference import reference_of
from ladybayes.fitting.sampling import Sampler, draw_evenly
from ladybayes.fitting.sources import MemorySource, Source
from ladybayes.i18n import _
from ladybayes.model.model import Model
from ladybayes.model.plan import Plan
from ladybayes.model.settings import Settings
from ladybayes.planning.assignment import Assignment, assign
from ladybayes.planning.groups import find_key
from ladybayes.planning.planner import make_plan, needs_sample
from ladybayes.planning.sample import Sample

_OUTGROWN, _AMPLE_ROWS = 10, 10_000  # a plan is stale past so many times its rows, unless so many
_FEW_IN_MINORITY, _MINORITY_GROWTH = 20, 50


def fit(settings: Settings, table: Table, labels: Labels) -> Model:
    """A model to score with at once, as in each split of an evaluation."""
    return fit_source(settings, MemorySource(table, labels), to_keep=False)


def fit_source(settings: Settings, source: Source, to_keep: bool = True) -> Model:
    """Fit. A model `to_keep` also gets the reference by which new rows are checked for drift."""
    return source.learned(partial(_fit, settings, to_keep), settings)


def update(model: Model, source: Source) -> Model:
    """Add a source's rows to a model, under its plan."""
    model.require_additive()
    return source.learned(partial(_update, model), None)


def seed_of(settings: Settings) -> int | None:
    seed = settings.random_state
    if isinstance(seed, np.random.RandomState):
        return int(seed.randint(2**31))
    require_number("random_state", seed, whole=True)
    return seed


def adds_up(settings: Settings, table: Table) -> bool:
    return all(family.adds_up for family in assign(settings, table) if isinstance(family, Family))


def _fit(settings: Settings, to_keep: bool, source: Source) -> Model:
    header, sample, respelling = source.header(), None, None
    # Labels in memory were checked whole. Those of other sources can be only once they are counted.
    in_memory = isinstance(source, MemorySource)
    if in_memory and not len(header):
        raise DataError(_("The table has no rows: at least 1 sample is required."))
    if not in_memory and not adds_up(settings, header):
        raise SettingError(_("Moments from bins need all the rows in one place. Leave out `bins`."))

    if needs_sample(settings, header):
        sample = _sample(settings, source)
        if not in_memory:
            respelling = _checked_classes(sample.labels.classes, sample.class_counts)
            sample = _respelled_sample(sample, respelling)
        plan = _plan(settings, sample)
    else:
        plan = source.on_first(partial(_plan_from_kinds, settings))
    plan = replace(plan, notes=structs.replace(plan.notes, target=source.target))

    tallies = source.tally(plan)
    if not in_memory and respelling is None:
        respelling = _checked_classes(tallies.classes, tallies.counts)
    model = Model(settings, plan, tallies.respelled(respelling or {}))
    if to_keep and isinstance(source, MemorySource) and sample is None:
        sample = draw_evenly(source.table, source.labels)
    if to_keep and sample is not None:
        model.reference = reference_of(model, sample)
    return model


def _sample(settings: Settings, source: Source) -> Sample:
    """Draw rows. If they turn out to come in small groups, draw again by whole groups."""
    sampler = Sampler(settings, seed_of(settings))
    sample = source.sample(sampler)
    if not sample.is_partial or settings.groups is False or not sample.labels.counts.any():
        return sample
    key = find_key(sample, settings.groups)
    by_group = sampler.by_group(sample, key.columns[0] if key else None)
    if by_group is None:
        return sample
    return replace(source.sample(by_group), key=key)


def _checked_classes(classes: Array, counts: Floats) -> Respelling:
    if not counts.any():
        raise DataError(_("No row has a label."))
    refuse_continuous(classes, counts)
    return misspellings(classes, counts)


def _respelled_sample(sample: Sample, respelling: Respelling) -> Sample:
    if not respelling:
        return sample
    class_counts = np.bincount(
        recoded(sample.labels.classes, respelling)[1], sample.class_counts
    ).astype(float)
    return replace(sample, labels=respelled(sample.labels, respelling), class_counts=class_counts)


def _plan(settings: Settings, sample: Sample) -> Plan:
    assignment, counts = assign(settings, sample.table), sample.class_counts
    if counts.any():
        plan = make_plan(settings, assignment, sample)
    else:  # a stream may start with no label, and is planned again when some come
        settled: Assignment = {
            f: c for f, c in assignment.items() if isinstance(f, Family) and not f.needs_planning
        }
        plan = make_plan(Settings(weights=None), settled, sample)
    return replace(plan, rows_seen=float(counts.sum()), minority_seen=_minority(counts))


def _plan_from_kinds(settings: Settings, table: Table, labels: Labels) -> Plan:
    return make_plan(settings, assign(settings, table), Sample(table, labels, labels.counts))


def _minority(class_counts: Floats) -> float:
    """The rows outside the largest class."""
    return float(class_counts.sum() - class_counts.max(initial=0.0))


def _update(model: Model, source: Source) -> Model:
    tallies = source.tally(model.plan)
    if not isinstance(source, MemorySource):
        tallies = tallies.respelled(
            misspellings(tallies.classes, tallies.counts, known=model.classes)
        )
    grown = model.plus(tallies)
    if model.plan.rows_seen is not None:
        _check_plan(model.plan, model.class_counts.sum(), grown.class_counts)
    return grown


def _check_plan(plan: Plan, rows_before: float, class_counts: Floats) -> None:
    """Refuse a plan that could not compare the classes, and warn of one that is far outgrown."""
    seen, rows = plan.rows_seen or 0.0, class_counts.sum()
    few = plan.minority_seen
    if (
        few < _FEW_IN_MINORITY
        and _minority(class_counts) * (seen or 1) > _MINORITY_GROWTH * few * rows
    ):
        raise DataError(
            _(
                "The model's families and weights were chosen on rows that were all, or nearly "
                "all, of one class, so they cannot tell the classes apart. Fit again on all "
                "the rows together."
            )
        )
    if seen < _AMPLE_ROWS and 0 < rows_before <= _OUTGROWN * seen < rows:
        message = _(
            "The model's families and weights were chosen on {seen:,.0f} rows, and it now has "
            "{rows:,.0f}. Fitting again on all of them may give a better model.",
            seen=seen,
            rows=rows,
        )
        warnings.warn(message, StalePlanWarning, stacklevel=2)
