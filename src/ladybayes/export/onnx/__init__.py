"""A fitted model as an ONNX graph of standard operators."""

import os
from importlib.util import find_spec

from ladybayes.errors import SettingError
from ladybayes.i18n import _
from ladybayes.io.atomic import whole_file
from ladybayes.scoring.model import ScoringModel

__all__ = ["write_onnx"]


def write_onnx(model: ScoringModel, path: str | os.PathLike[str]) -> None:
    """Each column is an input of shape (rows, 1). The outputs are `label` and `probabilities`."""
    if find_spec("onnx") is None:
        raise SettingError(_("Writing ONNX needs an extra: pip install 'ladybayes[onnx]'."))
    from ladybayes.export.onnx.model import onnx_model

    content = onnx_model(model).SerializeToString()
    with whole_file(path) as file:
        file.write(content)
