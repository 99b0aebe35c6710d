"""The test for categories, such as job titles, whose words tell the class of a new name."""

from collections import Counter

import numpy as np

from ladybayes.data.labels import Labels
from ladybayes.data.tokens import length_in_words
from ladybayes.data.words import words_of
from ladybayes.planning.binned_column import BinnedColumn
from ladybayes.planning.constants import TUNING

_MOST_NAMES, _GLANCED_AT = 1_000, 20


def words_generalise(column: BinnedColumn, labels: Labels) -> bool:
    """Whether the words of a name that is held out predict its rows' classes, beyond luck.

    Each name counts once, however many rows it has. No kernel is needed, so a table of ordinary
    categories does not wait for the tokenizer to compile.
    """
    glance = column.names[:: len(column.names) // _GLANCED_AT + 1]
    if len(column.names) < TUNING.fewest_to_judge or np.median([*map(length_in_words, glance)]) < 2:
        return False
    stride, n_classes = len(column.names) // _MOST_NAMES + 1, len(labels.classes)
    words = [dict.fromkeys(words_of(name)) for name in column.names[::stride]]
    uses = Counter(word for own in words for word in own)
    places = {word: at for at, word in enumerate(word for word in uses if uses[word] > 1)}
    entries = [(name, places[w]) for name, own in enumerate(words) for w in own if w in places]
    if not entries:
        return False
    names, shared = np.transpose(entries)

    rows = column.is_filled & (column.cells % stride == 0)
    shares = np.zeros((len(words), n_classes))  # of each name's rows, by class
    np.add.at(shares, (column.cells[rows] // stride, labels.codes[rows]), labels.row_weights[rows])
    shares /= shares.sum(axis=1, keepdims=True)
    prior, totals = shares.mean(axis=0) + 1e-12, np.zeros((len(places), n_classes))
    np.add.at(totals, shared, shares[names])

    # Leave one name out. Each word also has one imagined name, of the prior's shares.
    others = (totals[shared] - shares[names]).clip(min=0.0) + prior
    evidence = np.zeros(shares.shape)
    np.add.at(evidence, names, np.log(others / others.sum(axis=1, keepdims=True) / prior))
    scores = np.log(prior) + evidence / np.sqrt([[max(len(own), 1)] for own in words])
    scores -= np.logaddexp.reduce(scores, axis=1, keepdims=True)
    return bool((shares * (scores - np.log(prior))).sum() > TUNING.chance_gain)
