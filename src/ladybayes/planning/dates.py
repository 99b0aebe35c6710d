"""The terms of a date: its position, and its weekday, hour and month where they recur."""

from collections.abc import Iterator, Sequence

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.families.smoothed import SmoothedHistogram, lift
from ladybayes.planning.binned_column import BinnedColumn, known_range
from ladybayes.planning.constants import TUNING
from ladybayes.planning.folds import Folds
from ladybayes.planning.held_out import HeldOut, ValidationRows
from ladybayes.planning.sample import Sample
from ladybayes.scoring.axes import Bins
from ladybayes.scoring.calendar import CalendarPart
from ladybayes.scoring.cell_finding import cells_of

_NEWTON_STEPS = 6
_DAYS_IN_CYCLE: dict[CalendarPart, float] = {"weekday": 7, "hour": 1, "month": 365}


def calendar_terms(
    date: BinnedColumn, sample: Sample, validation: ValidationRows
) -> Iterator[tuple[SmoothedHistogram, HeldOut]]:
    """Each part is validated forward in time, so a busy spell does not pass for a season."""
    folds = Folds.forward(date.cells, sample.labels)
    first, last = known_range(date, sample.labels.weights) or (0.0, 0.0)
    for part, days in _DAYS_IN_CYCLE.items():
        if last - first < TUNING.fewest_cycles * days:
            continue
        bins = Bins.of_part(date.name, part)
        # A blank date is the evidence of the date's own term.
        cells = np.where(date.is_filled, cells_of([bins], sample.table), bins.n_cells - 1)
        counts, shrinkage = folds.count(cells, bins.n_cells), TUNING.shrinkages[-1]
        lifts = lift(counts.training, counts.class_counts, shrinkage)
        loss, _ = counts.score(lifts)
        if counts.prior_loss[0] - loss[0] > TUNING.chance_gain:
            (held_out,) = validation.held_out(folds, cells, lifts, counts.strength(loss).tolist())
            yield SmoothedHistogram(shrinkage, bins.edges, part=part), held_out


def position_weights(
    positions: Sequence[HeldOut], probabilities: Floats, validation: ValidationRows
) -> Iterator[float]:
    """Weigh each date's position on top of the other terms' held-out `probabilities`.

    New rows often lie past the training range, so the other terms are fitted to do without it.
    """
    scores, rows = np.log(probabilities.T + 1e-300, order="C"), np.arange(len(probabilities))
    for position in positions:
        evidence, weight = np.ascontiguousarray(position.evidence.T), 0.5
        for _ in range(_NEWTON_STEPS):
            chances = scores + weight * evidence
            chances = np.exp(chances - chances.max(axis=0))
            chances /= chances.sum(axis=0)
            mean = (chances * evidence).sum(axis=0)
            gradient = validation.weights @ (mean - evidence[validation.codes, rows])
            gradient += TUNING.ridge_to_one * (weight - 1)
            hessian = validation.weights @ (chances * (evidence - mean) ** 2).sum(axis=0)
            step = gradient / (hessian + TUNING.ridge_to_one)
            weight = max(weight - float(np.clip(step, -0.5, 0.5)), 0.0)
        scores = scores + weight * evidence
        yield weight
