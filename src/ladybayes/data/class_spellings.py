"""When two labels are one class, spelled in two ways."""

import logging
import unicodedata
from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from ladybayes.arrays import Array, Floats, Integers
from ladybayes.data.label_encoding import sorted_classes
from ladybayes.data.labels import Labels, places_among
from ladybayes.data.names import category_name
from ladybayes.errors import listing
from ladybayes.i18n import _

_RARE = 0.05  # of the usual spelling's rows: more than this is a class, and no slip of the hand

Respelling = dict[Any, Any]
"""The class that each of some labels stands for."""


def loose_spelling(label: object) -> str:
    """A label without its letter case, its width or a closing mark."""
    return unicodedata.normalize("NFKC", category_name(label)).casefold().rstrip(".,;。、")


def misspellings(classes: Array, counts: Floats, known: Array | None = None) -> Respelling:
    """Find the labels that differ from another only in case, width or a closing mark, and say so.

    Such a label is a slip if it is rare beside the other, or if a model's `known` classes have the
    other and these rows do not.
    """
    rows = dict(zip(classes, counts.tolist(), strict=True))
    settled = dict.fromkeys(() if known is None else known)
    alike = defaultdict(list)
    for label in settled | rows:
        if isinstance(label, str):
            alike[loose_spelling(label)].append(label)
    found = {}
    for spellings in (own for key, own in alike.items() if key and len(own) > 1):
        usual = max(spellings, key=lambda label: (label in settled, rows.get(label, 0)))
        commonest = max(rows.get(label, 0) for label in spellings)
        for label in spellings:
            is_misspelled = rows.get(label, 0) <= _RARE * commonest or not rows.get(usual)
            if label != usual and label not in settled and is_misspelled:
                found[label] = usual
    if found:
        note = _(
            "Read the labels {slips} as {classes}.",
            slips=listing(found),
            classes=listing(found.values()),
        )
        logging.getLogger("ladybayes").warning(note)
    return found


def by_value(labels: Array, known: Array) -> Respelling:
    """Match a file's yes to a model's Yes, and its 1.0 to a model's '1'."""
    exact, named = {label: label for label in known}, {category_name(each): each for each in known}
    return {
        label: exact[label] if label in exact else named.setdefault(category_name(label), label)
        for label in labels
    }


def recoded(classes: Array, respelling: Respelling) -> tuple[Array, Integers]:
    """The classes that are left, and where each of the old ones stands among them."""
    spelled = np.fromiter((respelling.get(label, label) for label in classes), object, len(classes))
    distinct = sorted_classes(set(spelled))
    return distinct, places_among(spelled, distinct)


def respelled(labels: Labels, respelling: Respelling) -> Labels:
    if not respelling:
        return labels
    classes, places = recoded(labels.classes, respelling)
    return replace(labels, classes=classes, codes=places.astype(np.int32)[labels.codes])


def without_misspellings(labels: Labels) -> Labels:
    return respelled(labels, misspellings(labels.classes, labels.counts))
