"""Whether the model is any good, in plain words."""

from typing import Literal, NamedTuple

import numpy as np

from ladybayes.analysis.metrics import Trial
from ladybayes.arrays import Floats
from ladybayes.display.wording import counted, in_words, percent, quoted, short
from ladybayes.model.findings import Giveaway, UnmeasuredZeros
from ladybayes.pages.report.study import Study
from ladybayes.scoring.decision import ABSTAIN

Tone = Literal["good", "doubtful", "poor"]

_SURE = 2.0  # standard errors
_SLIGHT, _GREAT = 0.15, 0.6  # shares of the baseline's loss that are saved
_TOO_GOOD, _FEW_ROWS, _MOST_NAMED = 0.995, 100, 3


class Contestant(NamedTuple):
    name: str
    length: float
    figure: str


class Verdict(NamedTuple):
    tone: Tone
    headline: str
    sentences: list[str]
    measure: str
    contest: list[Contestant]
    cautions: list[str]


def verdict_of(study: Study) -> Verdict:
    """Set the model against the best single guess, on the rows that it had not seen."""
    whole, costs = study.evaluation.held_out, study.model.scoring.decision.costs
    trial = Trial(*(each[whole.predicted != ABSTAIN] for each in whole))
    if not len(trial.truth):
        why = "No prediction reached the least confidence that was asked for."
        return Verdict("poor", "The model abstains on every row", [why], "", [], [])
    counts = np.bincount(trial.truth, minlength=len(study.model.classes))
    guess = int(counts.argmax() if costs is None else (counts @ costs).argmin())
    answers = np.stack([trial.predicted, np.full(len(trial.truth), guess)])
    own, baseline = 1.0 - (answers == trial.truth) if costs is None else costs[trial.truth, answers]
    always = f"Always guessing {quoted(study.model.class_names[guess])}"
    accuracy = float(np.mean(trial.predicted == trial.truth))
    decimals = int(abs(own.mean() - baseline.mean()) < 0.03)
    opening = f"On rows it had not seen, it was right {percent(accuracy, decimals)} of the time."
    if costs is None:
        measure, lengths = "Share of rows predicted correctly", [accuracy, 1 - baseline.mean()]
        figures = [percent(share, 1) for share in lengths]
        opening += f" {always} would be right {percent(lengths[1], decimals)} of the time."
    else:
        measure, means = "Average cost of a row: lower is better", [own.mean(), baseline.mean()]
        lengths = [max(mean, 0) / (max(means) or 1) for mean in means]
        figures = [f"{mean:.3g}" for mean in means]
        opening += f" Its mistakes cost {figures[0]} a row. {always} would cost {figures[1]}."

    tone, headline = _judged(own, baseline, _ranks_rows(study))
    sentences = [opening, *_details(study, tone)]
    if len(trial.truth) < len(whole.truth):
        withheld = percent(1 - len(trial.truth) / len(whole.truth))
        sentences.insert(1, f"That leaves out the {withheld} of rows on which it abstained.")
    if leaks := study.model.notes.columns_with(Giveaway):
        tone, headline = "doubtful", "A column gives the answer away"
    contest = list(map(Contestant, ["This model", always], lengths, figures))
    return Verdict(tone, headline, sentences, measure, contest, _cautions(study, leaks, accuracy))


def _lead(gains: Floats) -> float:
    """How many standard errors the mean of these gains lies above zero."""
    return float(gains.sum() / (np.sqrt(gains @ gains) or 1.0))


