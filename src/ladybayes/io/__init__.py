"""Reading and writing files.

Names are loaded on first use, so that `atomic` and `options` cost no heavy import.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ladybayes.io.atomic import whole_file
    from ladybayes.io.frames import read_table
    from ladybayes.io.options import ReadOptions
    from ladybayes.io.reader import TableReader
    from ladybayes.io.writing import write_frames

__all__ = ["ReadOptions", "TableReader", "read_table", "whole_file", "write_frames"]

_HOMES = {
    "ReadOptions": "options",
    "TableReader": "reader",
    "read_table": "frames",
    "whole_file": "atomic",
    "write_frames": "writing",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
