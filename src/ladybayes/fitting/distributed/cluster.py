"""Passes over rows on Dask. Workers tally partitions, and a tree of additions joins them."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from itertools import accumulate, chain
from typing import Any, Protocol, TypeVar

from dask.base import compute
from dask.delayed import delayed

from ladybayes.data.labels import Labels
from ladybayes.data.table import Table
from ladybayes.errors import SettingError
from ladybayes.fitting.driver import add_rows
from ladybayes.fitting.sampling import Sampler
from ladybayes.fitting.streaming import summed
from ladybayes.io.reader import BatchId
from ladybayes.model.model import Model
from ladybayes.model.plan import Plan
from ladybayes.model.tallies import Tallies
from ladybayes.planning.sample import Sample

try:
    from dask.base import compute
    from dask.delayed import delayed
except ImportError:
    raise SettingError("Dask is not installed: pip install 'ladybayes[dask]'.") from None

Result = TypeVar("Result")

_FAN_IN = 8


class Share(Protocol):
    """The rows that one task goes through."""

    skipped: int

    def map(self, work: Callable[[Table, Labels], Result]) -> Iterator[tuple[BatchId, Result]]: ...

    def first(self) -> tuple[Table, Labels]: ...


def updated(model: Model, cluster: "Cluster") -> Model:
    return add_rows(model, cluster.tally(model.plan))


class Cluster:
    """Passes over shares that lie on workers. Only the sample and the tallies come back."""

    def __init__(self, shares: Sequence[Any]) -> None:
        self._shares = shares
        self.skipped = 0

    def on_first(self, work: Callable[[Table, Labels], Result]) -> Result:
        result: Result = delayed(_on_first)(self._shares[0], constant(work)).compute()
        return result

    def sample(self, seed: int | None) -> Sample:
        # A row's place in the whole input sets its chance, so the sample is that of a local fit.
        counted = compute(*map(delayed(_lengths), self._shares))
        lengths = dict(sorted(pair for share in counted for pair in share))
        starts = constant(dict(zip(lengths, accumulate(lengths.values(), initial=0), strict=False)))
        samplers = [delayed(_sampled)(share, starts, seed) for share in self._shares]
        drawn = delayed(Sampler.sample)(_tree(partial(_joined, seed), samplers))
        sample: Sample = drawn.compute()
        return sample

    def tally(self, plan: Plan) -> Tallies:
        shared = constant(plan)
        added: tuple[Tallies, int] = _tree(
            _added, [delayed(_tallied)(share, shared) for share in self._shares]
        ).compute()
        tallies, self.skipped = added
        return tallies


def task(work: Callable[..., object], *arguments: object) -> Any:
    """Call a function on a worker, and keep Dask from looking inside its arguments."""
    return delayed(partial(work, *arguments), name=f"ladybayes-{os.urandom(12).hex()}")()


def constant(value: object) -> Any:
    return task(_itself, value)


def _itself(value: Result) -> Result:
    return value


def _tree(join: Callable[..., Any], tasks: list[Any]) -> Any:
    while len(tasks) > 1:
        tasks = [delayed(join)(*tasks[n : n + _FAN_IN]) for n in range(0, len(tasks), _FAN_IN)]
    return tasks[0]


# Tasks. Dask runs one again if its worker dies, so none of them changes its arguments' rows.


def _on_first(share: Share, work: Callable[[Table, Labels], Result]) -> Result:
    return work(*share.first())


def _lengths(share: Share) -> list[tuple[BatchId, int]]:
    return list(share.map(lambda table, _: len(table)))


def _sampled(share: Share, starts: dict[BatchId, int], seed: int | None) -> Sampler:
    sampler = Sampler(seed)
    for number, (table, labels) in share.map(lambda *rows: rows):
        sampler.add(table, labels, starts[number])
    return sampler


def _joined(seed: int | None, *samplers: Sampler) -> Sampler:
    return reduce(Sampler.absorb, samplers, Sampler(seed))


def _tallied(share: Share, plan: Plan) -> tuple[Tallies | None, int]:
    batches = (tallies for _, tallies in share.map(partial(Tallies.of, plan)))
    first = next(batches, None)
    return first and summed(chain([first], batches)), share.skipped


def _added(*results: tuple[Tallies | None, int]) -> tuple[Tallies | None, int]:
    found = [tallies for tallies, _ in results if tallies]
    return summed(found) if found else None, sum(skipped for _, skipped in results)
