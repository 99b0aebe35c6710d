"""How the model gets from chances to an answer, where the likeliest class does not always win."""

import numpy as np

from ladybayes.analysis.evaluation import Evaluation
from ladybayes.display.wording import amount, percent, quoted, short_names
from ladybayes.i18n import _

_MOST_COSTS = 8


def rules_of(result: Evaluation) -> list[str]:
    return _costs(result) + answering_rules(result)


def rules_and_effect(result: Evaluation) -> list[str]:
    effect = _(
        "Deciding so, {right} of its answers are right. If it always gave the likeliest answer, "
        "{plain} would be.",
        right=percent(result.pooled["accuracy"], 1),
        plain=percent(result.pooled["likeliest_accuracy"], 1),
    )
    rules = rules_of(result)
    return [*rules, effect] if rules else []


def answering_rules(result: Evaluation) -> list[str]:
    """A sentence for each rule that acts. There is none if the likeliest class always wins."""
    decision, names = result.decision, list(map(quoted, short_names(result.class_names)))
    said = []
    label, threshold = decision.positive, decision.threshold
    if threshold is None and decision.costs is not None:
        # Of two classes, the costs come to a threshold, by the regret of missing each.
        regrets = decision.costs[:, ::-1].diagonal() - decision.costs.diagonal()
        if len(regrets) == 2 and regrets.min() > 0:
            label = int(regrets.argmax())
            threshold = float(regrets[1 - label] / regrets.sum())
        else:
            said.append(
                _(
                    "It gives the answer that is likely to cost least, which need not be the "
                    "likeliest."
                )
            )
    if threshold is not None and (threshold != 0.5 or len(names) > 2):
        said.append(
            _(
                "It answers {label} whenever the chance of that is {chance} or more.",
                label=names[label],
                chance=_exactly(threshold),
            )
        )
    if decision.min_confidence:
        said.append(
            _(
                "It gives no answer unless it is at least {chance} sure.",
                chance=_exactly(decision.min_confidence),
            )
        )
    return said


def _exactly(probability: float) -> str:
    return f"{100 * probability:.4g}%"


def _costs(result: Evaluation) -> list[str]:
    costs, names = result.decision.costs, list(map(quoted, short_names(result.class_names)))
    if costs is None:
        return []
    listed = np.argwhere((costs != 1 - np.eye(len(costs))) | (len(costs) == 2) & (costs != 0))
    said = [
        _(
            "Answering {answer} for a row that is {truth} costs {cost}.",
            answer=names[answer],
            truth=names[truth],
            cost=amount(costs[truth, answer]),
        )
        for truth, answer in listed[:_MOST_COSTS]
    ]
    if len(listed) > _MOST_COSTS:
        said.append(_("{n:,} more costs are set.", n=len(listed) - _MOST_COSTS))
    elif len(listed) < costs.size - len(costs):
        said.append(_("Any other mistake costs 1."))
    return said
