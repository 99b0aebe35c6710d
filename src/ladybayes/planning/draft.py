"""A plan in the making: its parts so far, and what was found about the columns."""

from collections import defaultdict

from ladybayes.data.schema import Kind
from ladybayes.families import IGNORE, Family
from ladybayes.model.findings import Finding, Ignored, IgnoredBecause, Notes
from ladybayes.model.plan import Part, Plan
from ladybayes.model.settings import Settings
from ladybayes.planning.assignment import Assignment, named_parts, schema_of
from ladybayes.planning.parts import gathered
from ladybayes.planning.sample import Sample
from ladybayes.planning.settings_checks import learns_weights, with_given_weights
from ladybayes.scoring.inputs import Inputs


class Draft:
    """It starts with what the user has named."""

    def __init__(self, settings: Settings, assignment: Assignment, sample: Sample) -> None:
        self.settings, self.assignment, self.sample = settings, assignment, sample
        self.parts: list[Part] = []
        self.findings: dict[str, list[Finding]] = defaultdict(list)
        self.about_rows: tuple[Finding, ...] = ()
        self.ignored: dict[str, Kind] = {}
        self.binary: frozenset[str] = frozenset()  # the columns of 0 and 1
        if isinstance(key := settings.groups, str) and key in sample.table.places:
            self.ignore(key, "group")
            rest = {
                family: tuple([n for n in own if n != key]) for family, own in assignment.items()
            }
            self.assignment = {family: own for family, own in rest.items() if own}
        for family, columns in self.assignment.items():
            if isinstance(family, Family):
                self.parts += named_parts(family, columns, sample)
        for name in self.assignment.get(IGNORE, ()):
            self.ignore(name, "asked")

    def ignore(self, column: str, reason: IgnoredBecause) -> None:
        self.ignored[column] = self.sample.table.kind(column)
        in_sample = reason not in ("asked", "group") and self.sample.is_partial
        self.findings[column].append(Ignored(reason, in_sample))

    def finished(self, is_planned: bool) -> Plan:
        table, settings = self.sample.table, self.settings
        parts = gathered(with_given_weights(self.parts, settings.weights, table.names))
        findings = {name: tuple(own) for name, own in self.findings.items() if own}
        learned = learns_weights(settings.weights)
        notes = Notes(findings, self.ignored, learned, about_rows=self.about_rows)
        inputs = Inputs(table.names, table.named, schema_of(parts, table), binary=self.binary)
        rows_seen = float(self.sample.class_counts.sum())
        return Plan(inputs, tuple(parts), {}, notes, rows_seen if is_planned else None)
