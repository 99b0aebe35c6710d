"""Telling a text's encoding from its first bytes."""

import codecs
from contextlib import suppress

import numpy as np

# Windows added the euro sign to GBK and Big5. It rules both out for chardet.
_WITH_EURO = {"gb18030": "gb18030", "big5": "cp950", "big5hkscs": "cp950"}


def encoding_of(head: bytes) -> str:
    """Name the encoding of a file that starts with these bytes."""
    if head.isascii() and b"\0" not in head:
        return "utf-8"
    # Lines of plain ASCII tell nothing, and would use up the bytes that chardet looks at.
    telling = np.frombuffer(head, np.int8) <= 0
    sample = head[head.rfind(b"\n", 0, telling.argmax()) + 1 :]
    found = _detected(sample)
    for codec in () if found.startswith("utf") else ("gb18030", "cp950"):
        with suppress(UnicodeDecodeError):
            text = decoder_for(codec).decode(sample[:200_000])
            rest = text.replace("€", "")
            if rest != text and _WITH_EURO.get(_detected(rest.encode(codec))) == codec:
                return codec
    return found


def decoder_for(encoding: str) -> codecs.IncrementalDecoder:
    is_gbk = codecs.lookup(encoding).name in ("gbk", "gb18030", "gb2312")
    return codecs.getincrementaldecoder(encoding)("ladybayes.euro" if is_gbk else "strict")


def _detected(sample: bytes) -> str:
    if not sample:
        return "utf-8"
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(sample, encoding_era=era, prefer_superset=True)["encoding"]
    return codecs.lookup(found or "utf-8").name


def _as_euro(error: UnicodeError) -> tuple[str, int]:
    """Windows writes the sign in GBK as the byte 0x80, which Python's codec lacks."""
    if isinstance(error, UnicodeDecodeError) and error.object[error.start] == 0x80:
        return "€", error.start + 1
    raise error


codecs.register_error("ladybayes.euro", _as_euro)
