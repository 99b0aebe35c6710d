"""A graph's inputs, read as numbers and as the cells of axes."""

import sys
from collections.abc import Sequence

import numpy as np
from onnx import TensorProto

from ladybayes.data.dates import SECONDS_A_DAY
from ladybayes.data.schema import Kind, Schema
from ladybayes.export.calendar import calendar_part
from ladybayes.export.onnx.categories import category_cells, cleaned
from ladybayes.export.onnx.graph import Graph, Tensor
from ladybayes.export.spellings import CategoryKeys, category_keys_in
from ladybayes.scoring.axes import MISSING, UNSEEN, Axis, Bins, Levels
from ladybayes.scoring.calendar import FARTHEST_DAY
from ladybayes.scoring.forms import Form, Lookup

_ANY_NUMBER = (-sys.float_info.max, sys.float_info.max)


class InputTensors:
    def __init__(self, graph: Graph, schema: Schema, forms: Sequence[Form]) -> None:
        self.graph = graph
        self.columns = {
            name: graph.input(
                name, TensorProto.STRING if kind is Kind.CATEGORY else TensorProto.DOUBLE
            )
            for name, kind in schema.items()
        }
        axes = dict.fromkeys(
            axis for form in forms if isinstance(form, Lookup) for axis in form.axes
        )
        self.places: dict[Axis, Tensor] = {}  # each row's cell, as a vector of doubles
        if bins := [axis for axis in axes if isinstance(axis, Bins)]:
            self.places |= zip(bins, self._bins(bins), strict=True)
        if spellings := category_keys_in(forms):
            self.places |= zip(spellings, self._categories(spellings), strict=True)

    def numbers(self, columns: Sequence[str]) -> Tensor:
        """As (rows, columns)."""
        return self.graph.side_by_side([self.columns[name] for name in columns])

    def _bins(self, axes: list[Bins]) -> list[Tensor]:
        """One binary search serves all the axes, whose edges are padded to one length."""
        values = self.graph.side_by_side([*map(self._binned_value, axes)])
        n_steps = max(len(axis.edges) for axis in axes).bit_length() or 1
        edges = np.full((len(axes), 2**n_steps), np.inf)
        for own, axis in zip(edges, axes, strict=True):
            own[1 : len(axis.edges) + 1] = axis.edges
        starts = np.arange(len(axes)) * float(edges.shape[1])
        flat, passed = self.graph.op("Identity", edges.ravel()), self.graph.op("Identity", starts)
        for step in reversed(range(n_steps)):
            further = passed + 2**step
            passed = (further.places_in(flat) < values).choose(further, passed)

        lows, highs = np.array([axis.known or _ANY_NUMBER for axis in axes], np.float64).T
        sizes = np.array([axis.n_cells for axis in axes], np.float64)
        otherwise = values.op("IsNaN").choose(sizes + MISSING, sizes + UNSEEN)
        cells = ((values >= lows) & (values <= highs)).choose(passed - starts, otherwise)
        return [cells.take(at, 1) for at in range(len(axes))]

    def _binned_value(self, bins: Bins) -> Tensor:
        days = self.columns[bins.column]
        if bins.part is None:
            return days
        seconds = (days * SECONDS_A_DAY + 0.5).op("Floor")
        part = calendar_part(seconds, bins.part, lambda x, divisor: (x / divisor).op("Floor"))
        return (days.op("Abs") <= FARTHEST_DAY).choose(part, days * np.inf)

    def _categories(self, axes: dict[Levels, CategoryKeys]) -> list[Tensor]:
        """All the columns are cleaned in one go, as that takes many nodes."""
        texts = self.graph.side_by_side([self.columns[axis.column] for axis in axes])
        texts = cleaned(texts.reshape(-1)).reshape(-1, len(axes))
        return [category_cells(own, texts.take(at, 1)) for at, own in enumerate(axes.values())]
