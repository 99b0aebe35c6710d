"""An evaluation, laid out for a terminal or a notebook."""

import numpy as np

from ladybayes.analysis.evaluation import Evaluation
from ladybayes.analysis.metrics import Score
from ladybayes.analysis.parameters import list_parameters
from ladybayes.analysis.ranking import TENTHS
from ladybayes.display.cautions import cautions
from ladybayes.display.decision import decision_sentences
from ladybayes.display.sheet import Sheet
from ladybayes.display.wording import paragraph, percent, quoted, rows_text, short
from ladybayes.i18n import _
from ladybayes.scoring.decision import ABSTAIN

_MOST_CLASSES, _MOST_CELLS, _MOST_MISTAKES = 30, 12, 200


def evaluation_sheet(result: Evaluation, verbose: bool = False) -> Sheet:
    sheet = Sheet().say(_opening(result))
    if result.unlabelled:
        sheet.say(_("Rows left out for having no label: {n:,}.", n=result.unlabelled))
    sheet.say(paragraph(result.validation.sentences()))
    if result.model:
        sheet.say(*cautions(result.model.notes))
    if verbose:
        _show_first_split(sheet, result)
        _show_mistakes(sheet, result)
    if result.has_rare_class:
        _show_rare_class(sheet, result)
    _show_scores(sheet, result)
    _show_classes(sheet, result)
    if not result.has_rare_class:
        _show_tenths(sheet, result)
    _show_decision(sheet, result)
    return sheet


def _figure(score: Score, spec: str = ".4f") -> str:
    if np.isnan(score.mean):
        return "-"
    return f"{score.mean:{spec}}" + f" ± {score.std:{spec}}" * (len(score.values) > 1)


def _opening(result: Evaluation) -> str:
    rows, method = result.n_rows, result.validation.method
    if method == "fitted":
        return _("{rows:,} rows with a label.", rows=rows)
    if method == "test":
        tested = len(result.held_out.rows)
        return _("{rows:,} rows to learn from, and {n:,} others to test on.", rows=rows, n=tested)
    return _("{rows:,} rows, {splits}.", rows=rows, splits=result.validation.method_in_words())


def _show_rare_class(sheet: Sheet, result: Evaluation) -> None:
    assert result.focus is not None
    if np.isnan(result.average_precision.mean):
        return
    sheet.say(
        _(
            "Only {share} of the test rows are {label}, so accuracy says little. Average precision "
            "is {precision:.3f}, where chance gives about {chance:.3f}, and KS is {ks:.3f}. The "
            "top tenth of the rows holds {gain} of that class: a lift of {lift:.1f}.",
            share=percent(share := result.class_rows[result.focus] / result.class_rows.sum(), 1),
            label=quoted(result.class_names[result.focus]),
            precision=result.average_precision.mean,
            chance=share,
            ks=result.ks.mean,
            gain=percent(result.gain[0].mean),
            lift=result.lift[0].mean,
        )
    )
    _show_tenths(sheet, result)


def _show_scores(sheet: Sheet, result: Evaluation) -> None:
    of_answers = {
        "accuracy": _("accuracy"),
        "error_rate": _("error rate"),
        "baseline": _("baseline (always the commonest class)"),
        "log_loss": _("log loss"),
        "brier": _("Brier score"),
    }
    of_ranking = {"auc": "AUC", "average_precision": _("average precision"), "ks": "KS"}
    names = of_ranking | of_answers if result.has_rare_class else of_answers | of_ranking
    if result.abstained.mean:
        names["abstained"] = _("abstained")
    if result.cost is not None:
        names["cost"] = _("cost of a row")
    header, shown = [_("score"), ""], [result]
    if result.forward:
        sheet.say(
            _(
                "It does clearly worse on later rows than on random ones. To judge it for use on "
                "rows yet to come, go by the forward split, which learns from the earlier rows by "
                "{column}.",
                column=quoted(result.forward.validation.time),
            )
        )
        header, shown = [_("score"), _("random"), _("forward")], [result, result.forward]
    rows = [(name, *(_figure(getattr(each, key)) for each in shown)) for key, name in names.items()]
    sheet.table(header, rows)


