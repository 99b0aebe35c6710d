"""The guarded Gaussians of each fold, as tables that compete with the histograms'."""

from collections.abc import Sequence

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.families.guarded import ClassMoments
from ladybayes.families.smoothed import lift
from ladybayes.planning.binned_column import BinnedColumn
from ladybayes.planning.constants import TUNING
from ladybayes.planning.folds import CellCounts, Folds
from ladybayes.planning.sample import Sample
from ladybayes.scoring.axes import MISSING
from ladybayes.scoring.support import POSITIVE, REAL
from ladybayes.tallies.measuring import measure

_HUGE = 1e300  # such as a stand-in for no data; differences of these overflow
_TINY = 1e-300  # the inverse of a smaller deviation may overflow


class FoldGaussians:
    """Of each column or of its logarithm, whichever makes its values likelier."""

    @np.errstate(all="ignore")
    def __init__(self, columns: Sequence[BinnedColumn], sample: Sample, folds: Folds) -> None:
        names = tuple([column.name for column in columns])
        grid = sample.table.grid(names)

        def measured(log: bool) -> ClassMoments:
            own, _ = measure(grid, names, folds.by_class, POSITIVE if log else REAL, log)
            return _of_training_rows(ClassMoments.of(own), folds)

        def log_deviations(moments: ClassMoments) -> Floats:
            return np.asarray(np.log(moments.variance(shared=False)[-1]) / 2 + np.log(moments.unit))

        moments = measured(log=False)
        self.on_log = np.array([column.values[0] >= POSITIVE.least for column in columns])
        if self.on_log.any():
            logs = measured(log=True)
            # Taking the logarithm stretches the scale by 1 / x, hence the mean logarithm.
            gains = log_deviations(moments) - log_deviations(logs) - logs.origin
            self.on_log &= (moments.rows[-1] * gains).sum(axis=1) > TUNING.log_penalty
            both = zip(logs, moments, strict=True)
            moments = ClassMoments(*(np.where(self.on_log[:, None], *each) for each in both))
        self._moments = moments
        is_moderate = [max(-column.values[0], column.values[-1]) < _HUGE for column in columns]
        self._are_usable = (self.on_log | is_moderate) & (moments.unit[:, 0] > _TINY)
        # A standard unit spans about 16 of 64 bins, and a class should span several.
        self.are_narrow = (
            moments.variance(shared=True)[-1].min(axis=1) < (8 / TUNING.most_bins) ** 2
        )
        self.are_narrow &= self._are_usable & [not column.is_time for column in columns]

    def lifts(self, means: Sequence[Floats], counts: CellCounts) -> list[Floats]:
        """With one width and with each class's own. A bin's rows are taken at their mean.

        They are NaN where no curve can be fitted.
        """
        points = np.full(counts.training.shape[1:3], np.nan)
        for at in np.flatnonzero(self._are_usable).tolist():
            row, own = points[at], means[at]
            row[: len(own)] = np.log(own) if self.on_log[at] else own
            row[len(own) :] = row[0]
        missing = counts.training[:, :, MISSING, None]
        if_missing = lift(missing, counts.class_counts, 1.0)
        if_present = lift(counts.class_counts - missing, counts.class_counts, 1.0)
        tables = [self._moments.likelihoods(points, shared) for shared in (True, False)]
        for table in tables:
            table *= if_present
            table[:, :, MISSING, None] = if_missing
        return tables


def _of_training_rows(own: ClassMoments, folds: Folds) -> ClassMoments:
    """From (columns, classes x folds) to (folds + 1, columns, classes)."""
    sums = own.rows, own.rows * own.mean, own.squares + own.rows * own.mean**2
    rows, total, squares = (
        folds.training(each.T.reshape(-1, len(folds), len(each))) for each in sums
    )
    mean = total / np.where(rows > 0, rows, 1.0)
    return own._replace(rows=rows, mean=mean, squares=np.maximum(squares - total * mean, 0.0))
