"""The text family: a probability for each word, and for each pair of neighbouring words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.labels import Labels
from ladybayes.data.schema import Kind
from ladybayes.data.table import Names, Table
from ladybayes.data.tokens import Tokenizer
from ladybayes.families.base import log_shares, pooled_where_empty, require_number
from ladybayes.families.left_out import Entries, evidence_of, log_likelihoods
from ladybayes.families.multinomial import DotFamily
from ladybayes.scoring.count_cells import rows_of
from ladybayes.scoring.forms import Dot
from ladybayes.tallies.requests import Request
from ladybayes.tallies.vocabulary import Vocabulary, tally_text, tally_tokens

ALPHAS = (0.1, 0.3, 1.0)
"""The smoothings among which an automatic text column chooses."""


@dataclass(frozen=True)
class Text(DotFamily, tag="text"):
    """For free text in any script: a multinomial over the tokens that each text has.

    Parameters
    ----------
    alpha : float, optional
        How many average occurrences are added to each token's total. By default it is the model's.
    """

    name = "text"
    kind = Kind.TEXT
    tokenizer: ClassVar[Tokenizer] = Tokenizer.WORDS_AND_PAIRS
    alpha: float | None = None

    def __post_init__(self) -> None:
        require_number("alpha", self.alpha)

    def requests(self, columns: Names) -> Sequence[Request]:
        return [partial(tally_text, columns[0], self.tokenizer)]

    def smoothing(self, tally: Vocabulary) -> float:
        return (1.0 if self.alpha is None else self.alpha) * tally.mean_worth

    def term(self, tallies: Sequence[Vocabulary], class_counts: Floats) -> Dot:
        (tally,) = tallies
        table = log_shares(pooled_where_empty(tally.totals), self.smoothing(tally))
        return Dot(self.name, (tally.column,), table, tally.features, tokenizer=self.tokenizer)

    def left_out(self, columns: Names, table: Table, labels: Labels) -> Floats:
        found = table.tokens(columns[0], self.tokenizer)
        tally, places = tally_tokens(columns[0], found, labels)
        kept = places < len(tally.features)
        entries = Entries.of(rows_of(found.indptr)[kept], places[kept], found.values[kept], labels)

        # A token that no other row has would be unknown, and give no evidence.
        alone = entries.left_out >= tally.totals.sum(axis=1)[entries.features]
        entries.values[alone] = 0.0
        dot = self.term([tally], labels.counts)
        dot.table[entries.features[alone]] = 0.0

        evidence = evidence_of(dot, table)
        own = log_likelihoods(entries, tally.totals, self.smoothing(tally), labels.codes)
        evidence[labels.codes, np.arange(len(table))] = own
        return evidence


@dataclass(frozen=True)
class WordCounts(Text, tag="word-counts"):
    """What `Multinomial` means on a text column: the textbook's model of plain word counts."""

    name = "multinomial"
    tokenizer = Tokenizer.WORD_COUNTS

    def smoothing(self, tally: Vocabulary) -> float:
        return 1.0 if self.alpha is None else self.alpha
