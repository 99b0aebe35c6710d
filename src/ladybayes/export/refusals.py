"""Checks that several exports make of a model and its options."""

from collections import Counter
from collections.abc import Sequence

from ladybayes.data.schema import Kind
from ladybayes.errors import SettingError, listing
from ladybayes.i18n import _
from ladybayes.scoring.model import ScoringModel


def refuse_text(model: ScoringModel, runtime: str) -> None:
    if texts := [column for column, kind in model.inputs.schema.items() if kind is Kind.TEXT]:
        raise SettingError(
            _(
                "{runtime} cannot split the text column {columns} into words, so this model cannot "
                "be exported. Fit it again with that column's family set to ignore or categorical, "
                "or export it as JavaScript.",
                runtime=runtime,
                columns=listing(texts),
            )
        )


def kept_columns(keep: str | Sequence[str] | None, outputs: Sequence[str]) -> list[str]:
    """The columns that a query copies from its table, unless their names are taken."""
    kept = [keep] if isinstance(keep, str) else list(keep or ())
    uses = Counter([*kept, *outputs])
    if repeated := [name for name in kept if uses[name] > 1]:
        raise SettingError(
            _("Cannot keep {name!r}: the result already has such a column.", name=repeated[0])
        )
    return kept
