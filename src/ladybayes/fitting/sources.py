"""What the fit driver needs of labelled rows, wherever they lie."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial, reduce
from typing import TypeVar

from ladybayes.data.labels import Labels, as_labels
from ladybayes.data.table import Table
from ladybayes.fitting.sampling import Sampler, draw
from ladybayes.model.model import Model
from ladybayes.model.plan import Plan
from ladybayes.model.settings import Settings
from ladybayes.model.tallies import Tallies
from ladybayes.planning.sample import Sample

Result = TypeVar("Result")
Work = Callable[[Table, Labels], Result]


class Source(ABC):
    """Batches of rows that can be gone through more than once."""

    target: str | None = None  # the name of the labels' column

    @abstractmethod
    def header(self) -> Table:
        """The columns to learn from, with or without rows."""

    @abstractmethod
    def on_first(self, work: Work[Result]) -> Result:
        """Work on the first batch alone."""

    @abstractmethod
    def map(self, work: Work[Result]) -> Iterable[Result]:
        """Work on each batch where it lies, and give the results in order."""

    @abstractmethod
    def sample(self, sampler: Sampler) -> Sample:
        """Offer every row to an empty sampler."""

    def tally(self, plan: Plan) -> Tallies:
        return summed(self.map(partial(Tallies.of, plan)))

    def learned(self, learn: Callable[["Source"], Model], settings: Settings | None) -> Model:
        """Call `learn` on these rows, read as a new model's `settings` need, until it is done."""
        return learn(self)


@dataclass
class MemorySource(Source):
    table: Table
    labels: Labels
    target: str | None = None

    def header(self) -> Table:
        return self.table

    def on_first(self, work: Work[Result]) -> Result:
        return work(self.table, self.labels)

    def map(self, work: Work[Result]) -> list[Result]:
        return [work(self.table, self.labels)]

    def sample(self, sampler: Sampler) -> Sample:
        return draw(self.table, self.labels, sampler)


def summed(tallies: Iterable[Tallies]) -> Tallies:
    """Add tallies, and stop as soon as their classes turn out too many or too fine."""

    def add(first: Tallies, second: Tallies) -> Tallies:
        both = first + second
        if len(both.classes) > len(first.classes):
            as_labels(both.classes, len(both.classes))
        return both

    return reduce(add, tallies)
