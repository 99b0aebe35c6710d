"""The answer to a query, with its working."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from ladybayes.data.names import class_name
from ladybayes.display.sheet import Displayed, Sheet

Figure = Fraction | float
"""Exact, unless a density is part of it."""


@dataclass(frozen=True)
class Answer(Displayed):
    """A prediction and its working. The dicts are by class."""

    prediction: Any
    probabilities: dict[Any, Figure]
    target: str = field(repr=False)
    given: dict[str, str] = field(repr=False)
    priors: dict[Any, Fraction] = field(repr=False)
    conditionals: dict[str, dict[Any, Figure]] = field(repr=False)  # a float is a density
    products: dict[Any, Figure] = field(repr=False)
    evidence: Figure = field(repr=False)
    counted: bool = field(repr=False)  # whether the evidence is the share of rows that match
    matches: dict[Any, int] = field(repr=False)  # rows with all the given values
    rows: dict[Any, int] = field(repr=False)
    positive: Any = field(repr=False)
    threshold: float | None = field(repr=False)

    def sheet(self) -> Sheet:
        return _working(self)

    def to_dict(self) -> dict[str, Any]:
        """The answer as plain values, ready for JSON. The working's fractions are text."""

        def named(by_class: Mapping[Any, Any], write: Any = _exactly) -> dict[str, Any]:
            return {class_name(label): write(figure) for label, figure in by_class.items()}

        is_plain = isinstance(self.prediction, str | int | float)
        return {
            "prediction": self.prediction if is_plain else class_name(self.prediction),
            "probabilities": named(self.probabilities, float),
            "exact_probabilities": named(self.probabilities),
            "priors": named(self.priors),
            "conditionals": {name: named(each) for name, each in self.conditionals.items()},
            "products": named(self.products),
            "evidence": _exactly(self.evidence),
            "matches": named(self.matches, int),
            "positive": class_name(self.positive),
            "threshold": self.threshold,
        }


def _working(answer: Answer) -> Sheet:
    classes = list(answer.priors)
    given = ", ".join(f"{name}={value}" for name, value in answer.given.items())
    sheet = Sheet().say(f"What is {answer.target}, given {given or 'nothing'}?")
    rows: list[tuple[str, Mapping[Any, Figure]]] = [("prior", answer.priors)]
    for name, figures in answer.conditionals.items():
        sort = "P" if isinstance(figures[classes[0]], Fraction) else "density"
        rows.append((f"{sort}({name}={answer.given[name]} | class)", figures))
    header = ["", *map(class_name, classes)]
    sheet.table(header, [(name, *map(_figure, each.values())) for name, each in rows])

    def product(label: object) -> str:
        factors = " x ".join(_figure(figures[label]) for _, figures in rows)
        return f"{factors} = {_figure(answer.products[label])}"

    sheet.table(["class", "product"], [(class_name(label), product(label)) for label in classes])
    _say_evidence(sheet, answer)
    sheet.table(["class", "probability"], [(class_name(c), _quotient(answer, c)) for c in classes])

    positive, matching = class_name(answer.positive), sum(answer.matches.values())
    shown = answer.prediction if answer.threshold is None else answer.positive
    if matching:
        verb = "is" if answer.matches[shown] == 1 else "are"
        rows_are = f"{matching} matching row{'s' * (matching > 1)} {verb}"
        sheet.say(f"Plain count: {answer.matches[shown]} of the {rows_are} {class_name(shown)}.")
    else:
        sheet.say("Plain count: no row has all these values.")
    why = "It is the likeliest"
    if answer.threshold is not None:
        side = "reaches" if answer.prediction == answer.positive else "is under"
        chance = _figure(answer.probabilities[answer.positive])
        why = f"P({positive}) = {chance} {side} the threshold of {answer.threshold:g}"
    return sheet.say(f"Answer: {class_name(answer.prediction)}. {why}.")


def _say_evidence(sheet: Sheet, answer: Answer) -> None:
    if answer.counted:
        counted = [
            f"{prior} x {Fraction(answer.matches[label], answer.rows[label])}"
            for label, prior in answer.priors.items()
        ]
        sheet.say(f"Evidence, counted: {' + '.join(counted)} = {answer.evidence}")
        sheet.say("Figures divided by the counted evidence need not sum to 1.")
        return
    parts = " + ".join(map(_figure, answer.products.values()))
    sheet.say(f"Evidence: {parts} = {_figure(answer.evidence)}")
    if not answer.evidence and isinstance(answer.evidence, Fraction):
        sheet.say("Every product is 0, so the probabilities are their limits as alpha goes to 0.")


def _quotient(answer: Answer, label: object) -> str:
    chance = answer.probabilities[label]
    if not isinstance(chance, Fraction):
        return f"{chance:.4f}"
    return f"{answer.products[label]} ÷ {answer.evidence} = {chance} = {float(chance):.4f}"


def _figure(figure: Figure) -> str:
    return str(figure) if isinstance(figure, Fraction) else f"{figure:.6g}"


def _exactly(figure: Figure) -> str | float:
    return str(figure) if isinstance(figure, Fraction) else figure
