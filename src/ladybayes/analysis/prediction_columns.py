"""The columns that tell a person what was predicted and why, for a frame or a file."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from ladybayes.analysis.explain import explain
from ladybayes.analysis.reasons import (
    has_features,
    reason_names,
    require_few_reasons,
    strongest_reasons,
)
from ladybayes.arrays import Array, Floats, Integers
from ladybayes.data.labels import find_class
from ladybayes.data.table import Table
from ladybayes.errors import SettingError
from ladybayes.families.base import require_number
from ladybayes.i18n import _
from ladybayes.model.model import Model
from ladybayes.threads import spans

_MOST_CELLS = 1 << 22  # of scores at a time


class PredictionColumns:
    """In order:

    - prediction, and best_guess if the model may abstain;
    - p_<class> for each class or, with `top`, top_<rank> and top_<rank>_probability;
    - reason_<rank>, in words;
    - reason_<rank>_column, reason_<rank>_value and reason_<rank>_evidence.

    Classes are written as whole numbers or as text, unless `typed` keeps their own type.
    """

    def __init__(
        self,
        model: Model,
        top: int | None = None,
        reasons: int = 0,
        reasons_for: object = None,
        typed: bool = False,
    ) -> None:
        require_number("top", top, least=1, whole=True)
        require_few_reasons(reasons)
        scoring = model.scoring
        if reasons_for is not None:
            find_class(reasons_for, model.classes)
            if not reasons:
                raise SettingError(
                    _("Say how many reasons to give for {label!r}.", label=reasons_for)
                )
        if not any(map(has_features, scoring.term_set.forms)):
            reasons = min(reasons, scoring.scorer.n_terms)
        self._model, self._n_reasons, self._reasons_for = model, reasons, reasons_for
        self._top = min(top or 0, len(model.classes))
        self._may_abstain = scoring.decision.min_confidence is not None
        types = set(map(type, scoring.labels))
        keeps_type = types == {int} or (typed and len(types) == 1 and types != {tuple})
        labels = scoring.labels if keeps_type else model.class_names
        self._labels = pl.Series([*labels, None])  # an abstention is -1

        tops, ranks = range(1, self._top + 1), range(1, reasons + 1)
        self.names = [
            "prediction",
            *["best_guess"] * self._may_abstain,
            *(f"p_{name}" for name in model.class_names if not top),
            *(f"top_{rank}{ending}" for rank in tops for ending in ("", "_probability")),
            *(f"reason_{rank}" for rank in ranks),
            *reason_names(reasons),
        ]

    def frames(self, table: Table) -> Iterator[pl.DataFrame]:
        """The rows in order, a bounded number at a time. A table of no rows gives one frame."""
        table, scorer = self._model.read(table), self._model.scoring.scorer
        cells_a_row = scorer.n_classes * (scorer.n_terms + 1 if self._n_reasons else 1)
        cells_a_row += len(self.names)
        for rows in spans(len(table), max(_MOST_CELLS // cells_a_row, 1)) or [slice(0, 0)]:
            run = table[rows]  # once, so that its columns are converted once
            columns = [*self._classes(run), *self._reasons(run)]
            yield pl.DataFrame(dict(zip(self.names, columns, strict=True)))

    def _classes(self, table: Table) -> Iterator[pl.Series]:
        scoring = self._model.scoring
        probabilities = scoring.scorer.probabilities(table)
        yield self._labels.gather(scoring.decision.choose(probabilities))
        if self._may_abstain:
            yield self._labels.gather(scoring.decision.pick(probabilities))
        if not self._top:
            yield from (pl.Series(values=np.ascontiguousarray(own)) for own in probabilities.T)
        for places, own in _likeliest(probabilities, self._top):
            yield from (self._labels.gather(places), pl.Series(values=own))

    def _reasons(self, table: Table) -> list[pl.Series]:
        if not self._n_reasons:
            return []
        found = strongest_reasons(explain(self._model, table), self._n_reasons, self._reasons_for)
        in_words, apart = [], []
        for columns, values, evidence in zip(*(each.T for each in found), strict=True):
            column, value = _strings(columns), _strings(values)
            figure = pl.Series(values=np.ascontiguousarray(evidence), nan_to_null=True)
            rounded, places = np.unique(evidence.round(2), return_inverse=True)
            endings = pl.Series([f" ({x:+.2f})" for x in rounded.tolist()], dtype=pl.String)
            in_words.append(column + " = " + value.fill_null(_("missing")) + endings.gather(places))
            apart += [column, value, figure]
        return in_words + apart


def _likeliest(probabilities: Floats, most: int) -> Iterator[tuple[Integers, Floats]]:
    """Each row's likeliest class and its probability, then the next. It uses up its argument."""
    rows = np.arange(len(probabilities))
    for _rank in range(most):
        places = probabilities.argmax(axis=1)
        yield places, probabilities[rows, places]
        probabilities[rows, places] = -1.0


def _strings(texts: Array) -> pl.Series:
    return pl.Series(values=texts.tolist(), dtype=pl.String)
