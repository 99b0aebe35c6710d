"""What a model remembers of its training rows, beyond its tallies, to check new rows for drift.

These structures are written to the model file as they are, so their fields are fixed.
"""

from msgspec import Struct

from ladybayes.arrays import Floats
from ladybayes.scoring.priors import log_of
from ladybayes.scoring.scorer import Scorer
from ladybayes.scoring.terms import TermSet


class Histogram(Struct, frozen=True, forbid_unknown_fields=True):
    """Shares of the finite values in bins that are closed on the right, as those of `Bins` are."""

    edges: tuple[float, ...]
    shares: tuple[float, ...]
    blank: float = 0.0  # the share of all rows
    infinite: float = 0.0  # likewise

    def __post_init__(self) -> None:
        are_shares = all(0 <= x <= 1 for x in (*self.shares, self.blank, self.infinite))
        if len(self.shares) != len(self.edges) + 1 or not are_shares:
            raise ValueError("a histogram's shares do not match its edges")


class Reference(Struct, frozen=True, forbid_unknown_fields=True):
    rows: float  # from which the histograms were made
    ranges: dict[str, tuple[float, float]]  # of numbers and dates, rounded outward
    histograms: dict[str, Histogram]  # of the columns whose tallies have no bins; a text has one
    scores: Histogram | None = None  # of the commonest class, by `neutral_scorer`


def neutral_scorer(terms: TermSet, class_counts: Floats) -> Scorer:
    """Scores with the training shares as priors, so that other priors do not look like drift."""
    return Scorer(log_of(class_counts) + terms.intercept, terms.forms)
