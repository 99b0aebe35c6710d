"""How well probabilities put the rows of a class before the others."""

from typing import NamedTuple

import numpy as np

from ladybayes.arrays import Floats, Integers, Mask

TENTHS = np.arange(1, 11) / 10

_RARE = 0.15  # under this share, accuracy hardly tells a good model from always guessing
_MAJORITY = 2 / 3
_MOST_RANKED = 256


class RankedClasses(NamedTuple):
    """The classes whose ranking is scored, by their places."""

    places: Integers  # all or, among very many, the largest
    focus: int | None  # the class that is looked for
    focus_is_rare: bool

    @classmethod
    def of(cls, counts: Floats, positive: int | None = None) -> "RankedClasses":
        """The focus is the positive class, or a minority, or else the later of two."""
        shares, by_size = counts / counts.sum(), np.argsort(-counts, kind="stable")
        focus = positive
        if focus is None and len(counts) == 2:
            focus = int(shares[1] <= _MAJORITY)
        elif focus is None and len(counts) > 2 and shares.max() >= 1 - _RARE:
            focus = int(by_size[1])
        if focus is None:
            return cls(np.sort(by_size[:_MOST_RANKED]), None, False)
        return cls(np.union1d(by_size[:_MOST_RANKED], focus), focus, bool(shares[focus] <= _RARE))

    def column_of(self, place: int) -> int:
        return int(self.places.searchsorted(place))


class RocPoints(NamedTuple):
    """A point for each distinct probability of each split, from the highest down."""

    split: Integers
    true_positives: Floats  # the weight of the class's rows with at least that probability
    false_positives: Floats  # and of the other rows

    @classmethod
    def of(cls, probabilities: Floats, is_own: Mask, weights: Floats) -> "RocPoints":
        """Each argument is (splits, rows)."""
        n_splits, n_rows = probabilities.shape
        order = np.argsort(-probabilities, axis=1) + n_rows * np.arange(n_splits)[:, None]
        falling, ends_tie = probabilities.take(order), np.ones(order.shape, bool)
        np.not_equal(falling[:, :-1], falling[:, 1:], out=ends_tie[:, :-1])
        weights = weights.take(order)
        own, points = weights * is_own.take(order), np.flatnonzero(ends_tie)
        hits, alarms = (each.cumsum(axis=1).take(points) for each in (own, weights - own))
        return cls(points // n_rows, hits, alarms)

    def scores(self) -> dict[str, Floats]:
        """By split, and NaN for a split that has only the class, or only others."""
        split, hits, alarms = self
        starts = split.searchsorted(np.arange(split[-1] + 1))
        ends = np.append(starts[1:], len(split)) - 1
        is_defined = (hits[ends] > 0) & (alarms[ends] > 0)
        n_own, n_others = (np.where(is_defined, each[ends], 1.0) for each in (hits, alarms))

        def steps(running: Floats) -> Floats:
            differences: Floats = np.diff(running, prepend=0.0)
            differences[starts] = running[starts]
            return differences

        new_hits, flagged, recall = steps(hits), hits + alarms, hits / n_own[split]
        recall[ends] = 1.0
        # Each split's gain curve runs from (0, 0) to (1, 1), so end to end they make one curve.
        x, y = (np.append(0.0, split + each) for each in (flagged / flagged[ends][split], recall))
        origins = np.arange(len(starts))[:, None]
        gain = np.interp(origins + TENTHS, x, y) - origins
        trapezoids = steps(alarms) * (hits - new_hits / 2)
        scores = {
            "auc": np.add.reduceat(trapezoids, starts) / (n_own * n_others),
            "average_precision": np.add.reduceat(new_hits * (hits / flagged), starts) / n_own,
            # Kolmogorov-Smirnov: the widest gap between the two cumulative distributions.
            "ks": np.maximum.reduceat(np.abs(recall - alarms / n_others[split]), starts),
            "gain": gain,
            "lift": gain / TENTHS,
        }
        for values in scores.values():
            values[~is_defined] = np.nan
        return scores
