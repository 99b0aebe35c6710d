"""The one way in which loops are compiled."""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Loop = TypeVar("Loop", bound=Callable[..., Any])


class _Notice(event.Listener):  # type: ignore[misc]
    """Tells a person at a terminal, once, why the first run is slow."""

    given = False

    def on_start(self, compilation: Any) -> None:
        is_ours = compilation.data["dispatcher"].py_func.__module__.startswith("ladybayes")
        if is_ours and not self.given and sys.stderr is not None and sys.stderr.isatty():
            self.given = True
            print("ladybayes is compiling for this machine; later runs skip this.", file=sys.stderr)

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _Notice())


def _compiler(cache: bool, **options: Any) -> Callable[[Loop], Loop]:
    # Serial and GIL-free: threads come from our own pool, which is safe under fork.
    shared = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

    def compile_lazily(loop: Loop) -> Loop:
        compiled = numba.njit(**shared, **options)(loop)
        if cache:
            # Numba tries the install folder, then the user's cache folder; both may be read-only.
            with suppress(RuntimeError):
                compiled.enable_caching()
        return cast(Loop, compiled)

    return compile_lazily


# The fastmath flags are named one by one, since the full set assumes that no value is NaN.
kernel = _compiler(cache=True, fastmath={"contract"})
"""Compile a loop that Python calls."""

summing_kernel = _compiler(cache=True, fastmath={"contract", "reassoc"})
"""Compile a loop whose sums may be reordered, so that they use vector instructions."""

helper = _compiler(cache=False, fastmath={"contract"}, no_cpython_wrapper=True)
"""Compile a loop that only other loops call."""
