"""JSON Lines, and a JSON array of records."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec
import polars as pl

from ladybayes.data.strings import one_piece
from ladybayes.errors import DataError
from ladybayes.i18n import _
from ladybayes.io.fragments import Fragment, PendingBatch, RawBatch, line_of, row_of
from ladybayes.io.python_values import typed_column
from ladybayes.io.records import Block, count_lines
from ladybayes.io.structured import batch_rows
from ladybayes.io.text import TextFile

_CONSTANTS = {"NaN": None, "Infinity": float("inf"), "-Infinity": -float("inf")}
_TYPES = {int: pl.Int64, float: pl.Float64, type(None): pl.Null}


class JsonFile(Fragment):
    """An absent key is a missing cell. A column of anything but numbers is spelled out as text."""

    def __init__(self, text: TextFile) -> None:
        self.name, self.size = text.name, text.size
        self._is_array = text.start.startswith("[")
        self._text = TextFile(_as_lines(text), text.name, "utf-8") if self._is_array else text
        # A key, or another type under it, may first appear on the last line.
        found: dict[str, set[object]] = defaultdict(set)
        for block in self._text.line_blocks():
            for key, dtype in self._types_in(block):
                found[key].add(dtype if isinstance(dtype, type) else type(dtype))
        self._schema = {key: _common(dtypes - {pl.Null}) for key, dtypes in found.items()}
        self._booleans = {key for key in found if found[key] - {pl.Null} == {pl.Boolean}}
        self.names = list(self._schema)
        if not self.names:
            raise DataError(_("{file} is empty.", file=self.name))

    def batches(self) -> Iterator[PendingBatch]:
        step = batch_rows(len(self.names))
        for block in self._text.line_blocks():
            if count_lines(block.data) <= step:
                yield PendingBatch(partial(self._parse, block), block.done)
                continue
            lines = block.data.split(b"\n")[:-1]
            for start in range(0, len(lines), step):
                some = Block(b"\n".join([*lines[start : start + step], b""]), block.line + start)
                yield PendingBatch(partial(self._parse, some), block.done)

    def _types_in(self, block: Block) -> list[tuple[str, object]]:
        try:
            schema = pl.scan_ndjson(block.data, infer_schema_length=None).collect_schema()
        except pl.exceptions.PolarsError:  # a bad line, NaN, or nested values of mixed types
            cells = (cell for record in self._records(block) for cell in record.items())
            return [(key, _TYPES.get(type(value), pl.String)) for key, value in cells]
        return list(schema.items())

    def _parse(self, block: Block, positions: Sequence[int]) -> RawBatch:
        names = {position: self.names[position] for position in positions}
        place_of = partial(self._place_of, block)
        frame = _read(block, {name: self._schema[name] for name in names.values()})
        if frame is None:
            records = self._records(block)
            stored = {p: [_flat(each.get(name)) for each in records] for p, name in names.items()}
            return RawBatch([typed_column(stored[p]) for p in positions], place_of, stored)

        # Spelled out, the number 1.234 could be misread under a decimal comma.
        mixed = {
            position: name
            for position, name in names.items()
            if self._schema[name] is pl.String and frame[name].str.contains(r"^-?\d+\.\d+$").any()
        }
        stored = {}
        if mixed:
            schema = dict.fromkeys(mixed.values(), pl.Float64)
            numbers = pl.read_ndjson(block.data, schema=schema, ignore_errors=True)
            stored = {
                p: numbers[name].to_list() for p, name in mixed.items() if numbers[name].count()
            }
        stored |= {
            p: (frame[n] == "true").to_list() for p, n in names.items() if n in self._booleans
        }
        # Arrow takes no name with a NUL in it.
        columns = [one_piece(frame[names[p]].alias("").to_arrow()) for p in positions]
        return RawBatch(columns, place_of, stored)

    def _records(self, block: Block) -> list[dict[str, Any]]:
        return [self._record(line, number) for number, line in _lines(block)]

    def _record(self, line: bytes, number: int) -> dict[str, Any]:
        try:
            if isinstance(found := json.loads(line, parse_constant=_CONSTANTS.get), dict):
                if b"\\ud" in line.lower():
                    json.dumps(found, ensure_ascii=False).encode()  # half a surrogate pair fails
                return found
        except (ValueError, RecursionError):
            pass
        raise DataError(
            _(
                "Line {line:,} of {file} is not a JSON object. A table in JSON is an array of "
                "objects, or has one object on each line.",
                line=number,
                file=self.name,
            )
        )

    def _place_of(self, block: Block, row: int) -> str:
        line = _lines(block)[row][0]
        return row_of(self.name, 0, line - 1) if self._is_array else line_of(self.name, line)


def _read(block: Block, schema: dict[str, type[pl.DataType]]) -> pl.DataFrame | None:
    """Polars cannot read NaN or Infinity as Python writes them, or a key like its own patterns."""
    if not any(re.fullmatch(r"\*|\^.*\$", key) for key in schema):
        with suppress(pl.exceptions.PolarsError):
            return pl.read_ndjson(block.data, schema=schema)
    return None


def _as_lines(text: TextFile) -> bytes:
    """Put each record of an array on a line of its own. No JSON string holds a raw line end."""
    source = text.whole()
    try:
        try:
            records = list(map(bytes, msgspec.json.decode(source, type=list[msgspec.Raw])))
        except msgspec.DecodeError:  # NaN or Infinity, as Python writes them
            records = [json.dumps(record).encode() for record in json.loads(source)]
    except (ValueError, RecursionError) as error:
        raise DataError(
            _("{file} is not valid JSON: {error}", file=text.name, error=error)
        ) from None
    return b"\n".join(record.translate(None, b"\r\n") for record in records)


def _common(dtypes: set[object]) -> type[pl.DataType]:
    if dtypes and dtypes <= {pl.Int64, pl.Float64}:
        return pl.Float64 if pl.Float64 in dtypes else pl.Int64
    return pl.String


def _flat(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value


def _lines(block: Block) -> list[tuple[int, bytes]]:
    numbered = enumerate(block.data.split(b"\n"), block.line)
    return [(number, line) for number, line in numbered if line.strip()]
