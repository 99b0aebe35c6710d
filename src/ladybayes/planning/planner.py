"""Choosing a plan: each column's family, then the weights and the pairs."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

from ladybayes.data.names import class_name
from ladybayes.data.schema import Kind
from ladybayes.data.table import Names
from ladybayes.families import AUTO, IGNORE, Categorical, Family, Text
from ladybayes.families.multinomial import DotFamily
from ladybayes.families.smoothed import AutomaticFamily
from ladybayes.families.text import ALPHAS
from ladybayes.model.findings import Finding, Notes, Remark
from ladybayes.model.plan import Part, Plan
from ladybayes.model.settings import Settings
from ladybayes.planning import column_checks
from ladybayes.planning.assignment import Assignment, named_parts, schema_of
from ladybayes.planning.blas import one_blas_thread
from ladybayes.planning.family_selection import Chooser
from ladybayes.planning.held_out import HeldOut, Jury, as_single_rows, cross_fitted
from ladybayes.planning.pairs import Candidate, Pairing, disjoint
from ladybayes.planning.sample import Sample
from ladybayes.planning.settings_checks import learns_weights, wanted_pairs, with_given_weights
from ladybayes.planning.weights import Scales, Weighing
from ladybayes.scoring.inputs import Inputs


def needs_sample(settings: Settings, assignment: Assignment) -> bool:
    """Whether the plan depends on the rows, and not just on the columns' names and kinds."""
    return _weighs(settings) or any(
        family.needs_planning if isinstance(family, Family) else family == AUTO
        for family in assignment
    )


def make_plan(settings: Settings, assignment: Assignment, sample: Sample) -> Plan:
    """Choose a plan. Unless `needs_sample`, the sample may be any rows, however many."""
    is_planned = needs_sample(settings, assignment)
    draft = _Draft(settings, as_single_rows(sample) if is_planned else sample)
    for family, columns in assignment.items():
        if isinstance(family, Family):
            draft.parts += named_parts(family, columns, sample)
    for name in assignment.get(IGNORE, ()):
        draft.ignore(name, column_checks.ASKED)
    if AUTO in assignment:
        with one_blas_thread:
            draft.choose_families(assignment[AUTO])
    if _weighs(settings):
        with one_blas_thread:
            draft.weigh()
    return draft.finished(float(sample.class_counts.sum()) if is_planned else None)


def _weighs(settings: Settings) -> bool:
    return learns_weights(settings.weights) or bool(settings.pairs)


