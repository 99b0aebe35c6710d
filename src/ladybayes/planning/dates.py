"""The terms of a date: its weekday, hour and month, where they help on later rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ladybayes.families.smoothed import SmoothedHistogram, lift
from ladybayes.planning.binned import BinnedColumn
from ladybayes.planning.constants import TUNING
from ladybayes.planning.folds import Folds
from ladybayes.planning.held_out import HeldOut, ValidationRows
from ladybayes.planning.sample import Sample
from ladybayes.scoring.axes import Bins
from ladybayes.scoring.calendar import CalendarPart
from ladybayes.scoring.cell_finding import cells_of

_CYCLES: dict[CalendarPart, tuple[float, range]] = {  # the days in each, and its values
    "weekday": (7, range(7)),
    "hour": (1, range(24)),
    "month": (365, range(1, 13)),
}


def calendar_terms(
    date: BinnedColumn, sample: Sample, validation: ValidationRows
) -> Iterator[tuple[SmoothedHistogram, HeldOut]]:
    """Each part is validated forward in time, so a busy spell does not pass for a season."""
    folds = Folds.forward(date.cells, sample.labels)
    for part, (days, values) in _CYCLES.items():
        if np.ptp(date.values) < TUNING.fewest_cycles * days:
            continue
        bins = Bins(date.name, tuple([value + 0.5 for value in values[:-1]]), part)
        # A blank date is the evidence of the date's own term.
        cells = np.where(date.is_filled, cells_of([bins], sample.table), bins.n_cells - 1)
        counts, shrinkage = folds.count(cells, bins.n_cells), TUNING.shrinkages[-1]
        lifts = lift(counts.training, counts.class_counts, shrinkage)
        loss, _ = counts.score(lifts)
        if counts.prior_loss[0] - loss[0] > TUNING.luck:
            held_out = validation.held_out(folds, cells[0], lifts[:, 0], counts.strength(loss)[0])
            yield SmoothedHistogram(shrinkage, bins.edges, part=part), held_out


def often_unknown(position: HeldOut, validation: ValidationRows) -> HeldOut:
    """Hide a date's position in half the folds.

    New rows often lie past the training range, and the other terms must then do without it.
    """
    evidence = position.evidence * (validation.folds % 2 == 0)[:, None]
    return replace(HeldOut.by_row(evidence), strength=position.strength)
