"""Fitting and scoring on Dask. Workers tally partitions, and a tree of additions joins them."""

import copy
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import accumulate, chain
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np

from ladybayes.errors import DataError, SettingError
from ladybayes.learning.batches import LabelledFiles
from ladybayes.learning.fitting import add_rows
from ladybayes.learning.sampling import Sample, Sampler
from ladybayes.learning.streaming import fit_in_passes, summed
from ladybayes.model.model import Model
from ladybayes.model.plan import Plan
from ladybayes.model.settings import Settings
from ladybayes.model.tallies import Tallies
from ladybayes.tables.files.options import ReadOptions
from ladybayes.tables.files.reader import KindsChanged, Number, tell_of_skipped_rows
from ladybayes.tables.files.sources import PathLike
from ladybayes.tables.frames import as_table
from ladybayes.tables.labels import Labels, as_labels
from ladybayes.tables.table import Table, column_called
from ladybayes.threads import limited_to

try:
    from dask.base import compute, is_dask_collection
    from dask.delayed import delayed
except ImportError:
    raise SettingError("Dask is not installed: pip install 'ladybayes[dask]'.") from None

Result = TypeVar("Result")

_FAN_IN = 8


class Share(Protocol):
    """The rows that one task goes through."""

    skipped: int

    def map(self, work: Callable[[Table, Labels], Result]) -> Iterator[tuple[Number, Result]]: ...

    def first(self) -> tuple[Table, Labels]: ...


def fit_frame(settings: Settings, X: Any, y: Any, sample_weight: Any = None) -> Model:
    """Fit on a Dask frame. Labels and weights are column names, or partitioned as the frame is."""
    return fit_in_passes(settings, _Cluster(_frame_shares(X, y, sample_weight)))


def update_from_frame(model: Model, X: Any, y: Any, sample_weight: Any = None) -> Model:
    model.require_additive()
    return _updated(model, _Cluster(_frame_shares(X, y, sample_weight)))


def score_frame(model: Model, score: Callable[[Model, Any], Any], X: Any) -> Any:
    """Score each partition where it lies, as a lazy Dask array."""
    from dask import array

    empty = score(model, X._meta)
    shared, task = _constant(model), delayed(_scored)
    shape = (np.nan, *empty.shape[1:])
    blocks = [task(score, shared, part) for part in _partitions(X)]
    arrays = [array.from_delayed(block, shape, meta=empty) for block in blocks]
    return array.concatenate(arrays, allow_unknown_chunksizes=True)


def fit_on_scheduler(
    address: str,
    start: Model | Callable[[Callable[[str], str]], Settings],
    paths: Sequence[PathLike],
    target: str,
    options: ReadOptions,
) -> Model:
    """Fit from files that every worker finds at the same paths. The client opens none of them.

    `start` is a model to add to, or makes the settings from a function that finds a column.
    """
    if "-" in paths:
        raise SettingError("Workers cannot read standard input. With --scheduler, give files.")
    source = ([os.fspath(Path(path).expanduser().absolute()) for path in paths], target, options)
    with _connected(address) as client:
        if isinstance(start, Model):
            start.require_additive()
            files = _task(LabelledFiles.for_updating, start, *source)
            learn = partial(_updated, start)
        else:
            files = _task(LabelledFiles.for_fitting, *source).persist()
            settings = delayed(_settings_for)(files, _constant(start)).compute()
            files = delayed(_read_for)(files, _constant(settings))
            learn = partial(fit_in_passes, settings)
        n_shares = max(sum(client.nthreads().values()), 1)
        while True:
            files = files.persist()
            cluster = _Cluster([delayed(_FileShare)(files, n, n_shares) for n in range(n_shares)])
            try:
                model = learn(cluster)
            except KindsChanged as change:
                files = delayed(_surveyed)(files, change.column)
            else:
                tell_of_skipped_rows(cluster.skipped)
                if not isinstance(start, Model):
                    model = delayed(LabelledFiles.remembered_by)(files, _constant(model)).compute()
                return model


def _connected(address: str) -> Any:
    from distributed import Client

    try:
        return Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise SettingError(f"There is no Dask scheduler at {address}: {error}") from None


def _updated(model: Model, cluster: "_Cluster") -> Model:
    return add_rows(model, cluster.tally(model.plan))


class _Cluster:
    """Passes over shares that lie on workers. Only the sample and the tallies come back."""

    def __init__(self, shares: Sequence[Any]) -> None:
        self._shares = shares
        self.skipped = 0

    def on_first(self, work: Callable[[Table, Labels], Result]) -> Result:
        result: Result = delayed(_on_first)(self._shares[0], _constant(work)).compute()
        return result

    def sample(self, seed: int | None) -> Sample:
        # A row's place in the whole input sets its chance, so the sample is that of a local fit.
        counted = compute(*map(delayed(_lengths), self._shares))
        lengths = dict(sorted(pair for share in counted for pair in share))
        starts = _constant(
            dict(zip(lengths, accumulate(lengths.values(), initial=0), strict=False))
        )
        samplers = [delayed(_sampled)(share, starts, seed) for share in self._shares]
        drawn = delayed(_drawn)(self._shares[0], _tree(partial(_joined, seed), samplers))
        sample: Sample = drawn.compute()
        return sample

    def tally(self, plan: Plan) -> Tallies:
        shared = _constant(plan)
        added: tuple[Tallies, int] = _tree(
            _added, [delayed(_tallied)(share, shared) for share in self._shares]
        ).compute()
        tallies, self.skipped = added
        return tallies


