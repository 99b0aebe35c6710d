"""Correcting each term for what the others already say, as far as held-out rows support it."""

import math
from dataclasses import replace
from functools import cached_property, partial
from operator import call
from typing import NamedTuple

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.families.interaction import Interaction
from ladybayes.model.plan import Part, Plan
from ladybayes.planning.boosting import BoostedTable, Booster, Schedule
from ladybayes.planning.constants import TUNING
from ladybayes.planning.correctable import CorrectableTerms
from ladybayes.planning.corrected_terms import as_correction, centred, purified, with_corrections
from ladybayes.planning.interactions import InteractionSearch
from ladybayes.planning.screening import Group
from ladybayes.scoring.terms import COLUMN, INTERACTION, TermId
from ladybayes.threads import JOB_CELLS, in_parallel, thread_count

MOST_INTERACTIONS = 100

_MAIN_EFFECT = Schedule(
    rate=0.4, momentum=0.8, ridge=1.5, noise_shrinkage=0.3, bandwidth=0.3, narrowing=0.85
)
# Tables that overlap share their work, so beside interactions each takes smaller steps.
_OVERLAPPING = _MAIN_EFFECT._replace(rate=0.25, momentum=0.65)
_INTERACTION = Schedule(
    rate=0.3, momentum=0.6, ridge=1.0, noise_shrinkage=1.0, bandwidth=0.25, narrowing=0.8
)
_FIXED = _MAIN_EFFECT._replace(rate=0.0)  # a named family's term, which is only held monotone

_GROWTH = {1: (0.25, 0.2), 4: (0.2, 0.35)}  # after so many sweeps: shares of new pairs and triples
_MOST_SWEEPS = 16
_LAST_GAIN = 1e-3  # a sweep that removes a smaller share of the loss is the last
_LAST_NATS = 5.0  # unless it gains this much, as it may in a long table
_ENOUGH_HELD_OUT = 800  # rows; no more folds are run than it takes to hold out so many
_LEAST_SQUARES = 0.01  # an interaction is dropped if its evidence for all rows, squared, is less
_WORTH_THREADS = 8_000  # rows x classes; on fewer, threads mostly wait for the GIL
_FEWEST_ROWS = 20  # with fewer, a fold is too small to judge by
_WIDE, _ROWS_A_COLUMN = 256, 4  # more columns than this are corrected only with so many rows each
# A model is preferred to a simpler one if it gains these: nats, share of the loss, standard errors.
_TO_CORRECT = 0.3, 0.001, 0.0
_TO_GO_ON = 0.0, 0.0, 0.5  # with more sweeps
_TO_INTERACT = 0.5, 0.002, 0.5


class _Recipe(NamedTuple):
    """What to boost: these tables, and any interactions that the search finds."""

    tables: list[BoostedTable]
    search: InteractionSearch | None = None


class _Run:
    """A recipe, boosted on some rows. It finds interactions on those rows alone, lest they leak."""

    def __init__(self, recipe: _Recipe, booster: Booster) -> None:
        self.recipe, self.booster, self.n_sweeps = recipe, booster, 0
        self._groups: list[Group] = []
        booster.add(recipe.tables)

    def advance_to(self, n_sweeps: int) -> None:
        search, booster = self.recipe.search, self.booster
        while self.n_sweeps < n_sweeps:
            if search and self.n_sweeps in _GROWTH:
                new = search.propose(booster, self._groups, *_GROWTH[self.n_sweeps])
                booster.add([BoostedTable(search.cut(group), _INTERACTION) for group in new])
                self._groups += new
            booster.sweep()
            self.n_sweeps += 1


class _Trial(NamedTuple):
    """Each held-out row's loss after so many sweeps of a recipe."""

    recipe: _Recipe
    n_sweeps: int
    losses: Floats
    head_start: _Run | None  # on all the rows, where a core was free for it


