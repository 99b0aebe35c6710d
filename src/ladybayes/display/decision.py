"""How probabilities become a prediction, in words."""

import numpy as np

from ladybayes.i18n import _
from ladybayes.scoring.decision import Decision

_MOST_COSTS = 12


def decision_sentences(decision: Decision, class_names: list[str]) -> list[str]:
    """A sentence for each rule that acts. There is none if the likeliest class always wins."""
    said = []
    if decision.threshold is not None:
        said.append(
            _(
                "It predicts {label} from a probability of {threshold:g}.",
                label=class_names[decision.positive],
                threshold=decision.threshold,
            )
        )
    elif decision.costs is not None:
        said.append(_("It predicts the class with the least expected cost."))
    if decision.costs is not None:
        costs = decision.costs
        unusual = np.argwhere(costs != 1 - np.eye(len(costs)))
        said += [
            _(
                "Predicting {predicted} where it is {true} costs {cost:g}.",
                true=class_names[true],
                predicted=class_names[predicted],
                cost=costs[true, predicted],
            )
            for true, predicted in unusual[:_MOST_COSTS]
        ]
        if len(unusual) > _MOST_COSTS:
            said.append(_("{n:,} more costs are set.", n=len(unusual) - _MOST_COSTS))
        elif (costs == 1)[~np.eye(len(costs), dtype=bool)].any():
            said.append(_("Any other mistake costs 1."))
    if decision.min_confidence is not None:
        said.append(_("It abstains under a probability of {p:g}.", p=decision.min_confidence))
    return said
