"""Reading and scoring a file's batches as a model needs them."""

from collections.abc import Callable, Iterator, Mapping
from itertools import chain
from typing import TypeVar

from ladybayes.data.schema import Kind
from ladybayes.data.table import Table
from ladybayes.io.options import ReadOptions
from ladybayes.io.reader import Batch, Progress, TableReader
from ladybayes.io.sources import Source
from ladybayes.model.model import Model

Result = TypeVar("Result")


def reader_for(
    model: Model,
    source: Source,
    options: ReadOptions | None = None,
    others: Mapping[str, Kind] | None = None,
) -> TableReader:
    """Open files to be read by a model's kinds. Columns without names go by their positions."""
    inputs = model.inputs
    by_position = not inputs.named or (options is not None and options.no_header)
    return TableReader(
        source,
        options,
        like={**inputs.schema, **(others or {})},
        spellings=model.spellings,
        order=[*inputs.names, *(others or ())] if by_position else (),
    )


def score_batches(
    reader: TableReader,
    score: Callable[[Batch, Table], Result],
    progress: Progress | None = None,
) -> Iterator[Result]:
    """Score each batch of a reader from `reader_for`, and yield the results in order."""

    reader.keep_footers()  # so that the scores line up with the input's rows

    def run(batch: Batch) -> Result:
        return score(batch, batch.table())

    def start() -> Iterator[Result]:
        results = reader.map(run, progress)
        return chain([next(results)], results)

    return reader.retrying(start)  # until a result is out, the reading may still change
