"""ladybayes export"""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

from typer import Option

from ladybayes.cli.options import ModelPath
from ladybayes.errors import SettingError
from ladybayes.i18n import N_, _


@dataclass(frozen=True)
class SqlOptions:
    sql: Annotated[
        str | None,
        Option(
            metavar="DIALECT",
            help=N_(
                "Write one SELECT for duckdb, postgres, sqlite, mysql, spark, bigquery or "
                "snowflake."
            ),
        ),
    ] = None
    table: Annotated[
        str, Option(metavar="NAME", help=N_("The table that the SQL selects from."))
    ] = "data"
    keep: Annotated[
        list[str] | None,
        Option(metavar="COL", help=N_("A column that the SQL passes through. Repeatable.")),
    ] = None
    reasons: Annotated[
        int,
        Option(metavar="N", help=N_("Have the SQL give N reasons for each row.")),
    ] = 0
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help=N_("The SQL's file. By default, standard output."),
        ),
    ] = None


@dataclass(frozen=True)
class ScaleOptions:
    points: Annotated[
        float, Option(metavar="X", help=N_("The scorecard's score at the odds of --odds."))
    ] = 600
    odds: Annotated[
        float, Option(metavar="X", help=N_("The odds against the positive class at --points."))
    ] = 50
    pdo: Annotated[float, Option(metavar="X", help=N_("The points that double the odds."))] = 20


def export(
    model_path: ModelPath,
    query: SqlOptions,
    scale: ScaleOptions,
    javascript: Annotated[
        Path | None, Option(metavar="FILE", help=N_("Write a JavaScript module."))
    ] = None,
    onnx: Annotated[Path | None, Option(metavar="FILE", help=N_("Write an ONNX model."))] = None,
    scorecard: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help=N_("Write a scorecard: .xlsx, .csv, or .sql in the dialect of --sql."),
        ),
    ] = None,
) -> None:
    card_is_sql = scorecard is not None and scorecard.suffix.lower() == ".sql"
    _check_options(query, [path for path in (javascript, onnx, scorecard) if path], card_is_sql)
    if scorecard is None and scale != ScaleOptions():
        raise SettingError(_("--points, --odds and --pdo go with --scorecard."))

    from ladybayes.storage.file import load

    model, keep = load(model_path), query.keep or ()
    if scorecard:
        from ladybayes.export.scorecard import Scale, write_scorecard

        dialect = query.sql or "duckdb"
        write_scorecard(model, scorecard, Scale(**asdict(scale)), dialect, query.table, keep)
    if query.sql is not None and not card_is_sql:
        from ladybayes.export.sql import to_sql

        select = to_sql(model.scoring, query.sql, query.table, keep, query.reasons)
        _write(f"{select}\n", query.output)
    if onnx:
        from ladybayes.export.onnx import write_onnx

        write_onnx(model.scoring, onnx)
    if javascript:
        from ladybayes.export.javascript import to_javascript

        _write(to_javascript(model.scoring), javascript)


def _check_options(query: SqlOptions, files: list[Path], card_is_sql: bool) -> None:
    if query.sql is None and not files:
        raise SettingError(
            _("Name a format: --sql DIALECT, --javascript FILE, --onnx FILE or --scorecard FILE.")
        )
    if card_is_sql and (query.reasons or query.output):
        raise SettingError(_("A scorecard's SQL takes neither --reasons nor --output."))
    if query.sql is None and not card_is_sql and query != SqlOptions():
        raise SettingError(_("--table, --keep, --reasons and --output go with --sql."))
    paths = [path.resolve() for path in (*files, query.output) if path]
    if len(set(paths)) < len(paths):
        raise SettingError(_("Give each format a file of its own."))


def _write(text: str, path: Path | None) -> None:
    from ladybayes.io.atomic import whole_file

    if path is None:
        print(text, end="")
        return
    with whole_file(path) as file:
        file.write(text.encode())
