"""The language of a run, and help and usage errors in it."""

import argparse
import ctypes
import locale
import os
import re
import sys
from functools import partial
from typing import Annotated, Any

from typer import Option
from typer.core import TyperCommand, TyperGroup

from ladybayes.i18n import N_, _, current_language

Language = Annotated[
    str | None,
    Option("--lang", metavar="en|zh", help=N_("The language. By default, the locale's.")),
]

_CLAUSE_END = "(?<=[，、；：。])"

# Typer has no catalogue for its own words, so they are found in what it writes.
_TYPER_PHRASES = (
    N_("Usage: {usage}"),
    N_("Arguments:"),
    N_("Options:"),
    N_("Commands:"),
    N_("[required]"),
    N_("[default: {value}]"),
    N_("Show this message and exit."),
    N_("Try {command} for help."),
    N_("Error: {message}"),
    N_("Missing command."),
    N_("Missing option {name}."),
    N_("Missing argument {name}."),
    N_("No such command {name}."),
    N_("No such option: {name}"),
    N_("Did you mean {near}?"),
    N_("(Possible options: {near})"),
    N_("Option {name} requires an argument."),
    N_("Option {name} does not take a value."),
    N_("Got unexpected extra argument(s) {arguments}"),
    N_("Invalid value for {name}: {problem}"),
    N_("Value error, {value} is not one of {choices}"),
    N_("Input should be a valid integer, unable to parse string as an integer"),
    N_("Input should be a valid number, unable to parse string as a number"),
    N_("Input should be greater than or equal to {limit}"),
    N_("Input should be less than or equal to {limit}"),
)


def chosen_language(arguments: list[str]) -> str:
    """Find --lang before the program is built, since its help depends on it."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--lang", nargs="?")
    given: str | None = parser.parse_known_args(arguments)[0].lang
    if given is None:
        return "zh" if _locale_name().startswith("zh") else "en"
    return re.sub(r"[-_].*", "", given.lower())  # zh-CN is zh


def _locale_name() -> str:
    for variable in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):  # in gettext's order
        if name := os.environ.get(variable):
            return name
    if sys.platform == "win32":
        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    return ""


def with_phrases_translated(text: str) -> str:
    for phrase in _TYPER_PHRASES if current_language() != "en" else ():
        pattern = re.escape(phrase).replace(r"\ ", r"\s+")  # help may be wrapped
        pattern = re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.+?)", pattern) + "$" * phrase.endswith("}")
        text = re.sub(pattern, partial(_filled_in, phrase), text, flags=re.MULTILINE | re.DOTALL)
    return text


def _filled_in(phrase: str, found: re.Match[str]) -> str:
    return _(phrase, **found.groupdict())


class _TranslatedHelp:
    params: list[Any]

    def get_help(self, ctx: Any) -> str:
        for parameter in self.params:
            # Lines are wrapped at spaces, which Chinese lacks, so each clause is lent one.
            parameter.help = parameter.help and re.sub(
                f"{_CLAUSE_END}(?=.)", " ", _(parameter.help)
            )
        text = super().get_help(ctx)  # type: ignore[misc]
        return with_phrases_translated(re.sub(f"{_CLAUSE_END} (?! )", "", text))


class Command(_TranslatedHelp, TyperCommand):
    """A command whose help is in the current language."""


class Group(_TranslatedHelp, TyperGroup):
    """The program, with its help in the current language."""
