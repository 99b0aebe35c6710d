"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ladybayes.cli.language import Language
from ladybayes.errors import SettingError
from ladybayes.i18n import N_, _

Data = Annotated[
    list[str],
    Argument(
        metavar="DATA...",
        help=N_("CSV, xlsx, Parquet, JSON or another table; a folder; a glob; or - for stdin."),
    ),
]
ModelPath = Annotated[Path, Argument(metavar="MODEL", help=N_("A model file."))]
Target = Annotated[str, Option("--target", "-t", metavar="COL", help=N_("The column to predict."))]
AsJson = Annotated[bool, Option("--json", help=N_("Print JSON."))]

_OUTPUTS = ("output", "plot", "scorecard", "onnx", "javascript")


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Offer the fields of each dataclass parameter as the command's own options, and --lang."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {n: p.annotation for n, p in own.items() if is_dataclass(p.annotation)}
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @functools.wraps(command)
    def run(lang: str | None, **given: Any) -> None:
        _protect_inputs(given)
        for name, group in groups.items():
            given[name] = group(**{member: given.pop(member) for member in members[name]})
        command(**given)

    parameters = [parameter for name, parameter in own.items() if name not in groups]
    parameters += [parameter for group in members.values() for parameter in group.values()]
    parameters.append(
        inspect.Parameter("lang", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Language)
    )
    flat = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    vars(run)["__signature__"] = inspect.Signature(flat)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return run


def _protect_inputs(given: dict[str, Any]) -> None:
    """Refuse to write any command's output over a file that it reads."""
    outputs = [
        path
        for name, path in given.items()
        if name in _OUTPUTS and isinstance(path, Path) and path.is_file()
    ]
    if not outputs:
        return
    from ladybayes.io.sources import matching_files

    patterns = [given.get("model_path"), *given.get("data", ()), *(given.get("test") or ())]
    inputs = [file for pattern in patterns if pattern for file in matching_files(str(pattern))]
    for path in outputs:
        folders = [folder for folder in map(Path, inputs) if folder.is_dir()]
        if any(map(path.samefile, inputs)) or any(
            folder.resolve() in path.resolve().parents for folder in folders
        ):
            raise SettingError(
                _("{path} is an input. Write the result under another name.", path=path)
            )


def assignments(option: str, texts: list[str] | None, form: str) -> dict[str, str]:
    """Read repeated NAME=VALUE options, of which the value is plain and the name may hold =."""
    pairs = {}
    for text in texts or ():
        name, equals, value = text.replace("＝", "=").rpartition("=")
        if not equals:
            raise SettingError(
                _("{option} takes {form}, not {text!r}.", option=option, form=form, text=text)
            )
        pairs[name.strip()] = value.strip()
    return pairs


def number(option: str, text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise SettingError(
            _("{option} needs a number, not {text!r}.", option=option, text=text)
        ) from None
