"""What every command that fits a model must say about it."""

from ladybayes.display.wording import some_of
from ladybayes.i18n import _, ngettext
from ladybayes.model.findings import Giveaway, Notes, UnmeasuredZeros


def cautions(notes: Notes) -> list[str]:
    """A sentence for each sort of finding that a person should check."""
    said = []
    if leaks := notes.columns_with(Giveaway):
        said.append(
            ngettext(
                "{columns} alone gives the label away: check that it is known before the label is. "
                "If it is recorded after the outcome, or derived from it, leave it out.",
                "Each of {columns} alone gives the label away: check that it is known before the "
                "label is. If it is recorded after the outcome, or derived from it, leave it out.",
                len(leaks),
                columns=some_of(leaks),
            )
        )
    if zeros := notes.columns_with(UnmeasuredZeros):
        said.append(
            _(
                "Check the zeros in {columns}: they may mean “not measured”.",
                columns=some_of(zeros),
            )
        )
    return said
