"""What differs between databases beyond their syntax: how a cell of any type is read."""

import sys
from dataclasses import dataclass
from functools import cache

import sqlglot
from sqlglot import exp

from ladybayes.errors import SettingError, not_found
from ladybayes.export.spellings import BOUNDED_NUMERAL, SPACES
from ladybayes.i18n import _

_NUMERAL = f"'^{BOUNDED_NUMERAL}$'"
_SPACE_CODES = [str(ord(space)) for space in SPACES]
_SPACES_IN_HEX = [space.encode().hex() for space in SPACES]
_ANY_SPACES = r"[\t-\r\x1c-\x1f\x85\p{Z}]+"
_END_SPACES = f"'^{_ANY_SPACES}|{_ANY_SPACES}$'"
_END_SPACES_ESCAPED = _END_SPACES.replace("\\", "\\\\")
_END_SPACES_IN_HEX = "'^({0})+|({0})+$'".format("|".join(_SPACES_IN_HEX))
# A moment with no zone is in UTC, whatever the session's zone.
_HAS_ZONE = "CAST(cell AS TEXT) ~ '.*:.*[-+Z].*'"


@dataclass(frozen=True)
class Dialect:
    """`number` to `shown` are templates: SQL in the dialect, about a column called `cell`."""

    name: str
    number: str  # a double, with NULL for NaN
    seconds: str  # since 1970 in UTC, as a double
    text: str  # trimmed, with plain spaces for no-break ones, and compared exactly
    is_numeral: str  # whether such text spells a number
    is_text: str | None = None  # whether it is stored as text, where that is quick to tell
    in_hex: str | None = None  # a text's UTF-8, where the database's own encoding may vary
    shown: str = "CAST(cell AS TEXT)"  # as the database writes it
    normalises: bool = False  # whether `text` is in Unicode's NFC
    greatest: str = "GREATEST"
    fence: str = ""  # ends a subquery that would otherwise be pasted into each of its uses
    has_booleans: bool = True  # or else it stores them as 1 and 0
    refuses_underflow: bool = False
    expands_variables: bool = False  # ${name}, even between quotes
    longest_name: int | None = None  # in bytes; longer ones are cut short
    most_columns: int = sys.maxsize  # in one SELECT

    def reading(self, template: str, cell: exp.Expr) -> exp.Expr:
        """One of the templates, about this cell."""
        return _parsed(template, self.name).transform(
            lambda node: cell.copy() if isinstance(node, exp.Column) else node
        )


