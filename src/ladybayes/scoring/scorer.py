"""Scoring a table with weighted terms, a block of rows at a time."""

from collections.abc import Callable, Sequence

import numpy as np

from ladybayes.arrays import Array, Codes, Floats
from ladybayes.data.memory import aligned_zeros
from ladybayes.data.table import FrameTable, MatrixTable, SparseTable, Table
from ladybayes.scoring.curve_scores import CurveStack
from ladybayes.scoring.dot_scores import DotStack
from ladybayes.scoring.forms import Curve, Dot, Form, Lookup
from ladybayes.scoring.lookup_scores import LookupStack
from ladybayes.scoring.quadratic import Quadratic
from ladybayes.scoring.quadratic_scores import QuadraticStack
from ladybayes.scoring.softmax import centre, find_likeliest, normalise
from ladybayes.threads import BLOCK_CELLS, LONG_COLUMN, in_parallel, shares, spans, thread_count

Stack = CurveStack | LookupStack | DotStack | QuadraticStack
Consumer = Callable[[slice, Floats], object]

_IN_PLACE = CurveStack | QuadraticStack  # these make no copy of a block's cells
_FEWEST_TEXTS = 1000  # that are worth a thread
_MOST_ROWS_CONVERTED = 1 << 18  # at once by one thread, as when strings become codes
_MOST_TEXT_BYTES = 1 << 22  # likewise, since each distinct token becomes a Python string


class Scorer:
    """score = base + the sum of the terms. `forms` are in a `TermSet`'s order.

    Only with `keep_constants` do scores hold the curves that are the same in all classes.
    """

    def __init__(self, base: Floats, forms: Sequence[Form], keep_constants: bool = False) -> None:
        self.base, self.forms, self.n_classes = base, forms, len(base)
        self.stacks: list[Stack] = []
        if curves := [form for form in forms if isinstance(form, Curve)]:
            self.stacks.append(CurveStack(curves, keep_constants))
        if lookups := [form for form in forms if isinstance(form, Lookup)]:
            self.stacks.append(LookupStack(lookups))
        dots = [DotStack(form) for form in forms if isinstance(form, Dot)]
        self.texts = [stack for stack in dots if stack.dot.vocabulary is not None]
        self.stacks += dots
        self.stacks += [QuadraticStack(form) for form in forms if isinstance(form, Quadratic)]
        self.n_terms = sum(stack.n_terms for stack in self.stacks)

    def probabilities(self, table: Table, log: bool = False) -> Floats:
        out = np.empty((len(table), self.n_classes))
        self._score(table, lambda rows, scores: normalise(scores[0], self.base, out[rows], log))
        return out

    def likeliest(self, table: Table) -> Codes:
        out = np.zeros(len(table), np.int32)
        self._score(table, lambda rows, scores: find_likeliest(scores[0], self.base, out[rows]))
        return out

    def chosen(self, table: Table, choose: Callable[[Floats], Array]) -> Codes:
        """The classes that `choose` picks from the probabilities, which are never all held."""
        out = np.empty(len(table), np.int32)

        def consume(rows: slice, scores: Floats) -> None:
            probabilities = np.empty(scores[0].shape[::-1])
            normalise(scores[0], self.base, probabilities)
            out[rows] = choose(probabilities)

        self._score(table, consume)
        return out

    def scores(self, table: Table) -> Floats:
        """The scores before they are normalised, as (rows, classes)."""
        out = np.empty((len(table), self.n_classes))

        def consume(rows: slice, scores: Floats) -> None:
            np.add(scores[0].T, self.base, out=out[rows])

        self._score(table, consume)
        return out

    def contributions(self, table: Table) -> Floats:
        """Each term, less its mean over the classes, as (terms, classes, rows)."""
        out = np.empty((len(table), self.n_terms, self.n_classes))
        if self.n_terms:
            self._score(table, lambda rows, scores: centre(scores, out[rows]), apart=True)
        return out.transpose(1, 2, 0)

    def _score(self, table: Table, consume: Consumer, apart: bool = False) -> None:
        """Hand `consume` each block's scores: (1, classes, rows), or a plane a term if `apart`."""
        n_planes = self.n_terms if apart else 1
        width = sum(stack.width for stack in self.stacks)
        if isinstance(table, SparseTable):
            width = min(width, table.matrix.nnz // max(len(table), 1) + 1)
        copied = width - sum(each.width for each in self.stacks if isinstance(each, _IN_PLACE))
        row_cells = max(copied // 2, n_planes * self.n_classes)
        # An odd multiple of 64, so that the classes' scores do not compete for one cache set.
        at_once = 64 * (max(BLOCK_CELLS // row_cells // 64, 2) | 1)
        planes: list[slice] = []
        for stack in self.stacks:
            start = planes[-1].stop if planes and apart else 0
            planes.append(slice(start, start + (stack.n_terms if apart else 1)))

        def readers(source: Table) -> list[Consumer]:
            found = [stack.reader(source) for stack in self.stacks]
            if table.observer:
                table.observer(self.forms, found, len(source))
            return [each.add for each in found]

        jobs = self._converting_jobs(table)
        shared = None if jobs else readers(table)

        def score(job: slice) -> None:
            adders, origin = (readers(table[job]), job.start) if shared is None else (shared, 0)
            for rows in spans(job.stop, at_once, job.start):
                scores = aligned_zeros(n_planes, self.n_classes, rows.stop - rows.start)
                for add, own in zip(adders, planes, strict=True):
                    add(slice(rows.start - origin, rows.stop - origin), scores[own])
                consume(rows, scores)

        in_parallel(score, jobs or shares(len(table), (width + 4) * (1 + self.n_classes // 4)))

    def _converting_jobs(self, table: Table) -> list[slice]:
        """A long frame's jobs each convert their own rows, so that nothing is copied whole."""
        if not isinstance(table, FrameTable):
            return []
        texts = [table.column(stack.columns[0]) for stack in self.texts]
        text_bytes = sum(text.strings().nbytes for text in texts)
        needed = max(len(table) // _MOST_ROWS_CONVERTED, text_bytes // _MOST_TEXT_BYTES) + 1
        worthwhile = len(table) // (_FEWEST_TEXTS if texts else LONG_COLUMN)
        threads = min(thread_count(), max(worthwhile, needed))
        n_jobs = -(-needed // threads) * threads
        return spans(len(table), len(table) // n_jobs + 1) if n_jobs > 1 else []


def evidence_in(form: Form, table: Table) -> Floats:
    """One term's evidence, as (rows, classes)."""
    return Scorer(np.zeros(form.n_classes), [form], keep_constants=True).scores(table)


def evidence_at(form: Form, values: Floats) -> Floats:
    """A one-column term's evidence for these numbers, as (values, classes)."""
    return evidence_in(form, MatrixTable(form.columns, values.reshape(-1, 1)))
