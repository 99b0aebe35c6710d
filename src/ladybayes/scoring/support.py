"""The values that a distribution can produce."""

import sys
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ladybayes.arrays import Array, Mask
from ladybayes.data.table import Names, Table
from ladybayes.errors import DataError
from ladybayes.i18n import N_, _


@dataclass(frozen=True)
class Support:
    """The finite numbers from `least` up, or only the whole ones."""

    wording: str
    least: float = -sys.float_info.max
    whole: bool = False

    def holds(self, values: Array) -> Mask:
        inside: Mask = (values >= np.float64(self.least)) & (values < np.inf)
        return inside & (values == np.floor(values)) if self.whole else inside

    def require(self, table: Table, columns: Names, family: str, weights: Array | None) -> None:
        """Refuse the first value, in a row that counts, that lies outside."""
        for name in columns:
            values = table.floats(name)
            outside = ~self.holds(values) & ~np.isnan(values)
            if weights is not None:
                outside &= weights > 0
            if outside.any():
                row = int(outside.argmax())
                raise self.refusal(name, values[row], table.place_of(row), family)

    def refusal(self, column: str, value: float, place: str, family: str) -> DataError:
        if np.isinf(value):
            message = N_(
                "Column {column!r} holds {value:g} at {place}, but the family {family} takes only "
                "{support}. Make the cell missing, or leave the column's family automatic."
            )
        elif value < 0:  # scikit-learn's checks look for these first words
            message = N_(
                "Negative values in data: column {column!r} holds {value:g} at {place}, but the "
                "family {family} takes only {support}. A family that fits is gaussian."
            )
        else:
            message = N_(
                "Column {column!r} holds {value:g} at {place}, but the family {family} takes only "
                "{support}. A family that fits is exponential or gaussian."
            )
        support = _(self.wording)
        return DataError(
            _(message, column=column, value=value, place=place, family=family, support=support)
        )


REAL = Support(N_("finite numbers"))
NON_NEGATIVE = Support(N_("finite numbers from 0 up"), 0.0)
POSITIVE = Support(N_("finite numbers above 0"), sys.float_info.min)
COUNTS = Support(N_("whole numbers from 0 up"), 0.0, whole=True)

SupportName = Literal["real", "non-negative", "positive", "counts"]
SUPPORTS: dict[SupportName, Support] = {
    "real": REAL,
    "non-negative": NON_NEGATIVE,
    "positive": POSITIVE,
    "counts": COUNTS,
}
