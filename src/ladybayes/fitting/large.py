"""The estimators' way to inputs that are never loaded whole: paths, lazy frames and Dask frames."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from ladybayes.arrays import Array
from ladybayes.data.frames import is_a
from ladybayes.data.table import Table
from ladybayes.errors import DataError
from ladybayes.fitting.driver import fit_source, update
from ladybayes.fitting.learner import Learner
from ladybayes.fitting.sources import MemorySource, Source
from ladybayes.i18n import _
from ladybayes.model.model import Model
from ladybayes.model.settings import Settings
from ladybayes.scoring.model import ScoringModel

if TYPE_CHECKING:
    from ladybayes.fitting.files import FileSource

SettingsFor = Callable[[Table], Settings]


def is_large(X: Any) -> bool:
    if type(X) is np.ndarray:
        return False
    if isinstance(X, list | tuple):
        # A list of words is more likely a mistaken X than a list of files.
        return bool(X) and all(isinstance(each, os.PathLike) or _is_file(each) for each in X)
    return isinstance(X, str | os.PathLike) or is_a(X, "polars", "LazyFrame") or _is_dask(X)


def large_source(
    X: Any, y: Any, weights: Any, groups: Any = None, model: Model | None = None
) -> Source:
    """The rows of a large X. With a `model`, files are read by its kinds."""
    if _is_dask(X):
        from ladybayes.fitting.distributed.frames import frame_source

        return frame_source(X, y, weights, groups)

    from ladybayes.fitting.files import FileSource

    if groups is not None:
        raise _needs_a_name("groups")
    X, target, weight = _by_name(X, y, weights)
    if model is not None:
        return FileSource.for_model(model, X, target, weight=weight)
    files = FileSource.for_fitting(X, target, weight=weight)
    if is_a(X, "polars", "LazyFrame") and files.target not in files.reader.stored_types:
        files.reader.read_as_categories([files.target])  # in a frame, the label "1" is text
    return files


def add_large(
    learner: Learner | None, settings_for: SettingsFor, X: Any, y: Any, weights: Any
) -> Learner:
    """What `partial_fit` does. Files come batch by batch while the plan is not final."""
    if learner and (not learner.kept or _is_dask(X)):
        return Learner(update(learner.model, large_source(X, y, weights, model=learner.model)))
    source = large_source(X, y, weights)
    settings = settings_for(source.header())
    if _is_dask(X):
        return Learner(fit_source(settings, source))

    files = replace(cast("FileSource", source), classes=learner.model.classes if learner else None)
    files.read_for(settings)

    def learn() -> Learner:
        grown = learner
        for table, labels in files.map(lambda *rows: rows):
            grown = (
                grown.plus(table, labels)
                if grown
                else Learner.start(settings, MemorySource(table, labels, files.target))
            )
        assert grown is not None
        return grown

    return files.reader.retrying(learn)


def score_large(
    model: Model,
    score: Callable[[ScoringModel, Any], Array],
    X: Any,
    look_at: Callable[[Table], None] | None,
) -> Array:
    """Score batch by batch, showing `look_at` each. A Dask frame gives a lazy Dask array."""
    if _is_dask(X):
        from ladybayes.fitting.distributed.frames import score_frame

        return cast(Array, score_frame(model.scoring, score, X))

    from ladybayes.fitting.batches import reader_for, score_batches

    def scored(_batch: object, table: Table) -> Array:
        table = model.read(table)
        if look_at:
            look_at(table)
        return score(model.scoring, table)

    reader = reader_for(model, X)
    return np.concatenate(reader.retrying(lambda: list(score_batches(reader, scored))))


def _is_dask(X: Any) -> bool:
    return is_a(X, "dask.dataframe", "DataFrame")


def _is_file(name: object) -> bool:
    return isinstance(name, str) and os.path.isfile(name)  # noqa: PTH113  (long text is no error)


def _needs_a_name(role: str) -> DataError:
    return DataError(
        _("With files or a lazy frame as X, give {role} as a column's name.", role=role)
    )


def _by_name(X: Any, y: Any, weights: Any) -> tuple[Any, str, str | None]:
    """Make labels and weights columns of a lazy frame, unless they name columns already."""
    names = []
    for given, role in ((y, "y"), (weights, "sample_weight")):
        if isinstance(given, str) or (given is None and role != "y"):
            names.append(given)
            continue
        if given is None or not is_a(X, "polars", "LazyFrame"):
            raise _needs_a_name(role)
        import polars as pl

        column = given.lazy() if isinstance(given, pl.LazyFrame | pl.DataFrame) else None
        if column is None:
            column = pl.LazyFrame({role: given})
        if len(column.collect_schema()) != 1:
            raise DataError(_("{role} must have one column.", role=role))
        names.append(f"<{role}>")
        X = pl.concat([X, column.select(pl.first().alias(f"<{role}>"))], how="horizontal")
    return X, str(names[0]), names[1]
