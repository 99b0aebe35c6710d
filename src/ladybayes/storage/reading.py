"""The structures that a file's document describes."""

from operator import le

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.tokens import Tokenizer
from ladybayes.families import Family
from ladybayes.model.corrections import Correction
from ladybayes.model.description import Description
from ladybayes.model.plan import Part
from ladybayes.scoring.axes import Axis, Bins, Levels
from ladybayes.scoring.decision import Decision
from ladybayes.scoring.forms import N_COEFFICIENTS, Curve, Dot, Form, Lookup
from ladybayes.scoring.inputs import Inputs
from ladybayes.scoring.quadratic import Quadratic
from ladybayes.scoring.support import SUPPORTS
from ladybayes.scoring.terms import TermId, TermSet
from ladybayes.storage import schema
from ladybayes.storage.pool import PoolReader, require
from ladybayes.storage.values import restored_family
from ladybayes.tallies.comoments import LARGEST_CELL, Comoments
from ladybayes.tallies.counts import Counts
from ladybayes.tallies.moments import Moments
from ladybayes.tallies.sums import Sums
from ladybayes.tallies.tally import Tally
from ladybayes.tallies.vocabulary import Vocabulary


class Reader(PoolReader):
    """Builds each of the document's structures, with arrays of the shapes that they must have."""

    def __init__(self, numbers: Floats, name_lists: list[tuple[str, ...]], n_classes: int) -> None:
        super().__init__(numbers, name_lists)
        self._n_classes = n_classes
        self._axes: dict[schema.Bins | schema.Levels, Axis] = {}  # terms share equal ones

    def inputs(self, stored: schema.Inputs) -> Inputs:
        names = self.names(stored.names)
        kinds = dict(zip(self.names(stored.used), stored.kinds, strict=True))
        require(kinds.keys() <= set(names), "it uses a column that it does not have")
        return Inputs(names, stored.named, kinds, stored.spellings, frozenset(stored.binary))

    def term_set(self, scoring: schema.Scoring) -> TermSet:
        blocks = []
        for stored in scoring.terms:
            form = self._form(stored.form)
            columns = zip(form.columns) if isinstance(form, Curve) else [form.columns]
            blocks.append((form, [TermId(stored.role, own) for own in columns]))
        return TermSet.of(blocks, self.array(scoring.intercept, self._n_classes))

    def decision(self, stored: schema.Decision) -> tuple[Floats, Decision]:
        n = self._n_classes
        priors, costs = self.counts(stored.priors, n), self.optional(stored.costs, n, n)
        require(abs(priors.sum() - 1) < 1e-6 and stored.positive < n, "its decision is unsound")
        return priors, Decision(stored.positive, stored.threshold, costs, stored.min_confidence)

    def description(self, stored: schema.Description, form: Form) -> Description:
        n_terms = len(form.columns) if isinstance(form, Curve) else 1
        density: Curve | Lookup | None = None
        if isinstance(stored.density, schema.Curve):
            density = self._curve(stored.density)
        elif stored.density and isinstance(form, Lookup):
            density = Lookup(form.axes, self.array(stored.density, *form.table.shape))
        fits = density.columns == form.columns if density else not isinstance(form, Curve)
        require(fits and len(stored.figures) == n_terms, "a description is not of its terms")
        shape = n_terms, self._n_classes
        parameters = {name: self.any_array(own, *shape) for name, own in stored.parameters.items()}
        counts = None
        if isinstance(form, Lookup | Dot):
            counts = self.counts(stored.counts or (0, 0), *form.table.shape)
        return Description(stored.family, stored.figures, parameters, density, counts)

    def parts(self, state: schema.State) -> tuple[Part, ...]:
        runs = [(restored_family(family), run) for family, run in state.parts]
        return tuple([self._part(family, stored) for family, run in runs for stored in run])

    def tallies(self, state: schema.State) -> tuple[tuple[Tally, ...], ...]:
        parts = (part for _, run in state.parts for part in run)
        return tuple([tuple(map(self._tally, part.tallies)) for part in parts])

    def _part(self, family: Family, stored: schema.Part) -> Part:
        columns = self.names(stored.columns)
        n_terms, offsets = Part(family, columns).n_terms, {}
        weights = stored.weights and tuple(self.counts(stored.weights, n_terms).tolist())
        if stored.offsets is not None:
            classes = self.names(stored.offsets[0])
            by_class = self.array(stored.offsets[1], len(classes), n_terms).tolist()
            offsets = dict(zip(classes, map(tuple, by_class), strict=True))
        correction = None if stored.correction is None else self._correction(stored.correction)
        return Part(family, columns, weights, offsets, correction)

    def _correction(self, stored: schema.Correction) -> Correction:
        classes, axes = self.names(stored.classes), self._axes_of(stored.axes)
        fits = len(stored.directions) == len(axes) and len(classes) == 2
        require(fits or not stored.directions, "a correction's directions do not fit it")
        table = self.array(stored.table, *_shape(axes), len(classes))
        return Correction(classes, axes, table, stored.directions)

    def _tally(self, stored: schema.Tally) -> Tally:
        n = self._n_classes
        if isinstance(stored, schema.Counts):
            axes = self._axes_of(stored.axes)
            return Counts(axes, self.counts(stored.counts, *_shape(axes), n))
        if isinstance(stored, schema.Vocabulary):
            tokens = self.names(stored.tokens)
            totals = self.counts(stored.totals, len(tokens), n)
            overall = self.counts(stored.overall, 2, n)
            return Vocabulary(stored.column, tokens, totals, overall, stored.complete)
        columns = self.names(stored.columns)
        if isinstance(stored, schema.Comoments):
            cube = len(columns), len(columns), n
            mean, products = self.array(stored.mean, *cube), self.array(stored.products, *cube)
            require((abs(mean) < 2 * LARGEST_CELL).all(), "a mean is larger than any cell can be")
            return Comoments(columns, self.counts(stored.count, *cube), mean, products)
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

    def _form(self, stored: schema.Form) -> Form:
        if isinstance(stored, schema.Lookup):
            axes = self._axes_of(stored.axes)
            return Lookup(axes, self.array(stored.table, *_shape(axes), self._n_classes))
        if isinstance(stored, schema.Curve):
            return self._curve(stored)
        return self._dot(stored) if isinstance(stored, schema.Dot) else self._quadratic(stored)

    def _curve(self, stored: schema.Curve) -> Curve:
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
            self.any_array(stored.threshold, 1).item(),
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
        return tuple([self._axes.get(each) or self._axis(each) for each in stored])

    def _axis(self, stored: schema.Bins | schema.Levels) -> Axis:
        if isinstance(stored, schema.Bins):
            edges = tuple(self.any_array(stored.edges, stored.edges[1]).tolist())
            require(all(map(le, (-np.inf, *edges), edges)), "bin edges are out of order")
            self._axes[stored] = Bins(stored.column, edges, stored.part, stored.known)
        else:
            require("" not in self.names(stored.names), "a category has no name")
            self._axes[stored] = Levels(stored.column, self.names(stored.names), stored.closed)
        return self._axes[stored]


def _shape(axes: tuple[Axis, ...]) -> list[int]:
    return [axis.n_cells for axis in axes]
