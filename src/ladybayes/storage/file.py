"""The model file: safetensors, holding the tallies' arrays and a JSON description of the rest."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from ladybayes.arrays import Array
from ladybayes.errors import ModelFileError
from ladybayes.io.atomic import whole_file
from ladybayes.model.model import Model
from ladybayes.storage.encoding import decode, encode
from ladybayes.storage.soundness import require_sound

FORMAT = 1

_DESCRIPTION, _VERSION, _CHECKSUM = "ladybayes", "format", "sha256"


def save(model: Model, path: str | os.PathLike[str]) -> None:
    """Write the file whole or not at all. The same model always gives the same bytes."""
    arrays: list[Array] = []
    fields = {"settings": model.settings, "plan": model.plan, "tallies": model.tallies}
    description = json.dumps(encode(fields, arrays), separators=(",", ":"), allow_nan=False)
    tensors = {str(number): array for number, array in enumerate(arrays)}
    tensors[_DESCRIPTION] = np.frombuffer(description.encode(), np.uint8)
    tensors[_VERSION] = np.array([FORMAT], np.int64)
    tensors[_CHECKSUM] = _checksum(tensors)
    content = safetensors.numpy.save(tensors)
    with whole_file(path) as file:
        file.write(content)


def load(path: str | os.PathLike[str]) -> Model:
    """Open a model. Only this package's own plain classes are built, so no code in it is run."""
    tensors = _tensors(Path(path))
    if (version := int(tensors[_VERSION][0])) > FORMAT:
        raise ModelFileError(
            f"{path} is in format {version}, from a newer ladybayes; this one reads up to format "
            f"{FORMAT}. Upgrade ladybayes to open it."
        )
    if not np.array_equal(tensors.pop(_CHECKSUM), _checksum(tensors)):
        raise ModelFileError(f"{path} is damaged or was altered: its checksum does not match.")
    try:
        fields: Any = decode(json.loads(tensors[_DESCRIPTION].tobytes()), tensors)
        model = Model(**fields)
        require_sound(model)
    except Exception as error:  # a forged file can be wrong in any way at all
        raise ModelFileError(f"{path} does not hold a sound model: {error}") from error
    return model


def _tensors(path: Path) -> dict[str, Array]:
    problem = f"{path} is not a ladybayes model, or is damaged or cut short."
    with path.open("rb") as file:
        if file.peek(9)[8:9] != b"{":  # so that a huge data file is not read whole
            raise ModelFileError(problem)
        content = file.read()
    try:
        tensors: dict[str, Array] = safetensors.numpy.load(content)
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError):
        raise ModelFileError(problem) from None
    if not {_DESCRIPTION, _VERSION, _CHECKSUM} <= tensors.keys():
        raise ModelFileError(problem)
    if tensors[_VERSION].dtype != np.int64 or tensors[_VERSION].shape != (1,):
        raise ModelFileError(problem)
    return tensors


def _checksum(tensors: dict[str, Array]) -> Array:
    digest = hashlib.sha256()
    for name, array in sorted(tensors.items()):
        digest.update(f"{name} {array.dtype.name} {array.shape}".encode())
        digest.update(array.ravel().data)
    return np.frombuffer(digest.digest(), np.uint8)
