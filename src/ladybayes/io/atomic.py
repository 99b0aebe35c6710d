"""Writing a file whole or not at all."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a binary file that takes the place of `path` only if the block ends without error.

    An old file's permissions are kept, and a symbolic link is written through. A device or pipe,
    such as /dev/stdout, cannot be replaced, so it is written directly.
    """
    path = Path(path)
    if _is_stream(path):
        with path.open("ab") as stream:
            yield stream
        return

    target = path.resolve()
    draft = target.with_name(f".{target.name[:40]}.{os.urandom(6).hex()}.part")
    try:
        with _open_draft(draft, path) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


def _is_stream(path: Path) -> bool:
    # Redirected by the shell, /dev/stdout leads to an ordinary file, which is not ours to replace.
    redirected = str(path).startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/"))
    return redirected or (path.exists() and not path.is_file())


def _open_draft(draft: Path, path: Path) -> BinaryIO:
    if path.exists():
        path.open("ab").close()  # A read-only file is refused, as it is by any plain write.
    try:
        file = draft.open("x+b")
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    with suppress(OSError):
        draft.chmod(stat.S_IMODE(path.stat().st_mode))
    return file
