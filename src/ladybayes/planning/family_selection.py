"""Choosing a column's family: the one that best predicts the class of held-out rows by itself."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby
from operator import attrgetter

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.schema import Kind
from ladybayes.families.guarded import GuardedGaussian, GuardedLogNormal
from ladybayes.families.smoothed import (
    AutomaticFamily,
    SmoothedHistogram,
    lift,
    smoothed,
)
from ladybayes.model import findings
from ladybayes.model.plan import Part
from ladybayes.planning.binned_column import BinnedColumn
from ladybayes.planning.binning import Binning
from ladybayes.planning.category_selection import Choice, as_categories
from ladybayes.planning.constants import TUNING
from ladybayes.planning.folds import Folds
from ladybayes.planning.gaussians import FoldGaussians
from ladybayes.planning.held_out import ValidationRows, cross_fit
from ladybayes.planning.sample import Sample
from ladybayes.scoring.axes import MISSING
from ladybayes.threads import in_parallel, spans

Columns = Sequence[BinnedColumn]
_COUNTS_AT_ONCE, _CELLS_AT_ONCE = 131_072, 200_000


@dataclass(frozen=True)
class FamilySelector:
    sample: Sample
    folds: Folds
    validation: ValidationRows
    alpha: float | None
    ordered: Collection[str] = ()  # columns whose numbers must not be taken as codes

    def choose(self, columns: Columns) -> dict[str, Choice]:
        """For columns of numbers, dates or categories."""
        numbers = [column for column in columns if column.kind is not Kind.CATEGORY]
        categories = [column for column in columns if column.kind is Kind.CATEGORY]
        affordable = TUNING.most_counts // (len(self.folds) * self.validation.n_classes)
        bins = min(affordable, TUNING.most_bins_in_all) // max(len(numbers), 1)
        bins = min(max(bins, TUNING.fewest_bins), TUNING.most_bins)
        chosen = self._judged(self._for_categories, self._of_equal_size(categories))
        chosen |= self._with_bins(numbers, bins)

        # Where no smoothing was best, more rows may show more detail, such as each day's own.
        filled = int(self.sample.labels.counts.sum() / TUNING.rows_a_bin)
        if (finer := min(TUNING.finer * bins, filled, affordable // 2)) >= 2 * bins:
            rough = [c for c in numbers if c.n_values > bins and _is_rough(chosen[c.name].family)]
            for name, choice in self._with_bins(rough, finer).items():
                if choice.cost + TUNING.histogram_penalty < chosen[name].cost:
                    chosen[name] = choice
        return chosen

    def _with_bins(self, columns: Columns, bins: int) -> dict[str, Choice]:
        return self._judged(
            partial(self._for_numbers, most_bins=bins), self._batches(columns, bins)
        )

    def _judged(
        self, judge: Callable[[Columns], Iterable[Choice]], batches: list[Columns]
    ) -> dict[str, Choice]:
        names = [column.name for column in chain(*batches)]
        found = in_parallel(lambda own: [*judge(own)], batches, len(names) * len(self.sample.table))
        return dict(zip(names, chain(*found), strict=True))

    def _batches(self, columns: Columns, n_cells: int) -> list[Columns]:
        """Columns are judged many at a time, which is much faster on a small table."""
        counts = max(n_cells, 1) * self.validation.n_classes * len(self.folds)
        at_once = max(min(_COUNTS_AT_ONCE // counts, _CELLS_AT_ONCE // len(self.sample.table)), 1)
        return [columns[span] for span in spans(len(columns), at_once)]

    def _of_equal_size(self, columns: Columns) -> list[Columns]:
        """Batches whose columns have equally many categories."""
        size = attrgetter("n_values")
        runs = groupby(sorted(columns, key=size), size)
        return [batch for n_values, run in runs for batch in self._batches([*run], n_values)]

    def _for_categories(self, columns: Columns) -> list[Choice]:
        return as_categories(columns, self.sample, self.folds, self.validation)

    def _for_numbers(self, columns: Columns, most_bins: int) -> Iterator[Choice]:
        """Try all histograms and Gaussians on all these columns at once."""
        binnings = self.sample.binned.binnings(columns, most_bins)
        n_bins = np.array([len(binning.means) for binning in binnings])
        n_cells = int(n_bins.max()) + 2
        cells = np.array([binning.cells for binning in binnings])
        cells += (cells >= n_bins[:, None]) * (n_cells + MISSING - n_bins[:, None]).astype(np.int32)
        counts = self.folds.count(cells, n_cells)
        is_special = np.zeros((len(columns), n_cells), bool)
        for own, binning in zip(is_special, binnings, strict=True):
            own[binning.special] = True

        shrinkage = 1.0 if self.alpha is None else max(self.alpha * self.validation.n_classes, 1e-6)
        candidates = [
            lift(smoothed(counts.training, bandwidth, is_special), counts.class_counts, shrinkage)
            for bandwidth in TUNING.bandwidths
        ]
        gaussians = FoldGaussians(columns, self.sample, self.folds)
        candidates += gaussians.lifts([binning.means for binning in binnings], counts)
        loss, error = np.stack([counts.score(lifts) for lifts in candidates], axis=1)
        costs = loss + TUNING.standard_errors * error + self._penalties()
        costs[np.isnan(costs)] = np.inf
        costs[1:, n_bins < 3] = np.inf  # two values have no shape
        costs[-2:, [column.is_time for column in columns]] = np.inf  # curves extrapolate
        choices = costs.round(6).argmin(axis=0)
        lifts = np.stack([candidates[best][:, at] for at, best in enumerate(choices)], axis=1)
        strengths = counts.strength(loss[choices, np.arange(len(columns))]).tolist()
        held_out = self.validation.held_out(self.folds, cells, lifts, strengths)
        for at, best in enumerate(choices.tolist()):
            column, on_log = columns[at], bool(gaussians.on_log[at])
            if best < len(TUNING.bandwidths):
                family, found = _histogram(column, binnings[at], shrinkage, TUNING.bandwidths[best])
            else:
                family, found = _gaussian(on_log, shared=best == len(TUNING.bandwidths))
            choice = Choice(family, held_out[at], float(costs[best, at]), found)
            if gaussians.are_narrow[at] and column.n_values > most_bins:
                choice = self._or_exact_gaussian(column, on_log, choice)
            yield self._or_codes(column, most_bins, choice)

    def _penalties(self) -> Floats:
        """For each histogram, of which the smoother wins a tie, then for the two Gaussians."""
        crowded = TUNING.wide_table_penalty * np.log1p(self.validation.terms_per_row**2)
        histograms = [
            TUNING.histogram_penalty + crowded - 1e-3 * each for each in TUNING.bandwidths
        ]
        return np.array([*histograms, 0.0, TUNING.own_widths_penalty + crowded])[:, None]

    def _or_exact_gaussian(self, column: BinnedColumn, on_log: bool, rival: Choice) -> Choice:
        """Bins blur classes that are narrower than they are, so judge a Gaussian row by row."""
        family, found = _gaussian(on_log, shared=True)
        parts = [Part(family, (column.name,))]
        (held_out,) = cross_fit(parts, self.sample, self.folds, self.validation)
        gain = held_out.strength - self.validation.strength(rival.held_out.evidence)
        cost = rival.cost - gain * self.validation.prior_loss / self.validation.share
        return Choice(family, held_out, cost, found) if gain > 0 else rival

    def _or_codes(self, column: BinnedColumn, most_bins: int, rival: Choice) -> Choice:
        """Whole numbers as categories, if they are too many for a bin each, and predict better."""
        # Codes come back again and again; amounts repeat too, but only by chance.
        repeated = min(self.sample.class_counts.sum() / 5, 0.9 * self.sample.labels.counts.sum())
        most = min(repeated, TUNING.most_counts / self.validation.n_classes / len(self.folds))
        could_be = most_bins < column.n_values < most and column.is_whole
        if not could_be or column.is_time or column.name in self.ordered:
            return rival
        (choice,) = self._for_categories([column])
        if choice.cost + TUNING.codes_penalty > rival.cost:
            return rival
        return replace(choice, findings=(findings.NumbersAsCodes(), *choice.findings))


_Described = tuple[AutomaticFamily, tuple[findings.Finding, ...]]


def _is_rough(family: AutomaticFamily) -> bool:
    return not isinstance(family, GuardedGaussian) and not getattr(family, "bandwidth", 0)


def _gaussian(on_log: bool, shared: bool) -> _Described:
    family = GuardedLogNormal if on_log else GuardedGaussian
    return family(shared), (findings.BellCurves(on_log, shared),)


def _histogram(
    column: BinnedColumn, bins: Binning, shrinkage: float, bandwidth: float
) -> _Described:
    edges, special = tuple(bins.edges.tolist()), tuple(bins.special.tolist())
    found: list[findings.Finding] = [findings.Binned(len(edges) + 1, column.n_values, bandwidth)]
    if special:
        codes = tuple([float(f"{mean:.12g}") for mean in bins.means[bins.special]])
        found.append(findings.SpecialValues(codes))
    if known := bins.known:
        found.append(findings.DateRange(*known, as_digits=column.kind is Kind.NUMBER))
    return SmoothedHistogram(shrinkage, edges, bandwidth, special, known), tuple(found)
