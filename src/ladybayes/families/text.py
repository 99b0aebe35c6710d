"""The text family: a probability for each word, and for each pair of neighbouring words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from ladybayes.arrays import Floats
from ladybayes.data.schema import Kind
from ladybayes.data.table import Names
from ladybayes.data.tokens import Tokenizer
from ladybayes.families.base import Family, log_shares, pooled_where_empty, require_number
from ladybayes.scoring.forms import Dot
from ladybayes.tallies.requests import Request
from ladybayes.tallies.vocabulary import Vocabulary, tally_text


@dataclass(frozen=True)
class Text(Family, tag="text"):
    """For free text in any script: a multinomial over the tokens that each text has.

    Parameters
    ----------
    alpha : float, optional
        How many average occurrences are added to each token's total. By default it is the model's.
    most_tokens : int, optional
        Past so many tokens, the rarest are dropped. By default it is 1,000,000.
    """

    name = "text"
    kind = Kind.TEXT
    tokenizer: ClassVar[Tokenizer] = Tokenizer.WORDS_AND_PAIRS
    alpha: float | None = None
    most_tokens: int | None = None

    def __post_init__(self) -> None:
        require_number("alpha", self.alpha)
        require_number("most_tokens", self.most_tokens, least=1, whole=True)

    def requests(self, columns: Names) -> Sequence[Request]:
        return [partial(tally_text, columns[0], self.tokenizer, self.most_tokens)]

    def smoothing(self, tally: Vocabulary) -> float:
        return (1.0 if self.alpha is None else self.alpha) * tally.mean_worth

    def term(self, tallies: Sequence[Vocabulary], class_counts: Floats) -> Dot:
        (tally,) = tallies
        table = log_shares(pooled_where_empty(tally.totals), self.smoothing(tally))
        return Dot(self.name, (tally.column,), table, tally.features, tokenizer=self.tokenizer)


@dataclass(frozen=True)
class WordCounts(Text, tag="word-counts"):
    """What `Multinomial` means on a text column: the textbook's model of plain word counts."""

    name = "multinomial"
    tokenizer = Tokenizer.WORD_COUNTS

    def smoothing(self, tally: Vocabulary) -> float:
        return 1.0 if self.alpha is None else self.alpha
