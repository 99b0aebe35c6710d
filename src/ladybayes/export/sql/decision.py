"""From the classes' scores to their probabilities, and from those to a prediction."""

from sqlglot import exp
from sqlglot.expressions import Expr

from ladybayes.arrays import Array
from ladybayes.export.labels import plain_labels
from ladybayes.export.sql.expressions import (
    as_double,
    call,
    case,
    double,
    minus,
    over,
    times,
    total,
    whole,
)
from ladybayes.export.sql.query import Query
from ladybayes.scoring.decision import Decision

_UNDERFLOW = -708.0  # PostgreSQL raises an error where exp would round to 0


def softmax(scores: list[Expr], query: Query) -> list[Expr]:
    best = query.step("best", query.greatest(scores))
    shares = [
        case([(exp.LTE(this=below, expression=double(_UNDERFLOW)), whole(0))], call("EXP", below))
        for below in (minus(score, best) for score in scores)
    ]
    together = query.step("together", total(shares))
    return [query.step("chance", over(query.step("share", share), together)) for share in shares]


class Choice:
    """The class that a decision picks, which is the first of those with the highest merit."""

    def __init__(self, decision: Decision, probabilities: list[Expr], query: Query) -> None:
        self._decision, self._probabilities, self._query = decision, probabilities, query
        self._merits = merits = probabilities.copy()
        if decision.threshold is not None:
            positive, threshold = probabilities[decision.positive], double(decision.threshold)
            reached = exp.GTE(this=positive, expression=threshold)
            merits[decision.positive] = case([(reached, whole(2)), (exp.not_(reached), whole(-1))])
        elif decision.costs is not None:
            for at, costs in enumerate(decision.costs.T):
                risks = zip(costs, probabilities, strict=True)
                merits[at] = query.step("merit", total([times(double(-c), p) for c, p in risks]))
        self._top = query.step("top", query.greatest(merits))

    def place(self) -> Expr:
        """Among the classes, counting from 0, however unsure."""
        places = map(whole, range(len(self._merits)))
        return self._query.step(
            "picked", case(zip(self._merits, places, strict=True), of=self._top)
        )

    def label(self, classes: Array) -> Expr:
        """NULL for an abstention."""
        labels = [*map(self._literal, plain_labels(classes))]
        if self._decision.min_confidence is not None:
            least = double(self._decision.min_confidence)
            labels = [
                case([(exp.GTE(this=probability, expression=least), label)])
                for probability, label in zip(self._probabilities, labels, strict=True)
            ]
        return case(zip(self._merits, labels, strict=True), of=self._top)

    def _literal(self, label: object) -> Expr:
        if isinstance(label, bool):
            return exp.Boolean(this=label)
        if isinstance(label, int):
            return whole(label)
        return (
            as_double(double(label)) if isinstance(label, float) else self._query.text(str(label))
        )
