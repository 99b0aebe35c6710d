"""Parsed batches, put aside on disk so that a second pass need not parse them again."""

import pickle
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from typing import Generic, Self, TypeVar

Item = TypeVar("Item")

MOST_BYTES = 8 << 30


class SpillFile(Generic[Item]):
    """Items in a private temporary file that has no name, and so outlives no process.

    It is only a short cut: with too little room it gives up, and `is_whole` turns false.
    """

    def __init__(self) -> None:
        self.is_whole = False
        self.n_items = 0

    def __enter__(self) -> Self:
        with suppress(OSError):
            self._room = min(MOST_BYTES, shutil.disk_usage(tempfile.gettempdir()).free // 4)
            self._file = tempfile.TemporaryFile()
            self.is_whole = True
        return self

    def __exit__(self, *_: object) -> None:
        self._give_up()

    def put(self, item: Item) -> None:
        if self.is_whole:
            try:
                pickle.dump(item, self._file, protocol=5)
                self.n_items += 1
                if self._file.tell() > self._room:
                    self._give_up()
            except OSError:
                self._give_up()

    def __iter__(self) -> Iterator[Item]:
        self._file.seek(0)
        for _ in range(self.n_items):
            yield pickle.load(self._file)

    def _give_up(self) -> None:
        if self.is_whole:
            self.is_whole = False
            with suppress(OSError):
                self._file.close()
