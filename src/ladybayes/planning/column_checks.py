"""What is worth noticing in a column: that it should be ignored, or that it looks suspect."""

import numpy as np

from ladybayes.model.findings import Giveaway, IgnoredBecause, UnmeasuredZeros
from ladybayes.model.giveaways import MOST_LOSS_LEFT, SHARE_OF_LOSS_LEFT
from ladybayes.planning.binned_column import BinnedColumn
from ladybayes.planning.constants import TUNING
from ladybayes.planning.identifiers import Identifier
from ladybayes.planning.sample import Sample


def reason_to_ignore(column: BinnedColumn, identifier: Identifier | None) -> IgnoredBecause | None:
    if not column.n_values:
        return "empty"
    if column.n_values == 1 and not (column.cells == 1).any():  # 1 is then MISSING
        return "constant"
    if identifier is Identifier.ROW_NUMBER:
        return "row number"
    return "identifier" if identifier is Identifier.CERTAIN else None


def unmeasured_zeros(column: BinnedColumn, sample: Sample) -> list[UnmeasuredZeros]:
    """Point out zeros that stand apart from all of a column's other values."""
    values, labels = column.values, sample.labels
    if len(values) < TUNING.fewest_to_judge or values[0] != 0:
        return []
    # Counts and true amounts go on down to 0, while measurements thin out well above it.
    ends = column.counts(labels.weights)[1:].cumsum()
    low, middle = values[1 + ends.searchsorted([0.05 * ends[-1], 0.5 * ends[-1]])]
    usual_step = np.sort(values[2:] - values[1:-1])[len(values) // 2]
    if low < middle / 4 or values[1] / 3 < usual_step:
        return []
    shares = np.bincount(
        labels.codes, labels.row_weights * (column.cells == 0), len(labels.classes)
    )
    zeros = (shares / np.where(labels.counts > 0, labels.counts, 1.0)) @ sample.class_counts
    rows = sample.class_counts.sum()
    if not max(4.5, 0.005 * rows) < zeros < 0.6 * rows:
        return []
    return [UnmeasuredZeros(float(zeros * sample.row_weight), sample.is_partial)]


def giveaway(strength: float, sample: Sample) -> list[Giveaway]:
    """Point out a column that leaves almost no doubt about the class."""
    if strength < 1 - SHARE_OF_LOSS_LEFT or len(sample.table) < TUNING.fewest_to_judge:
        return []
    prior = sample.labels.counts / sample.labels.counts.sum()
    loss = (strength - 1) * prior @ np.log(prior + 1e-300)
    return [Giveaway()] * bool(loss < MOST_LOSS_LEFT)
