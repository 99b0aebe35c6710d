"""The data of the what-if form, which scores with the script of the JavaScript export.

A column that can be changed brings all its terms. The weakest columns, once the page is full, are
held fixed: their evidence is worked out here, for each row that the form starts from.
"""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
from jinja2.utils import htmlsafe_json_dumps

from ladybayes.data.schema import Kind
from ladybayes.data.table import Table
from ladybayes.data.tokens import tokenize
from ladybayes.display.decision import rule_sentences
from ladybayes.display.terms import is_text, title_of
from ladybayes.display.wording import paragraph, short, short_names
from ladybayes.export.javascript import script_data
from ladybayes.i18n import _
from ladybayes.model.description import DescribedTerm
from ladybayes.pages.report.fields import Field, field_for
from ladybayes.pages.report.study import Study
from ladybayes.scoring.axes import MISSING, UNSEEN, Levels
from ladybayes.scoring.forms import Dot, Form, Lookup
from ladybayes.scoring.inputs import Inputs
from ladybayes.scoring.scorer import evidence_in
from ladybayes.scoring.terms import COLUMN, Term

Json = dict[str, Any]

_MOST_FIELDS, _MOST_BYTES = 64, 2_000_000
_MOST_HELD_NUMBERS = 10_000  # each starting row has one for each class
_TEXTS_SHARE = 0.8  # of the bytes
_BYTES_A_NUMBER = 11  # in base 64


