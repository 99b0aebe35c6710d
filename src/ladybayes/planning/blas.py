"""Keeping NumPy's matrix products on the calling thread.

Planning makes many small ones. BLAS's own threads would spend longer waiting than working, ignore
`n_jobs`, and let the number of cores change the rounding.
"""

import os
import threading
from contextlib import ExitStack
from functools import cache

from threadpoolctl import ThreadpoolController


class _Limit:
    """The limit holds for the whole process, so the first caller sets it and the last lifts it."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._lock, self._in_force, self._callers = threading.Lock(), ExitStack(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._callers:
                self._in_force.enter_context(_blas().limit(limits=1))
            self._callers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._callers -= 1
            if not self._callers:
                self._in_force.close()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


one_blas_thread = _Limit()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=one_blas_thread.reset)
