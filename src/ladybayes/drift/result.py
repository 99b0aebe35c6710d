"""What `check` found, and how it is shown."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from ladybayes.analysis.evaluation import Evaluation
from ladybayes.display.sheet import Displayed, Sheet
from ladybayes.display.wording import percent, short
from ladybayes.errors import listing
from ladybayes.i18n import _, in_language, ngettext

if TYPE_CHECKING:
    import polars as pl

_MOST_LISTED, _MOST_CLASSES = 50, 30


class ColumnDrift(NamedTuple):
    """Shares are of the new rows. A figure that the model cannot tell is None."""

    column: str
    drifted: bool
    impact: float  # how far its change moves a row's probabilities, on average
    stability_index: float
    blank: float
    blank_in_training: float
    unseen: float
    out_of_range: float | None


class ClassShift(NamedTuple):
    name: str
    training_share: float
    mean_probability: float  # of the new rows, with the training shares as the priors


@dataclass(frozen=True, eq=False, repr=False)
class Check(Displayed):
    """`drifted` names columns, `columns` is a frame, and `scores` an evaluation."""

    rows: int
    by_column: list[ColumnDrift]  # the largest impact first
    by_class: list[ClassShift]
    score_stability_index: float | None
    scores: Evaluation | None  # None without labels
    lang: str | None = None

    @property
    def drifted(self) -> list[str]:
        return [each.column for each in self.by_column if each.drifted]

    @property
    def columns(self) -> "pl.DataFrame":
        import polars as pl

        types = dict.fromkeys(ColumnDrift._fields, float) | {"column": str, "drifted": bool}
        return pl.DataFrame(self.by_column, schema=types, orient="row")

    @property
    def headline(self) -> str:
        if not self.drifted:
            return ngettext(
                "No column has drifted in this {n:,} row.",
                "No column has drifted in these {n:,} rows.",
                self.rows,
            )
        return ngettext(
            "In these {rows:,} rows, {n:,} column has drifted: {names}.",
            "In these {rows:,} rows, {n:,} columns have drifted: {names}.",
            len(self.drifted),
            rows=self.rows,
            names=listing(self.drifted),
        )

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON. With labels, it has an evaluation's keys too."""
        return {
            "rows": self.rows,
            **({} if self.scores is None else self.scores.to_dict()),
            "drifted": self.drifted,
            "columns": [each._asdict() for each in self.by_column],
            "score_shift": {
                "stability_index": self.score_stability_index,
                "training_share": {each.name: each.training_share for each in self.by_class},
                "mean_probability": {each.name: each.mean_probability for each in self.by_class},
            },
        }

    def __repr__(self) -> str:
        return str(self)

    def sheet(self) -> Sheet:
        with in_language(self.lang):
            sheet = Sheet().say(self.headline)
            self._list_columns(sheet)
            self._list_classes(sheet)
            return sheet if self.scores is None else sheet.extend(self.scores.sheet())

    def _list_columns(self, sheet: Sheet) -> None:
        rows = [
            (
                short(each.column),
                _("drifted") if each.drifted else "",
                percent(each.impact, 1),
                f"{each.stability_index:.3f}",
                *(percent(share, 1) for share in (each.blank, each.blank_in_training, each.unseen)),
                "-" if each.out_of_range is None else percent(each.out_of_range, 1),
            )
            for place, each in enumerate(self.by_column)
            if place < _MOST_LISTED or each.drifted
        ]
        header = [_("column"), "", _("impact"), _("stability index"), _("blank"), _("in training")]
        sheet.table([*header, _("unseen"), _("out of range")], rows)
        sheet.say(
            _(
                "Impact is how far a column's change moves a row's probabilities, on average. A "
                "stability index of 0 is no change. Above 0.1, and beyond chance, it is drift."
            )
        )

    def _list_classes(self, sheet: Sheet) -> None:
        largest = sorted(self.by_class, key=lambda each: -each.training_share)[:_MOST_CLASSES]
        sheet.table(
            [_("class"), _("share in training"), _("mean probability now")],
            [(short(name), percent(old, 1), percent(new, 1)) for name, old, new in largest],
        )
        if self.score_stability_index is not None:
            index = self.score_stability_index
            sheet.say(_("The probabilities have a stability index of {index:.3f}.", index=index))
