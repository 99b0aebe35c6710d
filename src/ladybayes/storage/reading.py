"""The model that a file's document describes."""

from functools import cached_property
from typing import Any

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.tokens import Tokenizer
from ladybayes.errors import ModelFileError
from ladybayes.i18n import _
from ladybayes.model.corrections import Correction
from ladybayes.model.description import DescribedTerm
from ladybayes.model.model import Model, Training
from ladybayes.model.plan import Part, Plan
from ladybayes.model.settings import Settings
from ladybayes.model.tallies import Tallies
from ladybayes.scoring.axes import Axis, Bins, Levels
from ladybayes.scoring.count_cells import AS_COUNTS
from ladybayes.scoring.decision import Decision
from ladybayes.scoring.forms import N_COEFFICIENTS, Curve, Dot, Form, Lookup
from ladybayes.scoring.inputs import Inputs
from ladybayes.scoring.model import ScoringModel
from ladybayes.scoring.quadratic import Quadratic
from ladybayes.scoring.support import SUPPORTS
from ladybayes.scoring.terms import Term, TermId, TermSet, split
from ladybayes.storage import schema
from ladybayes.storage.pool import PoolReader, require
from ladybayes.storage.values import restored_family, restored_value
from ladybayes.tallies.comoments import Comoments
from ladybayes.tallies.counts import Counts
from ladybayes.tallies.moments import Moments
from ladybayes.tallies.sums import Sums
from ladybayes.tallies.tally import Tally
from ladybayes.tallies.vocabulary import Vocabulary


class StoredModel(Model):
    """It scores and shows what the file holds. Its plan is built only when it is to learn more."""

    def __init__(self, document: schema.Document, numbers: Floats) -> None:
        scoring, metadata = document.scoring, document.metadata
        classes = restored_value(scoring.classes)
        require(classes.ndim == 1 and len(set(classes)) == len(classes), "a class is listed twice")
        self._state, self._reader = document.state, Reader(numbers, document.names, len(classes))
        reader = self._reader

        self.settings = Settings(**{k: restored_value(v) for k, v in metadata.settings.items()})
        self.notes, self.inputs = metadata.notes, reader.inputs(scoring.inputs)
        self.reference = metadata.reference
        class_counts = reader.counts(metadata.class_counts, len(classes))
        self.training = Training(classes, class_counts, metadata.unlabelled)
        self.term_set = reader.term_set(scoring)
        used = {column for form in self.term_set.forms for column in form.columns}
        require(used <= self.inputs.schema.keys(), "a term reads a column that has no kind")
        terms = zip(self.term_set.listed(self.inputs.names), metadata.terms, strict=True)
        self.terms = [reader.described(*pair) for pair in terms]
        self._tallies = [tuple(map(reader.tally, part.tallies)) for part in self._state.parts]
        if scoring.decision is not None:
            rule = reader.decision(scoring.decision)
            self.scoring = ScoringModel(self.inputs, classes, self.term_set, *rule)

    def __reduce__(self) -> str | tuple[Any, ...]:
        state = {name: own for name, own in vars(self).items() if name not in ("plan", "tallies")}
        return object.__new__, (StoredModel,), state

    @cached_property
    def plan(self) -> Plan:  # type: ignore[override]
        state = self._state
        try:
            parts = tuple(map(self._reader.part, state.parts))
            plan = Plan(
                self.inputs,
                parts,
                state.intercept,
                self.notes,
                state.rows_seen,
                state.minority_seen,
            )
            require(self.tallies.are_of(plan), "its tallies are not those that its plan makes")
        except (ValueError, LookupError) as error:
            message = _(
                "This model can score, but cannot learn more or be saved: {cause}.", cause=error
            )
            raise ModelFileError(message) from error
        return plan

    @cached_property
    def tallies(self) -> Tallies:  # type: ignore[override]
        classes, class_counts, unlabelled = self.training
        return Tallies(classes, class_counts, tuple(self._tallies), unlabelled)


