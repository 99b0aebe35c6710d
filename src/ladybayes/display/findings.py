"""Findings about a column, in words."""

import numpy as np

from ladybayes.errors import listing
from ladybayes.i18n import N_, _, ngettext
from ladybayes.model import findings as found

_IGNORED = {
    "asked": N_("ignored, as asked"),
    "empty": N_("ignored: it is empty"),
    "constant": N_("ignored: it has one value"),
    "row number": N_("ignored: it looks like a row number or an identifier"),
    "identifier": N_("ignored: it looks like an identifier, as nearly every row has its own value"),
    "group": N_("ignored: it tells which rows belong together"),
}
_BELL_CURVES = {  # by whether they are of the logarithm, and of one width
    (False, True): N_(
        "no table predicts the class better than bell curves, equally wide in every class"
    ),
    (False, False): N_(
        "no table predicts the class better than bell curves, each class with its own width"
    ),
    (True, True): N_(
        "no table predicts the class better than bell curves of its logarithm, equally wide "
        "in every class"
    ),
    (True, False): N_(
        "no table predicts the class better than bell curves of its logarithm, each class "
        "with its own width"
    ),
}
_SMOOTHING = (
    N_("not smoothed"),
    N_("lightly smoothed"),
    N_("moderately smoothed"),
    N_("heavily smoothed"),
)


def in_words(finding: found.Finding) -> str:
    match finding:
        case found.Remark(text):
            return text
        case found.Giveaway():
            return _("it alone gives the label away: check that it is known before the label is")
        case found.UnmeasuredZeros(rows, estimated=True):
            return _(
                'about {rows:,.0f} zeros stand apart from the other values, and may mean "not '
                'measured"',
                rows=rows,
            )
        case found.UnmeasuredZeros(rows):
            return _(
                '{rows:,.0f} zeros stand apart from the other values, and may mean "not measured"',
                rows=rows,
            )
        case found.Ignored(reason, in_sample):
            return _note_on_sample(_(_IGNORED[reason]), in_sample)
        case found.FreeText():
            return _("it reads as free text, so its words are counted")
        case found.Categories(count, in_sample, shrunk):
            note = _note_on_sample(ngettext("{n:,} category", "{n:,} categories", count), in_sample)
            return (
                _("{note}, the rare ones pulled toward no evidence", note=note) if shrunk else note
            )
        case found.CommonestOnly(count):
            return _("only the {n:,} commonest categories are counted", n=count)
        case found.NumbersAsCodes():
            return _("its whole numbers predict better as codes")
        case found.BellCurves(on_log, shared_width):
            return _(_BELL_CURVES[on_log, shared_width])
        case found.Binned():
            return _binned(finding)
        case found.SpecialValues(values):
            listed = _(", ").join(f"{value:.12g}" for value in values)
            return _("far from the other values, and so counted apart: {values}", values=listed)
        case found.DateRange(first, last, as_digits):
            start, end = (
                int(x) if as_digits else np.datetime64(int(x // 1), "D") for x in (first, last)
            )
            return _(
                "a date before {first} or after {last} gives no evidence", first=start, last=end
            )
        case found.GroupedBy():
            return _sentence_on_sample(_grouped(finding), finding.in_sample)
        case found.Copies(copies, rows, in_sample):
            sentence = ngettext(
                "{n:,} of {rows:,} rows is a copy of another row, and is held out with it.",
                "{n:,} of {rows:,} rows are copies of another row, and are held out with it.",
                copies,
                rows=rows,
            )
            return _sentence_on_sample(sentence, in_sample)


def _note_on_sample(note: str, in_sample: bool) -> str:
    return _("{note} (in the sample)", note=note) if in_sample else note


def _sentence_on_sample(sentence: str, in_sample: bool) -> str:
    return _("In a sample of the table: {sentence}", sentence=sentence) if in_sample else sentence


def _binned(finding: found.Binned) -> str:
    n = finding.bins
    if n == 1:
        return _("it has one value, so only whether it is missing counts")
    bins = _("a bin for each of {n} values", n=n) if n == finding.values else _("{n} bins", n=n)
    if n == 2:
        return bins
    smoothing = _(_SMOOTHING[sum(finding.bandwidth > each for each in (0, 1, 3))])
    return _(
        "a table predicts the class better than bell curves: {bins}, {smoothing}",
        bins=bins,
        smoothing=smoothing,
    )


def _grouped(finding: found.GroupedBy) -> str:
    sizes = {"rows": finding.rows, "groups": finding.groups}
    if not finding.columns:
        return _("{rows:,} rows are in {groups:,} given groups, each held out whole.", **sizes)
    if finding.asked:
        message = N_("{rows:,} rows are in {groups:,} groups by {columns}, each held out whole.")
    else:
        message = N_(
            "Rows with the same {columns} seem to belong together: {rows:,} rows are in {groups:,} "
            "groups, each held out whole. If they do not, pass groups=False or --group none."
        )
    return _(message, columns=listing(finding.columns), **sizes)
