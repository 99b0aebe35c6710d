"""Fitting from files that the workers of a Dask cluster read."""

import copy
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from dask.delayed import delayed

from ladybayes.data.labels import Labels
from ladybayes.data.table import Table
from ladybayes.errors import SettingError
from ladybayes.fitting.batches import LabelledFiles
from ladybayes.fitting.distributed.cluster import Cluster, constant, task, updated
from ladybayes.fitting.streaming import fit_in_passes
from ladybayes.io.options import ReadOptions
from ladybayes.io.reader import BatchId, KindsChanged, tell_of_skipped_rows
from ladybayes.io.sources import PathLike
from ladybayes.model.model import Model
from ladybayes.model.settings import Settings

Result = TypeVar("Result")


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
            files = task(LabelledFiles.for_updating, start, *source)
            learn = partial(updated, start)
        else:
            files = task(LabelledFiles.for_fitting, *source).persist()
            settings = delayed(_settings_for)(files, constant(start)).compute()
            files = delayed(_read_for)(files, constant(settings))
            learn = partial(fit_in_passes, settings)
        n_shares = max(sum(client.nthreads().values()), 1)
        while True:
            files = files.persist()
            cluster = Cluster([delayed(_FileShare)(files, n, n_shares) for n in range(n_shares)])
            try:
                model = learn(cluster)
            except KindsChanged as change:
                files = delayed(_surveyed)(files, change.column)
            else:
                tell_of_skipped_rows(cluster.skipped)
                if not isinstance(start, Model):
                    model = delayed(LabelledFiles.remembered_by)(files, constant(model)).compute()
                return model


def _connected(address: str) -> Any:
    from distributed import Client

    try:
        return Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise SettingError(f"There is no Dask scheduler at {address}: {error}") from None


@dataclass
class _FileShare:
    files: LabelledFiles
    number: int
    n_shares: int
    skipped: int = 0

    def map(self, work: Callable[[Table, Labels], Result]) -> Iterator[tuple[BatchId, Result]]:
        files = _own_copy(self.files)
        share = self.number, self.n_shares
        yield from files.map(lambda batch, *rows: (batch.number, work(*rows)), share=share)
        self.skipped = files.reader.skipped_rows

    def first(self) -> tuple[Table, Labels]:
        return _own_copy(self.files).first()


# Tasks. Each works on its own copy of the reader, since Dask may run it again.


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
    files.reader.scan_column(column)
    return files
