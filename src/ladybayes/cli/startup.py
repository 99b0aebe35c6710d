"""Making a short-lived process start sooner. None of this suits a library: only `main` does it."""

import gc
import importlib
import os
import sys
from contextlib import suppress

_BLAS = "scipy.linalg.cython_blas"


def before_imports() -> None:
    gc.set_threshold(100_000)  # imports make many objects, and collecting them is slow
    # Our own threads use the cores. Each BLAS would start its own, and they spin as they wait.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def load_numba() -> None:
    """Numba imports all of scipy.linalg just to see if it is there. No kernel of ours needs it."""
    if _BLAS in sys.modules:
        return
    sys.modules[_BLAS] = None  # type: ignore[assignment]
    try:
        with suppress(ImportError):
            importlib.import_module("numba.np.arraymath")
    finally:
        del sys.modules[_BLAS]
