"""What a user asks of a model."""

from dataclasses import dataclass
from typing import Any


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
