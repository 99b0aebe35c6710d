"""Naive Bayes for real tables."""

import importlib
from typing import TYPE_CHECKING, Any

from ladybayes.errors import DataError, DriftWarning, LadybayesError, ModelFileError, SettingError

if TYPE_CHECKING:
    from ladybayes import families, plots
    from ladybayes.analysis.evaluate import evaluate
    from ladybayes.analysis.query import query
    from ladybayes.drift.check import check
    from ladybayes.estimators.drop_ins import (
        BernoulliNB,
        CategoricalNB,
        ComplementNB,
        GaussianNB,
        MultinomialNB,
    )
    from ladybayes.estimators.naive_bayes import NaiveBayes, load
    from ladybayes.io.frames import read_table
    from ladybayes.pages.explore import explore
    from ladybayes.pages.report import report

__version__ = "0.2.0"
__all__ = [
    "BernoulliNB",
    "CategoricalNB",
    "ComplementNB",
    "DataError",
    "DriftWarning",
    "GaussianNB",
    "LadybayesError",
    "ModelFileError",
    "MultinomialNB",
    "NaiveBayes",
    "SettingError",
    "check",
    "evaluate",
    "explore",
    "families",
    "load",
    "plots",
    "query",
    "read_table",
    "report",
]

# Each name is imported when it is first used, so that importing the package costs nothing.
_HOMES = {
    **dict.fromkeys([name for name in __all__ if name.endswith("NB")], "estimators.drop_ins"),
    "NaiveBayes": "estimators.naive_bayes",
    "load": "estimators.naive_bayes",
    "evaluate": "analysis.evaluate",
    "check": "drift.check",
    "query": "analysis.query",
    "read_table": "io.frames",
    "explore": "pages.explore",
    "report": "pages.report",
}
_MODULES = ("families", "plots")


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return importlib.import_module(f"ladybayes.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'ladybayes' has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f"ladybayes.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
