"""What a model can tell a file reader about how its columns are written."""

import re
from collections.abc import Mapping, Sequence

from ladybayes.data.schema import Kind
from ladybayes.scoring.axes import Levels
from ladybayes.scoring.forms import Form, Lookup

_NAMES_OF_VALUES = {
    Kind.NUMBER: re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?"),
    Kind.DATE: re.compile(r"\d{4}-\d\d-\d\d( [\d:]{8})?"),
}


def named_by_values(terms: Sequence[Form]) -> dict[str, Mapping[str, str]]:
    """Find the columns whose categories were numbers or dates by the time the model met them."""
    axes = (axis for term in terms if isinstance(term, Lookup) for axis in term.axes)
    return {
        axis.column: {"named_by": kind}
        for axis in axes
        for kind, pattern in _NAMES_OF_VALUES.items()
        if isinstance(axis, Levels) and axis.names and all(map(pattern.fullmatch, axis.names))
    }
