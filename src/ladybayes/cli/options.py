"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ladybayes.errors import SettingError

Data = Annotated[
    list[str],
    Argument(
        metavar="DATA...",
        help="CSV, TSV, their .gz forms, xlsx, Parquet or JSON Lines; a glob; or - for stdin.",
    ),
]
ModelPath = Annotated[Path, Argument(metavar="MODEL", help="A model file.")]
Target = Annotated[str, Option("--target", "-t", metavar="COL", help="The column to predict.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Offer the fields of each parameter that is a dataclass as options of the command itself."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {n: p.annotation for n, p in own.items() if is_dataclass(p.annotation)}
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @functools.wraps(command)
    def run(**given: Any) -> None:
        _protect_inputs(given)
        for name, group in groups.items():
            given[name] = group(**{member: given.pop(member) for member in members[name]})
        command(**given)

    parameters = [parameter for name, parameter in own.items() if name not in groups]
    parameters += [parameter for group in members.values() for parameter in group.values()]
    flat = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    vars(run)["__signature__"] = inspect.Signature(flat)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return run


def _protect_inputs(given: dict[str, Any]) -> None:
    """Refuse to write any command's output over a file that it reads."""
    output = given.get("output") or given.get("plot")
    if output is None or not output.is_file():
        return
    from ladybayes.io.sources import matching_files

    names = [str(given.get("model_path", "")), *given.get("data", ())]
    if any(output.samefile(file) for name in names for file in matching_files(name)):
        raise SettingError(f"{output} is an input. Write the result under another name.")


def assignments(option: str, texts: list[str] | None, form: str) -> dict[str, str]:
    """Read repeated NAME=VALUE options, of which the value is plain and the name may hold =."""
    pairs = {}
    for text in texts or ():
        name, equals, value = text.replace("＝", "=").rpartition("=")
        if not equals:
            raise SettingError(f"{option} takes {form}, not {text!r}.")
        pairs[name.strip()] = value.strip()
    return pairs


def number(option: str, text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise SettingError(f"{option} needs a number, not {text!r}.") from None