def _judged(own: Floats, baseline: Floats, ranks_rows: bool) -> tuple[Tone, str]:
    lead = _lead(baseline - own)
    saved = (baseline.mean() - own.mean()) / (abs(baseline.mean()) or 1.0)
    if lead >= _SURE:
        degree = "far" if saved > _GREAT else "clearly" if saved > _SLIGHT else "a little"
        return (
            "good" if saved > _SLIGHT else "doubtful",
            f"The model does {degree} better than guessing",
        )
    if ranks_rows:
        return (
            "doubtful",
            "Its probabilities are useful, but its answers are no better than guessing",
        )
    if lead <= -_SURE:
        return "poor", "The model does worse than guessing"
    if saved > _SLIGHT:
        return "doubtful", "The model may beat guessing, but the rows are too few to tell"
    return "poor", "The model does no better than guessing"


def _ranks_rows(study: Study) -> bool:
    """Whether its probabilities beat the classes' plain shares, by the log loss."""
    trial, counts = study.evaluation.held_out, study.data.labels.counts
    own = trial.probabilities[np.arange(len(trial.truth)), trial.truth]
    return _lead(np.log(own.clip(1e-6) * counts.sum() / counts[trial.truth])) >= _SURE


def _details(study: Study, tone: Tone) -> list[str]:
    if tone == "poor":
        return ["Do not rely on its predictions, or on the patterns below."]
    confusion, names = study.evaluation.confusion, study.model.class_names
    rows, right, called = confusion.sum(axis=1), confusion.diagonal(), confusion.sum(axis=0)
    recall = np.divide(right, rows, out=np.ones(len(rows)), where=rows > 0)
    target = short(study.data.target)
    if len(names) > 2:
        at = int(recall.argmin())
        found = (
            f"The hardest class is {quoted(names[at])}: it finds {percent(recall[at])} of those."
        )
    else:
        is_named = study.model.settings.positive is not None
        at = study.model.scoring.decision.positive if is_named else int(rows.argmin())
        found = f"It finds {percent(recall[at])} of the rows whose {target} is {quoted(names[at])}"
        precision = percent(right[at] / max(called[at], 1))
        found += (
            f", and when it says so it is right {precision} of the time." if called[at] else "."
        )
        if recall[at] < 0.25 and _ranks_rows(study):
            found += _lift(study, at)
    drivers = [quoted(term.name) for term in study.drivers[:_MOST_NAMED] if term.importance]
    leans = f"It leans most on {in_words(drivers)}."
    return [found] * bool(recall.min() < 1) + [leans] * (len(study.drivers) > 1 and bool(drivers))


def _lift(study: Study, label: int) -> str:
    trial = study.evaluation.held_out
    is_own = trial.truth[np.argsort(-trial.probabilities[:, label])] == label
    top = is_own[: max(len(is_own) // 10, 1)]
    return (
        f" Yet of the tenth of rows that it rates likeliest, {percent(top.mean())} are, against "
        f"{percent(is_own.mean())} of all rows. A lower threshold would put that to use."
    )


def _some_of(columns: list[str]) -> str:
    if len(columns) <= _MOST_NAMED + 2:
        return in_words(list(map(quoted, columns)))
    return in_words([*map(quoted, columns[:_MOST_NAMED]), f"{len(columns) - _MOST_NAMED:,} others"])


def _cautions(study: Study, leaks: list[str], accuracy: float) -> list[str]:
    cautions, n_rows = [], study.data.labels.counts.sum()
    if leaks:
        cautions.append(
            f"{'Each of ' * (len(leaks) > 1)}{_some_of(leaks)} alone all but settles the target. "
            "If it is recorded after the outcome, or derived from it, the score means nothing: "
            "leave it out, and make this report again."
        )
    elif accuracy >= _TOO_GOOD > study.evaluation.baseline.mean:
        cautions.append(
            "A score this near to perfect is rare. Check that no column is derived from the "
            "outcome, and that rows are not repeated."
        )
    if zeros := study.model.notes.columns_with(UnmeasuredZeros):
        cautions.append(f"Check the zeros in {_some_of(zeros)}: they may mean “not measured”.")
    if n_rows < _FEW_ROWS:
        cautions.append(f"With only {counted(n_rows, 'row')}, every figure on this page is rough.")
    return cautions