def _show_classes(sheet: Sheet, result: Evaluation) -> None:
    names, cells = result.class_names, result.confusion_cells
    by_class = zip(names, result.precision.values(), result.recall.values(), strict=True)
    sheet.table(
        [_("class"), _("precision"), _("recall")],
        [(name, _figure(precision), _figure(recall)) for name, precision, recall in by_class],
    )
    is_answered = cells.predicted != ABSTAIN
    if len(names) <= _MOST_CLASSES:
        header, matrix = [_("true \\ predicted"), *names], result.confusion
        if result.abstained.mean:
            withheld = np.bincount(cells.truth, cells.rows * ~is_answered, len(names))
            header, matrix = [*header, _("(abstained)")], np.column_stack([matrix, withheld])
        sheet.table(
            header, [(name, *map(rows_text, row)) for name, row in zip(names, matrix, strict=True)]
        )
    right, answered = (
        cells.rows[cells.truth == cells.predicted].sum(),
        cells.rows[is_answered].sum(),
    )
    sheet.say(_("{right} right out of {rows}.", right=rows_text(right), rows=rows_text(answered)))


def _show_tenths(sheet: Sheet, result: Evaluation) -> None:
    if result.focus is None or np.isnan(result.gain[0].mean):
        return
    sheet.say(
        _(
            "With the rows ranked by their probability of {label}, gain is the share of that class "
            "in the top rows, and lift is how many times better that is than chance.",
            label=quoted(result.class_names[result.focus]),
        )
    )
    tenths = zip(TENTHS, result.gain, result.lift, strict=True)
    sheet.table(
        [_("top rows"), _("gain"), _("lift")],
        [(f"{top:.0%}", _figure(gain, ".1%"), _figure(lift, ".2f")) for top, gain, lift in tenths],
    )


def _show_decision(sheet: Sheet, result: Evaluation) -> None:
    decision, names = result.decision, result.class_names
    if decision.is_plain:
        return
    if result.threshold is not None:
        sheet.say(
            _(
                "The cheapest threshold for {label} is {threshold:.4g}. The scores are of rows "
                "that had no say in their threshold.",
                label=names[decision.positive],
                threshold=result.threshold,
            )
        )
    said = decision_sentences(decision, names)
    if result.abstained.mean:
        said.append(
            _(
                "Accuracy, precision and cost leave out the {share} of rows on which it abstained. "
                "Recall counts them as not found.",
                share=percent(result.abstained.mean),
            )
        )
    said.append(
        _(
            "Always answering with the likeliest class would be right {share} of the time.",
            share=percent(result.likeliest_accuracy.mean, 1),
        )
    )
    sheet.say(paragraph(said))


def _show_first_split(sheet: Sheet, result: Evaluation) -> None:
    model, tested, names = result.model, result.held_out, result.class_names
    if result.validation.n_splits > 1:
        sheet.say(_("The first split:"))
    if model:
        first = tested.where(slice(len(result.splits[0][1]) if result.splits else None))
        tests = np.bincount(first.truth, first.weights, len(names))
        sizes = zip(names, model.class_counts, tests, model.scoring.priors, strict=False)
        sheet.table(
            [_("class"), _("training rows"), _("test rows"), _("prior")],
            [
                (name, rows_text(train), rows_text(test), f"{p:.4f}")
                for name, train, test, p in sizes
            ],
        )
        list_parameters(sheet, model)


def _show_mistakes(sheet: Sheet, result: Evaluation) -> None:
    model, names, wrong = result.model, result.class_names, result.mistakes()
    if len(wrong) > _MOST_MISTAKES:
        sheet.say(
            _(
                "It got {n:,} rows wrong, the most confident first; here are the first {shown}.",
                n=len(wrong),
                shown=_MOST_MISTAKES,
            )
        )
    else:
        sheet.say(_("It got {n:,} rows wrong, the most confident first.", n=len(wrong)))
    if result.table is None:
        return
    tested = result.held_out.where(wrong[:_MOST_MISTAKES])
    table = (model.read(result.table) if model else result.table)[tested.rows]
    columns = list(model.inputs.schema if model else table.names)[:_MOST_CELLS]
    cells = [[short(cell, 30) for cell in table.texts(name)] for name in columns]
    facts = zip(
        table.source_rows, tested.truth, tested.predicted, tested.p_predicted, *cells, strict=True
    )
    sheet.table(
        [_("row"), _("true"), _("predicted"), _("probability"), *columns],
        [
            (row + 1, names[true], names[said], f"{p:.3f}", *own)
            for row, true, said, p, *own in facts
        ],
    )