class Reader(PoolReader):
    """Builds each of the document's structures, with arrays of the shapes that they must have."""

    def __init__(self, numbers: Floats, name_lists: list[tuple[str, ...]], n_classes: int) -> None:
        super().__init__(numbers, name_lists)
        self._n_classes = n_classes
        self._axes: dict[schema.Bins | schema.Levels, Axis] = {}  # terms share equal ones

    def inputs(self, stored: schema.Inputs) -> Inputs:
        names, kinds = (
            self.names(stored.names),
            zip(self.names(stored.used), stored.kinds, strict=True),
        )
        inputs = Inputs(
            names, stored.named, dict(kinds), stored.spellings, frozenset(stored.binary)
        )
        require(inputs.schema.keys() <= set(names), "it uses a column that it does not have")
        return inputs

    def term_set(self, scoring: schema.Scoring) -> TermSet:
        forms = [(self.form(stored.form), stored.role) for stored in scoring.terms]
        blocks = [(f, [TermId(role, one.columns) for one in split(f)]) for f, role in forms]
        return TermSet.of(blocks, self.array(scoring.intercept, self._n_classes))

    def decision(self, stored: schema.Decision) -> tuple[Floats, Decision]:
        n = self._n_classes
        priors, costs = self.counts(stored.priors, n), self.optional(stored.costs, n, n)
        require(abs(priors.sum() - 1) < 1e-6 and stored.positive < n, "its decision is unsound")
        return priors, Decision(stored.positive, stored.threshold, costs, stored.min_confidence)

    def form(self, stored: schema.Form) -> Form:
        if isinstance(stored, schema.Dot):
            return self._dot(stored)
        if isinstance(stored, schema.Quadratic):
            return self._quadratic(stored)
        return self._curve_or_lookup(stored)

    def described(self, term: Term, stored: schema.Description) -> DescribedTerm:
        form = term.form
        return DescribedTerm(
            *term,
            stored.family,
            stored.weight,
            stored.importance,
            {name: self.any_array(own, self._n_classes) for name, own in stored.parameters.items()},
            None if stored.density is None else self._curve_or_lookup(stored.density),
            self.counts(stored.counts or (0, 0), *form.table.shape)
            if isinstance(form, Lookup | Dot)
            else None,
            stored.mean,
            stored.deviation,
            stored.blank,
            stored.dropped,
        )

    def part(self, stored: schema.Part) -> Part:
        family, columns = restored_family(stored.family), self.names(stored.columns)
        n_terms, offsets, correction = Part(family, columns).n_terms, {}, None
        weights = stored.weights and tuple(self.counts(stored.weights, n_terms).tolist())
        if stored.offsets is not None:
            classes = self.names(stored.offsets[0])
            by_class = self.array(stored.offsets[1], len(classes), n_terms).tolist()
            offsets = dict(zip(classes, map(tuple, by_class), strict=True))
        if stored.correction is not None:
            classes, axes = (
                self.names(stored.correction.classes),
                self._axes_of(stored.correction.axes),
            )
            table = self.array(stored.correction.table, *_shape(axes), len(classes))
            directions = stored.correction.directions
            fits = len(directions) == len(axes) and len(classes) == 2
            require(fits or not directions, "a correction's directions do not fit it")
            correction = Correction(classes, axes, table, directions)
        return Part(family, columns, weights, offsets, correction)

    def tally(self, stored: schema.Tally) -> Tally:
        n = self._n_classes
        if isinstance(stored, schema.Counts):
            axes = self._axes_of(stored.axes)
            return Counts(axes, self.counts(stored.counts, *_shape(axes), n))
        if isinstance(stored, schema.Vocabulary):
            tokens = self.names(stored.tokens)
            totals, overall = (
                self.counts(stored.totals, len(tokens), n),
                self.counts(stored.overall, 2, n),
            )
            return Vocabulary(stored.column, tokens, totals, overall, stored.complete)
        columns = self.names(stored.columns)
        if isinstance(stored, schema.Comoments):
            cube = len(columns), len(columns), n
            sums = self.array(stored.mean, *cube), self.array(stored.products, *cube)
            return Comoments(columns, self.counts(stored.count, *cube), *sums)
        shape = len(columns), n
        if isinstance(stored, schema.Sums):
            gaps = None if stored.gaps is None else self.counts(stored.gaps, *shape)
            return Sums(columns, self.counts(stored.totals, *shape), gaps)
        return Moments(
            columns,
            self.counts(stored.count, *shape),
            self.array(stored.mean, *shape),
            self.counts(stored.deviation, *shape),
            self.array(stored.residue, *shape),
            self.counts(stored.error, *shape),
        )

    def _curve_or_lookup(self, stored: schema.Curve | schema.Lookup) -> Curve | Lookup:
        if isinstance(stored, schema.Lookup):
            axes = self._axes_of(stored.axes)
            return Lookup(axes, self.array(stored.table, *_shape(axes), self._n_classes))
        columns = self.names(stored.columns)
        width = len(columns)
        require(width, "a curve has no column")
        return Curve(
            columns,
            self.array(stored.coefficients, width, self._n_classes, N_COEFFICIENTS),
            self.array(stored.limits, width, 2),
            np.full(width, np.inf) if stored.floors is None else self.counts(stored.floors, width),
            SUPPORTS[stored.support],
            stored.on_log,
        )

    def _dot(self, stored: schema.Dot) -> Dot:
        columns = self.names(stored.columns)
        require(columns, "a group has no column")
        vocabulary = None if stored.tokens is None else self.names(stored.tokens.vocabulary)
        shape = len(columns if vocabulary is None else vocabulary), self._n_classes
        return Dot(
            stored.family,
            columns,
            self.array(stored.table, *shape),
            vocabulary,
            AS_COUNTS if stored.threshold is None else stored.threshold,
            self.optional(stored.absent, *shape),
            self.optional(stored.offset, self._n_classes),
            Tokenizer.WORDS_AND_PAIRS if stored.tokens is None else stored.tokens.tokenizer,
        )

    def _quadratic(self, stored: schema.Quadratic) -> Quadratic:
        columns, n = self.names(stored.columns), self._n_classes
        width, on_log = len(columns), np.array(stored.on_log, bool)
        require(0 < width == len(on_log), "a group has no column")
        limits, scales = self.array(stored.limits, width, 2), self.array(stored.scales, n, width)
        precisions = self.array(stored.precisions, n, width, width)
        logged = limits[on_log], scales, np.diagonal(precisions, axis1=1, axis2=2)
        require(all((each > 0).all() for each in logged), "a joint Gaussian is unsound")
        return Quadratic(
            columns,
            limits,
            on_log,
            self.array(stored.centres, n, width),
            scales,
            precisions,
            self.array(stored.log_roots, n),
            self.array(stored.offsets, n),
            stored.freedom,
            stored.weight,
            stored.weight_apart,
        )

    def _axes_of(self, stored: schema.Axes) -> tuple[Axis, ...]:
        for each in set(stored).difference(self._axes):
            if isinstance(each, schema.Bins):
                edges = self.array(each.edges, each.edges[1])
                self._axes[each] = Bins(each.column, tuple(edges.tolist()), each.part, each.known)
            else:
                require("" not in self.names(each.names), "a category has no name")
                self._axes[each] = Levels(each.column, self.names(each.names), each.closed)
        return tuple([self._axes[each] for each in stored])


def _shape(axes: tuple[Axis, ...]) -> list[int]:
    return [axis.n_cells for axis in axes]
