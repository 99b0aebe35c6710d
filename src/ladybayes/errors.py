"""The errors that bad input raises, and the wording that they share."""

import difflib
from collections.abc import Iterable


class LadybayesError(ValueError):
    """Input that cannot be used. The message names the cause."""


class DataError(LadybayesError):
    """A table, file or label that cannot be read or modelled."""


class SettingError(LadybayesError):
    """A parameter or option with a value that makes no sense."""


class ModelFileError(LadybayesError):
    """A model file that is damaged, foreign or too new."""


class StalePlanWarning(UserWarning):
    """A model has grown far past the rows from which its plan was chosen."""


def listing(values: Iterable[object], most: int = 12) -> str:
    """Quote values for a message, cutting a long list short."""
    quoted = [repr(str(value)) for value in values]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def not_found(what: str, name: object, known: Iterable[object]) -> str:
    """Say that there is no such name, and give the near matches or else the names there are."""
    by_folded = {str(option).casefold(): option for option in known}
    near = difflib.get_close_matches(str(name).casefold(), by_folded)
    if near:
        return (
            f"There is no {what} {str(name)!r}. Did you mean {listing(map(by_folded.get, near))}?"
        )
    return f"There is no {what} {str(name)!r}. The choices are {listing(by_folded.values())}."
