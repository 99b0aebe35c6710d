"""Choosing a plan: the groups, each column's family, then the weights and the pairs."""

from dataclasses import replace

import numpy as np

from ladybayes.data.names import class_name
from ladybayes.data.schema import Kind
from ladybayes.data.table import Names, Table
from ladybayes.families import AUTO, IGNORE, Categorical, Family
from ladybayes.families.smoothed import AutomaticFamily
from ladybayes.families.woe import WoE, WoEGroups
from ladybayes.model.findings import Finding, FreeText
from ladybayes.model.plan import Part, Plan
from ladybayes.model.settings import Settings
from ladybayes.planning import column_checks
from ladybayes.planning.assignment import Assignment, assign, cuts_woe, schema_of, with_woe_recut
from ladybayes.planning.binned_column import BinnedColumn
from ladybayes.planning.blas import one_blas_thread
from ladybayes.planning.category_selection import Choice
from ladybayes.planning.constants import TUNING
from ladybayes.planning.correctable import CorrectableTerms
from ladybayes.planning.corrections import Corrector
from ladybayes.planning.dates import calendar_terms, position_weights
from ladybayes.planning.draft import Draft
from ladybayes.planning.family_selection import FamilySelector
from ladybayes.planning.folds import into_folds
from ladybayes.planning.groups import Grouping
from ladybayes.planning.held_out import HeldOut, ValidationRows, cross_fit
from ladybayes.planning.identifiers import Identifier
from ladybayes.planning.interactions import wants_interactions
from ladybayes.planning.joint_gaussian import clearly_helps, joint_gaussian_part
from ladybayes.planning.monotone import require_ordered, wanted_directions
from ladybayes.planning.pairs import Candidate, PairSearch, disjoint
from ladybayes.planning.parts import weighted
from ladybayes.planning.sample import DETAILED, Sample, wants_detail
from ladybayes.planning.settings_checks import learns_weights, wanted_pairs
from ladybayes.planning.texts import plan_phrases, plan_text
from ladybayes.planning.weights import FittedWeights, WeightFitter
from ladybayes.planning.woe_held_out import hold_out_woe
from ladybayes.scoring.terms import COLUMN, TermId


def needs_sample(settings: Settings, header: Table) -> bool:
    """Whether the plan depends on the rows, and not just on the columns' names and kinds."""
    if _fits_weights(settings):  # which spares `assign` a pass over a sparse matrix
        return True
    assignment = assign(settings, header)
    return _validates(settings, assignment) or _has_unplanned(assignment)


def make_plan(settings: Settings, assignment: Assignment, sample: Sample) -> Plan:
    """Choose a plan. Unless `needs_sample`, the sample may be any rows, however many."""
    draft = Draft(settings, assignment, sample)
    if not _validates(settings, assignment):
        return draft.finished(is_planned=_has_unplanned(assignment))
    with one_blas_thread:
        planner = _Planner(draft)
        planner.choose_families(draft.assignment.get(AUTO, ()))
        planner.hold_out_named_families()
        if _fits_weights(settings):
            planner.fit_weights()
        planner.note_giveaways()
        return planner.corrected(draft.finished(is_planned=True))


def _has_unplanned(assignment: Assignment) -> bool:
    return any(isinstance(family, Family) and family.needs_planning for family in assignment)


def _fits_weights(settings: Settings) -> bool:
    return wants_interactions(settings) or learns_weights(settings.weights) or bool(settings.pairs)


def _validates(settings: Settings, assignment: Assignment) -> bool:
    is_chosen = AUTO in assignment or cuts_woe(assignment)
    return _fits_weights(settings) or is_chosen or settings.monotone is not None


