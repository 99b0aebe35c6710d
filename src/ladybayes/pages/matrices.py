"""An exploration's scatter matrices: one of all classes, and one of each alone."""

import math
from dataclasses import replace
from functools import partial

from matplotlib.figure import Figure

from ladybayes.i18n import _
from ladybayes.pages.rendering import Picture, embedded
from ladybayes.plots.scatter import ScatterMatrix

_MOST_BYTES, _COLUMNS_ON_A_PHONE = 2_500_000, 3
_WIDEST = 11  # inches; a page shrinks a wider picture, so that needs no more pixels


def as_pictures(matrix: ScatterMatrix) -> list[Picture]:
    """The largest classes first, while the page has room."""
    narrow = replace(matrix.strongest(_COLUMNS_ON_A_PHONE), side=4.0)
    pictures, room = list[Picture](), _MOST_BYTES
    for only in [None, *sorted(matrix.classes, key=lambda at: -matrix.labels.counts[at])]:
        address, on_a_phone = address_of(matrix, only), address_of(narrow, only)
        room -= len(address) + len(on_a_phone)
        if pictures and room < 0:
            break
        title = _("Scatter matrix: {name}", name=matrix.title(only))
        pictures.append(Picture(title, address, on_a_phone=on_a_phone))
    return pictures


def address_of(matrix: ScatterMatrix, only: int | None) -> str:
    dpi = (130 if only is None else 80) * min(_WIDEST / matrix.side, 1)
    return embedded(partial(matrix.draw, only=only), matrix.size, dpi, few_colours=True)


def as_one_figure(matrix: ScatterMatrix) -> Figure:
    views = [None, *matrix.classes]
    across = len(views) if len(views) < 4 else math.ceil(len(views) ** 0.5)
    down = math.ceil(len(views) / across)
    figure = Figure((matrix.side * across, (matrix.side + 0.8) * down), layout="constrained")
    for place, only in enumerate(views, 1):
        matrix.draw(figure.add_subplot(down, across, place), only)
    return figure
