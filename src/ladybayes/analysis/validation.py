"""Which rows an evaluation holds out, and how that is told."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from ladybayes.analysis.labelled_rows import LabelledRows
from ladybayes.analysis.splits import Split, Splitting
from ladybayes.analysis.times import Times
from ladybayes.arrays import Codes, Integers
from ladybayes.data.frames import as_table
from ladybayes.display.findings import in_words
from ladybayes.errors import SettingError
from ladybayes.i18n import _, ngettext
from ladybayes.model.findings import Copies, Finding


@dataclass(frozen=True, eq=False)
class Validation:
    method: Literal["random", "forward", "splitter", "test", "fitted"]
    splitting: Splitting = field(default_factory=Splitting)
    groups: Integers | None = None  # by row; None if the rows are independent
    group_column: str | None = None
    group_findings: tuple[Finding, ...] = ()
    times: Times | None = None
    splitter: str = ""  # its name
    given_splits: list[Split] = field(default_factory=list)

    @property
    def n_splits(self) -> int:
        return len(self.given_splits) or len(self.splitting)

    @property
    def time(self) -> str | None:
        """The column by which the rows were ordered."""
        return self.times and self.times.column

    @property
    def splits_in_round(self) -> int:
        """How many of the first splits test no row twice."""
        if not self.given_splits:
            return self.splitting.folds or 1
        tests = [test for _train, test in self.given_splits]
        _rows, firsts = np.unique(np.concatenate(tests), return_index=True)
        n_fresh = np.count_nonzero(np.sort(firsts) == np.arange(len(firsts)))
        return max(int(np.cumsum(list(map(len, tests))).searchsorted(n_fresh, "right")), 1)

    def splits(self, rows: Integers, codes: Codes) -> Iterator[Split]:
        """Split some rows, given by their positions, of a table whose classes are `codes`."""
        if self.given_splits:
            return iter(self.given_splits)
        if self.times:
            rows = rows[np.isfinite(self.times.values[rows])]
        groups = None if self.groups is None else _in_order_of_appearance(self.groups[rows])
        if self.times:
            splits = self.splitting.forward(self.times.values[rows], groups)
        else:
            splits = self.splitting.random(codes[rows], groups)
        return splits if len(rows) == len(codes) else ((rows[a], rows[b]) for a, b in splits)

    def by_splitter(self, cv: Any, rows: LabelledRows, groups: Any) -> "Validation":
        """`cv` is a scikit-learn splitter, or (train, test) pairs. It sees every row of X."""
        # The user's own values give the splits that scikit-learn would make of them.
        if isinstance(groups, str):
            groups = np.asarray(as_table(rows.given).raw(groups))
        elif groups is None or groups is False:
            groups = self.groups
        labels, is_splitter = rows.labels, hasattr(cv, "split")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The groups parameter is ignored")
            try:
                pairs = cv.split(rows.frame, labels.codes, groups) if is_splitter else cv
                positions = np.arange(len(labels))
                splits = [(positions[train], positions[test]) for train, test in pairs]
            except (TypeError, IndexError, ValueError) as error:
                raise SettingError(_("cv cannot split these rows: {cause}", cause=error)) from error
        counts = labels.row_weights > 0
        splits = [(train[counts[train]], test[counts[test]]) for train, test in splits]
        if not splits or not all(len(side) for split in splits for side in split):
            raise SettingError(_("Each split of cv needs labelled rows to train and to test on."))
        name = type(cv).__name__ if is_splitter else "cv"
        return replace(self, method="splitter", splitter=name, given_splits=splits)

    def method_in_words(self) -> str:
        if self.method == "splitter":
            return ngettext(
                "{n:,} split by {name}", "{n:,} splits by {name}", self.n_splits, name=self.splitter
            )
        if self.method == "forward":
            return self.splitting.in_words(_("forward"))
        return str(self.splitting)

    def sentences(self) -> list[str]:
        """What a reader should know of times and groups."""
        said = self.times.sentences() if self.times else []
        if self.groups is None or self.method == "test":
            return said
        if self.splits_groups:
            warning = _(
                "Some rows belong together, and these splits put them on both sides, so the scores "
                "may be too good. Use a splitter that takes groups, such as GroupKFold."
            )
            return [*said, warning]
        said += map(in_words, self.group_findings)
        if all(isinstance(each, Copies) for each in self.group_findings):
            said.append(_("If they are separate cases, pass groups=False or --group none."))
        return said

    @property
    def splits_groups(self) -> bool:
        """Whether a splitter of the user's trained and tested on rows of one group."""
        groups = self.groups
        return groups is not None and any(
            np.isin(groups[test], groups[train]).any() for train, test in self.given_splits
        )


def _in_order_of_appearance(groups: Integers) -> Integers:
    _distinct, firsts, places = np.unique(groups, return_index=True, return_inverse=True)
    numbers: Integers = firsts.argsort().argsort()[places]
    return numbers
