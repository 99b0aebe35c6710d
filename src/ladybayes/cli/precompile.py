"""Shortening the first fit after installing, which compiles its kernels one after another.

Numba compiles on one thread. So while a command compiles the first kernels that it needs, a second
process, which runs this module, leaves the last ones in the cache.
"""

import atexit
import subprocess
import sys
from subprocess import DEVNULL

import numpy as np

from ladybayes.compiling import on_first_compilation
from ladybayes.planning.boosting import BoostedTable, Booster, Schedule
from ladybayes.planning.cut_columns import CutColumn
from ladybayes.scoring.axes import Bins
from ladybayes.scoring.forms import Lookup
from ladybayes.scoring.lookup_scores import LookupStack
from ladybayes.scoring.softmax import normalise
from ladybayes.threads import thread_count


def share_compiling() -> None:
    """Call this before a fit. It starts no process unless there is something to compile."""
    on_first_compilation[:] = [_start_process] if thread_count() > 1 else []


def _start_process() -> None:
    command = [sys.executable, "-P", "-m", __name__]  # -P keeps the user's folder off the path
    process = subprocess.Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL)
    atexit.register(process.wait)
    atexit.register(process.kill)


def _run_last_kernels() -> None:
    axis, cells, scores = Bins("x", ()), np.zeros((1, 1), np.int32), np.zeros((1, 2, 1))
    booster = Booster(scores[0].T, cells[0], np.ones(1))
    booster.add([BoostedTable([CutColumn(axis, cells[0], np.ones(3))], Schedule(*[1.0] * 6))])
    booster.sweep()
    LookupStack([Lookup((axis,), np.zeros((3, 2)))]).step(cells, scores)()
    normalise(scores[0], np.zeros(2), np.empty((1, 2)))


if __name__ == "__main__":
    _run_last_kernels()
