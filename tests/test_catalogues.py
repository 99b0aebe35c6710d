"""Every message that a person reads has a Chinese translation, with the same fields."""

from pathlib import Path
from string import Formatter

import pytest
from babel.messages import extract, pofile

import ladybayes
from ladybayes.i18n import _, in_language

ROOT = Path(ladybayes.__file__).parent
KEYWORDS = {"_": None, "N_": None, "ngettext": (1, 2)}
METHODS = [("**.py", "python"), ("**.html", "jinja2.ext:babel_extract")]


@pytest.fixture(scope="module")
def messages():
    found = extract.extract_from_dir(ROOT, METHODS, keywords=KEYWORDS)
    return {message: f"{file}:{line}" for file, line, message, *_ in found}


@pytest.fixture(scope="module")
def translations():
    with (ROOT / "locale" / "zh.po").open("rb") as file:
        entries = [entry for entry in pofile.read_po(file) if entry.id]
    return [(e.id, e.string[0] if e.pluralizable else e.string) for e in entries if not e.fuzzy]


def fields(message):
    message = message[-1] if isinstance(message, tuple) else message
    return {field for _, field, *_ in Formatter().parse(message) if field}


def test_every_message_is_translated(messages, translations):
    translated = {message for message, translation in translations if translation}
    assert {place: text for text, place in messages.items() if text not in translated} == {}


def test_no_translation_is_left_over(messages, translations):
    assert [message for message, _ in translations if message not in messages] == []


def test_a_translation_has_its_message_s_fields(translations):
    assert [pair for pair in translations if fields(pair[0]) != fields(pair[1])] == []


def test_the_language_holds_inside_its_block_alone():
    with in_language("zh"):
        assert _("language") == "语言"
    assert _("language") == "language"
    with pytest.raises(ladybayes.SettingError, match="'en', 'zh'"), in_language("klingon"):
        pass
