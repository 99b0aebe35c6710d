"""From the model options, as they were typed, to a model's settings."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from ladybayes.errors import SettingError
from ladybayes.i18n import _
from ladybayes.model.settings import Settings

Texts = tuple[str, ...]
"""The values of a repeatable option or argument."""

FindColumn = Callable[[str], str]
"""Gives a column's name as the input spells it."""

_SIGNS = {"up": 1, "down": -1}


@dataclass(frozen=True)
class DecisionOptions:
    positive: str | None = None
    threshold: float | None = None
    cost: Texts = ()
    min_confidence: float | None = None

    def applied_to(self, settings: Settings) -> Settings:
        """The settings, with those of these options that were given."""
        costs = _numbers("--cost", self.cost, "TRUE:PREDICTED=COST")
        given: dict[str, Any] = {
            "positive": self.positive,
            "threshold": self.threshold,
            "costs": {_two_names("--cost", pair, ":"): x for pair, x in costs.items()} or None,
            "min_confidence": self.min_confidence,
        }
        if costs or self.positive is not None:  # a saved threshold was meant for another rule
            settings = replace(settings, threshold=None)
        return replace(settings, **{name: x for name, x in given.items() if x is not None})


@dataclass(frozen=True)
class ModelOptions(DecisionOptions):
    family: Texts = ()
    weights: Texts = ()
    pairs: Texts = ()
    interactions: Literal["auto"] | None = None
    monotone: Texts = ()
    alpha: float | None = None
    moment_bins: int | None = None
    prior: Texts = ()
    group: str | None = None
    seed: int = 0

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
            groups=group_setting(self.group, find),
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
        match [text.lower() for text in self.weights]:
            case [] | ["auto"]:
                return "auto"
            case ["none"]:
                return None
        weights = _numbers("--weights", self.weights, "auto, none or COL=WEIGHT")
        return {find(name): weight for name, weight in weights.items()}

    def _pairs(self, find: FindColumn) -> Any:
        match self.pairs or ["0"]:
            case ["auto"]:
                return "auto"
            case [count] if count.isdecimal():
                return int(count)
        return [tuple(map(find, _two_names("--pairs", pair, ","))) for pair in self.pairs]

    def _monotone(self, find: FindColumn) -> dict[str, int] | None:
        given = _assignments("--monotone", self.monotone, "COL=up|down")
        if wrong := [word for word in given.values() if word.lower() not in _SIGNS]:
            raise SettingError(
                _("--monotone takes COL=up or COL=down, not {word!r}.", word=wrong[0])
            )
        return {find(name): _SIGNS[word.lower()] for name, word in given.items()} or None

    def _priors(self) -> Any:
        if self.prior == ("uniform",):
            return "uniform"
        return _numbers("--prior", self.prior, "uniform or CLASS=PROBABILITY") or None


def predictor_finder(find: FindColumn, target: str) -> FindColumn:
    """Finds any column but the target, which an option about the other columns cannot name."""

    def find_predictor(name: str) -> str:
        if (found := find(name)) == find(target):
            raise SettingError(
                _("{name!r} is the target, so no other option can name it.", name=found)
            )
        return found

    return find_predictor


def group_setting(text: str | None, find: FindColumn) -> str | Literal[False] | None:
    if text is None:
        return None
    return False if text.lower() == "none" else find(text)


def named_families(texts: Texts, find: FindColumn) -> dict[str, Any]:
    from ladybayes.families import family_named
    from ladybayes.planning.assignment import EVERY_OTHER

    families = {}
    for text in texts:
        column, equals, name = _around_last_equals(text)
        families[find(column) if equals else EVERY_OTHER] = family_named(name)
    return families


def _around_last_equals(text: str) -> list[str]:
    """A name may hold =, and a Chinese keyboard types it full width."""
    return [part.strip() for part in text.replace("＝", "=").rpartition("=")]


def _assignments(option: str, texts: Texts, form: str) -> dict[str, str]:
    pairs = {}
    for text in texts:
        name, equals, value = _around_last_equals(text)
        if not equals:
            raise SettingError(
                _("{option} takes {form}, not {text!r}.", option=option, form=form, text=text)
            )
        pairs[name] = value
    return pairs


def _numbers(option: str, texts: Texts, form: str) -> dict[str, float]:
    numbers = {}
    for name, text in _assignments(option, texts, form).items():
        try:
            numbers[name] = float(text)
        except ValueError:
            raise SettingError(
                _("{option} needs a number, not {text!r}.", option=option, text=text)
            ) from None
    return numbers


def _two_names(option: str, text: str, separator: str) -> tuple[str, str]:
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
