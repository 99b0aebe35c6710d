"""Fitting from more rows than memory holds: one pass to draw a sample, and one to tally."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce
from typing import Protocol, TypeVar

from ladybayes.data.labels import Labels, as_labels, joined_labels, refuse_continuous
from ladybayes.data.table import Table, stacked
from ladybayes.errors import DataError, SettingError
from ladybayes.families import Family
from ladybayes.fitting.batches import LabelledFiles
from ladybayes.fitting.driver import add_rows, fit, seed_of
from ladybayes.fitting.sampling import Sampler
from ladybayes.io.prefetch import prefetch
from ladybayes.io.reader import Batch, tell_of_skipped_rows
from ladybayes.io.spill_file import SpillFile
from ladybayes.model.model import Model
from ladybayes.model.plan import Plan
from ladybayes.model.settings import Settings
from ladybayes.model.tallies import Tallies
from ladybayes.planning.assignment import assign
from ladybayes.planning.planner import make_plan, needs_sample
from ladybayes.planning.sample import Sample
from ladybayes.progress import progress_bar, tracked

Result = TypeVar("Result")


class Passes(Protocol):
    """Labelled rows that can be gone through more than once, wherever they lie."""

    def on_first(self, work: Callable[[Table, Labels], Result]) -> Result:
        """Work on the first batch alone."""

    def sample(self, seed: int | None) -> Sample: ...

    def tally(self, plan: Plan) -> Tallies: ...


def fit_in_passes(settings: Settings, rows: Passes) -> Model:
    """Fit the model that `fitting.fit` would, holding no more rows than the plan's sample."""
    plan = rows.on_first(partial(_plan_if_settled, settings))
    if plan is None:
        sample = rows.sample(seed_of(settings))
        if not sample.class_counts.any():
            raise DataError("No row has a label.")
        refuse_continuous(sample.labels.classes, sample.class_counts)
        plan = make_plan(settings, assign(settings, sample.table), sample)
    tallies = rows.tally(plan)
    refuse_continuous(tallies.classes, tallies.counts)
    return Model(settings, plan, tallies).checked()


def fit_files(settings: Settings, files: LabelledFiles) -> Model:
    """Fit on files or a lazy frame of any size."""

    def attempt() -> Model:
        with SpillFile[Batch]() as spill:
            passes = _FilePasses(files, spill)
            if not files.reader.is_one_batch and _adds_up(settings, files.header()):
                return fit_in_passes(settings, passes)
            table, labels = passes.whole()
        if not len(table):
            raise DataError(f"{files.reader.name} has no rows of data.")
        refuse_continuous(labels.classes, labels.counts)
        return fit(settings, table, labels).checked()

    files.read_for(settings)
    model = files.remembered_by(files.reader.retrying(attempt))
    tell_of_skipped_rows(files.reader.skipped_rows)
    return model


def update_from_files(model: Model, files: LabelledFiles) -> Model:
    """Add the rows of files to a model, under its plan."""
    model.require_additive()
    tallies = files.reader.retrying(partial(_FilePasses(files, SpillFile()).tally, model.plan))
    tell_of_skipped_rows(files.reader.skipped_rows)
    return add_rows(model, tallies)


def summed(tallies: Iterable[Tallies]) -> Tallies:
    """Add tallies, and stop as soon as their classes turn out too many or too fine."""

    def add(first: Tallies, second: Tallies) -> Tallies:
        both = first + second
        if len(both.classes) > len(first.classes):
            as_labels(both.classes, len(both.classes))
        return both

    return reduce(add, tallies)


class _FilePasses:
    def __init__(self, files: LabelledFiles, spill: SpillFile[Batch]) -> None:
        self._files, self._spill = files, spill

    def on_first(self, work: Callable[[Table, Labels], Result]) -> Result:
        return work(*self._files.first())

    def whole(self) -> tuple[Table, Labels]:
        _, tables, labels = zip(*self._read("Reading"), strict=True)
        return stacked(tables), joined_labels(labels)

    def sample(self, seed: int | None) -> Sample:
        sampler, first_row = Sampler(seed), 0
        for batch, table, labels in self._read("Sampling"):
            sampler.add(table, labels, first_row)
            first_row += len(table)
            self._spill.put(batch._replace(place_of=str))
        return sampler.sample()

    def tally(self, plan: Plan) -> Tallies:
        if self._spill.is_whole and self._spill.n_items:
            return summed(self._tally_spilled(plan))
        with progress_bar("Counting") as show:
            return summed(self._files.map(lambda _, *rows: Tallies.of(plan, *rows), show))

    def _read(self, doing: str) -> Iterator[tuple[Batch, Table, Labels]]:
        with progress_bar(doing) as show:
            yield from self._files.map(lambda *rows: rows, show)

    def _tally_spilled(self, plan: Plan) -> Iterator[Tallies]:
        reader = self._files.reader

        def tally(batch: Batch) -> Tallies:
            batch = batch._replace(place_of=partial(reader.place_of, batch.number))
            return Tallies.of(plan, *self._files.split(batch))

        started = prefetch(tally, self._spill, reader.threads)
        for _, future in tracked(started, self._spill.n_items, "Counting"):
            yield future.result()


def _adds_up(settings: Settings, table: Table) -> bool:
    return all(family.adds_up for family in assign(settings, table) if isinstance(family, Family))


def _plan_if_settled(settings: Settings, table: Table, labels: Labels) -> Plan | None:
    """The plan, if the columns' names and kinds are enough to make it."""
    if not _adds_up(settings, table):
        raise SettingError("Moments from bins need all the rows in one place. Leave out `bins`.")
    assignment = assign(settings, table)
    if needs_sample(settings, assignment):
        return None
    return make_plan(settings, assignment, Sample(table, labels, labels.counts))
