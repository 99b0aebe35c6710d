"""How probabilities become a prediction, in words."""

from collections.abc import Sequence

import numpy as np

from ladybayes.display.wording import quoted, short_names
from ladybayes.i18n import _
from ladybayes.scoring.decision import Decision

_MOST_COSTS = 8


def decision_sentences(decision: Decision, class_names: Sequence[str]) -> list[str]:
    """The costs, and then the rules. There are none if the likeliest class always wins."""
    return _cost_sentences(decision, class_names) + rule_sentences(decision, class_names)


def rule_sentences(decision: Decision, class_names: Sequence[str]) -> list[str]:
    said = []
    label, threshold = _as_threshold(decision)
    if threshold is None and decision.costs is not None:
        said.append(
            _("It gives the answer that is likely to cost least, which need not be the likeliest.")
        )
    if threshold is not None and (threshold != 0.5 or len(class_names) > 2):
        said.append(
            _(
                "It answers {label} whenever the chance of that is {chance} or more.",
                label=quoted(short_names(class_names)[label]),
                chance=_exactly(threshold),
            )
        )
    if decision.min_confidence:
        chance = _exactly(decision.min_confidence)
        said.append(_("It gives no answer unless it is at least {chance} sure.", chance=chance))
    return said


def _exactly(probability: float) -> str:
    return f"{100 * probability:.4g}%"


def _as_threshold(decision: Decision) -> tuple[int, float | None]:
    """A class and its threshold. The costs of two classes come to one too.

    With r the extra cost of missing a class, it is r_other / (r_own + r_other).
    """
    costs = decision.costs
    if decision.threshold is None and costs is not None and len(costs) == 2:
        regrets = costs[:, ::-1].diagonal() - costs.diagonal()
        if regrets.min() > 0:
            return int(regrets.argmax()), float(regrets.min() / regrets.sum())
    return decision.positive, decision.threshold


def _cost_sentences(decision: Decision, class_names: Sequence[str]) -> list[str]:
    if (costs := decision.costs) is None:
        return []
    names, is_mistake = short_names(class_names), ~np.eye(len(costs), dtype=bool)
    is_listed = (costs != is_mistake) | (is_mistake if len(costs) == 2 else False)
    listed = np.argwhere(is_listed)
    said = [
        _(
            "Answering {answer} for a row that is {truth} costs {cost:,g}.",
            answer=quoted(names[answer]),
            truth=quoted(names[truth]),
            cost=costs[truth, answer],
        )
        for truth, answer in listed[:_MOST_COSTS]
    ]
    if len(listed) > _MOST_COSTS:
        said.append(_("{n:,} more costs are set.", n=len(listed) - _MOST_COSTS))
    elif not is_listed[is_mistake].all():
        said.append(_("Any other mistake costs 1."))
    return said
