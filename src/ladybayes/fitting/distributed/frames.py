"""Fitting and scoring Dask frames."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from dask._collections import new_collection
from dask.base import is_dask_collection
from dask.delayed import Delayed, delayed
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import Alias

from ladybayes.data.class_spellings import respelled
from ladybayes.data.groups import with_groups
from ladybayes.data.labels import labelled
from ladybayes.data.table import FrameTable, column_called
from ladybayes.errors import DataError
from ladybayes.fitting.distributed.cluster import ClusterSource, constant
from ladybayes.fitting.sources import Result, Work
from ladybayes.i18n import _
from ladybayes.io.dataset import BatchId
from ladybayes.scoring.model import ScoringModel
from ladybayes.threads import limited_to


def frame_source(X: Any, y: Any, weights: Any, groups: Any) -> ClusterSource:
    """Labels and weights are column names, or are partitioned as the frame is, as groups are."""
    parts, names = _partitions(X), [str(name) for name in X.columns]

    def alongside(given: Any, role: str) -> list[Any]:
        if given is None or isinstance(given, str):
            return [given and column_called(given, names)] * len(parts)
        if not is_dask_collection(given) or given.npartitions != len(parts):
            raise DataError(
                _(
                    "With a Dask X, {role} must be a column's name, or be partitioned as X is.",
                    role=role,
                )
            )
        return _partitions(given)

    others = alongside(y, "y"), alongside(weights, "sample_weight"), alongside(groups, "groups")
    label_type = _type_before_dask(X[y] if isinstance(y, str) else y)
    shares = [
        delayed(_FrameShare)(number, *share, label_type)
        for number, share in enumerate(zip(parts, *others, strict=True))
    ]
    used = [given for given in (y, weights) if isinstance(given, str)]
    columns = tuple(name for name in names if name not in used)
    target = y if isinstance(y, str) else getattr(getattr(y, "_meta", None), "name", None)
    header = FrameTable(columns, [()] * len(columns), 0)
    return ClusterSource(shares, header, target if isinstance(target, str) else None)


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
    groups: Any
    label_type: Callable[[str], Any] | None
    skipped: int = 0

    def map(self, work: Work[Result]) -> Iterator[tuple[BatchId, Result]]:
        yield (self.number, 0), self.on_first(work)

    def on_first(self, work: Work[Result]) -> Result:
        with limited_to(1):
            table, labels = labelled(self.X, self.y, self.weights)
            if self.label_type:
                labels = respelled(labels, {each: self.label_type(each) for each in labels.classes})
            return work(table, labels if self.groups is None else with_groups(labels, self.groups))


def _type_before_dask(labels: Any) -> Callable[[str], Any] | None:
    """Dask turns a column of Python objects into text. Say how to read numbers or booleans back."""
    from pandas.api.types import infer_dtype

    if not hasattr(labels, "expr") or str(getattr(labels, "dtype", "")) != "string":
        return None
    for step in labels.expr.walk():
        if type(step).__name__ == "FromPandas":
            rows = step.operand("frame")._data
        elif type(step).__name__ == "ArrowStringConversion":
            rows = step.frame._meta
        else:
            continue
        cells = rows.get(labels.name) if rows.ndim == 2 else rows
        if cells is not None and cells.dtype == object:
            if not len(cells):  # only its first partition can tell
                rows = new_collection(step.frame).partitions[0].compute()
                cells = rows[labels.name] if rows.ndim == 2 else rows
            return _READERS.get(infer_dtype(cells))
    return None


_READERS: dict[str, Callable[[str], Any]] = {
    "integer": int,
    "floating": float,
    "boolean": "True".__eq__,
}


def _partitions(collection: Any) -> list[Any]:
    if not hasattr(collection, "expr"):  # an array
        whole_rows = collection.rechunk({1: -1}) if collection.ndim > 1 else collection
        return list(whole_rows.to_delayed(optimize_graph=False).ravel())
    # Simplifying drops the columns that are not needed. Optimising fully could also fuse the
    # partitions of X and of y, each in its own way.
    frame = collection.simplify()
    # `from_delayed(verify_meta=False)` makes aliases that lack their own keys, which breaks fusion.
    graph = {
        key: Alias(key, task.target) if isinstance(task, Alias) else task
        for key, task in frame.__dask_graph__().items()
    }
    layer = f"partitions-{frame._name}"
    shared = HighLevelGraph.from_collections(layer, graph, dependencies=())
    return [Delayed(key, shared, layer=layer) for key in frame.__dask_keys__()]


def _scored(score: Callable[[ScoringModel, Any], Result], model: ScoringModel, part: Any) -> Result:
    with limited_to(1):
        return score(model, part)
