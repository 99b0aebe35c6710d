"""ladybayes export"""

from pathlib import Path

from click import get_current_context
from click.core import ParameterSource

from ladybayes.cli.model_settings import Texts
from ladybayes.cli.options import command, model_argument, option, output_option
from ladybayes.errors import SettingError
from ladybayes.i18n import N_, _


@command(N_("Write a model as SQL, JavaScript, ONNX or a scorecard."))
@model_argument
@option("--javascript", "FILE", N_("Write a JavaScript module."), type=Path)
@option("--onnx", "FILE", N_("Write an ONNX model."), type=Path)
@option(
    "--scorecard",
    "FILE",
    N_("Write a scorecard: .xlsx, .csv, or .sql in the dialect of --sql."),
    type=Path,
)
@option(
    "--sql",
    "DIALECT",
    N_("Write one SELECT for duckdb, postgres, sqlite, mysql, spark, bigquery or snowflake."),
)
@option("--table", "NAME", N_("The table that the SQL selects from."), default="data")
@option("--keep", "COL", N_("A column that the SQL passes through. Repeatable."), multiple=True)
@option("--reasons", "N", N_("Have the SQL give N reasons for each row."), default=0)
@output_option("FILE", N_("The SQL's file. By default, standard output."))
@option(
    "--points", "X", N_("The scorecard's score at the odds of --odds."), type=float, default=600
)
@option(
    "--odds", "X", N_("The odds against the positive class at --points."), type=float, default=50
)
@option("--pdo", "X", N_("The points that double the odds."), type=float, default=20)
def export(
    model_path: Path,
    javascript: Path | None,
    onnx: Path | None,
    scorecard: Path | None,
    sql: str | None,
    table: str,
    keep: Texts,
    reasons: int,
    output: Path | None,
    **scale: float,
) -> None:
    card_is_sql = scorecard is not None and scorecard.suffix.lower() == ".sql"
    _check_options(card_is_sql)
    paths = [path.resolve() for path in (javascript, onnx, scorecard, output) if path]
    if len(set(paths)) < len(paths):
        raise SettingError(_("Give each format a file of its own."))

    from ladybayes.storage.file import load

    model = load(model_path)
    if scorecard:
        from ladybayes.export.scorecard import Scale, write_scorecard

        write_scorecard(model, scorecard, Scale(**scale), sql or "duckdb", table, keep)
    if sql is not None and not card_is_sql:
        from ladybayes.export.sql import to_sql

        _write(to_sql(model.scoring, sql, table, keep, reasons) + "\n", output)
    if onnx:
        from ladybayes.export.onnx import write_onnx

        write_onnx(model.scoring, onnx)
    if javascript:
        from ladybayes.export.javascript import to_javascript

        _write(to_javascript(model.scoring), javascript)


def _check_options(card_is_sql: bool) -> None:
    """Refuse an option that would have no effect."""
    context = get_current_context()
    given = {
        name
        for name in context.params
        if context.get_parameter_source(name) is ParameterSource.COMMANDLINE
    }
    if not given & {"sql", "javascript", "onnx", "scorecard"}:
        raise SettingError(
            _("Name a format: --sql DIALECT, --javascript FILE, --onnx FILE or --scorecard FILE.")
        )
    if card_is_sql and given & {"reasons", "output"}:
        raise SettingError(_("A scorecard's SQL takes neither --reasons nor --output."))
    if "sql" not in given and not card_is_sql and given & {"table", "keep", "reasons", "output"}:
        raise SettingError(_("--table, --keep, --reasons and --output go with --sql."))
    if "scorecard" not in given and given & {"points", "odds", "pdo"}:
        raise SettingError(_("--points, --odds and --pdo go with --scorecard."))


def _write(text: str, path: Path | None) -> None:
    from ladybayes.io.atomic import whole_file

    if path is None:
        print(text, end="")
        return
    with whole_file(path) as file:
        file.write(text.encode())
