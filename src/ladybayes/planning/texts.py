"""Planning a column of free text: its counts, and a learned correction for each token."""

from dataclasses import replace

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.families import Text
from ladybayes.model.plan import Part
from ladybayes.model.settings import Settings
from ladybayes.planning.binned_column import BinnedColumn
from ladybayes.planning.constants import TUNING
from ladybayes.planning.corpus import Corpus
from ladybayes.planning.folds import Folds
from ladybayes.planning.held_out import HeldOut, ValidationRows
from ladybayes.planning.phrases import words_generalise
from ladybayes.planning.sample import Sample
from ladybayes.planning.settings_checks import learns_weights
from ladybayes.planning.weights import WeightFitter
from ladybayes.threads import in_parallel

_WEIGHTED_ALPHA, _UNWEIGHTED_ALPHA = 0.1, 0.3  # with no weight, only smoothing tempers the evidence
_MOST_TOKENS = 500_000  # more were seen about once, and cost memory for no accuracy
_FOLDS, _FEW_ROWS_FOLDS, _FEW_ROWS = 3, 5, 3_000  # a machine is fitted for each
_LEAST_FOR_COUNTS = 0.05  # of the machine's weight, so that rows which are added later still count


def plan_text(
    column: str, settings: Settings, sample: Sample, folds: Folds, validation: ValidationRows
) -> tuple[Part, HeldOut]:
    """The part, and its evidence as it stands. A further weight must scale its correction too."""
    is_weighted, alpha = learns_weights(settings.weights), settings.alpha
    if alpha is None:
        alpha = _WEIGHTED_ALPHA if is_weighted else _UNWEIGHTED_ALPHA
    corpus, part = (
        Corpus(column, sample, folds, alpha, is_weighted),
        Part(Text(alpha, _MOST_TOKENS if is_weighted else None), (column,)),
    )

    n_folds = _FOLDS if len(sample.table) > _FEW_ROWS else _FEW_ROWS_FOLDS
    n_folds = min(n_folds if is_weighted else 2, len(folds))
    evidence = np.zeros((1 + is_weighted, len(validation.rows), validation.n_classes))

    def hold_out(fold: int) -> Floats | None:
        """The fold after the last holds no row out, and gives the final machine."""
        tables = corpus.tables(folds.of_row % n_folds != fold)
        if fold == n_folds:
            return tables[1]
        held = np.flatnonzero(validation.folds % n_folds == fold)
        for own, table in zip(evidence, tables, strict=True):
            own[held] = corpus.times(table, validation.rows[held])
        return None

    machine = in_parallel(hold_out, range(n_folds + is_weighted), corpus.size)[-1]
    if machine is None:
        return part, HeldOut.by_row(evidence[0], validation.strength(evidence[0]), is_sum=True)

    fitted = WeightFitter([HeldOut.by_row(own, is_sum=True) for own in evidence], validation).fit()
    strength = 1 - (fitted.loss + 1e-9) / (validation.prior_loss + 1e-9)
    of_counts, of_machine = fitted.columns.tolist()
    of_counts = max(of_counts, _LEAST_FOR_COUNTS * of_machine)
    part = replace(part, weights=(of_counts,), correction=corpus.correction(of_machine * machine))
    return part, HeldOut.by_row(of_counts * evidence[0] + of_machine * evidence[1], strength, True)


def plan_phrases(
    column: BinnedColumn,
    as_categories: HeldOut,
    settings: Settings,
    sample: Sample,
    folds: Folds,
    validation: ValidationRows,
) -> tuple[Part, HeldOut] | None:
    """Categories as text, if their words predict new names, and known ones about as well."""
    if not (learns_weights(settings.weights) and words_generalise(column, sample.labels)):
        return None
    part, as_text = plan_text(column.name, settings, sample, folds, validation)
    lost = (as_categories.strength - as_text.strength) * validation.prior_loss
    return (part, as_text) if lost < TUNING.chance_gain else None
