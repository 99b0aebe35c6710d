"""Findings about a column, in words."""

from ladybayes.i18n import _
from ladybayes.model.findings import Finding, Giveaway, Remark, UnmeasuredZeros


def in_words(finding: Finding) -> str:
    match finding:
        case Remark(text):
            return text
        case Giveaway():
            return _("it alone gives the label away: check that it is known before the label is")
        case UnmeasuredZeros(rows, estimated=True):
            return _(
                'about {rows:,.0f} zeros stand apart from the other values, and may mean "not '
                'measured"',
                rows=rows,
            )
        case UnmeasuredZeros(rows):
            return _(
                '{rows:,.0f} zeros stand apart from the other values, and may mean "not measured"',
                rows=rows,
            )
