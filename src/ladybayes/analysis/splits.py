"""Ways to part rows into training and test rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ladybayes.arrays import Codes, Integers, Mask
from ladybayes.errors import SettingError
from ladybayes.families.base import require_number

Split = tuple[Integers, Integers]
"""The positions of the training rows, and of the test rows."""


@dataclass(frozen=True)
class Splitting:
    """Repeated hold-out or, with `folds`, repeated k-fold."""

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
        if not 0 < self.train_fraction < 1:
            raise SettingError(
                f"The training fraction must lie between 0 and 1, not {self.train_fraction!r}."
            )
        if self.folds and self.train_fraction != Splitting.train_fraction:
            raise SettingError("Give either folds or a training fraction: folds set their own.")
        if self.repeats > 1 and not self.shuffle:
            raise SettingError("Without shuffling, every repeat would be the same split.")

    def __len__(self) -> int:
        return self.repeats * (self.folds or 1)

    def __str__(self) -> str:
        manner = ("random" if self.shuffle else "in-order") + ", stratified" * self.stratify
        if self.folds:
            return f"{self.folds} {manner} folds" + f", {self.repeats} times" * (self.repeats > 1)
        share = f"{100 * self.train_fraction:g}/{100 * (1 - self.train_fraction):g}"
        return f"{self.repeats:,} {manner} {share} split" + "s" * (self.repeats > 1)

    def of(self, codes: Codes) -> Iterator[Split]:
        """Each split's training rows and test rows, both in the table's order."""
        n_rows = len(codes)
        if n_rows < (self.folds or 2):
            raise SettingError(f"{n_rows} labelled rows are too few for {self}.")
        random, patterns = np.random.default_rng(self.seed), self._tested(n_rows)
        for _ in range(self.repeats):
            order = random.permutation(n_rows) if self.shuffle else np.arange(n_rows)
            if self.stratify:
                order = order[np.argsort(codes[order], kind="stable")]
            for tested in patterns:
                is_test = np.empty(n_rows, bool)
                is_test[order] = tested
                yield (~is_test).nonzero()[0], is_test.nonzero()[0]

    def _tested(self, n_rows: int) -> list[Mask]:
        """Which places in the order are tested: a run of them or, by class, evenly spaced ones."""
        places = np.arange(n_rows)
        if self.folds:
            fold = places % self.folds if self.stratify else places * self.folds // n_rows
            return [fold == each for each in range(self.folds)]
        n_train = min(max(int(n_rows * self.train_fraction + 1e-9), 1), n_rows - 1)
        if not self.stratify:
            return [places >= n_train]
        return [np.diff((np.arange(n_rows + 1) * (n_rows - n_train) + n_rows // 2) // n_rows) > 0]
