"""What more than one export refuses."""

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
