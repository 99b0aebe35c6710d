"""The held-out evidence of bell curves, as tables that compete with the histograms'."""

from collections.abc import Sequence

import numpy as np

from ladybayes.arrays import Floats, Mask
from ladybayes.families.guarded import FLOOR, REACH, Bells
from ladybayes.families.smoothed import lift
from ladybayes.planning.binning import Spread
from ladybayes.planning.held_out import CellCounts
from ladybayes.planning.sample import Sample
from ladybayes.scoring.axes import MISSING, UNSEEN
from ladybayes.scoring.support import POSITIVE
from ladybayes.tallies.measuring import measure

_LOG_HANDICAP = 3.0  # nats of likelihood
_HUGE = 1e300  # such as a stand-in for no data; differences of these overflow


def held_out_bells(
    spreads: Sequence[Spread], means: Sequence[Floats], tally: CellCounts, sample: Sample
) -> tuple[Floats, Mask]:
    """Evidence as (others and own, shared and own widths, columns, cells, classes), and `on_log`.

    A bin's rows are taken at their mean. The evidence is NaN where no curve can be fitted.
    """
    bells, on_log = _fitted(spreads, sample)
    points = np.full((*tally.counts.shape[:2], 1), np.nan)
    for row, own, take_log in zip(points[..., 0], means, on_log, strict=True):
        if take_log or max(-own[0], own[-1]) < _HUGE:
            row[: len(own)] = np.log(own) if take_log else own
            row[len(own) :] = row[0]
    bells = Bells(*(each[:, None] for each in bells))
    points = (points - bells.origin) / bells.unit
    both = [_log_densities(bells, shared, points, tally.left_out) for shared in (True, False)]
    tables = np.stack(both, axis=1)

    missing = tally.counts[:, MISSING, None]
    tables += np.log(lift(tally.class_counts - missing, tally.class_counts, 1.0))
    tables -= tables[0].max(axis=-1, keepdims=True)
    tables.clip(-FLOOR, FLOOR, out=tables)
    tables[..., MISSING, :] = tally.shrunk(tally.counts, 1.0)[:, None, :, MISSING]
    tables[..., UNSEEN, :] = 0.0
    return tables, on_log


@np.errstate(all="ignore")
def _fitted(spreads: Sequence[Spread], sample: Sample) -> tuple[Bells, Mask]:
    """Bell curves of each column or of its logarithm, whichever make its values likelier."""
    columns = tuple([spread.column for spread in spreads])
    grid = sample.table.grid(columns)
    plain = Bells.of(measure(grid, columns, sample.labels)[0])
    is_positive = np.array([spread.values[0] >= POSITIVE.least for spread in spreads])
    if not is_positive.any():
        return plain, is_positive
    logs = Bells.of(measure(grid, columns, sample.labels, POSITIVE, log=True)[0])
    log_width, plain_width = (np.log(b.variance(False)) / 2 + np.log(b.unit) for b in (logs, plain))
    # Taking the logarithm stretches the scale by 1 / x, which the mean logarithm accounts for.
    gain = (plain.rows * (plain_width - log_width - logs.origin)).sum(axis=1)
    on_log = is_positive & (gain > _LOG_HANDICAP)
    pairs = zip(logs, plain, strict=True)
    return Bells(*(np.where(on_log[:, None], *pair) for pair in pairs)), on_log


def _log_densities(bells: Bells, shared: bool, points: Floats, left_out: float | Floats) -> Floats:
    """At each point: as fitted, and as fitted without a row at that point."""
    variance = bells.variance(shared)
    gaps = points - bells.mean
    rest = np.maximum(bells.rows - left_out, 1e-9)
    pull = np.where(bells.rows > left_out + 1e-9, left_out / rest, 0.0) * gaps
    squares = np.maximum(bells.squares - bells.rows * pull * gaps, 0.0)
    variance_without = bells._replace(rows=rest, squares=squares).variance(shared)

    reach = REACH * np.sqrt(variance)
    low = (bells.mean - reach).min(axis=-1, keepdims=True)
    gaps = points.clip(low, (bells.mean + reach).max(axis=-1, keepdims=True)) - bells.mean
    others = gaps**2 / variance + np.log(variance)
    own = (gaps + pull) ** 2 / variance_without + np.log(variance_without)
    return np.array([-0.5 * others, -0.5 * own])
