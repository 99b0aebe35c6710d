"""Fitting and scoring Dask frames."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from dask.base import is_dask_collection
from dask.delayed import delayed

from ladybayes.data.frames import as_table
from ladybayes.data.labels import Labels, as_labels
from ladybayes.data.table import Table, column_called
from ladybayes.errors import DataError
from ladybayes.fitting.distributed.cluster import Cluster, constant, updated
from ladybayes.fitting.streaming import fit_in_passes
from ladybayes.io.reader import BatchId
from ladybayes.model.model import Model
from ladybayes.model.settings import Settings
from ladybayes.scoring.model import ScoringModel
from ladybayes.threads import limited_to

Result = TypeVar("Result")


def fit_frame(settings: Settings, X: Any, y: Any, sample_weight: Any = None) -> Model:
    """Fit on a Dask frame. Labels and weights are column names, or partitioned as the frame is."""
    return fit_in_passes(settings, Cluster(_frame_shares(X, y, sample_weight)))


def update_from_frame(model: Model, X: Any, y: Any, sample_weight: Any = None) -> Model:
    model.require_additive()
    return updated(model, Cluster(_frame_shares(X, y, sample_weight)))


def score_frame(model: ScoringModel, score: Callable[[ScoringModel, Any], Any], X: Any) -> Any:
    """Score each partition where it lies, as a lazy Dask array."""
    from dask import array

    empty = score(model, X._meta)
    shared, scoring = constant(model), delayed(_scored)
    shape = (np.nan, *empty.shape[1:])
    blocks = [scoring(score, shared, part) for part in _partitions(X)]
    arrays = [array.from_delayed(block, shape, meta=empty) for block in blocks]
    return array.concatenate(arrays, allow_unknown_chunksizes=True)


@dataclass
class _FrameShare:
    number: int
    X: Any
    y: Any
    weights: Any
    skipped: int = 0

    def map(self, work: Callable[[Table, Labels], Result]) -> Iterator[tuple[BatchId, Result]]:
        with limited_to(1):
            result = work(*self.first())
        yield (self.number, 0), result

    def first(self) -> tuple[Table, Labels]:
        named = [given for given in (self.y, self.weights) if isinstance(given, str)]
        y, weights = (self.X[v] if isinstance(v, str) else v for v in (self.y, self.weights))
        table = as_table(self.X.drop(columns=named) if named else self.X)
        return table, as_labels(y, len(table), weights)


def _frame_shares(X: Any, y: Any, weights: Any) -> list[Any]:
    parts = _partitions(X)

    def alongside(given: Any, name: str) -> list[Any]:
        if isinstance(given, str):
            return [column_called(given, list(X.columns))] * len(parts)
        if given is None:
            return [None] * len(parts)
        if not is_dask_collection(given) or given.npartitions != len(parts):
            raise DataError(
                f"With a Dask X, {name} must be a column's name, or be partitioned as X is."
            )
        return _partitions(given)

    rows = zip(parts, alongside(y, "y"), alongside(weights, "sample_weight"), strict=True)
    return [delayed(_FrameShare)(number, *share) for number, share in enumerate(rows)]


def _partitions(collection: Any) -> list[Any]:
    # Optimised apart, X and y could be read twice, and fused into partitions that do not match.
    parts = collection.to_delayed(optimize_graph=False)
    if isinstance(parts, np.ndarray) and parts.size > len(parts):
        return _partitions(collection.rechunk({1: -1}))
    return list(parts.ravel()) if isinstance(parts, np.ndarray) else parts


def _scored(score: Callable[[ScoringModel, Any], Result], model: ScoringModel, part: Any) -> Result:
    with limited_to(1):
        return score(model, part)
