"""How well a classifier does on rows that it has not seen."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from ladybayes.analysis.classifiers import (
    Classifier,
    OwnClassifier,
    TestedSplits,
    classifier_for,
    ranked_classes,
)
from ladybayes.analysis.evaluation import Evaluation
from ladybayes.analysis.labelled_rows import LabelledRows, coded_after, no_labelled_rows
from ladybayes.analysis.predictions import Predictions
from ladybayes.analysis.splits import Splitting
from ladybayes.analysis.thresholds import ThresholdPicker
from ladybayes.analysis.times import Times, is_clearly_worse
from ladybayes.analysis.validation import Validation
from ladybayes.arrays import Floats
from ladybayes.data.class_spellings import without_misspellings
from ladybayes.data.groups import split_groups, with_groups
from ladybayes.data.labels import Labels, refuse_continuous
from ladybayes.errors import SettingError
from ladybayes.i18n import _, in_language
from ladybayes.model.model import Model
from ladybayes.model.settings import Settings
from ladybayes.planning.groups import find_groups
from ladybayes.progress import tracked
from ladybayes.threads import limited_to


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
    groups: Any = None,
    time: Any = None,
    cv: Any = None,
    test: tuple[Any, Any] | None = None,
    sample_weight: Any = None,
    pick_threshold: bool = False,
    verbose: bool = False,
    lang: str | None = None,
) -> Evaluation:
    """Fit afresh on each split's training rows, and score its test rows.

    Parameters
    ----------
    model : one of this package's estimators, or any scikit-learn classifier or pipeline
        Only its parameters are used, and it is left as it is. The splits never depend on it.
    repeats : int
        How many hold-out splits, or how many rounds of `folds`.
    train_fraction : float
        The share of rows, or of groups, that a hold-out split trains on.
    folds : int, optional
        Use k-fold cross-validation.
    stratify : bool
        Keep each class's share the same in training and test rows.
    shuffle : bool
        If false, the first rows train and the last are tested.
    groups : column name, array or False, optional
        Rows with the same value are held out together. By default groups, and copies of a row, are
        looked for. False says that there are none.
    time : column name or array, optional
        Train on the earlier rows, and test on later ones.
    cv : scikit-learn splitter, list of (train, test) or int, optional
        Use these splits. A number is the same as `folds`.
    test : (X, y), optional
        Train on all the rows, and test on these.
    pick_threshold : bool
        Find the threshold with the least of the model's `costs`. Each split picks its own from its
        training rows, so the cost is measured on rows that had no say in it.
    verbose : bool
        Print the result, with the first split's working.
    lang : "en" or "zh", optional
        The language of messages, and of the printed result.

    Examples
    --------
    >>> from ladybayes import GaussianNB
    >>> X, y = [[x + 100.0 * (x % 2)] for x in range(30)], list("ab") * 15
    >>> evaluate(GaussianNB(), X, y, repeats=10).accuracy
    Score(mean=1.0000, std=0.0000)
    """
    is_own = hasattr(model, "settings_for")
    with in_language(lang), limited_to(model.n_jobs if is_own else None):
        if isinstance(cv, int | np.integer) and folds is None:
            cv, folds = None, int(cv)
        splitting = Splitting(repeats, train_fraction, folds, stratify, shuffle, seed)
        _require_one_method(splitting, time, cv, test)
        if groups is None and isinstance(model, Settings):
            groups = model.groups
        named, by_row = split_groups(groups)
        rows = _training_rows(LabelledRows.of(X, y, sample_weight), by_row)
        classifier = classifier_for(model, rows, named, pick_threshold)
        validation = Validation("random", splitting, *find_groups(rows.table, rows.labels, named))
        if pick_threshold:
            assert isinstance(classifier, OwnClassifier)
            classifier = ThresholdPicker.around(classifier, validation)

        if test is not None:
            result = _on_other_rows(classifier, replace(validation, method="test"), test)
        elif cv is not None:
            result = _on_splits(classifier, validation.by_splitter(cv, rows, groups))
        elif time is not None:
            times = Times.given(rows.table, time)
            result = _on_splits(classifier, replace(validation, method="forward", times=times))
        else:
            result = _on_splits(classifier, validation)
            result = replace(result, forward=_forward_if_worse(classifier, result))
        if isinstance(classifier, ThresholdPicker):
            decision = classifier.decision_from(rows.counted)
            result = replace(result, decision=decision, threshold=decision.threshold)
    if verbose:
        print(result.sheet(verbose=True).text())
    return result


def evaluate_scored(model: Model, batches: Iterable[tuple[Floats, Labels]]) -> Evaluation:
    """Score the probabilities that a fitted model gave to new rows, against their labels."""
    decision, classes = model.scoring.decision, model.classes
    ranked = ranked_classes(model.class_counts, model.settings, decision)
    commonest, parts, n_rows, unlabelled = int(model.class_counts.argmax()), [], 0, 0
    for probabilities, given in batches:
        labels = coded_after(classes, given)
        classes, rows = labels.classes, np.flatnonzero(labels.row_weights)
        own = probabilities[rows]
        predicted = decision.choose(own)
        parts.append(
            Predictions.of(n_rows + rows, labels[rows], own, predicted, commonest, ranked.places)
        )
        n_rows, unlabelled = n_rows + len(labels), unlabelled + labels.unlabelled
    if not (n_tested := sum(len(part.rows) for part in parts)):
        raise no_labelled_rows()
    return Evaluation.of(
        [TestedSplits(Predictions.joined(parts), [n_tested], model)],
        classes,
        ranked,
        decision,
        Validation("fitted"),
        n_rows=n_rows - unlabelled,
        unlabelled=unlabelled,
    )


def _require_one_method(splitting: Splitting, time: Any, cv: Any, test: Any) -> None:
    if sum(each is not None for each in (time, cv, test)) > 1:
        raise SettingError(_("Give only one of time, cv and test: each sets the test rows."))
    if time is not None and (splitting.repeats > 1 or splitting.stratify):
        raise SettingError(_("Splits in time can be neither repeated nor stratified."))
    if (cv is not None or test is not None) and splitting != Splitting(seed=splitting.seed):
        raise SettingError(
            _(
                "{option} sets the test rows, so it takes no other option for splitting.",
                option="cv" if test is None else "test",
            )
        )
    if test is not None and not (isinstance(test, tuple | list) and len(test) == 2):
        raise SettingError(_("test must be a pair: the new rows, and their labels."))


def _training_rows(rows: LabelledRows, groups_by_row: Any) -> LabelledRows:
    labels = rows.labels
    refuse_continuous(labels.classes, labels.counts)
    labels = without_misspellings(labels)
    if groups_by_row is not None:
        labels = with_groups(labels, groups_by_row)
    table = rows.table.settled()
    table.source_rows = rows.table.source_rows
    return replace(rows, table=table, labels=labels)


def _on_splits(classifier: Classifier, validation: Validation) -> Evaluation:
    rows = classifier.rows
    splits = validation.splits(rows.counted, rows.labels.codes)
    first_round = list(islice(splits, validation.splits_in_round))
    splits = tracked(chain(first_round, splits), validation.n_splits, _("Evaluating"))
    return Evaluation.of(
        classifier.test_splits(splits),
        rows.labels.classes,
        classifier.ranked,
        classifier.decision,
        validation,
        n_rows=len(rows.labels) - rows.labels.unlabelled,
        unlabelled=rows.labels.unlabelled,
        table=rows.table,
        labels=rows.labels,
        splits=first_round,
    )


def _on_other_rows(classifier: Classifier, validation: Validation, test: Any) -> Evaluation:
    rows, new = classifier.rows, LabelledRows.of(*test)
    new = replace(new, labels=coded_after(rows.labels.classes, new.labels))
    return Evaluation.of(
        [classifier.test(rows.counted, new, new.counted)],
        new.labels.classes,
        classifier.ranked,
        classifier.decision,
        validation,
        n_rows=len(rows.labels) - rows.labels.unlabelled,
        unlabelled=rows.labels.unlabelled + new.labels.unlabelled,
        table=new.table,
        labels=new.labels,
    )


def _forward_if_worse(classifier: Classifier, result: Evaluation) -> Evaluation | None:
    """Try a table that has a date forward in time too, since it is likely to be used so."""
    times, splitting = Times.found(classifier.rows.table), result.splitting
    if times is None or not splitting.shuffle:
        return None
    once = Splitting(train_fraction=splitting.train_fraction, seed=splitting.seed)
    validation = replace(result.validation, method="forward", splitting=once, times=times)
    # Nobody asked for this split, so dates or early rows that do not allow it are no error.
    with suppress(ValueError):
        forward = _on_splits(classifier, validation)
        if is_clearly_worse(forward.held_out, result.held_out, validation.groups):
            return forward
    return None
