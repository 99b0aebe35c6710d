"""Translating what a person reads, from the gettext catalogues in `locale/`."""

import gettext
import io
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

LANGUAGES = ("en", "zh")

_language = ContextVar("language", default="en")


def current_language() -> str:
    return _language.get()


@contextmanager
def in_language(language: str | None) -> Iterator[None]:
    """Write messages in this language inside the block. None leaves it as it is."""
    if language not in (None, *LANGUAGES):
        from ladybayes.errors import SettingError, not_found  # which is itself translated

        raise SettingError(not_found(_("language"), language, LANGUAGES))
    token = _language.set(language or _language.get())
    try:
        yield
    finally:
        _language.reset(token)


def _(message: str, /, **values: object) -> str:
    """Translate a message, and fill in its {fields} as `str.format` does.

    >>> _("{rows:,} of them", rows=1200)
    '1,200 of them'
    """
    return _catalogue(_language.get()).gettext(message).format(**values)


def ngettext(singular: str, plural: str, n: float, /, **values: object) -> str:
    """Translate a message that depends on a count, which fills the field {n}.

    >>> ngettext("{n:,} row", "{n:,} rows", 1200)
    '1,200 rows'
    """
    return _catalogue(_language.get()).ngettext(singular, plural, round(n)).format(n=n, **values)


def N_(message: str) -> str:
    """Mark a constant for the catalogues. It is translated where it is shown, by `_`."""
    return message


@cache
def _catalogue(language: str) -> gettext.NullTranslations:
    if language == "en":
        return gettext.NullTranslations()
    from babel.messages import mofile, pofile

    with (Path(__file__).parent / "locale" / f"{language}.po").open("rb") as file:
        mofile.write_mo(compiled := io.BytesIO(), pofile.read_po(file))
    return gettext.GNUTranslations(io.BytesIO(compiled.getvalue()))
