"""Whether the model is any good, in plain words."""

from typing import Literal, NamedTuple

import numpy as np

from ladybayes.analysis.evaluation import Evaluation
from ladybayes.analysis.predictions import Predictions
from ladybayes.display.cautions import cautions
from ladybayes.display.wording import amount, percent, quoted
from ladybayes.i18n import N_, _
from ladybayes.model.findings import Giveaway
from ladybayes.pages.report.study import Study
from ladybayes.pages.significance import SIGNIFICANT, beats_prior, rank_sum_z, z_score
from ladybayes.scoring.decision import ABSTAIN

Tone = Literal["good", "doubtful", "poor"]

_SLIGHT, _GREAT = 0.15, 0.6  # shares of the guess's loss that the model saves
# Folds share training rows, so they agree on noise, and the rank-sum test needs a wider margin.
_SIGNIFICANT_RANKS = 3.0
_GOOD_LIFT, _GREAT_LIFT = 2, 5
_TOO_FEW_MISTAKES = 0.01  # as a share of the guess's
_FEW_ROWS = 100


class Bar(NamedTuple):
    name: str
    length: float
    figure: str


class Verdict(NamedTuple):
    tone: Tone
    headline: str
    sentences: list[str]
    measure: str = ""  # what the bars show
    bars: tuple[Bar, ...] = ()  # the model, and then the guess
    later_bars: tuple[Bar, ...] = ()  # the same in a split by time, if that is worse
    scores: str = ""  # of ranking, by their usual names
    cautions: tuple[str, ...] = ()


def verdict_of(study: Study) -> Verdict:
    """Set the model against guessing, on the rows that it had not seen."""
    result = study.evaluation
    verdict, warnings = _judged(study, result), _cautions(study)
    if verdict.tone == "poor":
        verdict.sentences.append(_("Do not rely on its predictions, or on the patterns below."))
    elif result.forward is not None:
        later = _judged(study, result.forward)
        warnings.insert(0, _on_later_rows(result, result.forward))
        headline = _("On later rows: {name}", name=later.headline)
        if later.tone == "poor":
            later = later._replace(tone="doubtful")
            headline = _("The model beats guessing on past rows, but not on later ones")
        verdict = verdict._replace(tone=later.tone, headline=headline, later_bars=later.bars)
    if study.model.notes.columns_with(Giveaway):
        verdict = verdict._replace(tone="doubtful", headline=_("A column gives the answer away"))
    return verdict._replace(cautions=tuple(warnings))


def _judged(study: Study, result: Evaluation) -> Verdict:
    answered = result.held_out.where(result.held_out.predicted != ABSTAIN)
    if not len(answered.rows):
        why = _("No prediction reached the least confidence that was asked for.")
        return Verdict("poor", _("The model abstains on every row"), [why])
    verdict = _by_answers(study, result, answered)
    has_costs = study.model.scoring.decision.costs is not None
    if result.has_rare_class and not has_costs and not np.isnan(result.pooled["ks"]):
        ranking = _by_ranking(study, result)
        verdict = ranking._replace(sentences=ranking.sentences + verdict.sentences)
    if verdict.tone != "poor":
        verdict.sentences.append(_what_it_finds(study, result))
    return verdict


def _by_answers(study: Study, result: Evaluation, answered: Predictions) -> Verdict:
    """The rival always gives the commonest answer or, with costs, the cheapest."""
    truth, costs = answered.truth, study.model.scoring.decision.costs
    counts = np.bincount(truth, minlength=len(result.classes))
    if costs is not None:
        costs = np.pad(costs, (0, len(counts) - len(costs)), constant_values=1.0)
    guess = int(counts.argmax() if costs is None else (counts @ costs).argmin())
    answers = np.stack([answered.predicted, np.full(len(truth), guess)])
    losses = 1.0 - (answers == truth) if costs is None else costs[truth, answers]
    own, guessed = losses.mean(axis=1)
    label, accuracies = quoted(study.class_names[guess]), (answers == truth).mean(axis=1)
    right, guess_right = (percent(share, int(abs(own - guessed) < 0.03)) for share in accuracies)
    if costs is None:
        measure, lengths = _("Share of its answers that were right"), accuracies
        figures = [percent(share, 1) for share in accuracies]
        rival = _(
            "Always guessing {label} would be right {right} of the time.",
            label=label,
            right=guess_right,
        )
    else:
        measure = _("Cost of the mistakes in 100 rows")
        lengths = np.maximum([own, guessed], 0) / (max(own, guessed) or 1)
        figures = [amount(100 * own), amount(100 * guessed)]
        rival = _(
            "At the costs that were set, its mistakes cost {own} in every 100 rows. Always "
            "guessing {label} would cost {guess}.",
            own=figures[0],
            label=label,
            guess=figures[1],
        )
    names = _("This model"), _("Always guessing {label}", label=label)
    lead = z_score(result, losses[1] - losses[0], answered.rows)
    tone, headline = _headline(lead, (guessed - own) / (abs(guessed) or 1.0), beats_prior(result))
    sentences = [_how_often_right(right, 1 - len(truth) / len(result.held_out.rows)), rival]
    return Verdict(tone, headline, sentences, measure, tuple(map(Bar, names, lengths, figures)))


