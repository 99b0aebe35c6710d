"""Kernels work whatever state Numba's cache is in, and leave other people's Numba code alone."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest
from numba.core.caching import IndexDataCacheFile
from numba.experimental import jitclass

from ladybayes.compiling import helper, kernel

FACTOR = 2


def scaled(value):
    return value * FACTOR


def multiply(values):
    values[0] = compiled_scaled(values[0])  # noqa: F821


def run_afresh():
    """Run a kernel as a new process would, and say whether it came from the cache."""
    globals()["compiled_scaled"] = helper(scaled)
    compiled, values = kernel(multiply), np.array([21.0])
    compiled(values)
    assert values[0] == 21 * FACTOR
    return bool(compiled.stats.cache_hits)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("kept", [0, 40])
def test_a_damaged_cache_is_written_again(cache, pattern, kept):
    run_afresh()
    (path,) = cache.rglob(pattern)
    path.write_bytes(path.read_bytes()[:kept])
    assert [run_afresh(), run_afresh()] == [False, True]


def test_a_change_in_what_a_kernel_calls_is_noticed(cache, monkeypatch):
    assert [run_afresh(), run_afresh()] == [False, True]
    monkeypatch.setitem(globals(), "FACTOR", 3)
    assert not run_afresh()


def test_a_process_stopped_between_index_and_code_leaves_no_stale_kernel(cache, monkeypatch):
    run_afresh()
    (index,) = cache.rglob("*.nbi")
    index.unlink()  # as an upgrade voids it, while the old code stays
    monkeypatch.setitem(globals(), "FACTOR", 3)
    with monkeypatch.context() as stopped:
        stopped.setattr(IndexDataCacheFile, "_save_data", lambda *arguments: None)
        run_afresh()
    assert [run_afresh(), run_afresh()] == [False, True]


def test_a_cache_that_cannot_be_written(cache, monkeypatch):
    def refuse(*arguments):
        raise OSError("No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", refuse)
    assert [run_afresh(), run_afresh()] == [False, False]


def test_other_peoples_numba_code():
    @jitclass([("size", numba.int64)])
    class Box:
        def __init__(self, size):
            self.size = size

    made = {}
    exec("def following(n): return n + 1", made)
    assert numba.njit(made["following"])(Box(3).size) == 4


def test_without_the_compiler_it_imports_and_says_why_it_cannot_fit():
    script = "from ladybayes import *; print('imported'); GaussianNB().fit([[1], [2]], [0, 1])"
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    ran = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    assert ran.stdout.strip() == b"imported"
    assert b"SettingError: ladybayes cannot fit or predict while NUMBA_DISABLE_JIT" in ran.stderr
