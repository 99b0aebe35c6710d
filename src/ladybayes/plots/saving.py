"""Figures as PNG or SVG."""

import io
import os
import warnings
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from ladybayes.errors import SettingError, listing
from ladybayes.i18n import _
from ladybayes.io.atomic import whole_file
from ladybayes.plots import fonts

_DPI, _MOST_PIXELS_ACROSS = 150, 4500


def save(plot: Any, path: str | os.PathLike[str]) -> None:
    """Write the figure of some axes as PNG or SVG, by the path's ending.

    In SVG, text stays text, and the viewer draws it with its own fonts.
    """
    form = picture_format(path)
    first = plot if isinstance(plot, Axes | Figure) else np.ravel(plot)[0]
    figure = first.get_figure(root=True)
    assert figure is not None
    content = picture(figure, form)
    with whole_file(path) as file:
        file.write(content)


def picture_format(path: str | os.PathLike[str]) -> str:
    form = Path(path).suffix.lower()[1:]
    if form not in ("png", "svg"):
        name = Path(path).name
        raise SettingError(_("A picture's name must end in .png or .svg, not {name!r}.", name=name))
    return form


def picture(figure: Figure, form: str, dpi: float = _DPI) -> bytes:
    if form == "png":
        _require_fonts(figure)
    buffer = io.BytesIO()
    dpi = min(dpi, _MOST_PIXELS_ACROSS / max(figure.get_size_inches()))
    metadata = dict.fromkeys(["Date", "Creator", "Format", "Type"]) if form == "svg" else None
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(buffer, format=form, dpi=dpi, metadata=metadata)
    return buffer.getvalue()


def _require_fonts(figure: Figure) -> None:
    texts = figure.findobj(Text)
    boxes = {
        each for text in texts for each in fonts.lacking(text.get_text(), text.get_fontfamily())
    }
    if boxes:
        raise SettingError(
            _(
                "No installed font has {characters}, so a PNG would show boxes. Save the "
                "picture as .svg, which keeps text as text, or install a font that has them.",
                characters=listing(sorted(boxes), 5),
            )
        )
