"""ladybayes export"""

from pathlib import Path
from typing import Annotated

from typer import Option

from ladybayes.cli.options import ModelPath
from ladybayes.errors import SettingError
from ladybayes.i18n import N_, _


def export(
    model_path: ModelPath,
    javascript: Annotated[
        Path | None, Option(metavar="FILE", help=N_("Write a JavaScript module."))
    ] = None,
    onnx: Annotated[Path | None, Option(metavar="FILE", help=N_("Write an ONNX model."))] = None,
    sql: Annotated[
        str | None,
        Option(
            metavar="DIALECT",
            help=N_(
                "Write one SELECT for duckdb, postgres, sqlite, mysql, spark, bigquery or "
                "snowflake."
            ),
        ),
    ] = None,
    table: Annotated[
        str, Option(metavar="NAME", help=N_("The table that the SQL selects from."))
    ] = "data",
    keep: Annotated[
        list[str] | None,
        Option(metavar="COL", help=N_("A column that the SQL passes through. Repeatable.")),
    ] = None,
    reasons: Annotated[
        int,
        Option(metavar="N", min=0, max=100, help=N_("Have the SQL give N reasons for each row.")),
    ] = 0,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help=N_("The SQL's file. By default, standard output."),
        ),
    ] = None,
) -> None:
    if sql is None and not (javascript or onnx):
        raise SettingError(_("Name a format: --sql DIALECT, --javascript FILE or --onnx FILE."))
    if sql is None and (table != "data" or keep or reasons or output):
        raise SettingError(_("--table, --keep, --reasons and --output go with --sql."))
    paths = [path.resolve() for path in (javascript, onnx, output) if path]
    if len(set(paths)) < len(paths):
        raise SettingError(_("Give each format a file of its own."))

    from ladybayes.storage.file import load

    model = load(model_path).scoring
    if sql is not None:
        from ladybayes.export.sql import to_sql

        _write(to_sql(model, sql, table, keep or (), reasons) + "\n", output)
    if onnx:
        from ladybayes.export.onnx import write_onnx

        write_onnx(model, onnx)
    if javascript:
        from ladybayes.export.javascript import to_javascript

        _write(to_javascript(model), javascript)


def _write(text: str, path: Path | None) -> None:
    from ladybayes.io.atomic import whole_file

    if path is None:
        print(text, end="")
        return
    with whole_file(path) as file:
        file.write(text.encode())
