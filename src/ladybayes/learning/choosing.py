"""Choosing a column's family: the one that best predicts the class of held-out rows by itself."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.core.axes import MISSING, UNSEEN, Bins, cells_of
from ladybayes.core.moments import measure
from ladybayes.families import Family
from ladybayes.families.guarded import FLOOR, REACH, Bells, GuardedGaussian, GuardedLogNormal
from ladybayes.families.smoothed import ShrunkCategorical, SmoothedHistogram, lift, neighbours
from ladybayes.learning import remarks
from ladybayes.learning.binning import Spread, commonest, favouring_rare_classes
from ladybayes.learning.held_out import CellCounts, HeldOut, Jury
from ladybayes.learning.sampling import Sample
from ladybayes.tables.schema import Kind
from ladybayes.threads import in_parallel, spans

_MOST_BINS, _FEWEST_BINS = 64, 8
_MOST_COUNTS = 8_000_000  # cells x classes: of all number columns, and of one category column
_COUNTS_AT_ONCE = 8_192
_MANY_CATEGORIES = 32
_SHRINKAGES = (1.0, 4.0, 16.0)  # tried where there are many categories
_REACHES = (0.0, 0.5, 2.0, 7.0)

# Of many candidates one looks best by luck. So each is charged some of its loss's standard error,
# and a handicap in nats that lets the plainer of two equals win.
_CAUTION = 1.3
_CURVES = {
    GuardedGaussian(shared=True): -0.5,
    GuardedGaussian(shared=False): 2.0,
    GuardedLogNormal(shared=True): 0.0,
    GuardedLogNormal(shared=False): 2.5,
}
_HANDICAPS = np.array([*(-1e-3 * np.array(_REACHES)), *_CURVES.values()])[:, None]
_CODE_HANDICAP = 5.0


@dataclass(frozen=True)
class Choice:
    family: Family
    held_out: HeldOut
    cost: float
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Chooser:
    """Gives each number or category column a `Choice`, or a reason to ignore it."""

    sample: Sample
    jury: Jury
    alpha: float | None

    def choose(self, columns: Sequence[str]) -> dict[str, Choice | str]:
        table, n_classes = self.sample.table, self.jury.n_classes
        numbers = [name for name in columns if table.kind(name) is not Kind.CATEGORY]
        categories = [name for name in columns if table.kind(name) is Kind.CATEGORY]
        bins = _MOST_COUNTS // (n_classes * max(len(numbers), 1))
        bins = min(max(bins, _FEWEST_BINS), _MOST_BINS)
        # Number columns are judged many at a time, which is much faster on a small table.
        at_once = max(1, min(_COUNTS_AT_ONCE // (bins * n_classes), 200_000 // len(table)))
        batches = [numbers[span] for span in spans(len(numbers), at_once)]
        work = 8 * len(table)

        chosen = in_parallel(self._for_categories, categories, work * len(categories))
        choices = dict(zip(categories, chosen, strict=True))
        for batch in in_parallel(
            lambda b: self._for_numbers(b, bins), batches, work * len(numbers)
        ):
            choices |= batch
        return {name: choices[name] for name in columns}

    def _for_categories(self, column: str) -> Choice | str:
        table, labels = self.sample.table, self.sample.labels
        codes, names = categories = table.categories(column)
        if reason := remarks.reason_to_ignore_categories(categories):
            return reason
        note, only, most = f"{len(names):,} categories", None, _MOST_COUNTS // len(labels.classes)
        if len(names) > most:
            levels = commonest(column, table, labels, most)
            codes, only = levels.cells_in(table), levels.names
            note += f", of which the commonest {most:,} are counted"
        n_cells = len(only or names) + 2
        cells = np.where(codes < 0, n_cells + MISSING, codes)
        tally = CellCounts.of(cells, [n_cells], labels)
        tally.counts[UNSEEN] = 0.0

        def tried(shrinkage: float) -> Choice:
            others, own = _shrunk(tally.counts, tally, shrinkage)
            loss, error = tally.judge(others, own)
            held_out = HeldOut(self.jury.among(cells), others, own, float(tally.strength(loss)))
            notes = note + ", the rare ones pulled toward no evidence" * (shrinkage > 1)
            family = ShrunkCategorical(shrinkage, only)
            return Choice(family, held_out, float(loss + _CAUTION * error), (notes,))

        shrinkages = _SHRINKAGES if len(names) > _MANY_CATEGORIES else _SHRINKAGES[:1]
        return min(map(tried, shrinkages), key=lambda choice: round(choice.cost, 6))

    def _for_numbers(self, columns: Sequence[str], most_bins: int) -> dict[str, Choice | str]:
        sample, labels = self.sample, favouring_rare_classes(self.sample.labels)
        choices: dict[str, Choice | str] = {}
        spreads = []
        for spread in (Spread.of(name, sample.table, labels) for name in columns):
            if reason := remarks.reason_to_ignore_numbers(spread, sample):
                choices[spread.column] = reason
            else:
                spreads.append(spread)
        for spread, choice in zip(spreads, self._best_shapes(spreads, most_bins), strict=True):
            best = self._as_codes(spread, most_bins, choice) or choice
            notes = (*best.notes, *remarks.unmeasured_zeros(spread, sample))
            choices[spread.column] = replace(best, notes=notes)
        return choices

    def _best_shapes(self, spreads: list[Spread], most_bins: int) -> Iterator[Choice]:
        """Try all histograms and curves at once, as (candidates, columns, cells, classes)."""
        if not spreads:
            return
        axes, means = zip(*(spread.binned(most_bins) for spread in spreads), strict=True)
        n_bins = np.array([len(own) for own in means])[:, None]
        n_cells = int(n_bins.max()) + 2
        cells = cells_of(axes, self.sample.table)
        cells = np.where(cells < n_bins, cells, cells - n_bins + n_cells + MISSING)
        starts = n_cells * np.arange(len(axes))[:, None]
        tally = CellCounts.of(cells + starts, [len(axes), n_cells], self.sample.labels)
        tally.counts[:, UNSEEN] = 0.0

        shrinkage = 1.0 if self.alpha is None else max(self.alpha * self.jury.n_classes, 1e-6)
        smoothing = np.array([neighbours(n_cells, reach) for reach in _REACHES])[:, None]
        tables = _shrunk(smoothing @ tally.counts, tally, shrinkage)
        others, own = np.concatenate([tables, *self._curves(spreads, means, tally)], axis=1)
        loss, error = tally.judge(others, own)
        costs = loss + _CAUTION * error + _HANDICAPS
        costs[np.isnan(costs)] = np.inf
        costs[1:, n_bins[:, 0] < 3] = np.inf  # two values have no shape
        strengths = tally.strength(loss)

        for at, best in enumerate(costs.argmin(axis=0).tolist()):
            family, note = _described(best, axes[at], spreads[at], shrinkage)
            evidence = others[best, at].copy(), own[best, at].copy()
            held_out = HeldOut(self.jury.among(cells[at]), *evidence, float(strengths[best, at]))
            yield Choice(family, held_out, float(costs[best, at]), (note,))

    def _curves(
        self, spreads: list[Spread], means: Sequence[Floats], tally: CellCounts
    ) -> Iterator[Floats]:
        """Each curve's two tables, with a bin's rows at their mean. NaN if it does not apply."""
        table, labels = self.sample.table, self.sample.labels
        columns = tuple([spread.column for spread in spreads])
        grid = table.grid(columns)
        points = np.empty((*tally.counts.shape[:2], 1))
        for row, own in zip(points[..., 0], means, strict=True):
            row[: len(own)], row[len(own) :] = own, own[0]
        is_positive = np.array([spread.values[0] > 0 for spread in spreads])[:, None, None]
        logs = np.log(np.where(is_positive, points, np.nan))

        missing = tally.counts[:, MISSING, None]
        if_present = np.log(lift(labels.counts - missing, labels.counts, 1.0))
        if_missing = np.array(_shrunk(tally.counts, tally, 1.0))[:, :, MISSING]
        bells = {}
        for family in _CURVES:
            if family.on_log not in bells:
                moments, _ = measure(grid, columns, labels, family.support, family.on_log)
                bells[family.on_log] = Bells(*(each[:, None] for each in Bells.of(moments)))
            at = logs if family.on_log else points
            tables = _bell_tables(bells[family.on_log], family.shared, at, tally.left_out)
            tables += if_present
            tables -= tables[0].max(axis=-1, keepdims=True)
            tables.clip(-FLOOR, FLOOR, out=tables)
            tables[:, :, MISSING], tables[:, :, UNSEEN] = if_missing, 0.0
            yield tables[:, None]

    def _as_codes(self, spread: Spread, most_bins: int, rival: Choice) -> Choice | None:
        """Whole numbers as categories, if they are too many for a bin each, and predict better."""
        rows = self.sample.labels.counts.sum()
        is_date = self.sample.table.kind(spread.column) is Kind.DATE
        if is_date or not most_bins < len(spread.values) < rows / 4 or not spread.is_whole:
            return None
        choice = self._for_categories(spread.column)
        if isinstance(choice, str) or choice.cost + _CODE_HANDICAP > rival.cost:
            return None
        return replace(choice, notes=("its whole numbers predict better as codes", *choice.notes))


def _shrunk(counts: Floats, tally: CellCounts, shrinkage: float) -> tuple[Floats, Floats]:
    """A table's evidence for other classes, and for a held-out row's own."""
    others = lift(counts, tally.class_counts, shrinkage)
    return np.log(others), np.log(lift(counts, tally.class_counts, shrinkage, tally.left_out))


def _bell_tables(bells: Bells, shared: bool, points: Floats, left_out: float | Floats) -> Floats:
    """Log densities at the points: as fitted, and as fitted without a row at that point."""
    variance = bells.variance(shared)
    reach = REACH * np.sqrt(variance)
    points = (points - bells.origin) / bells.unit
    gaps = points - bells.mean
    rest = np.maximum(bells.rows - left_out, 1e-9)
    pull = np.where(bells.rows > left_out + 1e-9, left_out / rest, 0.0) * gaps
    squares = np.maximum(bells.squares - bells.rows * pull * gaps, 0.0)
    variance_without = bells._replace(rows=rest, squares=squares).variance(shared)

    low = (bells.mean - reach).min(axis=-1, keepdims=True)
    gaps = points.clip(low, (bells.mean + reach).max(axis=-1, keepdims=True)) - bells.mean
    others = gaps**2 / variance + np.log(variance)
    own = (gaps + pull) ** 2 / variance_without + np.log(variance_without)
    return np.array([-0.5 * others, -0.5 * own])


def _described(candidate: int, bins: Bins, spread: Spread, shrinkage: float) -> tuple[Family, str]:
    if candidate >= len(_REACHES):
        curve = list(_CURVES)[candidate - len(_REACHES)]
        of = " of its logarithm" if curve.on_log else ""
        widths = "equally wide in every class" if curve.shared else "each class with its own width"
        return curve, f"bell curves{of} predict the class best, {widths}"
    reach, n_bins = _REACHES[candidate], len(bins.edges) + 1
    cut = f"a bin for each of {n_bins} values" if n_bins == len(spread.values) else f"{n_bins} bins"
    if len(spread.values) == 1:
        note = "it has one value, so only whether it is missing counts"
    elif n_bins < 3:
        note = cut
    else:
        smoothing = ("not", "lightly", "moderately", "heavily")[candidate]
        note = f"a table predicts the class better than a bell curve: {cut}, {smoothing} smoothed"
    return SmoothedHistogram(shrinkage, bins.edges, reach), note