def _how_often_right(right: str, abstained: float) -> str:
    if not abstained:
        return _("On rows it had not seen, it was right {right} of the time.", right=right)
    return _(
        "It gave no answer for {share} of the rows it had not seen, and on the others it was "
        "right {right} of the time.",
        share=percent(abstained),
        right=right,
    )


def _headline(lead: float, saved: float, has_useful_probabilities: bool) -> tuple[Tone, str]:
    if lead >= SIGNIFICANT and saved > _GREAT:
        return "good", _("The model does far better than guessing")
    if lead >= SIGNIFICANT and saved > _SLIGHT:
        return "good", _("The model does clearly better than guessing")
    if lead >= SIGNIFICANT:
        return "doubtful", _("The model does a little better than guessing")
    if has_useful_probabilities:
        return "doubtful", _(
            "Its probabilities are useful, but its answers are no better than guessing"
        )
    if lead <= -SIGNIFICANT:
        return "poor", _("The model does worse than guessing")
    if saved > _SLIGHT:
        return "doubtful", _("The model may beat guessing, but the rows are too few to tell")
    return "poor", _("The model does no better than guessing")


def _by_ranking(study: Study, result: Evaluation) -> Verdict:
    """A rare class is judged by how near the top its rows come, with the rank-sum test."""
    assert result.focus is not None
    label = quoted(study.class_names[result.focus])
    lift, gain = float(result.pooled["lift"][0]), float(result.pooled["gain"][0])
    tone, headline = _ranking_headline(rank_sum_z(result, result.focus), lift)
    sentence = _(
        "Only {share} of the rows are {label}, so what counts is whether it puts those first. The "
        "tenth of rows that it rates likeliest holds {gain} of them, which is {lift:.1f} times as "
        "many as a random tenth.",
        share=percent((result.held_out.truth == result.focus).mean(), 1),
        label=label,
        gain=percent(gain),
        lift=lift,
    )
    bars = Bar(_("This model"), gain, percent(gain)), Bar(_("Picking at random"), 0.1, percent(0.1))
    measure = _("Share of {label} found by checking a tenth of the rows", label=label)
    scores = _(
        "Lift {lift:.1f} · average precision {precision:.2f} · KS {ks:.2f}",
        lift=lift,
        precision=result.pooled["average_precision"],
        ks=result.pooled["ks"],
    )
    return Verdict(tone, _(headline, label=label), [sentence], measure, bars, scores=scores)


def _ranking_headline(lead: float, lift: float) -> tuple[Tone, str]:
    if lead >= _SIGNIFICANT_RANKS and lift >= _GREAT_LIFT:
        return "good", N_("The model picks out the rare {label} rows far better than guessing")
    if lead >= _SIGNIFICANT_RANKS and lift >= _GOOD_LIFT:
        return "good", N_("The model picks out the rare {label} rows clearly better than guessing")
    if lead >= _SIGNIFICANT_RANKS:
        return "doubtful", N_(
            "The model picks out the rare {label} rows a little better than guessing"
        )
    if lead >= SIGNIFICANT and lift >= _GOOD_LIFT:
        return "doubtful", N_("The model may beat guessing, but the rows are too few to tell")
    return "poor", N_("The model does no better than guessing")


def _what_it_finds(study: Study, result: Evaluation) -> str:
    """A row that it gives no answer for is not found."""
    tested = result.held_out
    rows = np.bincount(tested.truth, minlength=len(result.classes))
    right = np.bincount(tested.truth, tested.truth == tested.predicted, len(rows))
    recall = np.divide(right, rows, out=np.ones(len(rows)), where=rows > 0)
    at = int(recall.argmin()) if result.focus is None else result.focus
    label, found = quoted(study.class_names[at]), percent(recall[at])
    if result.focus is None:
        return _(
            "The hardest class is {label}: it finds {found} of those.", label=label, found=found
        )
    if not (called := np.count_nonzero(tested.predicted == at)):
        return _(
            "It never answers {label}, so go by its probabilities, or set a lower threshold.",
            label=label,
        )
    return _(
        "It finds {found} of the rows that are {label}, and when it answers {label} it is right "
        "{right} of the time.",
        found=found,
        label=label,
        right=percent(right[at] / called),
    )


def _on_later_rows(result: Evaluation, forward: Evaluation) -> str:
    return _(
        "It does worse on later rows than on rows picked at random. After learning from the "
        "earlier rows by {column}, it was right {right} of the time on the later ones, and "
        "guessing was right {guessed}. Its log loss, or how far off its chances are, rose from "
        "{before:.3f} to {after:.3f}. For the future, go by the later rows.",
        column=quoted(forward.validation.time),
        right=percent(forward.accuracy.mean, 1),
        guessed=percent(forward.baseline.mean, 1),
        before=result.pooled["log_loss"],
        after=forward.pooled["log_loss"],
    )


def _cautions(study: Study) -> list[str]:
    said, result = cautions(study.model.notes), study.evaluation
    wrong_guesses = 1 - result.class_rows.max() / result.class_rows.sum()
    is_too_good = 1 - result.pooled["likeliest_accuracy"] < _TOO_FEW_MISTAKES * wrong_guesses
    if is_too_good and not study.model.notes.columns_with(Giveaway):
        said.append(
            _(
                "A score this near to perfect is rare. Check that no column is derived from the "
                "outcome."
            )
        )
    if (n_rows := study.data.labels.counts.sum()) < _FEW_ROWS:
        said.append(_("With only {n:.0f} rows, every figure on this page is rough.", n=n_rows))
    return said
