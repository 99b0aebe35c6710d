"""A saved model on new rows: which columns have moved, and how well it still does."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from ladybayes.analysis.evaluate import evaluate_scored
from ladybayes.analysis.evaluation import Evaluation
from ladybayes.arrays import Floats
from ladybayes.data.cells import NO_LABEL
from ladybayes.data.frames import as_table, is_a
from ladybayes.data.labels import Labels, as_labels
from ladybayes.data.records import are_records
from ladybayes.data.strings import as_text, is_text, tidy_words, without
from ladybayes.data.table import Table
from ladybayes.drift.baselines import baselines_of
from ladybayes.drift.meter import DriftMeter, Observed, stability_index
from ladybayes.drift.result import Check, ClassShift, ColumnDrift
from ladybayes.errors import DataError, SettingError
from ladybayes.fitting.large import is_large
from ladybayes.i18n import _, in_language
from ladybayes.io.options import ReadOptions
from ladybayes.model.model import Model
from ladybayes.model.reference import neutral_scorer
from ladybayes.progress import progress_bar
from ladybayes.scoring.axes import MISSING, UNSEEN, Bins
from ladybayes.scoring.forms import Curve
from ladybayes.scoring.support import REAL
from ladybayes.threads import limited_to, spans

_DRIFT = 0.1  # the stability index of a moderate shift, by the usual rule of thumb
_CELLS_AT_ONCE = 1 << 22

Batches = Iterable[tuple[Table, Labels | None]]


def check(model: Any, X: Any, y: Any = None, *, lang: str | None = None) -> Check:
    """Compare new rows with those that a fitted model learned from.

    Parameters
    ----------
    X : any table, path, lazy frame or Dask frame
        Files and lazy frames are read in batches.
    y : labels, or a column's name, optional
        By default, the column that the model's target was in, if X has it.

    Examples
    --------
    >>> from ladybayes import NaiveBayes
    >>> metres = [1.5 + row / 200 for row in range(100)]
    >>> model = NaiveBayes().fit({"height": metres}, [each > 1.75 for each in metres])
    >>> check(model, {"height": [100 * each for each in metres]}).drifted
    ['height']
    """
    if not hasattr(type(model), "model_"):
        raise SettingError(
            _("A fitted ladybayes model is needed, not a {type}.", type=type(model).__name__)
        )
    with limited_to(model.n_jobs), in_language(lang):
        fitted, X = model.model_.checked(), model._data(X)
        if is_a(X, "dask.dataframe", "DataFrame"):
            found = _check_batches(fitted, _partitions(fitted, X, y))
        elif is_large(X) and (y is None or isinstance(y, str)):
            found = check_files(fitted, X, y)
        else:
            found = _check_batches(fitted, [_in_memory(fitted, X, y)])
    return replace(found, lang=lang)


def check_files(
    model: Model, files: Any, target: str | None, options: ReadOptions | None = None
) -> Check:
    from ladybayes.fitting.batches import reader_for
    from ladybayes.io.reader import Batch, tell_of_skipped_rows

    reader, saved = reader_for(model, files, options), model.notes.target
    if target or (saved and all(fragment.has(saved) for fragment in reader.fragments)):
        reader.keep([reader.find(target or str(saved))])

    def split(batch: Batch) -> tuple[Table, Labels | None]:
        labels = [_labels_in_file(cells, model) for cells in batch.untouched.values()]
        return model.read(batch.table()), labels[0] if labels else None

    with progress_bar(_("Scoring")) as show:
        found = reader.retrying(lambda: _check_batches(model, reader.map(split, show)))
    tell_of_skipped_rows(reader.skipped_rows)
    return found


def _labels_in_file(cells: pa.Array, model: Model) -> Labels:
    if is_text(cells):
        cells = tidy_words(as_text(cells))
        classes = {name.lower() for name in model.class_names}
        typed = cells.unique().drop_null().to_pylist()
        cells = without(
            cells, [t for t in typed if t.lower() in NO_LABEL and t.lower() not in classes]
        )
    return as_labels(cells, len(cells))


def _in_memory(model: Model, X: Any, y: Any) -> tuple[Table, Labels | None]:
    whole = as_table(X)
    if y is None and model.notes.target in whole.places:
        y = model.notes.target
    y = whole.raw(y) if isinstance(y, str) else y
    labels = None if y is None else as_labels(y, len(whole))
    return model.read(X if are_records(X) else whole), labels


def _partitions(model: Model, X: Any, y: Any) -> Batches:
    for number in range(X.npartitions):
        labels = y.partitions[number].compute() if hasattr(y, "partitions") else y
        yield _in_memory(model, X.partitions[number].compute(), labels)


def _check_batches(model: Model, batches: Batches) -> Check:
    totals = _Totals(model)

    def scored() -> Iterator[tuple[Floats, Labels]]:
        for table, labels in _in_runs(batches, model):
            probabilities = totals.add(table)
            if labels is not None and labels.counts.any():
                has_priors = model.settings.priors is not None
                yield model.scoring.probabilities(table) if has_priors else probabilities, labels

    labelled = scored()
    first = next(labelled, None)
    return totals.result(first and evaluate_scored(model, chain([first], labelled)))


def _in_runs(batches: Batches, model: Model) -> Batches:
    """Cut long batches, so that their cells and probabilities are never all held."""
    size = max(_CELLS_AT_ONCE // (min(len(model.inputs.schema), 1000) + len(model.classes)), 1)
    for table, labels in batches:
        for rows in spans(len(table), size):
            yield table[rows], labels if labels is None or len(table) <= size else labels[rows]


class _Totals:
    """What the new rows hold, added up batch by batch."""

    def __init__(self, model: Model) -> None:
        self._model, self._meter = model, DriftMeter(baselines_of(model), model)
        self._scorer = neutral_scorer(model.term_set, model.class_counts)
        self._scores = model.reference and model.reference.scores
        self._observed: Observed | None = None
        self._outside_support, self._outside_range = np.zeros((2, len(self._meter.baselines)))
        self._probabilities = np.zeros(len(model.classes))
        self._score_counts = np.zeros(len(self._scores.shares) if self._scores else 0)

    def add(self, table: Table) -> Floats:
        """Returns the rows' probabilities, with the training shares as the priors."""
        observed, probabilities = self._meter.observe(table), self._scorer.probabilities(table)
        self._observed = self._observed + observed if self._observed else observed
        self._probabilities += probabilities.sum(axis=0)
        if self._scores:
            of_commonest = probabilities[:, self._model.class_counts.argmax()]
            bins = np.searchsorted(self._scores.edges, of_commonest)
            self._score_counts += np.bincount(bins, minlength=len(self._score_counts))
        for at, baseline in enumerate(self._meter.baselines):
            if isinstance(baseline.cells, Bins):
                values = table.floats(baseline.name)
                density = baseline.term and baseline.term.density
                support = density.support if isinstance(density, Curve) else REAL
                low, high = baseline.range or (-np.inf, np.inf)
                self._outside_support[at] += np.count_nonzero(
                    ~support.holds(values) & ~np.isnan(values)
                )
                self._outside_range[at] += np.count_nonzero((values < low) | (values > high))
        return probabilities

    def result(self, evaluation: Evaluation | None) -> Check:
        observed, model = self._observed, self._model
        if observed is None:
            raise DataError(_("There are no rows to check."))
        columns = sorted(
            self._columns(observed),
            key=lambda each: (-round(each.impact, 9), -each.stability_index),
        )
        old = model.class_counts / model.class_counts.sum()
        new = self._probabilities / observed.rows
        classes = list(map(ClassShift, model.class_names, old.tolist(), new.tolist()))
        return Check(
            observed.rows, columns, classes, self._score_stability(observed.rows), evaluation
        )

    def _columns(self, observed: Observed) -> Iterator[ColumnDrift]:
        meter, n_rows = self._meter, observed.rows
        stability = meter.stability(observed)
        drifted = stability.exceeds(_DRIFT)
        for at, baseline in enumerate(meter.baselines):
            cells, is_number = meter.cells_of(at, observed.cells), isinstance(baseline.cells, Bins)
            yield ColumnDrift(
                baseline.name,
                bool(drifted[at]),
                meter.impact(at, observed),
                float(stability.psi[at]),
                blank=float(cells[MISSING] / n_rows),
                blank_in_training=float(baseline.shares[MISSING]),
                unseen=float((self._outside_support[at] if is_number else cells[UNSEEN]) / n_rows),
                out_of_range=float(self._outside_range[at] / n_rows) if baseline.range else None,
            )

    def _score_stability(self, n_rows: int) -> float | None:
        if not self._scores:
            return None
        old, new = np.array(self._scores.shares), self._score_counts / n_rows
        (psi,), _n_filled = stability_index(
            old, new, np.array([n_rows]), np.zeros(len(old), np.int64)
        )
        return float(psi)