@dataclass
class _FrameShare:
    number: int
    X: Any
    y: Any
    weights: Any
    skipped: int = 0

    def map(self, work: Callable[[Table, Labels], Result]) -> Iterator[tuple[Number, Result]]:
        with limited_to(1):
            result = work(*self.first())
        yield (self.number, 0), result

    def first(self) -> tuple[Table, Labels]:
        named = [given for given in (self.y, self.weights) if isinstance(given, str)]
        y, weights = (self.X[v] if isinstance(v, str) else v for v in (self.y, self.weights))
        table = as_table(self.X.drop(columns=named) if named else self.X)
        return table, as_labels(y, len(table), weights)


@dataclass
class _FileShare:
    files: LabelledFiles
    number: int
    n_shares: int
    skipped: int = 0

    def map(self, work: Callable[[Table, Labels], Result]) -> Iterator[tuple[Number, Result]]:
        files = _own_copy(self.files)
        share = self.number, self.n_shares
        yield from files.map(lambda batch, *rows: (batch.number, work(*rows)), share=share)
        self.skipped = files.reader.skipped_rows

    def first(self) -> tuple[Table, Labels]:
        return _own_copy(self.files).first()


def _frame_shares(X: Any, y: Any, weights: Any) -> list[Any]:
    parts = _partitions(X)

    def alongside(given: Any, name: str) -> list[Any]:
        if isinstance(given, str):
            return [column_called(given, list(X.columns))] * len(parts)
        if given is None:
            return [None] * len(parts)
        if not is_dask_collection(given) or given.npartitions != len(parts):
            raise DataError(
                f"With a Dask X, {name} must be a column's name, or be partitioned as X is."
            )
        return _partitions(given)

    rows = zip(parts, alongside(y, "y"), alongside(weights, "sample_weight"), strict=True)
    return [delayed(_FrameShare)(number, *share) for number, share in enumerate(rows)]


def _partitions(collection: Any) -> list[Any]:
    # Optimised apart, X and y could be read twice, and fused into partitions that do not match.
    parts = collection.to_delayed(optimize_graph=False)
    if isinstance(parts, np.ndarray) and parts.size > len(parts):
        return _partitions(collection.rechunk({1: -1}))
    return list(parts.ravel()) if isinstance(parts, np.ndarray) else parts


def _task(work: Callable[..., object], *arguments: object) -> Any:
    """Call a function on a worker, and keep Dask from looking inside its arguments."""
    return delayed(partial(work, *arguments), name=f"ladybayes-{os.urandom(12).hex()}")()


def _constant(value: object) -> Any:
    return _task(_itself, value)


def _itself(value: Result) -> Result:
    return value


def _tree(join: Callable[..., Any], tasks: list[Any]) -> Any:
    while len(tasks) > 1:
        tasks = [delayed(join)(*tasks[n : n + _FAN_IN]) for n in range(0, len(tasks), _FAN_IN)]
    return tasks[0]


# Tasks. Dask runs one again if its worker dies, so none of them changes its arguments' rows.


def _own_copy(files: LabelledFiles) -> LabelledFiles:
    reader = copy.copy(files.reader)
    reader.threads = 0  # Dask has its own
    return replace(files, reader=reader)


def _settings_for(files: LabelledFiles, make: Callable[..., Settings]) -> Settings:
    return make(files.reader.find)


def _read_for(files: LabelledFiles, settings: Settings) -> LabelledFiles:
    files = _own_copy(files)
    files.read_for(settings)
    return files


def _surveyed(files: LabelledFiles, column: str) -> LabelledFiles:
    files = _own_copy(files)
    files.reader.survey(column)
    return files


def _on_first(share: Share, work: Callable[[Table, Labels], Result]) -> Result:
    return work(*share.first())


def _lengths(share: Share) -> list[tuple[Number, int]]:
    return list(share.map(lambda table, _: len(table)))


def _sampled(share: Share, starts: dict[Number, int], seed: int | None) -> Sampler:
    sampler = Sampler(seed)
    for number, (table, labels) in share.map(lambda *rows: rows):
        sampler.add(table, labels, starts[number])
    return sampler


def _joined(seed: int | None, *samplers: Sampler) -> Sampler:
    return reduce(Sampler.absorb, samplers, Sampler(seed))


def _drawn(share: Share, sampler: Sampler) -> Sample:
    sample = sampler.sample()
    if isinstance(share, _FileShare):
        share.files.with_kinds(sample.table)
    return sample


def _tallied(share: Share, plan: Plan) -> tuple[Tallies | None, int]:
    batches = (tallies for _, tallies in share.map(partial(Tallies.of, plan)))
    first = next(batches, None)
    return first and summed(chain([first], batches)), share.skipped


def _added(*results: tuple[Tallies | None, int]) -> tuple[Tallies | None, int]:
    found = [tallies for tallies, _ in results if tallies]
    return summed(found) if found else None, sum(skipped for _, skipped in results)


def _scored(score: Callable[[Model, Any], Result], model: Model, part: Any) -> Result:
    with limited_to(1):
        return score(model, part)
