"""Weka's ARFF."""

import re

import arff

from ladybayes.errors import DataError
from ladybayes.i18n import _
from ladybayes.io.fragments import tidy_name
from ladybayes.io.python_values import ValueTable
from ladybayes.io.text import TextFile

_ATTRIBUTE = r"""(?im)^[ \t]*@attribute\s+('[^'\n]*'|"[^"\n]*"|[^\s{]+)\s*"""


class ArffFile(ValueTable):
    def __init__(self, text: TextFile) -> None:
        self.name, self.size = text.name, text.size
        source = text.whole().decode()
        # liac-arff wants single spaces, knows no dates, and would cut the fraction off an integer.
        source = re.sub(rf"{_ATTRIBUTE}(.*)", _plain_attribute, source)
        source = re.sub(r"(?im)^[ \t]*@relation\b.*", "@relation table", source, count=1)
        try:
            found = arff.loads(source)
        except (arff.ArffException, ValueError, IndexError) as error:
            raise DataError(
                _(
                    "Line {line:,} of {file} is not valid ARFF ({fault}).",
                    line=getattr(error, "line", 1),
                    file=self.name,
                    fault=type(error).__name__,
                )
            ) from None
        names, types = zip(*found["attributes"], strict=True)
        self.names = list(map(tidy_name, names))
        self.hold(
            list(zip(*found["data"], strict=True)) or [()] * len(names),
            nominal={n for n, declared in enumerate(types) if isinstance(declared, list)},
        )


def _plain_attribute(line: re.Match[str]) -> str:
    declared = re.sub(r"(?i)^(integer|real|numeric)\b.*", "numeric", line[2].strip())
    return f"@attribute {line[1]} " + re.sub(r"(?i)^date\b.*", "string", declared)
