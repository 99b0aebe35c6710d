"""What is printed for a model, an evaluation, an explanation and a query."""

from functools import singledispatch

import numpy as np

from ladybayes.analysis.evaluate import Evaluation
from ladybayes.analysis.explain import Explanation, Reason
from ladybayes.analysis.metrics import Spread
from ladybayes.analysis.summary import parameters_of, treatments
from ladybayes.analysis.working import answer_sheet
from ladybayes.display.sheet import Sheet
from ladybayes.model.model import Model
from ladybayes.scoring.decision import ABSTAIN
from ladybayes.scoring.terms import Dot

_MOST_CLASSES, _MOST_CELLS, _MOST_MISTAKES, _MOST_WORDS = 30, 12, 200, 8
_BAR = 12


@singledispatch
def sheet_of(result: object) -> Sheet:
    raise TypeError(f"There is no sheet for a {type(result).__name__}.")


@sheet_of.register
def model_sheet(model: Model, verbose: bool = False) -> Sheet:
    counts, rows = model.tallies.counts, treatments(model)
    sheet = Sheet().say(f"Naive Bayes, from {counts.sum():,.0f} rows in {len(counts):,} classes.")
    if not counts.any():
        return sheet
    if model.tallies.unlabelled:
        sheet.say(f"Rows left out for having no label: {model.tallies.unlabelled:,}.")
    classes = zip(model.class_names, counts, model.priors, strict=True)
    sheet.table(["class", "rows", "prior"], [(c, _count(n), f"{p:.4f}") for c, n, p in classes])
    sheet.table(
        ["column", "kind", "family", "weight", "importance", "notes"],
        [(*row[:3], f"{row.weight:.2f}", f"{row.importance:.1%}", row.notes) for row in rows],
    )
    sheet.say("Importance is how far a column alone moves the probabilities, on average.")
    _say_decision(sheet, model)
    if verbose:
        _list_parameters(sheet, model)
    return sheet


def _say_decision(sheet: Sheet, model: Model) -> None:
    decision, names = model.decision, model.class_names
    if decision.threshold is not None:
        sheet.say(
            f"It predicts {names[decision.positive]} from a probability of {decision.threshold:g}."
        )
    elif decision.costs is not None:
        sheet.say("It predicts the class with the least expected cost.")
        rows = [
            (name, *map("{:g}".format, row))
            for name, row in zip(names, decision.costs, strict=True)
        ]
        sheet.table(["true \\ predicted", *names], rows)
    if decision.min_confidence is not None:
        sheet.say(f"It abstains under a probability of {decision.min_confidence:g}.")


def _list_parameters(sheet: Sheet, model: Model) -> None:
    rows = [
        (term.name, term.family.name, name, *(f"{value:.7g}" for value in values[:_MOST_CLASSES]))
        for term in model.weighted_terms()
        for name, values in parameters_of(term, model, _MOST_CELLS).items()
    ]
    sheet.table(["column", "family", "parameter", *model.class_names[:_MOST_CLASSES]], rows)


@sheet_of.register
def evaluation_sheet(result: Evaluation, verbose: bool = False) -> Sheet:
    def figure(spread: Spread) -> str:
        if np.isnan(spread.mean):
            return "-"
        return f"{spread.mean:.4f}" + f" ± {spread.std:.4f}" * (len(result.splitting) > 1)

    names = result.model.class_names
    sheet = Sheet().say(f"{len(result.table) - result.unlabelled:,} rows, {result.splitting}.")
    if result.unlabelled:
        sheet.say(f"Rows left out for having no label: {result.unlabelled:,}.")
    if verbose:
        _show_first_split(sheet, result)
    scores = {
        "accuracy": result.accuracy,
        "error rate": result.error_rate,
        "baseline (always the commonest class)": result.baseline,
        "log loss": result.log_loss,
        "Brier score": result.brier,
        "AUC": result.auc,
        "abstained": result.abstained if result.abstained.mean else None,
        "cost of a row": result.cost,
    }
    sheet.table(["score", ""], [(name, figure(x)) for name, x in scores.items() if x is not None])
    by_class = zip(names, result.precision.values(), result.recall.values(), strict=True)
    sheet.table(
        ["class", "precision", "recall"], [(c, figure(p), figure(r)) for c, p, r in by_class]
    )
    if len(names) <= _MOST_CLASSES:
        rows = [
            (name, *map(_count, row)) for name, row in zip(names, result.confusion, strict=True)
        ]
        sheet.table(["true \\ predicted", *names], rows)
    sheet.say(
        f"{_count(np.trace(result.confusion))} right out of {_count(result.confusion.sum())}."
    )
    if result.threshold is not None:
        sheet.say(
            f"The cheapest threshold for {names[result.model.decision.positive]} is "
            f"{result.threshold:.4g}. The scores are of rows that had no say in their threshold."
        )
    return sheet


