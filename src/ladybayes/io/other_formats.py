"""Formats that are not read, told by their first bytes so that the message can name them."""

import re

from ladybayes.errors import DataError
from ladybayes.i18n import N_, _

_TABLES = {
    "SPSS (.sav)": rb"\$FL[23]",
    "Stata (.dta)": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00",
    "SAS (.sas7bdat)": rb"\0{12}\xc2\xea\x81\x60",
    "SAS (.xpt)": rb"HEADER RECORD\*{7}",
    "R (.rds, .RData)": rb"RD[XA][23]\n|X\n\0\0\0[\x02\x03]",
    "Arrow (.feather)": rb"ARROW1\0",
    "HDF5": rb"\x89HDF\r\n",
    "MATLAB (.mat)": rb"MATLAB \d\.\d MAT-file",
    "NumPy (.npy)": rb"\x93NUMPY",
    "pickle": rb"\x80[\x02-\x05]",
    "SQLite": rb"SQLite format 3\0",
    "PDF": rb"%PDF-",
}
_ARCHIVES = {
    "tar": rb".{257}ustar[\0 ]",
    "7z": rb"7z\xbc\xaf",
    "rar": rb"Rar!\x1a",
    "bzip2": rb"BZh\d1AY",
    "xz": rb"\xfd7zXZ",
    "zstd": rb"\x28\xb5\x2f\xfd",
}
_SAVE_OTHERWISE = N_(
    "{file} is in the format {kind}, which is not read. Save the table as CSV, xlsx or Parquet."
)
_UNPACK = N_("{file} is a {kind} archive. Unpack it, and give the file or folder inside.")
_MODEL = rb'.{4}\0{4}\{"'  # safetensors: the length of a JSON header, and its start


def refuse_other_formats(magic: bytes, name: str) -> None:
    if re.match(_MODEL, magic, re.DOTALL):
        raise DataError(_("{file} is a model file (.lbm), not a table.", file=name))
    for formats, message in (_TABLES, _SAVE_OTHERWISE), (_ARCHIVES, _UNPACK):
        for kind, pattern in formats.items():
            if re.match(pattern, magic, re.DOTALL):
                raise DataError(_(message, file=name, kind=kind))
