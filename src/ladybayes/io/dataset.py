"""Any number of files as one table: which columns are read, and the batches yet to be parsed."""

import weakref
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import pyarrow as pa

from ladybayes.io.fragments import PendingBatch, name_key
from ladybayes.io.options import ReadOptions
from ladybayes.io.sources import Source, open_fragments

BatchId = tuple[int, int]
"""Which file a batch is from, and which batch of that file it is."""


class Dataset:
    """Fragments whose columns are matched by name. It knows nothing of what their cells mean.

    With `like`, only those columns are read; with `may_lack`, only those of them that are there.
    `order` names the columns of a file that has just so many, and no header or none of `like`.
    """

    _begun: Iterator[PendingBatch] | None = None  # the first file's batches, the first one parsed

    def __init__(
        self,
        source: Source,
        options: ReadOptions,
        like: Collection[str] | None,
        order: Sequence[str],
        may_lack: bool,
    ) -> None:
        self.fragments = open_fragments(
            source,
            options,
            {name_key(name) for name in like or ()},
            lambda path: weakref.finalize(self, path.unlink, missing_ok=True),
        )
        for fragment in self.fragments:
            # Without the target, a headerless file's later columns have other numbers.
            is_shifted = options.no_header and set(fragment.names) != set(order)
            if (
                like
                and len(fragment.names) == len(order)
                and (is_shifted or not any(map(fragment.has, like)))
            ):
                fragment.rename(order)
        self.name, self.header = self.fragments[0].name, self.fragments[0].header
        self.names = self.header if like is None else list(like)
        if may_lack:
            self.names = list(filter(self.fragments[0].has, self.names))
        self._unnamed = set(self.header) - set(self.fragments[0].names)
        self.kept: list[str] = []
        self._positions = [fragment.positions(self.names) for fragment in self.fragments]
        for fragment in self.fragments[1:] if like is None else ():
            self.fragments[0].positions([name for name in fragment.names if name])

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_begun": None}

    def find(self, name: str) -> str:
        """Return the input's own spelling of a column's name."""
        return self.header[self.fragments[0].positions([name])[0]]

    def keep(self, names: Sequence[str]) -> None:
        """Have each batch carry these columns untouched."""
        if names:
            self._begun = None
        self.kept = list(names)
        self._positions = [fragment.positions([*self.names, *names]) for fragment in self.fragments]

    def keep_all(self) -> None:
        """Keep every column, but for an empty one that a separator at the end of each line left."""
        first = self.fragments[0]
        is_padding = not first.names[-1] and not len(
            next(first.batches()).parse([len(first.names) - 1]).columns[0].drop_null()
        )
        self.keep(self.header[:-1] if is_padding else self.header)

    def keep_others(self) -> None:
        """Keep every column that is not read, has a name to itself, and is in all the files."""
        read = set(self._positions[0])
        others = [name for n, name in enumerate(self.fragments[0].names) if name and n not in read]
        self.keep(
            [name for name in others if all(fragment.has(name) for fragment in self.fragments)]
        )

    def place_of(self, number: BatchId, row: int) -> str:
        """Say where a row is, after its batch is gone."""
        pending = next(islice(self.fragments[number[0]].batches(), number[1], None))
        return pending.parse([0]).place_of(row)

    def _begin(self) -> tuple[dict[str, pa.Array], bool]:
        """Return the first batch's columns, and whether it is the only batch.

        The first pass goes on from here, so that nothing is read or parsed twice.
        """
        rest = self.fragments[0].batches()
        first = next(rest)
        raw = first.parse(self._positions[0] or [0])
        second = [] if first.has_more else list(islice(rest, 1))
        if not raw.footer:  # which may yet be asked for
            self._begun = chain([first.parsed_by(lambda: raw)], second, rest)
        is_all = not (first.has_more or second or self.fragments[1:])
        return dict(zip(self.names, raw.columns, strict=False)), is_all

    def _pending_batches(
        self, share: tuple[int, int] = (0, 1)
    ) -> Iterator[tuple[BatchId, PendingBatch]]:
        mine, shares = share
        begun, self._begun = self._begun, None
        by_file = len(self.fragments) >= shares
        for file, fragment in enumerate(self.fragments):
            if not by_file or file % shares == mine:
                batches = begun if begun and not file else fragment.batches()
                for number, pending in enumerate(batches):
                    if by_file or (file + number) % shares == mine:
                        yield (file, number), pending

    def _columns_of(
        self, file: int, pending: PendingBatch, names: Sequence[str]
    ) -> dict[str, pa.Array]:
        columns = pending.parse(self.fragments[file].positions(names) or [0]).columns
        return dict(zip(names, columns, strict=False))
