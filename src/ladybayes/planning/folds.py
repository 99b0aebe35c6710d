"""The one way to hold rows out: in folds of whole groups, or of consecutive dates.

The folds rest on the rows' content, and not on their order or on a column's units.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ladybayes.arrays import Array, Floats, Integers, Mask
from ladybayes.data.labels import Labels
from ladybayes.planning.constants import TUNING
from ladybayes.planning.groups import Grouping
from ladybayes.planning.sample import MOST_ROWS, Sample


@dataclass(frozen=True)
class Folds:
    """Each fold is validated on the tallies of those that it `trains_on`, as (folds, folds)."""

    of_row: Integers
    trains_on: Floats
    labels: Labels

    @classmethod
    def forward(cls, times: Array, labels: Labels) -> "Folds":
        """Consecutive runs of about equal weight, each trained on the earlier ones."""
        n_folds, mass = TUNING.folds + 1, np.bincount(times, labels.weights)
        runs = ((mass.cumsum() - mass / 2) * (n_folds / mass.sum()) + 1e-7).astype(np.int64)
        return cls(runs.clip(max=n_folds - 1)[times], np.tri(n_folds, k=-1), labels)

    def __len__(self) -> int:
        return len(self.trains_on)

    @cached_property
    def by_class(self) -> Labels:
        """Labels with a class for each class in each fold, so that one tally gives all folds."""
        labels = self.labels
        codes = (labels.codes * len(self) + self.of_row).astype(np.int32)
        return Labels(np.arange(len(labels.classes) * len(self)), codes, labels.weights)

    @cached_property
    def class_counts(self) -> Floats:
        """The training rows' weight, as (folds + 1, classes). The last is that of all rows."""
        return self.training(self.by_class.counts.reshape(-1, len(self), 1))[:, 0]

    @cached_property
    def is_validated(self) -> Mask:
        """For each row, whether its class has training rows. If not, it tests nothing."""
        return np.asarray(self.class_counts[self.of_row, self.labels.codes] > 0)

    def training(self, sums: Floats) -> Floats:
        """Turn the folds' own (classes, folds, n) into the training rows' (folds + 1, n, classes).

        Classes stay first in memory, since NumPy is slow along a short last axis.
        """
        added: Floats = np.vstack([self.trains_on, np.ones(len(self))]) @ sums
        return np.moveaxis(added, 0, -1)

    def count(self, cells: Array, n_cells: int) -> "CellCounts":
        """Count rows by their cells, which are (columns, rows)."""
        labels, n_classes = self.by_class, len(self.labels.classes)
        starts, size = labels.codes * np.int64(n_cells), len(labels.classes) * n_cells
        own = np.empty((len(labels.classes), len(cells), n_cells))
        for at, column in enumerate(cells):
            own[:, at] = np.bincount(starts + column, labels.weights, size).reshape(-1, n_cells)
        own[..., -1] = 0.0  # UNSEEN
        own = own.reshape(n_classes, len(self), -1)
        training = self.training(own)
        own *= self.class_counts[:-1].T[..., None] > 0
        held = np.moveaxis(np.concatenate([own, own.sum(axis=1, keepdims=True)], axis=1), 0, -1)
        shape = (len(self) + 1, len(cells), n_cells, n_classes)
        return CellCounts(
            training.reshape(shape), held.reshape(shape), self.class_counts[:, None, None]
        )


@dataclass(frozen=True)
class CellCounts:
    """Arrays of (folds + 1, columns, cells, classes). The last trains on all, and holds all."""

    training: Floats
    held: Floats
    class_counts: Floats

    def score(self, lifts: Floats) -> tuple[Floats, Floats]:
        """Each column's held-out log loss under these likelihood ratios, and its standard error."""
        evidence = np.einsum("fcbk,fcbk->fc", self.held, np.log(lifts))
        total = np.einsum("fcbk,k->fcb", lifts, self._prior)
        losses = np.einsum("fcb,fcb->fc", self._in_cell, np.log(total)) - evidence
        held_out = losses[:-1].sum(axis=0)
        # What the rows gain by being seen is the table's number of free parameters, in effect.
        return self.prior_loss + held_out, np.sqrt((held_out - losses[-1]).clip(min=0.0) + 0.01)

    def strength(self, loss: Floats) -> Floats:
        """The share of the prior's log loss that is gone at this loss."""
        return 1 - (loss + 1e-9) / (self.prior_loss + 1e-9)

    @cached_property
    def prior_loss(self) -> Floats:
        return np.asarray(-self.held[-1].sum(axis=1) @ np.log(self._prior))

    @cached_property
    def _prior(self) -> Floats:
        """Among the classes that are validated, since ruling out another would cost nothing."""
        rows = self.class_counts[-1].ravel() * self.held[-1].any(axis=(0, 1))
        return np.asarray(rows / (rows.sum() or 1.0)).clip(min=1e-100)

    @cached_property
    def _in_cell(self) -> Floats:
        return np.asarray(self.held.sum(axis=-1))


