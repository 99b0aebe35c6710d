"""The family of two or three columns whose evidence together is all learned."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.families.pair import Pair
from ladybayes.scoring.forms import Lookup
from ladybayes.tallies.counts import Counts


@dataclass(frozen=True)
class Interaction(Pair, tag="interaction"):
    """Its counts say how common each cell is. Its evidence is the plan's correction."""

    name = "interaction"

    def term(self, tallies: Sequence[Counts], class_counts: Floats) -> Lookup:
        tally = self.modelled(tallies[0])
        return Lookup(tally.axes, np.zeros_like(tally.counts))