def form_data(study: Study, rows: dict[int, str]) -> Json | None:
    """The form starts from a typical row, which is made up, or from one of these named rows."""
    names = [_("a typical row"), *rows.values()][: _MOST_HELD_NUMBERS // len(study.class_names)]
    shown = study.model.read(study.tested[np.array([*rows][: len(names) - 1], np.int64)])
    builder = _FormBuilder(study, shown)
    editable, terms = builder.within_size_limit()
    if not editable or not names:
        return None
    listed = list(
        dict.fromkeys([*editable, *(name for term in terms for name in term.form.columns)])
    )
    listed = [name for name in listed if name in builder.fields]
    held = builder.held_evidence(terms, len(names))
    return {
        "model": builder.script_data(terms),
        "classes": study.class_names,
        "sides": short_names(study.model.class_names, 14),
        "isOwn": [term.id.role == COLUMN for term in terms],
        "fields": [
            builder.fields[name].control | {"isFixed": name not in editable} for name in listed
        ],
        "starts": [
            {
                "name": name,
                "values": [builder.fields[each].values[at] for each in listed],
                "held": held and held[at],
            }
            for at, name in enumerate(names)
        ],
        "unknown": [
            short(name) for name in study.active_columns if name in study.disclosure.withheld
        ],
        "rule": paragraph(rule_sentences(study.evaluation.decision, study.class_names)),
        "messages": _messages(),
    }


class _FormBuilder:
    def __init__(self, study: Study, shown: Table) -> None:
        self.study, self.shown, disclosure = study, shown, study.disclosure
        # A withheld column is unknown to the form, and so a table that needs it says nothing.
        self.terms = [
            term
            for term in study.drivers
            if disclosure.withheld.isdisjoint(term.columns)
            or (len(term.columns) > 1 and not isinstance(term.form, Lookup))
        ]
        self.terms_of = defaultdict(list)
        for term in self.terms:
            for name in (name for name in term.columns if name not in disclosure.withheld):
                self.terms_of[name].append(term)
        self.fields: dict[str, Field] = {
            name: field_for(name, study.table, shown, disclosure.nameable) for name in self.terms_of
        }

    def within_size_limit(self) -> tuple[list[str], list[Term]]:
        """The columns that can be changed, the strongest first, and their terms."""
        wanted = list(self.fields)[:_MOST_FIELDS]
        editable, terms = [], dict[Any, Term]()
        overhead = len(htmlsafe_json_dumps(self.script_data([])))
        room = _MOST_BYTES - 2 * overhead
        for name in wanted:
            new = [
                Term(term.id, short(title_of(term), 80), self._published(term, wanted))
                for term in self.terms_of[name]
                if term.id not in terms
            ]
            size = len(htmlsafe_json_dumps([self.script_data(new), self.fields[name]])) - overhead
            if size <= room:
                editable.append(name)
                terms |= {term.id: term for term in new}
                room -= size
        return editable, list(terms.values())

    def script_data(self, terms: list[Term]) -> Json:
        scoring = self.study.model.scoring
        schema = {name: scoring.inputs.schema[name] for term in terms for name in term.form.columns}
        return script_data(replace(scoring, inputs=Inputs(tuple(schema), True, schema)), terms)

    def held_evidence(self, scripted: list[Term], n_starts: int) -> list[list[float]] | None:
        """Each starting row's evidence from all that the script leaves out."""
        schema = self.study.model.inputs.schema

        def cell(name: str, text: str) -> object:
            return float(text or "nan") if schema[name] is Kind.NUMBER else text or None

        starts = self.study.model.read(
            [
                {name: cell(name, field.values[at]) for name, field in self.fields.items()}
                for at in range(n_starts)
            ]
        )
        whole, part = (
            sum(evidence_in(term.form, starts) for term in each) for each in (self.terms, scripted)
        )
        rest = np.asarray(whole - part)
        rest = (rest - rest.max(axis=1, keepdims=True)).round(10)
        return rest.tolist() if np.abs(rest).max() > 1e-8 else None

    def _published(self, term: DescribedTerm, wanted: list[str]) -> Form:
        """A term's form, without the names and the columns that the page leaves out."""
        form = term.form
        if isinstance(form, Lookup):
            return self._offered_cells(form)
        if isinstance(form, Dot) and form.vocabulary is not None:
            kept = self._published_tokens(form, term)
            tokens = tuple(form.vocabulary[at] for at in kept)
            return replace(form, vocabulary=tokens, table=form.table[kept])
        if isinstance(form, Dot) and len(form.columns) > len(wanted):
            kept = np.flatnonzero(np.isin(form.columns, wanted)).tolist()
            absent = None if form.absent is None else form.absent[kept]
            columns = tuple(form.columns[at] for at in kept)
            return replace(
                form, columns=columns, table=form.table[kept], absent=absent, offset=None
            )
        return form

    def _offered_cells(self, lookup: Lookup) -> Lookup:
        axes, table = list(lookup.axes), lookup.table
        for at, axis in enumerate(axes):
            if isinstance(axis, Levels):
                names = tuple(self.fields[axis.column].control["choices"])
                table = table.take([*map(axis.cell_of, names), MISSING, UNSEEN], axis=at)
                axes[at] = Levels(axis.column, names)
        return Lookup(tuple(axes), table)

    def _published_tokens(self, dot: Dot, term: DescribedTerm) -> list[int]:
        """Those of the rows shown, and then the commonest that may be named, while they fit."""
        assert dot.vocabulary is not None and term.counts is not None
        column, order = dot.columns[0], np.argsort(-term.counts.sum(axis=1), kind="stable")
        own = tokenize(self.shown.column(column).strings(), dot.tokenizer).vocabulary
        allowed = self.study.disclosure.nameable(column)
        tokens = [
            *own,
            *(token for token in map(dot.vocabulary.__getitem__, order) if token in allowed),
        ]
        room = _TEXTS_SHARE * _MOST_BYTES / sum(map(is_text, self.terms))
        kept = [
            dot.token_places[token] for token in dict.fromkeys(tokens) if token in dot.token_places
        ]
        return kept[: int(room / _BYTES_A_NUMBER / (dot.n_classes + 1))]


def _messages() -> dict[str, str]:
    """The script fills in the fields."""
    return {
        "missing": _("(missing)"),
        "unseen": _("(a value never seen)"),
        "slider": _("{name}, slider", name="{name}"),
        "together": _("these together"),
        "weaker": _("The other columns"),
        "fixed": _("held fixed"),
        "base": _("Before any evidence"),
        "side": _("for “{name}”", name="{name}"),
        "abstains": _("Too unsure to say"),
        "invalid": _("Correct the marked value"),
        "number": _("This is not a number. Write it like 1234.5, with no comma."),
        "count": _("A count cannot be negative."),
        "date": _("This is not a whole date."),
        "words": _(
            "This page leaves out rare words and pairs of words, so the model itself may answer "
            "differently."
        ),
    }