class _Planner:
    """Makes a draft's choices on held-out rows."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self.settings, table = draft, draft.settings, draft.sample.table
        sample = draft.sample.read_as(schema_of(draft.parts, table))
        self.grouping = Grouping.of(sample, self.settings.groups, tuple(draft.ignored))
        draft.about_rows = self.grouping.groups.findings
        self.sample, self.folds = into_folds(sample, self.grouping)
        draft.binary = frozenset(
            n for n, own in self.sample.binned.columns.items() if own.is_binary
        )
        self.pairs = wanted_pairs(self.settings.pairs, table.names)
        self.directions = wanted_directions(self.settings, table, self.sample.labels.classes)
        if self.sample.row_weight != 1:
            draft.parts = with_woe_recut(draft.parts, draft.assignment, self.sample)
        if not (self.pairs or wants_interactions(self.settings)):
            # A woe term holds its own direction, with its special codes outside the order.
            for part in draft.parts:
                if isinstance(part.family, WoE):
                    self.directions.pop(part.columns[0], None)
        self.held_out: dict[TermId, HeldOut] = {}
        self.positions: list[TermId] = []  # of dates; the other terms are fitted without them

        n_terms = len(table.names) - sum(len(part.columns) - part.n_terms for part in draft.parts)
        n_pairs = len(self.pairs) if isinstance(self.pairs, list) else self.pairs
        all_terms = max(n_terms + min(n_pairs, n_terms * (n_terms - 1) // 2), 1)
        room = TUNING.most_evidence * (DETAILED if wants_detail(self.settings) else 1)
        most = room // (len(self.sample.labels.classes) * all_terms)
        self.validation = ValidationRows.of(self.sample, self.folds, n_terms, most)

    def choose_families(self, names: Names) -> None:
        draft, sample, identifiers = self.draft, self.sample, self.grouping.identifiers
        key, columns = self.grouping.key, []
        for name in names:
            column = sample.binned[name]
            if column.kind is not sample.table.kind(name):
                sample.table.numbers(name)  # raises, naming the cell that is no number
            if key and key.is_id and name == key.columns[0]:
                draft.ignore(name, "group")
            elif reason := column_checks.reason_to_ignore(column, identifiers.get(name)):
                draft.ignore(name, reason)
            else:
                columns.append(column)
        rows = sample, self.folds, self.validation
        selector = FamilySelector(*rows, self.settings.alpha, self.directions)
        choices = selector.choose([column for column in columns if column.kind is not Kind.TEXT])
        for column in columns:
            if column.kind is Kind.TEXT:
                self._add_text(column.name)
            elif as_text := plan_phrases(
                column, choices[column.name].held_out, self.settings, *rows
            ):
                self._add_unless_identifier(*as_text, FreeText())
            else:
                self._add_choice(column, choices[column.name])

    def hold_out_named_families(self) -> None:
        for part in self.draft.parts:
            if isinstance(part.family, WoE | WoEGroups):
                column = self.sample.binned[part.columns[0]]
                term = hold_out_woe(part.family, column, self.folds, self.validation)
                self.held_out[part.term_ids[0]] = term
        if named := [part for part in self.draft.parts if part.term_ids[0] not in self.held_out]:
            ids = [each for part in named for each in part.term_ids]
            evidence = cross_fit(named, self.sample, self.folds, self.validation)
            self.held_out.update(zip(ids, evidence, strict=True))

    def fit_weights(self) -> None:
        """Learn the weights and offsets, and add pairs. Pairs need weights even to be chosen."""
        draft = self.draft
        ids = [each for part in draft.parts for each in part.term_ids]
        if not ids:
            return
        nothing = HeldOut(0 * self.validation.codes, np.zeros((1, self.validation.n_classes)))
        terms = [nothing if each in self.positions else self.held_out[each] for each in ids]
        fitter = WeightFitter(terms, self.validation)
        fitted = fitter.fit()
        if wants_interactions(self.settings) and (joint := self._joint_gaussian()):
            wider = WeightFitter([*terms, joint[1]], self.validation)
            if clearly_helps((refitted := wider.fit()).loss, fitted.loss):
                self._add(*joint)
                fitter, fitted = wider, refitted
        if self.pairs:
            found, fitted = self._find_pairs(fitter, fitted)
            for pair in found:
                self._add(Part(pair.family, pair.columns), pair.held_out)
        if learns_weights(self.settings.weights):
            draft.parts = self._weighted(fitted)

    def corrected(self, plan: Plan) -> Plan:
        """The plan with its corrections, and any interactions that consist of one."""
        require_ordered(self.directions, plan)
        learns, interacts = learns_weights(self.settings.weights), wants_interactions(self.settings)
        has_automatic = any(isinstance(part.family, AutomaticFamily) for part in plan.parts)
        can_learn = len(self.validation.rows) > self.validation.n_classes
        if not (self.directions or interacts or (learns and has_automatic and can_learn)):
            return plan
        columns = tuple(dict.fromkeys([*self._ranked(dates=False), *self.directions]))
        rows = self.sample, self.folds, self.validation
        positions = [part for part in plan.parts if part.term_ids[0] in self.positions]
        plan = replace(plan, parts=tuple([part for part in plan.parts if part not in positions]))
        terms = CorrectableTerms(plan, columns, self.directions, *rows)
        most_pairs = 0 if isinstance(self.pairs, list) else self.pairs
        plan = Corrector(terms).corrected(learns, interacts, most_pairs)
        return replace(plan, parts=(*plan.parts, *positions))

    def note_giveaways(self) -> None:
        for (role, columns), term in self.held_out.items():
            if role == COLUMN:
                self.draft.findings[columns[0]] += column_checks.giveaway(
                    term.strength, self.sample
                )

    def _add(self, part: Part, held_out: HeldOut) -> None:
        if self.sample.row_weight != 1 and isinstance(part.family, AutomaticFamily):
            part = replace(part, family=replace(part.family, row_weight=self.sample.row_weight))
        self.draft.parts.append(part)
        self.held_out[part.term_ids[0]] = held_out

    def _add_unless_identifier(self, part: Part, held_out: HeldOut, *findings: Finding) -> None:
        (name,) = part.columns
        gain = held_out.strength * self.sample.labels.counts.sum()
        if name in self.grouping.identifiers and gain < TUNING.chance_gain:
            self.draft.ignore(name, "identifier")
        else:
            self._add(part, held_out)
            self.draft.findings[name] += findings

    def _add_text(self, name: str) -> None:
        planned = plan_text(name, self.settings, self.sample, self.folds, self.validation)
        if _fits_weights(self.settings):
            self._add_unless_identifier(*planned, FreeText())
        else:  # with no weight, even a telling text can score worse than the prior
            self._add(*planned)
            self.draft.findings[name].append(FreeText())

    def _add_choice(self, column: BinnedColumn, choice: Choice) -> None:
        names, alpha, held_out = (column.name,), self.settings.alpha, choice.held_out
        if alpha is not None and choice.family.kind is Kind.CATEGORY:
            if column.name in self.grouping.identifiers:
                self._add_unless_identifier(Part(Categorical(alpha), names), held_out)
            else:
                self.draft.parts.append(Part(Categorical(alpha), names))
            return
        if column.is_time and column.name not in self.directions:
            self.positions.append(TermId(COLUMN, names))
        zeros = column_checks.unmeasured_zeros(column, self.sample)
        self._add_unless_identifier(Part(choice.family, names), held_out, *choice.findings, *zeros)
        if column.kind is Kind.DATE and learns_weights(self.settings.weights):
            for family, term in calendar_terms(column, self.sample, self.validation):
                self._add(Part(family, names), term)

    def _ranked(self, dates: bool = True) -> list[str]:
        """The columns that are terms of their own, strongest first."""
        strengths = {
            columns[0]: term.strength
            for (role, columns), term in self.held_out.items()
            if role == COLUMN
            and not term.is_sum
            and (dates or (role, columns) not in self.positions)
        }
        return sorted(strengths, key=lambda name: (-round(strengths[name], 9), name))

    def _joint_gaussian(self) -> tuple[Part, HeldOut] | None:
        sample, automatic = self.sample, set(self.draft.assignment.get(AUTO, ()))
        schema, free = schema_of(self.draft.parts, sample.table), automatic - self.directions.keys()
        numbers = [name for name in self._ranked() if name in free and schema[name] is Kind.NUMBER]
        part = joint_gaussian_part(numbers, sample.table, sample.labels)
        if part is None:
            return None
        return part, cross_fit([part], sample, self.folds, self.validation)[0]

    def _find_pairs(
        self, fitter: WeightFitter, alone: FittedWeights
    ) -> tuple[list[Candidate], FittedWeights]:
        draft = self.draft
        columns = self._ranked(dates=isinstance(self.pairs, list))
        search = PairSearch(columns, self.sample, self.folds, self.validation)
        if isinstance(self.pairs, list):
            # A column that is constant today must not make a stream's first batch an error.
            unused = draft.ignored.keys() - draft.assignment.get(IGNORE, ())
            found = search.listed([pair for pair in self.pairs if unused.isdisjoint(pair)], alone)
            return found, fitter.fit([each.held_out for each in found], alone)
        found, fitted = search.best(self.pairs, fitter, alone)
        return found if learns_weights(self.settings.weights) else disjoint(found), fitted

    def _weighted(self, fitted: FittedWeights) -> list[Part]:
        parts, weights = self.draft.parts, np.concatenate([fitted.columns, fitted.extra])
        ids = [each for part in parts for each in part.term_ids]
        for at, (role, columns) in enumerate(ids):
            # No held-out row tests a named identifier, which would get the others' mean weight.
            if role == COLUMN and self.grouping.identifiers.get(columns[0]) is Identifier.CERTAIN:
                weights[at] *= self.held_out[ids[at]].table.any()
        strengths = np.array([self.held_out[each].strength for each in ids])
        places = sorted(map(ids.index, self.positions), key=lambda at: (-strengths[at], ids[at]))
        positions = [self.held_out[ids[at]] for at in places]
        weights[places] = [*position_weights(positions, fitted.probabilities, self.validation)]
        strengths[places] = 0.0  # the offsets were fitted without them
        classes = [*map(class_name, self.sample.labels.classes)]
        return weighted(parts, weights, strengths, fitted.offsets, classes)
