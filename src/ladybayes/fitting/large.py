"""The estimators' way to inputs that are never loaded whole: paths, lazy frames and Dask frames."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from ladybayes.arrays import Array
from ladybayes.data.frames import is_a
from ladybayes.data.table import FrameTable, Table
from ladybayes.errors import DataError
from ladybayes.fitting.driver import Learner
from ladybayes.model.model import Model
from ladybayes.model.settings import Settings
from ladybayes.scoring.model import ScoringModel

if TYPE_CHECKING:
    from ladybayes.fitting.batches import LabelledFiles

SettingsFor = Callable[[Table], Settings]


def is_large(X: Any) -> bool:
    if type(X) is np.ndarray:
        return False
    if isinstance(X, list | tuple):
        # A list of words is more likely a mistaken X than a list of files.
        return bool(X) and all(isinstance(each, os.PathLike) or _is_file(each) for each in X)
    return isinstance(X, str | os.PathLike) or is_a(X, "polars", "LazyFrame") or _is_dask(X)


def fit_large(settings_for: SettingsFor, X: Any, y: Any, weights: Any) -> Learner:
    if _is_dask(X):
        from ladybayes.fitting.distributed import fit_frame

        used = [given for given in (y, weights) if isinstance(given, str)]
        names = tuple(str(name) for name in X.columns if name not in used)
        settings = settings_for(FrameTable(names, [()] * len(names), 0))
        return Learner(fit_frame(settings, X, y, weights))

    from ladybayes.fitting.streaming import fit_files

    files = _labelled(X, y, weights)
    return Learner(fit_files(settings_for(files.header()), files))


def add_large(
    learner: Learner | None, settings_for: SettingsFor, X: Any, y: Any, weights: Any
) -> Learner:
    """What `partial_fit` does. A plan that rests on too few rows is made again as batches come."""
    if _is_dask(X):
        from ladybayes.fitting.distributed import update_from_frame

        if learner is None:
            return fit_large(settings_for, X, y, weights)
        return Learner(update_from_frame(learner.model, X, y, weights))

    from ladybayes.fitting.batches import LabelledFiles
    from ladybayes.fitting.streaming import update_from_files

    if learner and not learner.kept:
        X, target, weight = _by_name(X, y, weights)
        files = LabelledFiles.for_updating(learner.model, X, target, weight=weight)
        return Learner(update_from_files(learner.model, files))

    files = replace(_labelled(X, y, weights), classes=learner.model.classes if learner else None)
    settings = settings_for(files.header())
    files.read_for(settings)

    def learn() -> Learner:
        grown = learner
        for table, labels in files.map(lambda _, *rows: rows):
            grown = grown.plus(table, labels) if grown else Learner.start(settings, table, labels)
        assert grown is not None
        return grown

    return files.reader.retrying(learn)


def score_large(model: Model, score: Callable[[ScoringModel, Any], Array], X: Any) -> Array:
    """Score batch by batch. A Dask frame gives a lazy Dask array."""
    if _is_dask(X):
        from ladybayes.fitting.distributed import score_frame

        return cast(Array, score_frame(model.scoring, score, X))

    from ladybayes.fitting.batches import reader_for, score_batches

    reader = reader_for(model, X)
    scores = reader.retrying(
        lambda: list(score_batches(reader, lambda _, t: score(model.scoring, t)))
    )
    return np.concatenate(scores)


def _is_dask(X: Any) -> bool:
    return is_a(X, "dask.dataframe", "DataFrame")


def _is_file(name: object) -> bool:
    return isinstance(name, str) and os.path.isfile(name)  # noqa: PTH113  (long text is no error)


def _labelled(X: Any, y: Any, weights: Any) -> "LabelledFiles":
    from ladybayes.fitting.batches import LabelledFiles

    X, target, weight = _by_name(X, y, weights)
    files = LabelledFiles.for_fitting(X, target, weight=weight)
    if is_a(X, "polars", "LazyFrame") and files.target not in files.reader.stored_types:
        files.reader.read_as_categories([files.target])  # in a frame, the label "1" is text
    return files


def _by_name(X: Any, y: Any, weights: Any) -> tuple[Any, str, str | None]:
    """Make labels and weights columns of a lazy frame, unless they name columns already."""
    names = []
    for given, role in ((y, "y"), (weights, "sample_weight")):
        if isinstance(given, str) or (given is None and role != "y"):
            names.append(given)
            continue
        if given is None or not is_a(X, "polars", "LazyFrame"):
            raise DataError(f"With files or a lazy frame as X, give {role} as a column's name.")
        import polars as pl

        column = given.lazy() if isinstance(given, pl.LazyFrame | pl.DataFrame) else None
        if column is None:
            column = pl.LazyFrame({role: given})
        if len(column.collect_schema()) != 1:
            raise DataError(f"{role} must have one column.")
        names.append(f"<{role}>")
        X = pl.concat([X, column.select(pl.first().alias(f"<{role}>"))], how="horizontal")
    return X, str(names[0]), names[1]
