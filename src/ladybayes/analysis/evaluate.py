"""How well a model does on rows that it has not seen."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from ladybayes.analysis.batched_splits import how_many_abreast, score_abreast
from ladybayes.analysis.evaluation import Evaluation
from ladybayes.analysis.metrics import Spread, Trial, score
from ladybayes.analysis.splits import Split, Splitting
from ladybayes.analysis.thresholds import cheapest_threshold
from ladybayes.arrays import Floats, Integers
from ladybayes.data.labels import Labels, labelled, refuse_continuous
from ladybayes.data.table import Table
from ladybayes.errors import DataError, SettingError
from ladybayes.fitting.driver import fit
from ladybayes.model.model import Model
from ladybayes.model.settings import Settings
from ladybayes.progress import tracked
from ladybayes.scoring.decision import Decision
from ladybayes.threads import limited_to

_CELLS_SCORED_TOGETHER = 1 << 20
_THRESHOLD_FOLDS = 5


def evaluate(
    model: Any,
    X: Any,
    y: Any,
    *,
    repeats: int = 1,
    train_fraction: float = 0.75,
    folds: int | None = None,
    stratify: bool = False,
    shuffle: bool = True,
    seed: int | None = 0,
    sample_weight: Any = None,
    pick_threshold: bool = False,
    verbose: bool = False,
) -> Evaluation:
    """Fit afresh on each split's training rows, and score its test rows.

    Parameters
    ----------
    model : any of this package's estimators
        Only its parameters are used, and it is left as it is.
    repeats : int
        How many hold-out splits, or how many rounds of `folds`.
    train_fraction : float
        The share of rows that a hold-out split trains on.
    folds : int, optional
        Use k-fold cross-validation.
    stratify : bool
        Keep each class's share the same in training and test rows.
    shuffle : bool
        If false, the first rows train and the last are tested.
    pick_threshold : bool
        Find the threshold with the least of the model's `costs`. Each split picks its own from its
        training rows, so the cost is measured on rows that had no say in it.
    verbose : bool
        Print the result, with the first split's working.

    Examples
    --------
    >>> from ladybayes import GaussianNB
    >>> X, y = [[1.0], [2.0], [1.5], [8.0], [9.0], [8.5]] * 5, list("aaabbb") * 5
    >>> evaluate(GaussianNB(), X, y, repeats=10).accuracy
    Spread(mean=1.0000, std=0.0000)
    """
    splitting = Splitting(repeats, train_fraction, folds, stratify, shuffle, seed)
    table, labels = labelled(X, y, sample_weight)
    table = table.settled()
    refuse_continuous(labels.classes, labels.counts)
    if not labels.counts.any():
        raise DataError("No row has both a label and a weight above zero.")
    if not isinstance(model, Settings) and not hasattr(model, "settings_for"):
        raise SettingError(f"evaluate takes a ladybayes estimator, not a {type(model).__name__}.")
    settings = model if isinstance(model, Settings) else model.settings_for(table)
    if pick_threshold and settings.costs is None:
        raise SettingError("Picking a threshold needs the costs of the mistakes.")
    with limited_to(getattr(model, "n_jobs", None)):
        result = _Run(settings, table, labels, splitting, pick_threshold).evaluation()
    if verbose:
        print(result.sheet(verbose=True).text())
    return result


class _Run:
    def __init__(
        self, settings: Settings, table: Table, labels: Labels, splitting: Splitting, picks: bool
    ) -> None:
        self.settings, self.table, self.labels = settings, table, labels
        self.splitting, self.picks = splitting, picks
        self.decision = (replace(settings, threshold=0.5) if picks else settings).decision(
            labels.classes
        )

    def evaluation(self) -> Evaluation:
        rows, count = np.flatnonzero(self.labels.row_weights), len(self.splitting)
        splits = tracked(self._splits(rows, self.splitting), count, "Evaluating")
        train, test = next(splits)
        model, first = self._trial(train, test, self._decision_from(train))
        trials = chain([first], self._later_trials(model, splits))
        held_out = list(islice(trials, self.splitting.folds or 1))

        trials, together = (
            chain(held_out, trials),
            _CELLS_SCORED_TOGETHER // first.probabilities.size,
        )
        total, batches = np.zeros((len(self.labels.classes),) * 2), []
        while batch := list(islice(trials, together + 1)):
            scores, confusion = score(batch, self.decision.costs)
            total += confusion
            batches.append(scores)
        joined = {name: np.concatenate([each[name] for each in batches]) for name in batches[0]}
        spreads: dict[str, Any] = {
            name: Spread(values)
            if values.ndim == 1
            else dict(zip(self.labels.classes.tolist(), map(Spread, values.T), strict=True))
            for name, values in joined.items()
        }
        return Evaluation(
            self.splitting,
            self.labels.classes,
            confusion=total,
            unlabelled=self.labels.unlabelled,
            held_out=_end_to_end(held_out),
            model=model,
            table=self.table,
            threshold=self._decision_from(rows).threshold if self.picks else None,
            **spreads,
        )

    def _splits(self, rows: Integers, splitting: Splitting) -> Iterator[Split]:
        for train, test in splitting.of(self.labels.codes[rows]):
            yield rows[train], rows[test]

    def _later_trials(self, first: Model, splits: Iterator[Split]) -> Iterator[Trial]:
        abreast = 0 if self.picks else how_many_abreast(first, self.table)
        while batch := list(islice(splits, abreast or 1)):
            scored = []
            if abreast:
                with suppress(DataError):  # one at a time, the error names the right column
                    scored = score_abreast(first, self.table, self.labels, batch)
            for at, (train, test) in enumerate(batch):
                if scored:
                    yield self._judged(test, *scored[at], self.decision)
                else:
                    yield self._trial(train, test, self._decision_from(train))[1]

    def _trial(self, train: Integers, test: Integers, decision: Decision) -> tuple[Model, Trial]:
        model = fit(self.settings, self.table[train], self.labels[train])
        probabilities = model.scoring.probabilities(self.table[test])
        return model, self._judged(test, probabilities, model.class_counts, decision)

    def _judged(
        self, test: Integers, probabilities: Floats, class_counts: Floats, decision: Decision
    ) -> Trial:
        tested, commonest = self.labels[test], np.full(len(test), class_counts.argmax())
        predicted = decision.choose(probabilities)
        return Trial(test, tested.codes, tested.row_weights, probabilities, predicted, commonest)

    def _decision_from(self, rows: Integers) -> Decision:
        """The decision, with a threshold from these rows' out-of-fold probabilities if wanted."""
        decision = self.decision
        if not self.picks or decision.costs is None:
            return decision
        folds = Splitting(folds=_THRESHOLD_FOLDS, stratify=True, seed=self.splitting.seed)
        trial = _end_to_end(self._trial(*split, decision)[1] for split in self._splits(rows, folds))
        threshold = cheapest_threshold(trial, decision.positive, decision.costs)
        return replace(decision, threshold=threshold)


def _end_to_end(trials: Iterable[Trial]) -> Trial:
    return Trial(*map(np.concatenate, zip(*trials, strict=True)))
