"""What a classifier made of rows whose classes are known."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ladybayes.arrays import Array, Codes, Floats, Integers
from ladybayes.data.labels import Labels


class Predictions(NamedTuple):
    """Each array has an entry for each row. Classes are given by their places."""

    rows: Integers  # positions in the whole table
    truth: Codes
    weights: Floats
    predicted: Integers  # or ABSTAIN
    likeliest: Integers
    commonest: Integers  # in the rows that the classifier learned
    p_truth: Floats
    p_predicted: Floats
    p_likeliest: Floats
    squared_error: Floats
    probabilities: Floats  # (rows, ranked classes): thousands of classes would not fit in memory

    @classmethod
    def of(
        cls,
        rows: Integers,
        labels: Labels,
        probabilities: Floats,
        predicted: Integers,
        commonest: Integers | int,
        ranked: Integers,
    ) -> "Predictions":
        """`labels` may have further classes, after those that have probabilities."""
        n_rows, n_classes = probabilities.shape
        starts, likeliest = np.arange(n_rows) * n_classes, probabilities.argmax(axis=1)

        def probability_of(places: Array) -> Floats:
            found = probabilities.take(starts + places, mode="clip")
            return np.where((places >= 0) & (places < n_classes), found, 0.0)

        p_truth = probability_of(labels.codes)
        return cls(
            rows,
            labels.codes,
            labels.row_weights,
            predicted,
            likeliest,
            np.broadcast_to(commonest, n_rows),
            p_truth,
            probability_of(predicted),
            probability_of(likeliest),
            np.einsum("rc,rc->r", probabilities, probabilities) - 2 * p_truth + 1,
            probabilities if len(ranked) == n_classes else probabilities[:, ranked],
        )

    @classmethod
    def joined(cls, parts: Iterable["Predictions"]) -> "Predictions":
        first, *others = parts
        return cls(*map(np.concatenate, zip(first, *others, strict=True))) if others else first

    def where(self, chosen: Array | slice) -> "Predictions":
        arrays: list[Array] = [each[chosen] for each in self]
        return Predictions(*arrays)

    def without_probabilities(self) -> "Predictions":
        """For a classifier whose scores only rank the rows."""
        undefined = np.full(len(self.rows), np.nan)
        names = "p_truth", "p_predicted", "p_likeliest", "squared_error"
        return self._replace(**dict.fromkeys(names, undefined))

    @property
    def log_losses(self) -> Floats:
        losses: Floats = -np.log(np.maximum(self.p_truth, np.finfo(np.float64).eps))
        return losses
