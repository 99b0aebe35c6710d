"""Splitting rows into training and test rows: at random, or forward in time."""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real

import numpy as np

from ladybayes.arrays import Codes, Floats, Integers, Mask
from ladybayes.errors import DataError, SettingError
from ladybayes.families.base import require_number
from ladybayes.i18n import N_, _, ngettext

Split = tuple[Integers, Integers]
"""The positions of the training rows, and of the test rows."""

_MANNERS = {  # by whether the rows are shuffled, and whether they are stratified
    (True, False): N_("random"),
    (True, True): N_("random, stratified"),
    (False, False): N_("in-order"),
    (False, True): N_("in-order, stratified"),
}


@dataclass(frozen=True)
class Splitting:
    """Repeated hold-out or, with `folds`, repeated k-fold.

    Where its methods take `groups`, these number each row's group from 0, in order of appearance.
    No group is ever on both sides of a split.
    """

    repeats: int = 1
    train_fraction: float = 0.75
    folds: int | None = None
    stratify: bool = False
    shuffle: bool = True
    seed: int | None = 0

    def __post_init__(self) -> None:
        require_number("repeats", self.repeats, least=1, whole=True)
        require_number("folds", self.folds, least=2, whole=True)
        require_number("seed", self.seed, whole=True)
        if not (isinstance(self.train_fraction, Real) and 0 < self.train_fraction < 1):
            raise SettingError(
                _(
                    "The training fraction must lie between 0 and 1, not {value!r}.",
                    value=self.train_fraction,
                )
            )
        if self.folds and self.train_fraction != Splitting.train_fraction:
            raise SettingError(_("Give either folds or a training fraction: folds set their own."))
        if self.repeats > 1 and not self.shuffle:
            raise SettingError(_("Without shuffling, every repeat would be the same split."))

    def __len__(self) -> int:
        return self.repeats * (self.folds or 1)

    def __str__(self) -> str:
        return self.in_words(_(_MANNERS[bool(self.shuffle), bool(self.stratify)]))

    def in_words(self, manner: str) -> str:
        if self.folds:
            folds = _("{folds} {manner} folds", folds=self.folds, manner=manner)
            repeated = _("{folds}, {repeats} times", folds=folds, repeats=self.repeats)
            return repeated if self.repeats > 1 else folds
        share = f"{100 * self.train_fraction:g}/{100 * (1 - self.train_fraction):g}"
        return ngettext(
            "{n:,} {manner} {share} split",
            "{n:,} {manner} {share} splits",
            self.repeats,
            manner=manner,
            share=share,
        )

    def random(self, codes: Codes, groups: Integers | None = None) -> Iterator[Split]:
        """Each split's training rows and test rows, both in the table's order."""
        units = codes if groups is None else _rarest_class_by_group(codes, groups)
        if len(units) < (self.folds or 2):
            too_few = (
                N_("{n} labelled rows are too few for {splits}.")
                if groups is None
                else N_(
                    "The rows make {n} groups, too few for {splits}. To part them all the same, "
                    "give --group none (groups=False in Python)."
                )
            )
            raise SettingError(_(too_few, n=len(units), splits=self))
        random, patterns = np.random.default_rng(self.seed), self._tested(len(units))
        for _repeat in range(self.repeats):
            order = random.permutation(len(units)) if self.shuffle else np.arange(len(units))
            if self.stratify:
                order = order[np.argsort(units[order], kind="stable")]
            for tested in patterns:
                is_test = np.empty(len(units), bool)
                is_test[order] = tested
                yield _positions(is_test if groups is None else is_test[groups])

    def forward(self, times: Floats, groups: Integers | None = None) -> Iterator[Split]:
        """Train on all the rows before a time, and test on the rest or, with folds, on the next."""
        moments, counts = np.unique(times, return_counts=True)
        shares = np.arange(1, self.folds + 1) / (self.folds + 1) if self.folds else None
        rows_before = counts.cumsum()[:-1]
        wanted = len(times) * (np.array([self.train_fraction]) if shares is None else shares)
        # A cut falls between two different times, as near to its share as it can.
        cuts = ((rows_before[:-1] + rows_before[1:]) / 2).searchsorted(wanted) + 1
        if len(moments) < 2 or len(set(cuts)) < len(cuts):
            raise DataError(
                _(
                    "The rows have {n:,} different times, which cannot be cut into {parts} periods "
                    "of about the same size.",
                    n=len(moments),
                    parts=len(cuts) + 1,
                )
            )
        for start, stop in zip(moments[cuts], [*moments[cuts[1:]], np.inf], strict=True):
            train = np.flatnonzero(times < start)
            test = np.flatnonzero((start <= times) & (times < stop))
            yield (train, test) if groups is None else self._kept_apart(train, test, groups)

    def _kept_apart(self, train: Integers, test: Integers, groups: Integers) -> Split:
        """Give each group that is on both sides to one of them, and drop its rows on the other."""
        shared = np.random.default_rng(self.seed).permutation(
            np.intersect1d(groups[train], groups[test])
        )
        training, tested = np.split(shared, [int(len(shared) * self.train_fraction)])
        train, test = train[~np.isin(groups[train], tested)], test[~np.isin(groups[test], training)]
        if not len(train):
            raise DataError(
                _(
                    "The earlier rows all belong with later ones. To part them all the same, give "
                    "--group none (groups=False in Python)."
                )
            )
        return train, test

    def _tested(self, n_units: int) -> list[Mask]:
        """Which places in the order are tested: a run of them or, by class, evenly spaced ones."""
        places = np.arange(n_units)
        if self.folds:
            fold = places % self.folds if self.stratify else places * self.folds // n_units
            return [fold == each for each in range(self.folds)]
        n_train = min(max(int(n_units * self.train_fraction + 1e-9), 1), n_units - 1)
        if not self.stratify:
            return [places >= n_train]
        tested_so_far = (np.arange(n_units + 1) * (n_units - n_train) + n_units // 2) // n_units
        return [np.diff(tested_so_far) > 0]


def _positions(is_test: Mask) -> Split:
    return (~is_test).nonzero()[0], is_test.nonzero()[0]


def _rarest_class_by_group(codes: Codes, groups: Integers) -> Codes:
    """Each group's rarest class, by its rank in size, so that stratifying spreads rare rows."""
    ranks = np.bincount(codes).argsort(kind="stable").argsort().astype(np.int32)
    rarest = np.full(groups.max() + 1, len(ranks), np.int32)
    np.minimum.at(rarest, groups, ranks[codes])
    return rarest
