"""Choosing a column's family: the one that best predicts the class of held-out rows by itself."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ladybayes.arrays import Array, Floats
from ladybayes.data.schema import Kind
from ladybayes.families.guarded import GuardedGaussian, GuardedLogNormal
from ladybayes.families.smoothed import (
    AutomaticFamily,
    ShrunkCategorical,
    SmoothedHistogram,
    neighbours,
)
from ladybayes.model.findings import Finding
from ladybayes.planning import column_checks
from ladybayes.planning.bells import held_out_bells
from ladybayes.planning.binning import Spread, commonest, favouring_rare_classes
from ladybayes.planning.held_out import CellCounts, HeldOut, Jury
from ladybayes.planning.sample import Sample
from ladybayes.scoring.axes import MISSING, UNSEEN, Bins
from ladybayes.scoring.cell_finding import cells_of
from ladybayes.threads import in_parallel, spans

_MOST_BINS, _FEWEST_BINS = 64, 8
_MOST_COUNTS = 8_000_000  # cells x classes: of all number columns, and of one category column
_COUNTS_AT_ONCE, _CELLS_AT_ONCE = 2_048, 200_000
_MANY_CATEGORIES = 32
_SHRINKAGES = (1.0, 4.0, 16.0)  # tried where there are many categories
_REACHES = {0.0: "not", 1.0: "lightly", 3.0: "moderately", 9.0: "heavily"}

# Of many candidates one looks best by luck. So each is charged some of its loss's standard error,
# and a handicap in nats against the plainest: bell curves of one width.
_CAUTION = 1.3
_HISTOGRAM_HANDICAP, _WIDTHS_HANDICAP, _CODES_HANDICAP = 0.5, 2.5, 5.0
_CROWDING_HANDICAP = 1.5  # grows once there are more columns than rows, and so more luck


@dataclass(frozen=True)
class Choice:
    family: AutomaticFamily
    held_out: HeldOut
    cost: float
    notes: tuple[str | Finding, ...]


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
        at_once = min(_COUNTS_AT_ONCE // (bins * n_classes), _CELLS_AT_ONCE // len(table))
        batches = [numbers[span] for span in spans(len(numbers), max(at_once, 1))]
        # Threads help only where NumPy's work on a column outweighs Python's.
        work = len(columns) * len(table) * (len(table) > 5_000)

        chosen = in_parallel(self._for_categories, categories, work)
        choices = dict(zip(categories, chosen, strict=True))
        for batch in in_parallel(lambda names: self._for_numbers(names, bins), batches, work):
            choices |= batch
        return choices

    def _for_categories(self, column: str) -> Choice | str:
        table, labels = self.sample.table, self.sample.labels
        codes, names = categories = table.categories(column)
        if reason := column_checks.reason_to_ignore_categories(categories):
            return reason
        most = _MOST_COUNTS // len(labels.classes)
        if len(names) <= most:
            choice = self._best_shrinkage(codes, len(names))
            return (
                column_checks.IDENTIFIER
                if column_checks.are_names(categories, choice.held_out.strength)
                else choice
            )
        levels = commonest(column, table, labels, most)
        choice = self._best_shrinkage(levels.cells_in(table), most, only=levels.names)
        return replace(choice, notes=(*choice.notes, "only the commonest categories are counted"))

    def _best_shrinkage(
        self, codes: Array, n_categories: int, only: tuple[str, ...] | None = None
    ) -> Choice:
        cells = np.where(codes < 0, n_categories, codes)
        tally = CellCounts.of(cells, [n_categories + 2], self.sample.labels)
        tally.counts[UNSEEN] = 0.0
        note = f"{n_categories:,} categories" + " in the sample" * self.sample.is_partial

        def tried(shrinkage: float) -> Choice:
            others, own = tally.shrunk(tally.counts, shrinkage)
            loss, error = tally.judge(others, own)
            held_out = HeldOut(self.jury.among(cells), others, own, float(tally.strength(loss)))
            notes = (note + ", the rare ones pulled toward no evidence" * (shrinkage > 1),)
            family = ShrunkCategorical(shrinkage, only)
            return Choice(family, held_out, float(loss + _CAUTION * error), notes)

        shrinkages = _SHRINKAGES if n_categories > _MANY_CATEGORIES else _SHRINKAGES[:1]
        return min(map(tried, shrinkages), key=lambda choice: round(choice.cost, 6))

    def _for_numbers(self, columns: Sequence[str], most_bins: int) -> dict[str, Choice | str]:
        sample, labels = self.sample, favouring_rare_classes(self.sample.labels)
        choices: dict[str, Choice | str] = {}
        spreads = []
        for spread in (Spread.of(name, sample.table, labels) for name in columns):
            if reason := column_checks.reason_to_ignore_numbers(spread, sample):
                choices[spread.column] = reason
            else:
                spreads.append(spread)
        for spread, shape in zip(spreads, self._best_shapes(spreads, most_bins), strict=True):
            best = self._as_codes(spread, most_bins, shape) or shape
            notes = (*best.notes, *column_checks.unmeasured_zeros(spread, sample))
            is_noise = column_checks.is_long_identifier(spread, sample, best.held_out.strength)
            choices[spread.column] = (
                column_checks.IDENTIFIER if is_noise else replace(best, notes=notes)
            )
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
        histograms = tally.shrunk(smoothing @ tally.counts, shrinkage)
        bells, on_log = held_out_bells(spreads, means, tally, self.sample)
        others, own = np.concatenate([histograms, bells], axis=1)
        loss, error = tally.judge(others, own)
        costs, strengths = loss + _CAUTION * error + self._handicaps(), tally.strength(loss)
        costs[np.isnan(costs)] = np.inf
        costs[1:, n_bins[:, 0] < 3] = np.inf  # two values have no shape

        for at, best in enumerate(costs.argmin(axis=0).tolist()):
            if best < len(_REACHES):
                family, note = _histogram(axes[at], spreads[at], shrinkage, [*_REACHES][best])
            else:
                family, note = _bell_curves(on_log[at], shared=best == len(_REACHES))
            evidence = others[best, at].copy(), own[best, at].copy()
            held_out = HeldOut(self.jury.among(cells[at]), *evidence, float(strengths[best, at]))
            yield Choice(family, held_out, float(costs[best, at]), (note,))

    def _handicaps(self) -> Floats:
        """For each histogram, of which the smoother wins a tie, then for the two bell curves."""
        luck = _CROWDING_HANDICAP * np.log1p(self.jury.crowding**2)
        histograms = [_HISTOGRAM_HANDICAP + luck - 1e-3 * reach for reach in _REACHES]
        return np.array([*histograms, 0.0, _WIDTHS_HANDICAP + luck])[:, None]

    def _as_codes(self, spread: Spread, most_bins: int, rival: Choice) -> Choice | None:
        """Whole numbers as categories, if they are too many for a bin each, and predict better."""
        table, n_values = self.sample.table, len(spread.values)
        # Codes come back again and again; amounts repeat too, but by chance or in copied rows.
        repeated = min(self.sample.class_counts.sum() / 5, 0.9 * self.sample.labels.counts.sum())
        most = min(repeated, _MOST_COUNTS / self.jury.n_classes)
        is_number = table.kind(spread.column) is Kind.NUMBER
        if not (is_number and most_bins < n_values < most and spread.is_whole):
            return None
        cells = table.floats(spread.column)
        codes = np.where(np.isfinite(cells), spread.values.searchsorted(cells), -1)
        choice = self._best_shrinkage(codes, n_values)
        if choice.cost + _CODES_HANDICAP > rival.cost:
            return None
        return replace(choice, notes=("its whole numbers predict better as codes", *choice.notes))


def _bell_curves(on_log: bool, shared: bool) -> tuple[AutomaticFamily, str]:
    family, of = (GuardedLogNormal, " of its logarithm") if on_log else (GuardedGaussian, "")
    widths = "equally wide in every class" if shared else "each class with its own width"
    return family(shared), f"no table predicts the class better than bell curves{of}, {widths}"


def _histogram(
    bins: Bins, spread: Spread, shrinkage: float, reach: float
) -> tuple[AutomaticFamily, str]:
    n_bins = len(bins.edges) + 1
    note = (
        f"a bin for each of {n_bins} values" if n_bins == len(spread.values) else f"{n_bins} bins"
    )
    if n_bins == 1:
        note = "it has one value, so only whether it is missing counts"
    elif n_bins > 2:
        smoothing = f"{_REACHES[reach]} smoothed"
        note = f"a table predicts the class better than bell curves: {note}, {smoothing}"
    return SmoothedHistogram(shrinkage, bins.edges, reach), note