_DIALECTS = [
    Dialect(
        "duckdb",
        number="NULLIF(CAST(cell AS DOUBLE), CAST('NaN' AS DOUBLE))",
        seconds=f"""CASE WHEN {_HAS_ZONE} THEN EPOCH(CAST(cell AS TIMESTAMPTZ))
            ELSE EPOCH(CAST(cell AS TIMESTAMP)) END""",
        text=f"""NFC_NORMALIZE(REPLACE(
            REGEXP_REPLACE(CAST(cell AS TEXT), {_END_SPACES}, '', 'g'), CHR(160), ' '))""",
        normalises=True,
        is_numeral=f"REGEXP_MATCHES(cell, {_NUMERAL})",
        is_text="TYPEOF(cell) = 'VARCHAR' OR TYPEOF(cell) LIKE 'ENUM%'",
    ),
    Dialect(
        "postgres",
        # By way of text, since a cast of a boolean is refused even in a branch that is not taken.
        number="""NULLIF(CASE CAST(PG_TYPEOF(cell) AS TEXT)
            WHEN 'boolean' THEN CAST(CAST(cell AS TEXT) = 'true' AS INT)
            WHEN 'real' THEN CAST(CAST(cell AS TEXT) AS REAL)
            ELSE CAST(CAST(cell AS TEXT) AS DOUBLE PRECISION) END, 'NaN')""",
        seconds=f"""CAST(CASE WHEN {_HAS_ZONE} THEN EXTRACT(EPOCH FROM CAST(cell AS TIMESTAMPTZ))
            ELSE EXTRACT(EPOCH FROM CAST(cell AS TIMESTAMP)) END AS DOUBLE PRECISION)""",
        # Other encodings cannot name most spaces, so there they are cut from the bytes of UTF-8.
        text=f"""CASE WHEN GETDATABASEENCODING() = 'UTF8'
            THEN NORMALIZE(REPLACE(BTRIM(CAST(cell AS TEXT),
                (SELECT CONVERT_FROM(DECODE('{"".join(_SPACES_IN_HEX)}', 'hex'), 'UTF8'))),
                CHR(160), ' '))
            ELSE CONVERT_FROM(DECODE(REPLACE(REGEXP_REPLACE(
                ENCODE(CONVERT_TO(CAST(cell AS TEXT), 'UTF8'), 'hex'), {_END_SPACES_IN_HEX}, '', 'g'
                ), 'c2a0', '20'), 'hex'), 'UTF8') END""",
        normalises=True,
        in_hex="ENCODE(CONVERT_TO(cell, 'UTF8'), 'hex')",
        is_numeral=f"cell ~ {_NUMERAL}",
        fence="OFFSET 0",
        refuses_underflow=True,
        longest_name=63,
        most_columns=1664,
    ),
    Dialect(
        "sqlite",
        # A bare cast would read '' and 'NA' as 0.
        number="""CASE WHEN TYPEOF(cell) <> 'text' OR CAST(cell AS REAL) = cell
            THEN CAST(cell AS REAL) END""",
        seconds="ROUND((JULIANDAY(cell) - 2440587.5) * 86400000) / 1000",
        # A cast would keep only 15 digits.
        text=f"""CASE TYPEOF(cell) WHEN 'real' THEN QUOTE(cell)
            ELSE REPLACE(TRIM(cell, CHAR({", ".join(_SPACE_CODES)})), CHAR(160), ' ') END""",
        is_numeral=f"""CAST(cell AS REAL) = cell AND LTRIM(cell, '-') GLOB '[0-9]*'
            AND NOT cell || 'e' GLOB '*.[eE]*' AND NOT LTRIM(cell, '-') GLOB '{"[0-9]" * 16}*'""",
        is_text="TYPEOF(cell) = 'text'",
        greatest="MAX",
        fence="LIMIT -1 OFFSET 0",
        has_booleans=False,
        most_columns=2000,
    ),
    Dialect(
        "mysql",
        number="CASE WHEN CAST(cell AS CHAR) REGEXP '[0-9]' THEN CAST(cell AS DOUBLE) END",
        seconds="TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', cell) / 1e6",
        text=f"""REPLACE(REGEXP_REPLACE(CONVERT(cell USING utf8mb4), {_END_SPACES_ESCAPED}, ''),
            CONVERT(UNHEX('C2A0') USING utf8mb4), ' ') COLLATE utf8mb4_bin""",
        is_numeral=f"cell REGEXP {_NUMERAL}",
        shown="CAST(cell AS CHAR)",
        fence="LIMIT 9223372036854775807",
        has_booleans=False,
        most_columns=4096,
    ),
    Dialect(
        "spark",
        number="NULLIF(CAST(cell AS DOUBLE), CAST('NaN' AS DOUBLE))",
        seconds="UNIX_MICROS(CAST(cell AS TIMESTAMP)) / 1e6",
        text=f"""REPLACE(
            REGEXP_REPLACE(CAST(cell AS STRING), {_END_SPACES_ESCAPED}, ''), CHR(160), ' ')""",
        is_numeral=f"cell RLIKE {_NUMERAL}",
        expands_variables=True,
    ),
    Dialect(
        "bigquery",
        # By way of text, since a boolean cannot be cast to a float.
        number="""CASE LOWER(CAST(cell AS STRING)) WHEN 'true' THEN 1 WHEN 'false' THEN 0
            WHEN 'nan' THEN NULL ELSE CAST(CAST(cell AS STRING) AS FLOAT64) END""",
        seconds="UNIX_MICROS(CAST(cell AS TIMESTAMP)) / 1e6",
        text="NORMALIZE(REPLACE(TRIM(CAST(cell AS STRING)), CHR(160), ' '))",
        normalises=True,
        is_numeral=f"REGEXP_CONTAINS(cell, {_NUMERAL})",
        most_columns=10_000,
    ),
    Dialect(
        "snowflake",
        number="NULLIF(CAST(cell AS DOUBLE), CAST('NaN' AS DOUBLE))",
        seconds="CAST(DATE_PART(EPOCH_MICROSECOND, CAST(cell AS TIMESTAMP_TZ)) AS DOUBLE) / 1e6",
        text=f"""REPLACE(
            TRIM(CAST(cell AS VARCHAR), CHR({") || CHR(".join(_SPACE_CODES)})), CHR(160), ' ')""",
        is_numeral=f"REGEXP_LIKE(cell, {_NUMERAL})",
    ),
]
DIALECTS = {dialect.name: dialect for dialect in _DIALECTS}


def dialect_named(name: str) -> Dialect:
    folded = str(name).lower().replace("postgresql", "postgres")
    if folded not in DIALECTS:
        raise SettingError(not_found(_("SQL dialect"), name, DIALECTS))
    return DIALECTS[folded]


@cache
def _parsed(template: str, dialect: str) -> exp.Expr:
    select = sqlglot.parse_one(f"SELECT {template}", dialect=dialect)
    parsed: exp.Expr = select.expressions[0]
    return parsed
