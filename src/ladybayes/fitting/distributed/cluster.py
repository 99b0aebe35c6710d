"""A source whose rows lie on Dask. Workers tally partitions, and a tree of additions joins them."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from itertools import accumulate, chain
from typing import Any, Protocol

from dask.base import compute
from dask.delayed import delayed

from ladybayes.data.table import Table
from ladybayes.fitting.sampling import Sampler
from ladybayes.fitting.sources import Result, Source, Work, summed
from ladybayes.io.dataset import BatchId
from ladybayes.model.plan import Plan
from ladybayes.model.tallies import Tallies
from ladybayes.planning.sample import Sample

_FAN_IN = 8


class Share(Protocol):
    """The rows that one task goes through."""

    skipped: int

    def map(self, work: Work[Result]) -> Iterator[tuple[BatchId, Result]]: ...

    def on_first(self, work: Work[Result]) -> Result: ...


class ClusterSource(Source):
    """Only the sample and the tallies come back from the workers."""

    def __init__(self, shares: Sequence[Any], header: Table, target: str | None) -> None:
        self._shares, self._header, self.target = shares, header, target
        self.skipped = 0

    def header(self) -> Table:
        return self._header

    def on_first(self, work: Work[Result]) -> Result:
        result: Result = delayed(_on_first)(self._shares[0], constant(work)).compute()
        return result

    def map(self, work: Work[Result]) -> list[Result]:
        return list(self._by_batch(work).values())

    def sample(self, sampler: Sampler) -> Sample:
        # A row's place in the whole input sets its chance, so the sample is that of a local fit.
        lengths = self._by_batch(_length)
        starts = constant(dict(zip(lengths, accumulate(lengths.values(), initial=0), strict=False)))
        empty = constant(sampler)
        samplers = [delayed(_sampled)(share, starts, empty) for share in self._shares]
        sample: Sample = delayed(Sampler.sample)(_tree(_joined, samplers)).compute()
        return sample

    def tally(self, plan: Plan) -> Tallies:
        shared = constant(plan)
        tasks = [delayed(_tallied)(share, shared) for share in self._shares]
        added: tuple[Tallies, int] = _tree(_added, tasks).compute()
        tallies, self.skipped = added
        return tallies

    def _by_batch(self, work: Work[Result]) -> dict[BatchId, Result]:
        shared = constant(work)
        results = dict(
            chain(*compute(*(delayed(_mapped)(share, shared) for share in self._shares)))
        )
        return {number: results[number] for number in sorted(results)}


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


# Tasks. Dask runs one again if its worker dies, so none of them changes its arguments.


def _on_first(share: Share, work: Work[Result]) -> Result:
    return share.on_first(work)


def _mapped(share: Share, work: Work[Result]) -> list[tuple[BatchId, Result]]:
    return list(share.map(work))


def _length(table: Table, _: object) -> int:
    return len(table)


def _sampled(share: Share, starts: dict[BatchId, int], empty: Sampler) -> Sampler:
    sampler = empty.emptied()
    for number, (table, labels) in share.map(lambda *rows: rows):
        sampler.add(table, labels, starts[number])
    return sampler


def _joined(*samplers: Sampler) -> Sampler:
    return reduce(Sampler.absorb, samplers, samplers[0].emptied())


def _tallied(share: Share, plan: Plan) -> tuple[Tallies | None, int]:
    batches = (tallies for _, tallies in share.map(partial(Tallies.of, plan)))
    first = next(batches, None)
    return first and summed(chain([first], batches)), share.skipped


def _added(*results: tuple[Tallies | None, int]) -> tuple[Tallies | None, int]:
    found = [tallies for tallies, _ in results if tallies]
    return summed(found) if found else None, sum(skipped for _, skipped in results)
