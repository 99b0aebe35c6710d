"""Files that the workers of a Dask cluster read. The client opens none of them."""

import copy
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from dask.delayed import delayed

from ladybayes.errors import SettingError
from ladybayes.fitting.distributed.cluster import ClusterSource, constant, task
from ladybayes.fitting.files import FileSource
from ladybayes.fitting.sources import Result, Source, Work
from ladybayes.i18n import _
from ladybayes.io.dataset import BatchId
from ladybayes.io.reader import KindsChanged, tell_of_skipped_rows
from ladybayes.model.model import Model
from ladybayes.model.settings import Settings


@contextmanager
def on_scheduler(
    address: str, paths: Sequence[str], open_files: Callable[[list[str]], FileSource]
) -> Iterator["SchedulerSource"]:
    """Every worker must find the files at the same paths."""
    from distributed import Client

    if "-" in paths:
        raise SettingError(_("Workers cannot read standard input. With --scheduler, give files."))
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        message = _(
            "There is no Dask scheduler at {address}: {cause}", address=address, cause=error
        )
        raise SettingError(message) from None
    with client:
        files = task(open_files, [os.fspath(Path(path).expanduser().absolute()) for path in paths])
        yield SchedulerSource(files.persist(), max(sum(client.nthreads().values()), 1))


class SchedulerSource(ClusterSource):
    def __init__(self, files: Any, n_shares: int) -> None:
        """`files` is a `FileSource` on a worker."""
        self._files, self._n_shares = files, n_shares
        super().__init__([], files.header().compute(), files.target.compute())

    def find(self, name: str) -> str:
        found: str = self._files.find(name).compute()
        return found

    def learned(self, learn: Callable[[Source], Model], settings: Settings | None) -> Model:
        files = delayed(_read_for)(self._files, constant(settings)) if settings else self._files
        while True:
            files, n = files.persist(), self._n_shares
            self._shares = [delayed(_FileShare)(files, (number, n)) for number in range(n)]
            try:
                model = learn(self)
                break
            except KindsChanged as change:
                files = delayed(_scanned)(files, change.column)
        tell_of_skipped_rows(self.skipped)
        return files.remembered_by(constant(model)).compute() if settings else model


@dataclass
class _FileShare:
    files: FileSource
    share: tuple[int, int]
    skipped: int = 0

    def map(self, work: Work[Result]) -> Iterator[tuple[BatchId, Result]]:
        files = _own_copy(self.files)
        yield from files.reader.map(lambda b: (b.number, work(*files.split(b))), share=self.share)
        self.skipped = files.reader.skipped_rows

    def on_first(self, work: Work[Result]) -> Result:
        return _own_copy(self.files).on_first(work)


# Tasks. Each works on its own copy of the reader, since Dask may run it again.


def _own_copy(files: FileSource) -> FileSource:
    reader = copy.copy(files.reader)
    reader.threads = 0  # Dask has its own
    return replace(files, reader=reader)


def _read_for(files: FileSource, settings: Settings) -> FileSource:
    files = _own_copy(files)
    files.read_for(settings)
    return files


def _scanned(files: FileSource, column: str) -> FileSource:
    files = _own_copy(files)
    files.reader.scan_column(column)
    return files