def _show_first_split(sheet: Sheet, result: Evaluation) -> None:
    model, trial, names = result.model, result.held_out, result.model.class_names
    if len(result.splitting) > 1:
        sheet.say("The first split:")
    tested = np.bincount(trial.truth, trial.weights, len(names)).astype(np.float64)
    if result.splitting.folds:
        tested -= model.tallies.counts
    sizes = zip(names, model.tallies.counts, tested, model.priors, strict=True)
    sheet.table(
        ["class", "training rows", "test rows", "prior"],
        [(name, _count(train), _count(test), f"{p:.4f}") for name, train, test, p in sizes],
    )
    _list_parameters(sheet, model)
    wrong = result.mistakes()
    cut = f"; here are the first {_MOST_MISTAKES}" * (len(wrong) > _MOST_MISTAKES)
    sheet.say(f"It got {len(wrong):,} rows wrong, the most confident first{cut}.")
    wrong, columns = wrong[:_MOST_MISTAKES], list(model.plan.schema)[:_MOST_CELLS]
    table = model.read(result.table[trial.rows[wrong]])
    cells = [[cell[:30] for cell in table.texts(name)] for name in columns]
    rows = [
        (
            trial.rows[at] + 1,
            names[trial.truth[at]],
            names[trial.predicted[at]],
            f"{trial.probabilities[at, trial.predicted[at]]:.3f}",
            *own,
        )
        for at, *own in zip(wrong, *cells, strict=True)
    ]
    sheet.table(["row", "true", "predicted", "probability", *columns], rows)


@sheet_of.register
def explanation_sheet(why: Explanation, label: object = None) -> Sheet:
    """The first row's explanation."""
    sheet = Sheet()
    if len(why) != 1:
        sheet.say(f"An explanation of {len(why):,} rows." + " The first:" * bool(len(why)))
    if not len(why):
        return sheet
    names, probabilities = why.model.class_names, why.probabilities[0]
    predicted = why.model.decision.choose(why.probabilities[:1])[0]
    sheet.say("The model abstains." if predicted == ABSTAIN else f"Prediction: {names[predicted]}")
    likeliest = np.argsort(-probabilities, kind="stable")[:5]
    sheet.table(
        ["class", "probability"], [(names[at], f"{probabilities[at]:.4f}") for at in likeliest]
    )
    chosen, rival = why.rivals(0, label)
    if chosen == rival or not np.isfinite(why.base[[chosen, rival]]).all():
        return sheet

    reasons = [Reason("(base)", "", why.base[chosen] - why.base[rival])]
    total = reasons[0].evidence
    groups = {each.name for each in why.model.weighted_terms() if isinstance(each.term, Dot)}
    for reason in why.reasons(0, label):
        reasons.append(reason._replace(value=reason.value or "(missing)"))
        total += reason.evidence
        words = why.words(0, reason.term) if reason.term in groups else {}
        own = [Reason("", word, each[chosen] - each[rival]) for word, each in words.items()]
        reasons += sorted(own, key=lambda word: -abs(word.evidence))[:_MOST_WORDS]
    scale = max(abs(reason.evidence) for reason in reasons) or 1.0
    sheet.say(f"Evidence for {names[chosen]} (+) or for {names[rival]} (-), in log odds:")
    rows = [(term, value, f"{x:+.3f}", _bar(x / scale)) for term, value, x in reasons]
    return sheet.table(
        ["term", "value", "evidence", ""], [*rows, ("(total)", "", f"{total:+.3f}", "")]
    )


def _bar(share: float) -> str:
    blocks = "█" * round(abs(share) * _BAR)
    return f"{blocks:>{_BAR}}│" if share < 0 else f"{'':>{_BAR}}│{blocks}"


sheet_of.register(answer_sheet)


def _count(rows: float) -> str:
    return f"{rows:,.0f}" if rows % 1 == 0 else f"{rows:,.1f}"
