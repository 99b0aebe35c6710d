"""The rows' order in time, and whether it matters."""

from typing import Any, NamedTuple

import numpy as np

from ladybayes.analysis.predictions import Predictions
from ladybayes.arrays import Floats, Integers
from ladybayes.data.schema import Kind
from ladybayes.data.table import FrameTable, Table, column_called
from ladybayes.display.wording import quoted
from ladybayes.errors import DataError
from ladybayes.i18n import _

_LEAST_DATED = 0.9  # of the rows, for a column to say when they happened
_FEWEST_ROWS = 100  # that could show a clear difference
_STANDARD_ERRORS = 2.5
_LEAST_WORSE = 0.02  # as a share of the random splits' loss


class Times(NamedTuple):
    column: str | None  # None if they were given as an array
    values: Floats  # by row, NaN where it has none

    @classmethod
    def given(cls, table: Table, time: Any) -> "Times":
        """`time` names a column of dates or numbers, or holds one."""
        column = None
        if not isinstance(time, str) and hasattr(time, "__len__"):
            if len(time) != len(table):
                raise DataError(
                    _(
                        "time must be a column's name, or a value for each of {n:,} rows.",
                        n=len(table),
                    )
                )
            table, name = FrameTable(("time",), [time], len(table)), "time"
        else:
            column = name = column_called(time, table.names)
        if table.kind(name) not in (Kind.DATE, Kind.NUMBER):
            raise DataError(
                _(
                    "{column!r} holds neither dates nor numbers, so it gives no order in time.",
                    column=name,
                )
            )
        return cls(column, table.floats(name))

    @classmethod
    def found(cls, table: Table) -> "Times | None":
        """The latest of the date columns, as a row's own date follows those of birth or joining."""
        if len(table) < _FEWEST_ROWS:
            return None
        dates = [cls(n, table.floats(n)) for n, kind in table.schema.items() if kind is Kind.DATE]
        filled = [each for each in dates if np.isfinite(each.values).mean() >= _LEAST_DATED]
        return max(filled, key=lambda each: float(np.nanmedian(each.values)), default=None)

    def sentences(self) -> list[str]:
        said = [
            _(
                "It learns from the earlier rows by {column}, and is tested on later ones.",
                column=quoted(self.column),
            )
            if self.column
            else _("It learns from the earlier rows, and is tested on later ones.")
        ]
        if undated := np.count_nonzero(~np.isfinite(self.values)):
            said.append(_("Rows left out for having no time: {n:,}.", n=undated))
        return said


def is_clearly_worse(forward: Predictions, random: Predictions, groups: Integers | None) -> bool:
    """Whether later rows lose more, outright or against guessing by their own classes' shares.

    The second shows a model that stops working just as the rows grow easier to guess.
    """
    least = _LEAST_WORSE * np.average(_losses(random)[0], weights=random.weights)
    for forward_losses, random_losses in zip(_losses(forward), _losses(random), strict=True):
        later, later_variance = _mean_and_variance(forward_losses, forward, groups)
        usual, usual_variance = _mean_and_variance(random_losses, random, groups)
        if later - usual > max(least, _STANDARD_ERRORS * np.sqrt(later_variance + usual_variance)):
            return True
    return False


def _losses(tested: Predictions) -> tuple[Floats, Floats]:
    """Each row's log loss or else its error, and how far that exceeds the loss of guessing."""
    shares = np.bincount(tested.truth, tested.weights) / tested.weights.sum()
    if np.isnan(tested.p_truth).any():
        errors = (tested.predicted != tested.truth).astype(np.float64)
        return errors, errors - (tested.truth != shares.argmax())
    return tested.log_losses, tested.log_losses + np.log(shares[tested.truth])


def _mean_and_variance(
    values: Floats, tested: Predictions, groups: Integers | None
) -> tuple[float, float]:
    """A weighted mean, and its cluster-robust variance."""
    mean = float(np.average(values, weights=tested.weights))
    residuals = (values - mean) * tested.weights / tested.weights.sum()
    if groups is not None:
        residuals = np.bincount(np.unique(groups[tested.rows], return_inverse=True)[1], residuals)
    return mean, float(np.square(residuals).sum())
