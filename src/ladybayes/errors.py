"""The errors that bad input raises, and the wording that they share."""

import difflib
from collections.abc import Iterable

from ladybayes.i18n import _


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


class DriftWarning(UserWarning):
    """A column that matters to a model has plainly moved since it was trained."""


def listing(values: Iterable[object], most: int = 12) -> str:
    """Quote values for a message, cutting a long list short."""
    quoted = [repr(str(value)) for value in values]
    first, more = ", ".join(quoted[:most]), len(quoted) - most
    return _("{first} and {more:,} more", first=first, more=more) if more > 0 else first


def not_found(what: str, name: object, known: Iterable[object]) -> str:
    """Say that there is no such name, and give the near matches or else the names there are."""
    name, by_folded = str(name), {str(option).casefold(): option for option in known}
    if matches := difflib.get_close_matches(name.casefold(), by_folded):
        near = listing(map(by_folded.get, matches))
        return _(
            "There is no {what} {name!r}. Did you mean {near}?", what=what, name=name, near=near
        )
    choices = listing(by_folded.values())
    return _(
        "There is no {what} {name!r}. The choices are {known}.", what=what, name=name, known=choices
    )
