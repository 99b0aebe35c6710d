"""A progress bar, for long work on a terminal."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

Item = TypeVar("Item")

_PATIENCE = 0.5  # seconds of work before a bar is worth drawing


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Give a function that is told what share of the work is done."""
    started, bar = time.monotonic(), None
    on_terminal = sys.stderr is not None and sys.stderr.isatty()

    def show(share: float) -> None:
        nonlocal bar
        if on_terminal and time.monotonic() - started > _PATIENCE:
            bar = bar or stack.enter_context(_bar(title))
            bar.update(bar.task_ids[0], completed=share)

    with ExitStack() as stack:
        yield show


def tracked(items: Iterable[Item], total: int, title: str) -> Iterator[Item]:
    """Yield the items, with a bar for how many are done."""
    with progress_bar(title) as show:
        for done, item in enumerate(items):
            show(done / total)
            yield item


def _bar(title: str) -> Any:
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task(title, total=1.0)
    return bar
