"""Running blocks of work on several threads.

Work is cut by its size alone and results come back in order, so the number of threads never
changes a result.
"""

import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from typing import TypeVar

from ladybayes.errors import SettingError
from ladybayes.i18n import _

Job = TypeVar("Job")
Result = TypeVar("Result")

BLOCK_CELLS = 1 << 16
"""The size of a block of float64 that stays in a core's cache from one kernel to the next."""

JOB_CELLS = 1 << 18
"""The least work that is worth the time that it takes to wake another thread."""

LONG_COLUMN = 16_384
"""The fewest rows worth a thread for each column: on fewer, threads mostly wait for the GIL."""

_n_jobs: ContextVar[int | None] = ContextVar("n_jobs", default=None)


@contextmanager
def limited_to(n_jobs: int | None) -> Iterator[None]:
    """Use so many threads inside the block. None or -1 is every core, and -2 all but one."""
    if n_jobs is not None and (not hasattr(n_jobs, "__index__") or n_jobs == 0):
        raise SettingError(
            _("n_jobs must be None or a whole number other than 0, not {value!r}.", value=n_jobs)
        )
    token = _n_jobs.set(n_jobs or _n_jobs.get())
    try:
        yield
    finally:
        _n_jobs.reset(token)


def thread_count() -> int:
    """How many threads work may use here."""
    n_jobs = _n_jobs.get() or -1
    if n_jobs > 0:
        return n_jobs
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, (cores or 1) + 1 + n_jobs)


def in_parallel(
    work: Callable[[Job], Result], jobs: Sequence[Job], cells: float = JOB_CELLS
) -> list[Result]:
    """Do each job, on several threads if they come to enough `cells`, and keep their order."""
    threads = min(len(jobs), thread_count()) if len(jobs) > 1 and cells >= JOB_CELLS else 1
    if threads == 1:
        return [work(job) for job in jobs]

    results: dict[int, Result] = {}
    failures: dict[int, BaseException] = {}
    places = itertools.count()

    def take_jobs() -> None:
        with limited_to(1):
            while not failures and (at := next(places)) < len(jobs):
                try:
                    results[at] = work(jobs[at])
                except BaseException as failure:
                    failures[at] = failure

    pool = _pool(os.getpid())
    workers = [pool.submit(copy_context().run, take_jobs) for _thread in range(1, threads)]
    take_jobs()
    wait([worker for worker in workers if not worker.cancel()])
    if failures:
        raise failures[min(failures)]
    return [results[at] for at in range(len(jobs))]


def by_column(work: Callable[[Job], Result], columns: Sequence[Job], n_rows: int) -> list[Result]:
    """Do some work on each column, on several threads if the columns are long."""
    return in_parallel(work, columns, JOB_CELLS * (n_rows >= LONG_COLUMN))


def spans(n_rows: int, size: int, start: int = 0) -> list[slice]:
    """Cut the rows from `start` up to `n_rows` into runs of at most `size`."""
    return [slice(first, min(first + size, n_rows)) for first in range(start, n_rows, size)]


def shares(n_rows: int, width: int, result_cells: int = 0) -> list[slice]:
    """Cut rows of `width` cells into jobs, each much larger than the result that it hands back."""
    cells = n_rows * width
    jobs = min(cells // max(JOB_CELLS, 32 * result_cells), max(4, cells // (16 * JOB_CELLS)), 64)
    even = 1 << max(jobs.bit_length() - 1, 0)  # a power of two divides among most core counts
    return spans(n_rows, max(1, -(-n_rows // even))) or [slice(0, 0)]


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    # One pool for each process, since a forked child inherits a pool without its threads.
    return ThreadPoolExecutor(max(os.cpu_count() or 1, 8), "ladybayes")
