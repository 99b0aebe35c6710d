"""Zip files, and the limit on how far any compressed file may expand."""

import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

from ladybayes.errors import DataError, listing
from ladybayes.i18n import _
from ladybayes.limits import MAX_BYTES_AT_ANY_EXPANSION, MAX_EXPANSION


@contextmanager
def opened_zip(path: Path, name: str) -> Iterator[ZipFile]:
    """Open a zip file that is within the limit. No member is read past its declared size."""
    try:
        with ZipFile(path) as archive:
            expanded = sum(member.file_size for member in archive.infolist())
            refuse_expansion(name, path.stat().st_size, expanded)
            yield archive
    # RuntimeError is for a password or an unknown method of compression.
    except (BadZipFile, EOFError, RuntimeError, UnicodeError, lzma.LZMAError, zlib.error) as error:
        raise DataError(
            _(
                "{file} is not a workbook or zip file that can be read: {error}",
                file=name,
                error=error,
            )
        ) from None


def is_workbook(archive: ZipFile) -> bool:
    return not {"[Content_Types].xml", "content.xml"}.isdisjoint(archive.namelist())


def only_table(archive: ZipFile, name: str) -> ZipInfo:
    """Return the one member that is no folder, hidden file or read-me."""
    members = [m for m in archive.infolist() if not m.is_dir() and is_data_file(m.filename)]
    if len(members) != 1:
        raise DataError(
            _(
                "{file} holds {count:,} files, not one table: {names}. Unpack it, and give the "
                "file or folder that you want.",
                file=name,
                count=len(members),
                names=listing(member.filename for member in members),
            )
        )
    return members[0]


def is_data_file(relative_path: str) -> bool:
    """Tell data from what stands beside it, such as _SUCCESS, .DS_Store, __MACOSX and README."""
    *folders, file = Path(relative_path).parts or [""]
    is_hidden = any(part.startswith((".", "_")) and "=" not in part for part in (*folders, file))
    return not is_hidden and Path(file).stem.lower() not in ("readme", "license", "licence")


def refuse_expansion(name: str, packed: int, expanded: int) -> None:
    if expanded > max(MAX_BYTES_AT_ANY_EXPANSION, MAX_EXPANSION * packed):
        raise DataError(
            _(
                "{file} expands to more than the limit of {limit} times its size. If you trust it, "
                "unpack it first.",
                file=name,
                limit=MAX_EXPANSION,
            )
        )
