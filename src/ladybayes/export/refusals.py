"""What more than one export refuses."""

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


def refuse_repeated(kept: Sequence[str], names: Sequence[str]) -> None:
    """`names` are all of a query's columns, with the kept ones."""
    if repeated := [name for name in kept if names.count(name) > 1]:
        raise SettingError(
            _("Cannot keep {name!r}: the result already has such a column.", name=repeated[0])
        )
