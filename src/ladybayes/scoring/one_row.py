"""Scoring a single row, without the cost of making a table of it."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from ladybayes.arrays import Floats, Integers
from ladybayes.data.records import key_of_columns, record_table
from ladybayes.data.schema import Kind
from ladybayes.scoring.inputs import Inputs
from ladybayes.scoring.lookup_scores import LookupStack
from ladybayes.scoring.scorer import Scorer


class RowScorer:
    """Its methods give probabilities as (1, classes)."""

    def __init__(self, inputs: Inputs, scorer: Scorer) -> None:
        self._inputs, self._scorer = inputs, scorer
        self._has_plain_cells = set(inputs.schema.values()) <= {Kind.NUMBER, Kind.CATEGORY}

    def of_array(self, data: Any) -> Floats | None:
        """Score one row of plain numbers in an array. None if the data is not that."""
        is_row = type(data) is np.ndarray and data.shape == (1, len(self._inputs.names))
        if not is_row or data.dtype.kind not in "fi" or self._positions is None:
            return None
        return self._scorer.of_row([data[0][positions] for positions in self._positions])

    def of_record(self, record: Mapping[Any, Any]) -> Floats:
        """Score one row given by name. An absent key is unknown."""
        schema, names = self._inputs.schema, self._inputs.names
        if not self._known_names.issuperset(record):
            keys = key_of_columns(record, schema, names)
            record = {name: record[key] for name, key in keys.items()}
        if self._has_plain_cells and np.timedelta64 not in map(type, record.values()):
            # A cell that is not a plain number, such as "NA", is read as a table's would be.
            with suppress(TypeError, ValueError):
                return self._scorer.of_record(record)
        return self._scorer.probabilities(record_table([record], schema, names))

    @cached_property
    def _known_names(self) -> frozenset[str]:
        return frozenset(self._inputs.names)

    @cached_property
    def _positions(self) -> list[Integers] | None:
        stacks = self._scorer.stacks
        spelled = any(isinstance(s, LookupStack) and not s.finder.reads_numbers for s in stacks)
        if spelled or not self._has_plain_cells:
            return None
        places = {name: place for place, name in enumerate(self._inputs.names)}
        return [np.array([places[name] for name in stack.columns]) for stack in stacks]
