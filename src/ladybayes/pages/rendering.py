"""The HTML pages: their templates, style and script, and the pictures that they embed."""

import base64
import io
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from matplotlib import style
from matplotlib.figure import Figure
from PIL import Image

from ladybayes.display import wording
from ladybayes.errors import SettingError
from ladybayes.i18n import _, current_language, ngettext
from ladybayes.io.atomic import whole_file
from ladybayes.plots.canvas import Size
from ladybayes.plots.saving import picture

# Matplotlib lays text out in a wide font, so that the reader's own is sure to fit.
_OWN_FONT = b"text { font-family: system-ui, sans-serif !important } </style>"


class Picture(NamedTuple):
    title: str
    address: str
    caption: str = ""
    on_a_phone: str = ""  # the address of a plainer picture, if this one would be too small


def render(template: str, **values: Any) -> str:
    """Fill in a page. Every value is escaped."""
    return _environment().get_template(template).render(**values)


def require_html(path: str | os.PathLike[str]) -> None:
    if Path(path).suffix.lower() not in (".html", ".htm", ""):
        raise SettingError(
            _("A page's name must end in .html, not {name!r}.", name=Path(path).name)
        )


def write(page: str, path: str | os.PathLike[str]) -> None:
    with whole_file(path) as file:
        file.write(page.encode(errors="replace"))


def embedded(
    draw: Callable[..., object], size: Size, dpi: float = 120, few_colours: bool = False
) -> str:
    """A picture as the address of an image, whatever Matplotlib style the caller has set."""
    with style.context("default"):
        figure = Figure(size, layout="constrained")
        draw(ax=figure.add_subplot())
        svg = picture(figure, "svg", dpi).replace(b"</style>", _OWN_FONT, 1)
    if few_colours:
        svg = re.sub(rb'(?<=href="data:image/png;base64,)[^"]+', _with_a_palette, svg)
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"


def _with_a_palette(png: re.Match[bytes]) -> bytes:
    """Dots then take a quarter of the bytes. It would not suit shading, whose faint tones merge."""
    image = Image.open(io.BytesIO(base64.b64decode(png[0])))
    image.quantize(method=Image.Quantize.FASTOCTREE).save(smaller := io.BytesIO(), "png")
    return base64.b64encode(smaller.getvalue())


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ladybayes.pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    for name in ("short", "percent", "paragraph", "quoted", "some_of", "times"):
        environment.filters[name] = getattr(wording, name)
    environment.filters["whole"] = "{:,.0f}".format
    # What these give is plain text, and so is escaped like any other value.
    environment.globals.update(_=_, ngettext=ngettext, language=current_language)
    return environment
