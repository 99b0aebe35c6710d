"""Working on a stream in threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from itertools import islice

from ladybayes.threads import Job, Result, limited_to


def prefetch(
    work: Callable[[Job], Result], jobs: Iterable[Job], threads: int
) -> Iterator[tuple[Job, Callable[[], Result]]]:
    """Start a few jobs ahead of the consumer, and no more, so that memory stays bounded.

    Each job comes with a function that gives its result. With no threads, that function does it.
    """

    def alone(job: Job) -> Result:
        with limited_to(1):
            return work(job)

    if not threads:
        yield from ((job, partial(alone, job)) for job in jobs)
        return
    with ThreadPoolExecutor(threads) as pool:
        started = ((job, pool.submit(copy_context().run, alone, job).result) for job in jobs)
        waiting = deque(islice(started, threads + 1))
        while waiting:
            yield waiting.popleft()
            waiting.extend(islice(started, 1))
