"""Working on a stream in threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from itertools import islice

from ladybayes.threads import Job, Result, limited_to


def prefetch(
    work: Callable[[Job], Result], jobs: Iterable[Job], threads: int
) -> Iterator[tuple[Job, Future[Result]]]:
    """Start a few jobs ahead of the consumer, and no more, so that memory stays bounded.

    With no threads, each job is done when the consumer asks for it.
    """

    def alone(job: Job) -> Result:
        with limited_to(1):
            return work(job)

    if not threads:
        for job in jobs:
            done: Future[Result] = Future()
            try:
                done.set_result(alone(job))
            except Exception as error:
                done.set_exception(error)
            yield job, done
        return
    with ThreadPoolExecutor(threads) as pool:
        started = ((job, pool.submit(copy_context().run, alone, job)) for job in jobs)
        waiting = deque(islice(started, threads + 1))
        while waiting:
            yield waiting.popleft()
            waiting.extend(islice(started, 1))