@dataclass
class _Draft:
    """A plan in the making."""

    settings: Settings
    sample: Sample
    parts: list[Part] = field(default_factory=list)
    offsets: dict[str, float] = field(default_factory=dict)
    notes: dict[str, list[Finding]] = field(default_factory=lambda: defaultdict(list))
    ignored: dict[str, Kind] = field(default_factory=dict)
    held_out: dict[Names, list[HeldOut]] = field(default_factory=dict)  # by a part's columns

    @cached_property
    def pairs(self) -> int | list[Names]:
        return wanted_pairs(self.settings.pairs, self.sample.table.names)

    @cached_property
    def jury(self) -> Jury:
        grouped = sum(len(part.columns) - part.n_terms for part in self.parts)
        n_columns = len(self.sample.table.names) - grouped
        n_pairs = len(self.pairs) if isinstance(self.pairs, list) else self.pairs
        return Jury.of(self.sample, n_columns, min(n_pairs, n_columns * (n_columns - 1) // 2))

    def ignore(self, column: str, reason: str) -> None:
        self.ignored[column] = self.sample.table.kind(column)
        self.notes[column].append(Remark(reason))

    def choose_families(self, columns: Names) -> None:
        table, alpha = self.sample.table, self.settings.alpha
        choices = Chooser(self.sample, self.jury, alpha).choose(
            [name for name in columns if table.kind(name) is not Kind.TEXT]
        )
        for name in columns:
            choice = choices.get(name)
            if choice is None:
                self._choose_text(name)
            elif isinstance(choice, str):
                self.ignore(name, choice + " (in the sample)" * self.sample.is_partial)
            elif alpha is not None and choice.family.kind is Kind.CATEGORY:
                self.parts.append(Part(Categorical(alpha), (name,)))
            else:
                self._add(choice.family, (name,))
                self.held_out[name,] = [choice.held_out]
                self.notes[name] += [Remark(n) if isinstance(n, str) else n for n in choice.notes]

    def weigh(self) -> None:
        """Learn the weights and offsets, and add pairs. Pairs need weights even to be chosen."""
        self._hold_out_the_rest()
        terms = [term for part in self.parts for term in self.held_out[part.columns]]
        if not terms:
            return
        scales = Scales(terms, self.jury)
        weighing = scales.weigh()
        found: list[Candidate] = []
        if self.pairs:
            found, weighing = self._find_pairs(scales, weighing)
        for each in found:
            self._add(each.family, each.columns)
        if learns_weights(self.settings.weights):
            self._take(weighing)

    def finished(self, rows_seen: float | None) -> Plan:
        table = self.sample.table
        for name, strength in self._strengths().items():
            self.notes[name] += column_checks.giveaway(strength, self.sample)
        parts = _gathered(with_given_weights(self.parts, self.settings.weights, table.names))
        findings = {name: tuple(own) for name, own in self.notes.items() if own}
        notes = Notes(findings, self.ignored, learns_weights(self.settings.weights))
        inputs = Inputs(table.names, table.named, schema_of(parts, table))
        return Plan(inputs, tuple(parts), self.offsets, notes, rows_seen)

    def _add(self, family: AutomaticFamily, columns: Names) -> None:
        self.parts.append(Part(replace(family, row_weight=self.sample.row_weight), columns))

    def _choose_text(self, column: str) -> None:
        alpha = self.settings.alpha
        if alpha is None and _weighs(self.settings):
            tried = {each: self._left_out(Part(Text(each), (column,))) for each in ALPHAS}
            losses = {each: Scales([tried[each]], self.jury).weigh().loss for each in ALPHAS}
            alpha = min(ALPHAS, key=lambda each: round(losses[each], 6))
            strength = 1 - (losses[alpha] + 1e-9) / (self.jury.prior_loss + 1e-9)
            if strength < 0.1 and column_checks.are_names(
                self.sample.table.categories(column), strength
            ):
                self.ignore(column, column_checks.IDENTIFIER)
                return
            self.held_out[column,] = [tried[alpha]]
        self.parts.append(Part(Text(ALPHAS[1] if alpha is None else alpha), (column,)))
        self.notes[column].append(Remark(column_checks.TEXT))

    def _left_out(self, part: Part) -> HeldOut:
        assert isinstance(part.family, DotFamily)
        evidence = part.family.left_out(part.columns, self.sample.table, self.sample.labels)
        return replace(HeldOut.by_row(evidence.T[self.jury.rows]), is_group=True)

    def _hold_out_the_rest(self) -> None:
        """Named families come with no held-out evidence."""
        for part in self.parts:
            if isinstance(part.family, DotFamily) and part.columns not in self.held_out:
                self.held_out[part.columns] = [self._left_out(part)]
        if rest := [part for part in self.parts if part.columns not in self.held_out]:
            table = self.sample.table
            plan = Plan(Inputs(table.names, table.named, schema_of(rest, table)), tuple(rest))
            terms = iter(cross_fitted(plan, self.sample, self.jury))
            self.held_out |= {part.columns: list(islice(terms, part.n_terms)) for part in rest}

    def _strengths(self) -> dict[str, float]:
        """Of the columns that are terms of their own, and have been held out."""
        return {
            name: term.strength
            for columns, terms in self.held_out.items()
            for name, term in zip(columns, terms, strict=False)
            if not term.is_group
        }

    def _find_pairs(self, scales: Scales, alone: Weighing) -> tuple[list[Candidate], Weighing]:
        strengths, schema = self._strengths(), schema_of(self.parts, self.sample.table)
        ranked = sorted(strengths, key=lambda name: (-round(strengths[name], 9), name))
        pairing = Pairing({name: schema[name] for name in ranked}, self.sample, self.jury)
        if isinstance(self.pairs, list):
            # A column that is constant today must not make a stream's first batch an error.
            idle = {
                name for name in self.ignored if self.notes[name] != [Remark(column_checks.ASKED)]
            }
            found = pairing.listed([pair for pair in self.pairs if idle.isdisjoint(pair)], alone)
            return found, scales.weigh([each.held_out for each in found], alone)
        found, weighing = pairing.search(self.pairs, scales, alone)
        return found if learns_weights(self.settings.weights) else disjoint(found), weighing

    def _take(self, weighing: Weighing) -> None:
        weights = iter([*weighing.columns.tolist(), *weighing.pairs.tolist()])
        self.parts = [replace(p, weights=tuple(islice(weights, p.n_terms))) for p in self.parts]
        classes = map(class_name, self.sample.labels.classes)
        self.offsets = dict(zip(classes, weighing.offsets.tolist(), strict=True))


def _gathered(parts: list[Part]) -> list[Part]:
    """Join the parts of each family that takes several columns at once, which is faster."""
    alike: dict[Family | int, list[Part]] = defaultdict(list)
    for at, part in enumerate(parts):
        alike[part.family if part.family.takes == "each" else at].append(part)
    return [own[0] if len(own) == 1 else _joined(own) for own in alike.values()]


def _joined(parts: list[Part]) -> Part:
    columns = tuple([name for part in parts for name in part.columns])
    weights = tuple([weight for part in parts for weight in part.weights or ()])
    return Part(parts[0].family, columns, weights or None)
