"""The answer to a query, with its working."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from ladybayes.data.names import class_name
from ladybayes.display.sheet import Displayed, Sheet
from ladybayes.errors import listing
from ladybayes.i18n import _, in_language, ngettext

Figure = Fraction | float
"""Exact, unless a density is part of it."""

_LONGEST_DENOMINATOR = 10**15  # a longer fraction is shown as a decimal


class Share(NamedTuple):
    """A count out of a total, as counted, with `alpha` added to each of so many counts."""

    counted: int
    total: int
    alpha: Fraction
    n_counts: int

    @property
    def value(self) -> Fraction:
        return (self.counted + self.alpha) / (self.total + self.alpha * self.n_counts)

    def __str__(self) -> str:
        above, below = self.counted + self.alpha, self.total + self.alpha * self.n_counts
        return f"{float(above):.15g}/{float(below):.15g}"

    def working(self) -> str:
        if not self.alpha:
            return str(self)
        above, below = float(self.alpha), float(self.alpha * self.n_counts)
        return f"({self.counted}+{above:g})/({self.total}+{below:g}) = {self}"


class Factor(NamedTuple):
    """How likely one given value, or one word of a given text, is in each class."""

    column: str
    value: str
    by_class: list[Share] | list[float]  # a float is a density
    power: int = 1  # how often the word occurs

    def of_class(self, place: int) -> Figure:
        figure = self.by_class[place]
        return figure.value**self.power if isinstance(figure, Share) else figure


class Working(NamedTuple):
    """The steps from the table to the products."""

    priors: list[Share]
    factors: list[Factor]
    bell_curves: dict[str, tuple[list[float], list[float]]]  # by column: means and deviations
    unseen_words: list[str]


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
    working: Working = field(repr=False)
    lang: str | None = field(default=None, repr=False)

    def sheet(self) -> Sheet:
        sheet = Sheet()
        with in_language(self.lang):
            for say in _say_question, _say_factors, _say_products, _say_evidence, _say_answer:
                say(sheet, self)
        return sheet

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


def _say_question(sheet: Sheet, answer: Answer) -> None:
    if given := _(", ").join(f"{name}={value}" for name, value in answer.given.items()):
        sheet.say(_("What is {target}, given {given}?", target=answer.target, given=given))
    else:
        sheet.say(_("What is {target}, given nothing?", target=answer.target))


def _say_factors(sheet: Sheet, answer: Answer) -> None:
    working, header = answer.working, ["", *map(class_name, answer.priors)]
    parameters = [
        (name, *map(_figure, figures))
        for column, (means, deviations) in working.bell_curves.items()
        for name, figures in [
            (_("mean of {column}", column=column), means),
            (_("standard deviation of {column}", column=column), deviations),
        ]
    ]
    if parameters:
        sheet.table(header, parameters)

    rows = [(_("prior"), *(share.working() for share in working.priors))]
    for column, value, figures, _power in working.factors:
        if isinstance(figures[0], Share):
            name = _("P({column}={value} | class)", column=column, value=value)
        else:
            name = _("density({column}={value} | class)", column=column, value=value)
        rows.append((name, *(f.working() if isinstance(f, Share) else _figure(f) for f in figures)))
    sheet.table(header, rows)
    if words := listing(working.unseen_words):
        sheet.say(_("Words that the table never holds are left out: {words}.", words=words))


def _say_products(sheet: Sheet, answer: Answer) -> None:
    rows = []
    for place, (label, product) in enumerate(answer.products.items()):
        factors = [str(answer.working.priors[place])]
        for factor in answer.working.factors:
            shown = _figure(factor.by_class[place])
            factors.append(shown if factor.power == 1 else f"({shown})^{factor.power}")
        rows.append((class_name(label), f"{' x '.join(factors)} = {_figure(product)}"))
    sheet.table([_("class"), _("product")], rows)


def _say_evidence(sheet: Sheet, answer: Answer) -> None:
    total = _figure(answer.evidence)
    if answer.counted:
        parts = " + ".join(
            f"{prior} x {answer.matches[label]}/{rows}"
            for prior, (label, rows) in zip(answer.working.priors, answer.rows.items(), strict=True)
        )
        sheet.say(_("Evidence, counted: {parts} = {total}", parts=parts, total=total))
        sheet.say(_("Figures divided by the counted evidence need not sum to 1."))
    else:
        parts = " + ".join(map(_figure, answer.products.values()))
        sheet.say(_("Evidence: {parts} = {total}", parts=parts, total=total))
    if not answer.evidence and isinstance(answer.evidence, Fraction):
        sheet.say(
            _("Every product is 0, so the probabilities are their limits as alpha goes to 0.")
        )
    quotients = [(class_name(label), _quotient(answer, label)) for label in answer.priors]
    sheet.table([_("class"), _("probability")], quotients)


def _say_answer(sheet: Sheet, answer: Answer) -> None:
    sheet.say(_plain_count(answer))
    values = {
        "answer": class_name(answer.prediction),
        "positive": class_name(answer.positive),
        "chance": _figure(answer.probabilities[answer.positive]),
        "at": answer.threshold,
    }
    if answer.threshold is None:
        sheet.say(_("Answer: {answer}. It is the likeliest.", **values))
    elif answer.prediction == answer.positive:
        sheet.say(
            _(
                "Answer: {answer}. P({positive}) = {chance} reaches the threshold of {at:g}.",
                **values,
            )
        )
    else:
        sheet.say(
            _(
                "Answer: {answer}. P({positive}) = {chance} is under the threshold of {at:g}.",
                **values,
            )
        )


def _plain_count(answer: Answer) -> str:
    shown = answer.prediction if answer.threshold is None else answer.positive
    matching, label = sum(answer.matches.values()), class_name(shown)
    if not matching:
        return _("Plain count: no row has all these values.")
    return ngettext(
        "Plain count: {n} of the {rows} is {label}.",
        "Plain count: {n} of the {rows} are {label}.",
        answer.matches[shown],
        rows=ngettext("{n} matching row", "{n} matching rows", matching),
        label=label,
    )


def _quotient(answer: Answer, label: object) -> str:
    chance = answer.probabilities[label]
    if not isinstance(chance, Fraction):
        return f"{chance:.4f}"
    division = f"{_figure(answer.products[label])} ÷ {_figure(answer.evidence)}"
    exact = f" = {chance}" if chance.denominator <= _LONGEST_DENOMINATOR else ""
    return f"{division}{exact} = {float(chance):.4f}"


def _figure(figure: Figure | Share) -> str:
    if isinstance(figure, Fraction) and figure.denominator > _LONGEST_DENOMINATOR:
        return f"{Decimal(figure.numerator) / figure.denominator:.6g}"  # a float could underflow
    return str(figure) if isinstance(figure, Fraction | Share) else f"{figure:.6g}"


def _exactly(figure: Figure) -> str | float:
    if not isinstance(figure, Fraction):
        return figure
    # Through Decimal, since Python refuses to write an int of over 4,300 digits.
    return f"{Decimal(figure.numerator)}/{Decimal(figure.denominator)}".removesuffix("/1")
