"""What differs between databases beyond their syntax: how a cell of any type is read."""

import sys
from dataclasses import dataclass
from functools import cache

import sqlglot
from sqlglot import exp

from ladybayes.errors import SettingError, not_found

# Bounded, so that the cast that follows a match cannot overflow.
_DECIMAL = "'^-?((0|[1-9][0-9]{0,39})[.][0-9]{1,40}|[0-9]([.][0-9]+)?[eE][-+]?[0-2]?[0-9]{1,2})$'"
_SPACES = "' ' || CHR(9) || CHR(10) || CHR(13) || CHR(160) || CHR(12288)"
_END_SPACES = r"'^[\\s\\p{Z}]+|[\\s\\p{Z}]+$'"
# A moment with no zone is in UTC, whatever the session's zone.
_HAS_ZONE = "CAST(cell AS TEXT) ~ '.*:.*[-+Z].*'"


@dataclass(frozen=True)
class Dialect:
    """The four fields after the name are SQL, in the dialect, about a column called `cell`."""

    name: str
    number: str  # a double, with NULL for NaN
    seconds: str  # since 1970 in UTC, as a double
    text: str  # trimmed, and compared exactly
    is_decimal: str  # whether such text spells a number with a point or an exponent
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
        text=f"TRIM(CAST(cell AS TEXT), {_SPACES})",
        is_decimal=f"REGEXP_MATCHES(cell, {_DECIMAL})",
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
        text=f"BTRIM(CAST(cell AS TEXT), {_SPACES})",
        is_decimal=f"cell ~ {_DECIMAL}",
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
        text="""CASE TYPEOF(cell) WHEN 'real' THEN QUOTE(cell)
            ELSE TRIM(cell, CHAR(32, 9, 10, 13, 160, 12288)) END""",
        is_decimal="""CAST(cell AS REAL) = cell AND LTRIM(cell, '-') GLOB '[0-9]*[.e][-+0-9]*'
            AND NOT LTRIM(cell, '-') GLOB '0[0-9]*'""",
        greatest="MAX",
        fence="LIMIT -1 OFFSET 0",
        has_booleans=False,
        most_columns=2000,
    ),
    Dialect(
        "mysql",
        number="CASE WHEN CAST(cell AS CHAR) REGEXP '[0-9]' THEN CAST(cell AS DOUBLE) END",
        seconds="TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', cell) / 1e6",
        text=f"REGEXP_REPLACE(CONVERT(cell USING utf8mb4), {_END_SPACES}, '') COLLATE utf8mb4_bin",
        is_decimal=f"cell REGEXP {_DECIMAL}",
        fence="LIMIT 9223372036854775807",
        has_booleans=False,
        most_columns=4096,
    ),
    Dialect(
        "spark",
        number="NULLIF(CAST(cell AS DOUBLE), CAST('NaN' AS DOUBLE))",
        seconds="UNIX_MICROS(CAST(cell AS TIMESTAMP)) / 1e6",
        text=f"REGEXP_REPLACE(CAST(cell AS STRING), {_END_SPACES}, '')",
        is_decimal=f"cell RLIKE {_DECIMAL}",
        expands_variables=True,
    ),
    Dialect(
        "bigquery",
        # By way of text, since a boolean cannot be cast to a float.
        number="""CASE LOWER(CAST(cell AS STRING)) WHEN 'true' THEN 1 WHEN 'false' THEN 0
            WHEN 'nan' THEN NULL ELSE CAST(CAST(cell AS STRING) AS FLOAT64) END""",
        seconds="UNIX_MICROS(CAST(cell AS TIMESTAMP)) / 1e6",
        text="TRIM(CAST(cell AS STRING))",
        is_decimal=f"REGEXP_CONTAINS(cell, {_DECIMAL})",
        most_columns=10_000,
    ),
    Dialect(
        "snowflake",
        number="NULLIF(CAST(cell AS DOUBLE), CAST('NaN' AS DOUBLE))",
        seconds="CAST(DATE_PART(EPOCH_MICROSECOND, CAST(cell AS TIMESTAMP_TZ)) AS DOUBLE) / 1e6",
        text=f"TRIM(CAST(cell AS VARCHAR), {_SPACES})",
        is_decimal=f"REGEXP_LIKE(cell, {_DECIMAL})",
    ),
]
DIALECTS = {dialect.name: dialect for dialect in _DIALECTS}


def dialect_named(name: str) -> Dialect:
    folded = str(name).lower().replace("postgresql", "postgres")
    if folded not in DIALECTS:
        raise SettingError(not_found("SQL dialect", name, DIALECTS))
    return DIALECTS[folded]


@cache
def _parsed(template: str, dialect: str) -> exp.Expr:
    return sqlglot.parse_one(template, dialect=dialect)
