"""Planning a column of free text."""

from dataclasses import replace

from ladybayes.families import Text
from ladybayes.families.text import ALPHAS
from ladybayes.model.plan import Part
from ladybayes.planning.folds import Folds
from ladybayes.planning.held_out import HeldOut, ValidationRows, cross_fit
from ladybayes.planning.sample import Sample
from ladybayes.planning.weights import WeightFitter


def plan_text(
    column: str, alpha: float | None, sample: Sample, folds: Folds, validation: ValidationRows
) -> tuple[Part, HeldOut]:
    """Choose the smoothing that predicts best once the term is weighted."""

    def tried(alpha: float) -> tuple[Part, HeldOut]:
        part = Part(Text(alpha), (column,))
        (term,) = cross_fit([part], sample, folds, validation)
        loss = WeightFitter([term], validation).fit().loss
        return part, replace(term, strength=1 - (loss + 1e-9) / (validation.prior_loss + 1e-9))

    alphas = ALPHAS if alpha is None else [alpha]
    return max(map(tried, alphas), key=lambda each: round(each[1].strength, 9))
