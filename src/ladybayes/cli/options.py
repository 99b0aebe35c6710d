"""Declaring a command, and the arguments and options that several commands share."""

import dataclasses
import functools
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ladybayes.cli.language import TranslatedHelp
from ladybayes.errors import SettingError
from ladybayes.i18n import N_, _

Function = Callable[..., Any]
Decorator = Callable[[Function], Function]

_OUTPUTS = ("output", "plot", "scorecard", "onnx", "javascript")


def option(names: str, metavar: str | None, help: str, **settings: Any) -> Decorator:
    """`names` are parted by spaces, and may end with the name of the function's parameter."""
    return click.option(*names.split(), metavar=metavar, help=help, show_default=True, **settings)


def flag(names: str, help: str) -> Decorator:
    return option(names, None, help, is_flag=True)


def output_option(metavar: str, help: str, **settings: Any) -> Decorator:
    return option("-o --output", metavar, help, type=Path, **settings)


data_argument = click.argument(
    "data",
    nargs=-1,
    required=True,
    help=N_("CSV, xlsx, Parquet, JSON or another table; a folder; a glob; or - for stdin."),
)
model_argument = click.argument("model_path", metavar="MODEL", type=Path, help=N_("A model file."))
target_option = option("-t --target", "COL", N_("The column to predict."), required=True)
time_option = option(
    "--time", "COL", N_("Train on the earlier rows by this column, and test on the later.")
)
test_option = option(
    "--test", "FILE", N_("Train on all of DATA, and test on this file. Repeatable."), multiple=True
)
json_option = flag("--json as_json", N_("Print JSON."))
lang_option = option(
    "--lang", "en|zh", N_("The language. By default, the locale's."), expose_value=False
)


def option_group(name: str, group: Any, *options: Decorator) -> Decorator:
    """Options that a command takes as one argument, `name`: a dataclass with a field for each."""

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def run(**given: Any) -> Any:
            own = {field.name: given.pop(field.name) for field in dataclasses.fields(group)}
            return function(**given, **{name: group(**own)})

        decorated: Function = run
        for add in reversed(options):
            decorated = add(decorated)
        return decorated

    return decorate


def command(description: str) -> Callable[[Function], click.Command]:
    """Make a function a command that takes --lang, and never writes over a file that it reads."""

    def decorate(function: Function) -> click.Command:
        made = click.command(cls=_Command, help=description, short_help=description)(function)
        lang_option(made)
        return made

    return decorate


class _Command(TranslatedHelp):
    def invoke(self, ctx: click.Context) -> Any:
        for path in filter(None, map(ctx.params.get, _OUTPUTS)):
            _check_output(path, ctx.params)  # better known before long work than after
        return super().invoke(ctx)


def _check_output(path: Path, given: dict[str, Any]) -> None:
    if not path.parent.is_dir():
        raise SettingError(_("There is no folder {folder!r} to write in.", folder=str(path.parent)))
    if not path.is_file():
        return
    from ladybayes.io.sources import matching_files

    patterns = [given.get("model_path"), *given.get("data", ()), *given.get("test", ())]
    inputs = [Path(file) for each in patterns if each for file in matching_files(str(each))]
    if any(path.samefile(each) or each.resolve() in path.resolve().parents for each in inputs):
        raise SettingError(_("{path} is an input. Write the result under another name.", path=path))


def print_result(result: Any, as_json: bool) -> None:
    print(json.dumps(result.to_dict(), ensure_ascii=False, indent=2) if as_json else result)
