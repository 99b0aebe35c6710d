"""The options that describe a model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from ladybayes.cli.options import assignments, number
from ladybayes.errors import SettingError
from ladybayes.i18n import N_, _
from ladybayes.model.settings import Settings

if TYPE_CHECKING:
    from ladybayes.model.model import Model

FindColumn = Callable[[str], str]
"""Gives a column's name as the input spells it."""

Families = Annotated[
    list[str] | None,
    Option(
        metavar="COL=NAME",
        help=N_(
            "A column's family; a bare NAME sets all the others. Repeatable. The names are "
            "auto, gaussian, exponential, lognormal, gamma, poisson, kde, histogram, categorical, "
            "bernoulli, multinomial, complement, text, woe, joint_gaussian and ignore."
        ),
    ),
]
Positive = Annotated[
    str | None, Option(metavar="CLASS", help=N_("The class that --threshold is for."))
]
Threshold = Annotated[
    float | None,
    Option(metavar="P", help=N_("Predict the positive class from this probability up.")),
]


@dataclass(frozen=True)
class DecisionOptions:
    positive: Positive = None
    threshold: Threshold = None
    cost: Annotated[
        list[str] | None,
        Option(
            metavar="TRUE:PREDICTED=COST",
            help=N_("The cost of a mistake; any other costs 1. Repeatable."),
        ),
    ] = None
    min_confidence: Annotated[
        float | None, Option(metavar="P", help=N_("Abstain where the prediction is less likely."))
    ] = None

    def applied_to_model(self, model: "Model") -> "Model":
        """The model, deciding by those of these options that were given."""
        if self != DecisionOptions():
            model = model.deciding_by(self.applied_to(model.settings))
        return model.checked()

    def applied_to(self, settings: Settings) -> Settings:
        """The settings, with those of these options that were given."""
        costs = assignments("--cost", self.cost, "TRUE:PREDICTED=COST")
        given: dict[str, Any] = {
            "positive": self.positive,
            "threshold": self.threshold,
            "costs": {_two("--cost", pair, ":"): number("--cost", x) for pair, x in costs.items()},
            "min_confidence": self.min_confidence,
        }
        if costs or self.positive is not None:  # a saved threshold was meant for another rule
            settings = replace(settings, threshold=None)
        return replace(settings, **{k: v for k, v in given.items() if v is not None and v != {}})


@dataclass(frozen=True)
class ModelOptions(DecisionOptions):
    family: Families = None
    weights: Annotated[
        list[str] | None,
        Option(
            metavar="auto|none|COL=W",
            help=N_("Learn the columns' weights (the default), use none, or set them. Repeatable."),
        ),
    ] = None
    pairs: Annotated[
        list[str] | None,
        Option(
            metavar="auto|N|COL,COL", help=N_("Add terms for columns that interact. Repeatable.")
        ),
    ] = None
    interactions: Annotated[
        Literal["auto"] | None,
        Option(
            case_sensitive=False,
            help=N_("Add every sort of interaction that helps: the most accurate model."),
        ),
    ] = None
    monotone: Annotated[
        list[str] | None,
        Option(
            metavar="COL=up|down", help=N_("Hold a column's effect rising or falling. Repeatable.")
        ),
    ] = None
    alpha: Annotated[float | None, Option(metavar="A", help=N_("Additive smoothing."))] = None
    moment_bins: Annotated[
        int | None,
        Option(metavar="N", help=N_("Take gaussian and exponential moments from N bins.")),
    ] = None
    prior: Annotated[
        list[str] | None,
        Option(metavar="uniform|CLASS=P", help=N_("A class's prior. Repeat it for every class.")),
    ] = None
    group: Annotated[
        str | None,
        Option(metavar="COL|none", help=N_("The column that tells which rows belong together.")),
    ] = None
    seed: Annotated[int, Option(metavar="S", help=N_("Seeds samples and splits."))] = 0

    def settings(self, find: FindColumn) -> Settings:
        settings = Settings(
            self._families(find),
            self._weights(find),
            self._pairs(find),
            self.alpha,
            self._priors(),
            random_state=self.seed,
            interactions=self.interactions,
            monotone=self._monotone(find),
            groups=self._groups(find),
        )
        return self.applied_to(settings)

    def _families(self, find: FindColumn) -> Any:
        from ladybayes.families.curves import BinnableFamily
        from ladybayes.planning.assignment import EVERY_OTHER

        families = named_families(self.family, find)
        if self.moment_bins is not None:
            binnable = {k: f for k, f in families.items() if isinstance(f, BinnableFamily)}
            if not binnable:
                raise SettingError(_("--moment-bins needs a --family of gaussian or exponential."))
            families |= {k: replace(f, bins=self.moment_bins) for k, f in binnable.items()}
        return families if families.keys() - {EVERY_OTHER} else families.get(EVERY_OTHER, "auto")

    def _weights(self, find: FindColumn) -> Any:
        words = [text.lower() for text in self.weights or ["auto"]]
        if words in (["auto"], ["none"]):
            return None if words == ["none"] else "auto"
        weights = assignments("--weights", self.weights, "auto, none or COL=WEIGHT")
        return {find(name): number("--weights", text) for name, text in weights.items()}

    def _pairs(self, find: FindColumn) -> Any:
        match self.pairs or ["0"]:
            case ["auto"]:
                return "auto"
            case [count] if count.isdecimal():
                return int(count)
            case pairs:
                return [tuple(map(find, _two("--pairs", pair, ","))) for pair in pairs]

    def _groups(self, find: FindColumn) -> str | Literal[False] | None:
        if self.group is None:
            return None
        return False if self.group.lower() == "none" else find(self.group)

    def _monotone(self, find: FindColumn) -> dict[str, int] | None:
        given, signs = (
            assignments("--monotone", self.monotone, "COL=up|down"),
            {"up": 1, "down": -1},
        )
        if wrong := [word for word in given.values() if word.lower() not in signs]:
            raise SettingError(
                _("--monotone takes COL=up or COL=down, not {word!r}.", word=wrong[0])
            )
        return {find(name): signs[word.lower()] for name, word in given.items()} or None

    def _priors(self) -> Any:
        if self.prior == ["uniform"]:
            return "uniform"
        priors = assignments("--prior", self.prior, "uniform or CLASS=PROBABILITY")
        return {label: number("--prior", text) for label, text in priors.items()} or None


def named_families(texts: list[str] | None, find: FindColumn) -> dict[str, Any]:
    """Read --family options."""
    from ladybayes.families import family_named
    from ladybayes.planning.assignment import EVERY_OTHER

    families = {}
    for text in texts or ():
        column, equals, name = text.rpartition("=")
        families[find(column) if equals else EVERY_OTHER] = family_named(name.strip())
    return families


def read_as_names(texts: list[str] | None) -> list[str]:
    """The columns to which --family gives a family that reads words, not numbers."""
    pairs = (text.rpartition("=") for text in texts or ())
    return [
        column
        for column, _equals, name in pairs
        if column and name in ("categorical", "text", "ignore")
    ]


def _two(option: str, text: str, separator: str) -> tuple[str, str]:
    parts = [part.strip() for part in text.split(separator)]
    if len(parts) != 2:
        raise SettingError(
            _(
                "{option} needs two names with {separator!r} between, not {text!r}.",
                option=option,
                separator=separator,
                text=text,
            )
        )
    return parts[0], parts[1]
