"""What a user asks of a model."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from ladybayes.arrays import Array
    from ladybayes.scoring.decision import Decision


@dataclass(frozen=True)
class Settings:
    """The parameters of `NaiveBayes`, which documents them, without scikit-learn."""

    families: Any = "auto"
    weights: Any = "auto"
    pairs: Any = 0
    alpha: float | None = None
    priors: Any = None
    positive: Any = None
    threshold: float | None = None
    costs: Any = None
    min_confidence: float | None = None
    random_state: int | None = 0
    interactions: Any = None
    monotone: Any = None
    # From `fit`: the column that tells which rows belong together. None looks for one.
    groups: str | Literal[False] | None = None

    @property
    def name_classes(self) -> bool:
        return any(each is not None for each in (self.priors, self.costs, self.positive))

    def decision(self, classes: "Array") -> "Decision":
        from ladybayes.scoring.decision import Decision  # --help loads this module, but no NumPy

        return Decision.of(classes, self.positive, self.threshold, self.costs, self.min_confidence)


PARAMETERS = tuple(field.name for field in fields(Settings) if field.name != "groups")