class Corrector:
    """Chooses on folds how far to boost, and then boosts that far on all the rows."""

    def __init__(self, terms: CorrectableTerms) -> None:
        self._terms, self._validation = terms, terms.validation
        self._n_rows = float(terms.validation.weights.sum())
        n_folds = TUNING.folds
        # Where a class is rare, a row holds less than a bit, and counts for only that much.
        worth = min(self._n_rows, terms.validation.prior_loss / math.log(2)) + 1e-9
        n_run = min(math.ceil(n_folds * _ENOUGH_HELD_OUT / worth), n_folds)
        self._left_out = [terms.folds.of_row % n_folds == fold for fold in range(n_run)]
        self._is_held = [*map(terms.validation.among, self._left_out)]
        self._held = [*map(np.flatnonzero, self._is_held)]
        self._held_weights = terms.validation.weights[np.concatenate(self._held)]

    def corrected(self, learns: bool, interacts: bool, most_pairs: int = 0) -> Plan:
        """Unless it `learns`, the only corrections are those that hold a term monotone.

        Without `interacts`, learned pairs may still bring the plan's own up to `most_pairs`.
        """
        terms = self._terms
        is_wide = len(terms.automatic) > max(_WIDE, self._n_rows / _ROWS_A_COLUMN)
        is_enough = len(terms.classes) > 1 and self._n_rows >= _FEWEST_ROWS
        learns &= is_enough and (interacts or not is_wide)
        if not learns and not terms.directions:
            return terms.plan
        ids = [term for term in terms.forms if term in terms.automatic or terms.is_monotone(term)]
        if learns:
            most = MOST_INTERACTIONS - 1 if interacts else most_pairs  # 1 is the joint Gaussian's
            if (best := self._best(ids, self._search(most, with_triples=interacts))).n_sweeps:
                run = best.head_start
                if run is None or run.n_sweeps > best.n_sweeps:
                    run = self._on_all_rows(best.recipe)
                run.advance_to(best.n_sweeps)
                return self._plan_of(ids, run.booster)
        if not (ids := [term for term in ids if terms.is_monotone(term)]):
            return terms.plan
        return self._plan_of(ids, self._on_all_rows(_Recipe(self._tables(ids, _FIXED))).booster)

    def _tables(self, ids: list[TermId], schedule: Schedule) -> list[BoostedTable]:
        terms, tables = self._terms, []
        for term in ids:
            own = schedule if len(term.columns) == 1 or not schedule.rate else _INTERACTION
            base = terms.log_odds(term) if terms.is_monotone(term) else 0.0
            tables.append(
                BoostedTable(terms.columns[term], own if term in terms.automatic else _FIXED, base)
            )
        return tables

    def _best(self, ids: list[TermId], search: InteractionSearch | None) -> _Trial:
        """No corrections, those of the plan's terms alone, or new interactions too."""
        tried = self._trials(_Recipe(self._tables(ids, _MAIN_EFFECT)))
        best = tried[0]
        if self._gains(tried[-1], best, *_TO_CORRECT):
            best = next(r for r in tried[1:] if not self._gains(tried[-1], r, *_TO_GO_ON))
        if search:
            joint = self._trials(_Recipe(self._tables(ids, _OVERLAPPING), search))[-1]
            if joint.n_sweeps > min(_GROWTH) and self._gains(joint, tried[-1], *_TO_INTERACT):
                best = joint
        return best

    def _search(self, most: int, with_triples: bool) -> InteractionSearch | None:
        terms = self._terms
        columns = [own[0] for term, own in terms.columns.items() if term.role == COLUMN]
        taken = [term.columns for term in terms.forms if term.role == INTERACTION]
        if len(columns) < 2 or most <= len(taken):
            return None
        return InteractionSearch(
            columns, taken, most - len(taken), with_triples, self._n_rows, len(terms.classes)
        )

    def _trials(self, recipe: _Recipe) -> list[_Trial]:
        """Of each number of sweeps, from 0 to the best for the held-out rows."""
        rows, fewest = self._validation, min(_GROWTH) + 1 if recipe.search else 1
        runs = [
            _Run(recipe, Booster(scores, rows.codes, rows.weights * ~is_held))
            for scores, is_held in zip(self._fold_scores, self._is_held, strict=True)
        ]
        is_long = len(rows.codes) * rows.n_classes >= _WORTH_THREADS
        ahead = self._on_all_rows(recipe) if is_long and len(runs) < thread_count() else None
        trials, totals = [], []
        for n_sweeps in range(_MOST_SWEEPS + 1):
            jobs = [partial(run.advance_to, n_sweeps) for run in runs]
            if ahead:  # a sweep behind, since the last that is tried is seldom kept
                jobs.append(partial(ahead.advance_to, n_sweeps - 1))
            in_parallel(call, jobs, JOB_CELLS * is_long)
            held = zip(runs, self._held, strict=True)
            losses = np.concatenate([run.booster.losses(own) for run, own in held])
            trials.append(_Trial(recipe, n_sweeps, losses, ahead))
            totals.append(float(self._held_weights @ losses))
            enough = min(_LAST_GAIN * math.sqrt(totals[0] * totals[-1]), _LAST_NATS)
            if n_sweeps >= fewest and totals[-2] - totals[-1] <= enough:
                break
        return trials[: int(np.argmin(totals)) + 1]

    def _on_all_rows(self, recipe: _Recipe) -> _Run:
        return _Run(recipe, Booster(self._scores, self._validation.codes, self._validation.weights))

    @cached_property
    def _scores(self) -> Floats:
        return self._terms.rescorer.scores()

    @cached_property
    def _fold_scores(self) -> Floats:
        return self._terms.rescorer.scores_without(self._left_out)

    def _gains(self, new: _Trial, old: _Trial, nats: float, share: float, errors: float) -> bool:
        weights, gains = self._held_weights, old.losses - new.losses
        gain = weights @ gains
        error = math.sqrt(weights @ (gains - gain / (weights.sum() or 1.0)) ** 2)
        return bool(gain > nats + share * (weights @ old.losses) + errors * error)

    def _plan_of(self, ids: list[TermId], booster: Booster) -> Plan:
        """The booster has a table for each of these terms, and then the new interactions."""
        terms, learned = self._terms, list(zip(booster.tables, booster.values(), strict=True))
        values = {term: own for term, (_, own) in zip(ids, learned, strict=False)}
        free = [term for term in ids if len(term.columns) == 1 and term in terms.automatic]
        parts = []
        for table, own in learned[len(ids) :]:
            owners = [TermId(COLUMN, (column.axis.column,)) for column in table.columns]
            movable = [term in free and not terms.is_monotone(term) for term in owners]
            flat = np.bincount(table.cells, booster.weights, math.prod(table.shape))
            counts = flat.reshape(table.shape).astype(np.float64)
            own, effects = purified(own, counts, movable)
            for axis, effect in effects.items():
                values[owners[axis]] += effect[table.columns[axis].sources]
            if np.vdot(counts, (own**2).sum(axis=-1)) < _LEAST_SQUARES:
                continue
            family = Interaction.on([column.axis for column in table.columns], 0.0)
            correction = as_correction(own, table.columns, terms.classes)
            parts.append(Part(family, tuple([t.columns[0] for t in owners]), correction=correction))
        shared = centred([values[term] for term in free], [terms.columns[term][0] for term in free])
        values.update(zip(free, shared, strict=True))
        found = {term: terms.correction(term, own) for term, own in values.items()}
        return replace(terms.plan, parts=(*with_corrections(terms.plan.parts, found), *parts))
