"""The classes as values that other runtimes have."""

import math

from ladybayes.arrays import Array
from ladybayes.data.names import class_name


def plain_labels(
    classes: Array, largest_whole: float = math.inf
) -> list[bool] | list[int] | list[float] | list[str]:
    """Booleans and numbers keep their type, if the runtime holds them. Any other class is text."""
    labels, kind = classes.tolist(), classes.dtype.kind
    if kind in "biu" and max(map(abs, labels)) <= largest_whole:
        return list(labels)
    if kind == "f" and all(map(math.isfinite, labels)):
        return list(labels)
    return [*map(class_name, classes)]
