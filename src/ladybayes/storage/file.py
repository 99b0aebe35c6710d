"""The model file: safetensors, holding a JSON document and the numbers that it refers to."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import safetensors
import safetensors.numpy

import ladybayes
from ladybayes.arrays import Array
from ladybayes.errors import ModelFileError
from ladybayes.i18n import _
from ladybayes.io.atomic import whole_file
from ladybayes.model.model import Model
from ladybayes.storage.schema import Document
from ladybayes.storage.stored_model import StoredModel
from ladybayes.storage.writing import document_of

FORMAT = 2

_DOCUMENT, _NUMBERS, _VERSION, _CHECKSUM = "ladybayes", "numbers", "format", "sha256"


def save(model: Model, path: str | os.PathLike[str]) -> None:
    """Write the file whole or not at all. The same model always gives the same bytes."""
    document, numbers = document_of(model)
    tensors: dict[str, Array] = {
        _DOCUMENT: np.frombuffer(_encoded(document), np.uint8),
        _NUMBERS: numbers,
        _VERSION: np.array([FORMAT], np.int64),
    }
    content = safetensors.numpy.save(tensors | {_CHECKSUM: _checksum(tensors)})
    with whole_file(path) as file:
        file.write(content)


def load(path: str | os.PathLike[str]) -> Model:
    """Open a model. The file holds only data, so no code in it is run."""
    tensors = _tensors(Path(path))
    if (version := int(tensors[_VERSION][0])) > FORMAT:
        raise _too_new(path, _("format {version}", version=version))
    if not np.array_equal(tensors.pop(_CHECKSUM), _checksum(tensors)):
        raise ModelFileError(
            _("{path} is damaged or was altered: its checksum does not match.", path=path)
        )
    text = tensors[_DOCUMENT].tobytes()
    try:
        if version == 1:
            from ladybayes.storage import format_1

            document, numbers = document_of(format_1.model_of(json.loads(text), tensors))
            text = _encoded(document)  # decoding checks it
        else:
            numbers = np.require(tensors[_NUMBERS].ravel(), np.float64, ["A", "W"])
        return StoredModel(_decoded(text), numbers)
    except Exception as error:  # a forged file can be wrong in any way at all
        release = _release(text)
        if _numbered(release) > _numbered(ladybayes.__version__):
            raise _too_new(path, f"ladybayes {release}") from error
        message = _("{path} does not hold a sound model: {cause}", path=path, cause=error)
        raise ModelFileError(message) from error


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait until no other process is updating this model, so that neither's rows are lost."""
    from filelock import FileLock

    target = path.resolve()
    lock = target.with_name(f".{target.name}.lock")
    with FileLock(lock):
        try:
            yield
        finally:
            # A waiter that locked the removed file tries again. Windows keeps an open file.
            with suppress(PermissionError):
                lock.unlink()


def _encoded(document: Document) -> bytes:
    try:
        return msgspec.json.encode(document, enc_hook=_python_number)
    except UnicodeEncodeError:  # a name holds a lone surrogate, which only the slower `json` takes
        return json.dumps(msgspec.to_builtins(document, enc_hook=_python_number)).encode()


def _decoded(text: bytes) -> Document:
    try:
        return msgspec.json.decode(text, type=Document)
    except msgspec.DecodeError:
        return msgspec.convert(json.loads(text), Document)


def _python_number(number: Any) -> float:
    return int(number) if isinstance(number, np.integer) else float(number)


def _release(text: bytes) -> str:
    """The release that wrote a document, if that much of it can be read."""
    try:
        return str(json.loads(text)["release"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""


def _numbered(release: str) -> list[int]:
    return [int(part) for part in release.split(".")[:3] if part.isdecimal()]


def _too_new(path: str | os.PathLike[str], origin: str) -> ModelFileError:
    return ModelFileError(
        _(
            "{path} is from a newer ladybayes ({origin}). Upgrade ladybayes to open it.",
            path=path,
            origin=origin,
        )
    )


def _tensors(path: Path) -> dict[str, Array]:
    problem = _("{path} is not a ladybayes model, or is damaged or cut short.", path=path)
    with path.open("rb") as file:
        if file.peek(9)[8:9] != b"{":  # so that a huge data file is not read whole
            raise ModelFileError(problem)
        content = file.read()
    try:
        tensors: dict[str, Array] = safetensors.numpy.load(content)
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError):
        raise ModelFileError(problem) from None
    if not {_DOCUMENT, _VERSION, _CHECKSUM} <= tensors.keys():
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
