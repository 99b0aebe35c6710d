"""JSON Lines, and a JSON array of records."""

import io
import json
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import msgspec
import polars as pl
import pyarrow as pa

from ladybayes.data.strings import one_piece
from ladybayes.errors import DataError
from ladybayes.i18n import _
from ladybayes.io.fragments import Fragment, PendingBatch, RawBatch, batch_rows, line_of, row_of
from ladybayes.io.python_values import spelled_column
from ladybayes.io.records import Block
from ladybayes.io.text import TextFile

_Schema = Mapping[str, type[pl.DataType]]
_CONSTANTS = {"NaN": None, "Infinity": float("inf"), "-Infinity": -float("inf")}
_TYPES = {int: pl.Int64, float: pl.Float64, type(None): pl.Null}


class JsonFile(Fragment):
    """An absent key is a missing cell. A column of anything but numbers is spelled out as text."""

    def __init__(self, text: TextFile) -> None:
        self.name, self.size = text.name, text.size
        self._is_array = text.start.startswith("[")
        self._text = TextFile(_as_lines(text), text.name, "utf-8") if self._is_array else text
        # A key, or another type under it, may first appear on the last line.
        found: dict[str, set[object]] = {}
        for block, types in self._text.scanned(self._types_in, multiple=1 / 16):
            if new := {key for key, _dtype in types} - found.keys():
                found |= {key: set() for key in self._in_order(new, block)}
            for key, dtype in types:
                found[key].add(dtype if isinstance(dtype, type) else type(dtype))
        self._schema = {key: _common(dtypes - {pl.Null}) for key, dtypes in found.items()}
        self._booleans = {key for key in found if found[key] - {pl.Null} == {pl.Boolean}}
        self.names = list(self._schema)
        if not self.names:
            raise DataError(_("{file} is empty.", file=self.name))

    def batches(self) -> Iterator[PendingBatch]:
        for block in self._text.short_blocks(batch_rows(len(self.names))):
            yield PendingBatch(partial(self._parse, block), block.done)

    def _in_order(self, keys: set[str], block: Block) -> list[str]:
        """As they first appear. Polars gives those of a long record in a random order."""
        seen: dict[str, None] = {}
        for number, line in _lines(block):
            seen |= dict.fromkeys(key for key in self._record(line, number) if key in keys)
            if len(seen) == len(keys):
                break
        return list(seen)

    def _types_in(self, block: Block) -> list[tuple[str, object]]:
        try:
            schema = pl.scan_ndjson(block.data, infer_schema_length=None).collect_schema()
        except pl.exceptions.PolarsError:  # a bad line, NaN, or nested values of mixed types
            cells = (cell for record in self._records(block) for cell in record.items())
            return [(key, _type_of(value)) for key, value in cells]
        return list(schema.items())

    def _parse(self, block: Block, positions: Sequence[int]) -> RawBatch:
        names = {position: self.names[position] for position in positions}
        place_of = partial(self._place_of, block)
        try:
            frame = _read(block, names, self._schema)
        except pl.exceptions.PolarsError:  # a bad line, or NaN or Infinity as Python writes them
            records = self._records(block)
            stored = {p: [_flat(each.get(name)) for each in records] for p, name in names.items()}
            columns = [_column(stored[p], self._schema[names[p]]) for p in positions]
            return RawBatch(columns, place_of, stored)

        truths = [position for position, name in names.items() if name in self._booleans]
        stored = {position: (frame[str(position)] == "true").to_list() for position in truths}
        # Spelled out among texts, the number 1.234 could be misread under a decimal comma.
        has_decimals = frame.select(pl.col(pl.String).str.contains(r"^-?\d+\.\d+$").any())
        if mixed := {int(x.name): names[int(x.name)] for x in has_decimals if x.item()}:
            numbers = _read(block, mixed, dict.fromkeys(self.names, pl.Float64), ignore_errors=True)
            stored |= {int(column.name): column.to_list() for column in numbers if column.count()}
        return RawBatch([one_piece(frame[str(p)].to_arrow()) for p in positions], place_of, stored)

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
        line = list(_lines(block))[row][0]
        return row_of(self.name, 0, line - 1) if self._is_array else line_of(self.name, line)


def _read(block: Block, names: dict[int, str], schema: _Schema, **options: Any) -> pl.DataFrame:
    """Name the columns by position, since Polars takes some keys, such as *, for patterns."""
    frame = pl.read_ndjson(
        block.data, schema={key: schema[key] for key in names.values()}, **options
    )
    frame.columns = list(map(str, names))
    return frame


def _as_lines(text: TextFile) -> bytes:
    """Put each record of an array on a line of its own. No JSON string holds a raw control code."""
    source = text.whole()
    try:
        try:
            records = msgspec.json.decode(source, type=list[msgspec.Raw])
        except msgspec.DecodeError:  # NaN or Infinity, as Python writes them
            records = [msgspec.Raw(json.dumps(record)) for record in json.loads(source)]
    except (ValueError, RecursionError) as error:
        raise DataError(
            _("{file} is not valid JSON: {error}", file=text.name, error=error)
        ) from None
    joined = b"\0".join([*records, b""])
    return joined.replace(b"\r", b"").replace(b"\n", b"").replace(b"\0", b"\n")


def _type_of(value: object) -> type[pl.DataType]:
    is_too_long = type(value) is int and value.bit_length() > 63
    return pl.String if is_too_long else _TYPES.get(type(value), pl.String)


def _column(values: Sequence[object], dtype: type[pl.DataType]) -> pa.Array:
    """By the type of the whole file's column, and not of these cells."""
    if dtype is pl.String:
        return spelled_column(values)
    return one_piece(pl.Series(values=values, dtype=dtype, strict=False).to_arrow())


def _common(dtypes: set[object]) -> type[pl.DataType]:
    if dtypes and dtypes <= {pl.Int64, pl.Float64}:
        return pl.Float64 if pl.Float64 in dtypes else pl.Int64
    return pl.String


def _flat(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value


def _lines(block: Block) -> Iterator[tuple[int, bytes]]:
    numbered = enumerate(io.BytesIO(block.data), block.line)
    return ((number, line) for number, line in numbered if line.strip())
