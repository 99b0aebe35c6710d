"""Choosing a plan: each column's family, the pairs, and the weights."""

from ladybayes.families import AUTO, IGNORE, Categorical, Family, Gaussian
from ladybayes.learning.assignment import Assignment, named_parts, schema_of
from ladybayes.learning.sampling import Sample
from ladybayes.model.plan import Part, Plan
from ladybayes.model.settings import Settings
from ladybayes.tables.schema import Kind


def needs_sample(settings: Settings, assignment: Assignment) -> bool:
    """Whether the plan depends on the rows, and not just on the columns' names and kinds."""
    learned = isinstance(settings.weights, str) or bool(settings.pairs)
    return learned or any(
        family.needs_planning if isinstance(family, Family) else family == AUTO
        for family in assignment
    )


def make_plan(settings: Settings, assignment: Assignment, sample: Sample) -> Plan:
    """Choose a plan. Unless `needs_sample`, the sample may be any rows, however many."""
    table = sample.table
    parts: list[Part] = []
    for family, columns in assignment.items():
        if isinstance(family, Family):
            parts += named_parts(family, columns, sample)
    for name in assignment.get(AUTO, ()):
        is_number = table.kind(name) in (Kind.NUMBER, Kind.DATE)
        parts.append(Part(Gaussian() if is_number else Categorical(1.0), (name,)))
    ignored = assignment.get(IGNORE, ())
    return Plan(
        table.names,
        table.named,
        schema_of(parts, table),
        tuple(parts),
        notes=dict.fromkeys(ignored, ("ignored, as asked",)),
        ignored={name: table.kind(name) for name in ignored},
        rows_seen=float(sample.class_counts.sum()) if needs_sample(settings, assignment) else None,
    )
