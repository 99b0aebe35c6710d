"""From probabilities to a prediction."""

import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ladybayes.arrays import Array, Floats, Integers
from ladybayes.data.labels import find_class
from ladybayes.errors import LadybayesError, SettingError
from ladybayes.i18n import _

ABSTAIN = -1


@dataclass(frozen=True, eq=False)
class Decision:
    """The first rule that is set picks the class, and a tie goes to the earlier class:

    1. the class at `positive` if its probability reaches `threshold`, else the likeliest other;
    2. the class with the least expected cost, by `costs[true class, predicted class]`;
    3. the likeliest class.

    The pick is withheld if its probability is under `min_confidence`.
    """

    positive: int
    threshold: float | None = None
    costs: Floats | None = None
    min_confidence: float | None = None

    @classmethod
    def of(
        cls,
        classes: Array,
        label: Any,
        threshold: float | None,
        costs: Any,
        min_confidence: float | None,
    ) -> "Decision":
        """Resolve the settings as a user gives them. `label` is the positive class."""
        _require_probability("threshold", threshold)
        _require_probability("min_confidence", min_confidence)
        named = label is not None
        positive = find_class(label, classes) if named else len(classes) - 1
        costs = None if costs is None else _cost_matrix(costs, classes)
        if threshold is not None and not named and len(classes) > 2:
            raise SettingError(
                _(
                    "With {n} classes, a threshold needs the positive class to be named.",
                    n=len(classes),
                )
            )
        if threshold is None and named and costs is None and len(classes) == 2:
            threshold = 0.5
        return cls(positive, threshold, costs, min_confidence)

    @property
    def is_plain(self) -> bool:
        """Whether the likeliest class always wins."""
        return self.threshold is None and self.costs is None and self.min_confidence is None

    def choose(self, probabilities: Floats) -> Integers:
        """Each row's place among the classes, or ABSTAIN."""
        chosen = self.pick(probabilities)
        if self.min_confidence is not None:
            chosen[probabilities[np.arange(len(chosen)), chosen] < self.min_confidence] = ABSTAIN
        return chosen

    def pick(self, probabilities: Floats) -> Integers:
        """Each row's place among the classes, however unsure."""
        merit = probabilities
        if self.threshold is not None:
            merit = probabilities.copy()
            merit[:, self.positive] = np.where(merit[:, self.positive] >= self.threshold, 2, -1)
        elif self.costs is not None:
            merit = -(probabilities @ self.costs)
        two = merit.shape[1] == 2  # argmax is slow over so short an axis
        chosen: Integers = (merit[:, 1] > merit[:, 0]).astype(np.int64) if two else merit.argmax(1)
        return chosen

    def labels(self, chosen: Array, classes: Array) -> Array:
        """The chosen classes, with None for an abstention."""
        if self.min_confidence is None:
            return classes.take(chosen)
        return np.append(classes.astype(object), [None]).take(chosen)


def _require_probability(name: str, value: object) -> None:
    if value is not None and not (isinstance(value, numbers.Real) and 0 <= float(value) <= 1):
        raise SettingError(
            _("{name} must be a number from 0 to 1, not {value!r}.", name=name, value=value)
        )


def _cost_matrix(costs: Any, classes: Array) -> Floats:
    """In a dict, a mistake that is not listed costs 1, and a right answer 0."""
    problem = SettingError(
        _(
            "costs must be a {n} x {n} matrix of finite numbers, with a row for each true class, "
            "or a dict such as {example}.",
            n=len(classes),
            example="{(true, predicted): cost}",
        )
    )
    try:
        if isinstance(costs, Mapping):
            matrix = 1 - np.eye(len(classes))
            for (true, predicted), cost in _by_pair(costs).items():
                matrix[find_class(true, classes), find_class(predicted, classes)] = cost
        else:
            matrix = np.array(costs, np.float64)
    except LadybayesError:
        raise
    except (TypeError, ValueError):
        raise problem from None
    if matrix.shape != (len(classes),) * 2 or not np.isfinite(matrix).all():
        raise problem
    return matrix


def _by_pair(costs: Mapping[Any, Any]) -> Mapping[Any, Any]:
    if all(isinstance(row, Mapping) for row in costs.values()):
        return {(true, other): cost for true, row in costs.items() for other, cost in row.items()}
    if not all(isinstance(key, tuple) for key in costs):
        raise TypeError
    return costs
