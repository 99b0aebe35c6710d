"""The one way in which loops are compiled."""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NoReturn, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

from ladybayes.errors import SettingError
from ladybayes.i18n import _

Loop = TypeVar("Loop", bound=Callable[..., Any])
Step = Callable[[], object]
"""A kernel bound to its arrays, so that it can be run again when their contents change."""

on_first_compilation: list[Callable[[], object]] = []
"""What to call when this process first finds that a kernel is not in the cache."""


class _CacheFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Stores each key beside its code, and checks it on loading.

    Numba reuses its files' names and writes its index first. So a process that is stopped, or that
    races another, can leave a key pointing at the code of another signature or release.
    """

    def save(self, key: Any, data: Any) -> None:
        super().save(key, (numba.__version__, key, data))

    def load(self, key: Any) -> Any:
        stored = super().load(key)
        return stored[2] if stored and stored[:2] == (numba.__version__, key) else None


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's cache on disk, where a damaged file or a full disk costs only a compilation."""

    def __init__(self, loop: Any) -> None:
        super().__init__(loop)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CacheFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # Numba's own method would first import all that compiling needs, SciPy included.
            rtsys.initialize(context)
            if (compiled := self._load_overload(signature, context)) is not None:
                return compiled
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
        _before_compiling()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        key = super()._index_key(signature, codegen)
        return key, _fingerprint(self._py_func), numba.config.BOUNDSCHECK


def _fingerprint(loop: Any) -> str:
    """A hash of all that is compiled into a loop. Numba looks at the loop's own file alone."""
    used = [loop.__globals__.get(name) for name in loop.__code__.co_names]
    inner = [getattr(each, "__wrapped__", loop) for each in used]
    called = [_fingerprint(each) for each in inner if each is not loop]
    constants = [each for each in used if isinstance(each, int | float | tuple | np.number)]
    source = Path(loop.__code__.co_filename).read_bytes()
    return hashlib.sha256(source + repr((called, constants)).encode()).hexdigest()


@cache
def _before_compiling() -> None:
    for callback in on_first_compilation:
        callback()
    if sys.stderr is not None and sys.stderr.isatty():
        print(_("ladybayes is compiling for this machine; later runs skip this."), file=sys.stderr)


def _refuse_to_run(*arguments: object) -> NoReturn:
    raise SettingError(_("ladybayes cannot fit or predict while NUMBA_DISABLE_JIT is set."))


def _compiler(cached: bool, **options: Any) -> Callable[[Loop], Loop]:
    # Serial and GIL-free: threads come from our own pool, which is safe under fork.
    # Without Numba's runtime they compile sooner, but cannot allocate: callers pass scratch arrays.
    shared = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}

    def compile_lazily(loop: Loop) -> Loop:
        if numba.config.DISABLE_JIT:  # the intrinsics exist only as machine code
            return cast(Loop, _refuse_to_run)
        compiled = numba.njit(**shared, **options)(loop)
        if cached:
            # Numba tries the install folder, then the user's cache folder; both may be read-only.
            with suppress(RuntimeError):
                compiled._cache = _Cache(loop)
        return cast(Loop, compiled)

    return compile_lazily


# The fastmath flags are named one by one, since the full set assumes that no value is NaN.
kernel = _compiler(cached=True, fastmath={"contract"})
"""Compile a loop that Python calls."""

summing_kernel = _compiler(cached=True, fastmath={"contract", "reassoc"})
"""Compile a loop whose sums may be reordered, so that they use vector instructions."""

helper = _compiler(cached=False, fastmath={"contract"}, no_cpython_wrapper=True)
"""Compile a loop that only other loops call."""