def into_folds(sample: Sample, grouping: Grouping) -> tuple[Sample, Folds]:
    """Deal the groups into folds, and rescale the weights to the information that they hold."""
    ranks, groups, labels = grouping.distinct.ranks, grouping.groups.numbers, sample.labels
    originals = np.arange(len(ranks)) if grouping.copies is None else grouping.copies
    times = _independent_repeats(labels, grouping)
    if times is not None:
        rows = np.arange(len(times)).repeat(times)
        labels = Labels(labels.classes, labels.codes[rows], (labels.row_weights / times)[rows])
        sample, ranks = replace(sample, table=sample.table[rows], labels=labels), ranks[rows]
        is_free = (times > 1)[rows]
        fresh = len(times) + np.arange(len(rows))
        originals = np.where(is_free, fresh, originals[rows])
        groups = None if groups is None else np.where(is_free, fresh, groups[rows])

    if labels.weights is not None or groups is not None:
        scale = _design_effect(labels, originals)
        if grouping.has_entities and groups is not None:
            scale *= max(_design_effect(labels, groups) / scale, 1.0) ** TUNING.shared_by_entity
        sample = sample.rescaled(scale)
    return sample, _dealt(ranks, groups, sample.labels, len(sample.table.names))


def _independent_repeats(labels: Labels, grouping: Grouping) -> Integers | None:
    """How many rows each must become, where a weight counts rows that are equal by chance."""
    weights = labels.weights
    if weights is None or grouping.has_entities or weights.max() < 2:
        return None
    if len(weights) >= TUNING.most_totals and (weights != weights.round()).any():
        return None
    repeats = weights * ~grouping.distinct.is_unique if grouping.finds_copies else weights
    times = np.ceil(repeats * min(1.0, MOST_ROWS / (repeats.sum() or 1.0))).clip(min=1)
    return times.astype(np.int64) if times.max() > 1 else None


def _design_effect(labels: Labels, groups: Integers) -> float:
    """Kish's design effect: how much weight is worth one independent row.

    With r a row's class as a one-hot vector less the prior, it is the sum over groups of
    |sum(w r)|^2, over the sum of w |r|^2.
    """
    weights, prior = (
        labels.row_weights / labels.row_weights.max(),
        labels.counts / labels.counts.sum(),
    )
    _, in_class = np.unique(groups * len(prior) + labels.codes, return_inverse=True)
    total, expected = (
        np.bincount(groups, weights),
        np.bincount(groups, weights * prior[labels.codes]),
    )
    squares = (np.bincount(in_class, weights) ** 2).sum()
    together = squares - 2 * total @ expected + total @ total * (prior @ prior)
    apart = weights.sum() * (1 - prior @ prior)
    effect = together / apart if apart > 1e-9 else weights @ weights / weights.sum()
    return float(f"{effect * labels.row_weights.max():.10g}")  # alike in any order of summing


def _dealt(ranks: Integers, groups: Integers | None, labels: Labels, width: int) -> Folds:
    """Shuffle the groups, sort them by the class of their first row, and deal them out in turn."""
    keys: list[Array] = [ranks]
    if labels.weights is not None and ranks.max() + 1 < len(ranks):  # equal rows may weigh unlike
        keys.append(labels.weights)
    if groups is not None:
        keys.append(groups)
    order = np.lexsort(keys[::-1]) if keys[1:] else ranks.argsort()
    if groups is not None:
        order = order[np.sort(np.unique(groups[order], return_index=True)[1])]
    order = np.random.default_rng(0).permutation(order)
    order = order[labels.codes[order].astype(np.uint16).argsort(kind="stable")]
    is_small = len(order) <= TUNING.few_rows and width * len(labels.classes) <= TUNING.few_tables
    n_folds = min(TUNING.folds * (2 if is_small else 1), len(order))
    units = np.arange(len(ranks)) if groups is None else groups
    folds = np.empty(units.max() + 1, np.int64)
    folds[units[order]] = np.arange(len(order)) % n_folds
    return Folds(folds[units], 1 - np.eye(n_folds), labels)
