"""--lang and the locale choose the language of help and messages."""

import re

import pytest

VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")


@pytest.fixture
def locale(monkeypatch):
    def use(**given):
        for variable in VARIABLES:
            monkeypatch.setenv(variable, given.get(variable, ""))

    return use


@pytest.mark.parametrize(
    "line", ["--lang zh predict -h", "predict --lang=zh -h", "predict -h --lang zh-CN"]
)
def test_the_option_may_stand_anywhere(cli, line):
    assert cli(*line.split()).out.startswith("用法：ladybayes predict")


@pytest.mark.parametrize(
    ("given", "start"),
    [
        *(({variable: "zh_CN.UTF-8"}, "用法") for variable in VARIABLES),
        ({"LC_ALL": "C", "LANG": "zh_CN"}, "Usage"),
        ({"LANG": "de_DE"}, "Usage"),
    ],
)
def test_the_locale_is_the_default(cli, locale, given, start):
    locale(**given)
    assert cli("--help").out.startswith(start)
    assert cli("--help", "--lang", "en").out.startswith("Usage")


@pytest.mark.parametrize(
    "line",
    [
        "",
        "fitt",
        "fit",
        "fit a.csv",
        "fit a.csv --target",
        "fit a.csv --targt y",
        "fit a.csv -t y --no-header=1",
        "fit a.csv -t y --alpha x",
        "predict m a.csv --reasons x",
        "predict m a.csv --reasons -1",
        "predict m a.csv --reasons 1000",
        "show a b",
        "show a b c",
        "fit a.csv -t y --seed x",
        "fit a.csv -t y --interactions all",
        "fit a.csv -t y --dat 1",
        "query a.csv -t y --given x=1 --evidence all",
    ],
)
def test_usage_errors_are_translated(cli, line):
    ran = cli("--lang", "zh", *line.split())
    assert ran.code == 2
    assert re.fullmatch(r"错误：(?!.*[a-z]{2} [a-z]{2}).*", ran.err.splitlines()[-1])


def test_an_unknown_language_is_refused(cli):
    assert "'en', 'zh'" in cli("show", "m.lbm", "--lang", "fr").err


def test_help_is_wrapped_between_words(cli):
    words = set(re.findall(r"[a-z_]+", cli("fit", "-h", "--lang", "zh").out))
    assert words >= {"lognormal", "multinomial", "categorical", "joint_gaussian"}


def test_the_system_s_errors_are_translated(cli, tmp_path):
    assert "文件或文件夹不存在" in cli("show", tmp_path / "absent.lbm", "--lang", "zh").err
