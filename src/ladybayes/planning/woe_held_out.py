"""A woe term's held-out evidence, from one count of the binned sample and not a tally a fold."""

import numpy as np

from ladybayes.families.woe import WoE, WoEGroups, bin_lifts
from ladybayes.planning.binned_column import BinnedColumn
from ladybayes.planning.folds import Folds
from ladybayes.planning.held_out import HeldOut, ValidationRows
from ladybayes.scoring.axes import UNSEEN


def hold_out_woe(
    family: WoE | WoEGroups, column: BinnedColumn, folds: Folds, validation: ValidationRows
) -> HeldOut:
    bins = (
        family.bins_of(column.values) if isinstance(family, WoE) else family.bins_of(column.names)
    )
    blank = int(bins.max(initial=0)) + 1
    cells = np.append(np.where(bins == UNSEEN, blank + 1, bins), [blank, blank + 1])[column.cells]
    counts = folds.count(cells[None], blank + 2)
    lifts = bin_lifts(counts.training, counts.class_counts)
    strengths = counts.strength(counts.score(lifts)[0]).tolist()
    return validation.held_out(folds, cells[None], lifts, strengths)[0]
