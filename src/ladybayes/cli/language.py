"""The language of a run, and help and usage errors in it."""

import argparse
import ctypes
import locale
import os
import re
import sys
from collections.abc import Iterable
from functools import partial
from typing import Any

import click

from ladybayes.i18n import N_, _, current_language

_CLAUSE_END = "(?<=[，、；：。])"

# Click reads only the process's one gettext domain, so its words are found in what it writes.
_CLICK_PHRASES = (
    N_("Usage: {usage}"),
    N_("Positional arguments:"),
    N_("Options:"),
    N_("Commands:"),
    N_("[required]"),
    N_("[default: {value}]"),
    N_("Try {command} for help."),
    N_("Error: {message}"),
    N_("Missing command."),
    N_("Missing option {name}."),
    N_("Missing argument '{name}'."),
    N_("No such command {name}."),
    N_("No such option {name}."),
    N_("(Did you mean one of: {near}?)"),
    N_("Did you mean {near}?"),
    N_("Option {name} requires an argument."),
    N_("Option {name} does not take a value."),
    N_("Got unexpected extra argument ({arguments})"),
    N_("Got unexpected extra arguments ({arguments})"),
    N_("Invalid value for {name}: {problem}"),
    N_("is not a valid integer range."),
    N_("is not a valid integer."),
    N_("is not a valid float."),
    N_("is not in the range {range}."),
    N_("is not one of {choices}."),
    N_("is not '{choice}'."),
    N_("Show this message and exit."),
)


def chosen_language(arguments: list[str]) -> str:
    """Find --lang before Click parses anything, since its help and errors depend on it."""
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
    for phrase in _CLICK_PHRASES if current_language() != "en" else ():
        pattern = re.escape(phrase).replace(r"\ ", r"\s+")  # help may be wrapped
        pattern = re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.+?)", pattern) + "$" * phrase.endswith("}")
        text = re.sub(pattern, partial(_filled_in, phrase), text, flags=re.MULTILINE | re.DOTALL)
    return text


def _filled_in(phrase: str, found: re.Match[str]) -> str:
    return _(phrase, **found.groupdict())


class TranslatedHelp(click.Command):
    """Writes its help in the current language."""

    def get_help(self, ctx: click.Context) -> str:
        # Click wraps by counting characters, and a Chinese one fills two columns.
        formatter = _Formatter(max_width=64 if current_language() == "zh" else 100)
        self.format_help(ctx, formatter)
        text = re.sub(f"{_CLAUSE_END} (?! )", "", formatter.getvalue().rstrip())
        return with_phrases_translated(text)


class _Formatter(click.HelpFormatter):
    def write_text(self, text: str) -> None:
        super().write_text(_translated(text))

    def write_dl(self, rows: Iterable[tuple[str, str]], *args: Any, **kwargs: Any) -> None:
        super().write_dl([(term, _translated(text)) for term, text in rows], *args, **kwargs)


def _translated(help_text: str) -> str:
    """With a space after each Chinese clause, since Click wraps only at spaces."""
    own, bracket, default = help_text.partition("  [")
    return re.sub(f"{_CLAUSE_END}(?=.)", " ", _(own)) + bracket + default
