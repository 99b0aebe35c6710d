"""Putting the fitted weights and offsets into the parts of a plan."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.families import Family
from ladybayes.model.plan import Part


def weighted(
    parts: list[Part], weights: Floats, strengths: Floats, offsets: Floats, classes: Sequence[str]
) -> list[Part]:
    """Give each term its weight, and a share of the classes' offsets by how much it says.

    An unknown cell drops its term's share too, so with nothing known the answer is the prior.
    """
    shares = weights * (strengths.clip(min=0.0) + 1e-4)
    by_term = np.outer(offsets, shares / (shares.sum() or 1.0))
    by_class = dict(zip(classes, by_term.tolist(), strict=True)) if by_term.any() else {}
    result, start = [], 0
    for part in parts:
        own = slice(start, start := start + part.n_terms)
        shared = {name: tuple(each[own]) for name, each in by_class.items()}
        correction = part.correction
        if correction is not None:  # a text's held-out evidence has it in, so it is weighted too
            correction = replace(correction, table=weights[own][0] * correction.table)
        final = tuple((part.term_weights * weights[own]).tolist())
        result.append(Part(part.family, part.columns, final, shared, correction))
    return result


def gathered(parts: list[Part]) -> list[Part]:
    """Join the parts of each family that takes several columns at once, which is faster."""
    alike: dict[Family | int, list[Part]] = defaultdict(list)
    for at, part in enumerate(parts):
        alike[part.family if part.family.takes == "each" and not part.correction else at].append(
            part
        )
    return [own[0] if len(own) == 1 else _joined(own) for own in alike.values()]


def _joined(parts: list[Part]) -> Part:
    columns = tuple([name for part in parts for name in part.columns])
    weights = tuple([weight for part in parts for weight in part.weights or ()])
    offsets = {
        name: tuple([each for part in parts for each in part.offsets[name]])
        for name in parts[0].offsets
    }
    return Part(parts[0].family, columns, weights or None, offsets)
