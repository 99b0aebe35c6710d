"""What each of the intrinsics is worth: the same work with it and without it, on one thread.

python benchmarks/intrinsics.py [GROUP ...]
"""

import types
from functools import partial
from unittest.mock import patch

import numba
import numpy as np
import workloads
from timing import compare, run

import ladybayes as lb
from ladybayes.data import memory
from ladybayes.scoring import curve_scores, dot_scores, products
from ladybayes.tallies import measuring, sums

jit = numba.njit(nogil=True, error_model="numpy", fastmath={"contract"}, _nrt=False)


def recompiled(kernel, **replacements):
    loop = kernel.py_func
    return jit(types.FunctionType(loop.__code__, loop.__globals__ | replacements))


def worth(name, work, owner, attribute, plain):
    def without():
        with patch.object(owner, attribute, plain):
            work()

    compare(name, work, without)


def fitted(model, X, y):
    model.n_jobs = 1
    return partial(model.fit(X, y).fit, X, y), partial(model.predict_proba, X)


def prefetch():
    unhinted = partial(recompiled, prefetch=jit(lambda array, offset: None))
    fit, score = fitted(lb.GaussianNB(), *workloads.numbers(1_000_000, 50, 5))
    worth("prefetch: Gaussian fit", fit, measuring, "_add_rows", unhinted(measuring._add_rows))
    plain = recompiled(curve_scores._add_curves, read_column=unhinted(memory.read_column))
    worth("prefetch: Gaussian predict_proba", score, curve_scores, "_add_curves", plain)
    fit, score = fitted(lb.MultinomialNB(), *workloads.documents(200_000, 50_000, 20))
    worth("prefetch: sparse fit", fit, sums, "_add_sparse", unhinted(sums._add_sparse))
    plain = unhinted(products.add_products)
    worth("prefetch: sparse predict_proba", score, dot_scores, "add_products", plain)


def load():
    """Without it, NumPy copies each block, and the kernel reads that."""
    X, y = workloads.numbers(1_000_000, 50, 5)

    def copying(stack, table):
        def add(rows, scores):
            for start in range(0, scores.shape[2], 1024):
                block = np.asfortranarray(X[rows][start : start + 1024])
                part = memory.aligned_zeros(1, scores.shape[1], len(block))
                stack.step(memory.Grid.of_matrix(block), 0, part)()
                scores[..., start : start + 1024] += part

        return add

    score = fitted(lb.GaussianNB(), X, y)[1]
    worth("load: Gaussian predict_proba", score, curve_scores.CurveStack, "reader", copying)


def vectors():
    @jit
    def plain(indptr, entries, values, table, scores):
        for row in range(len(indptr) - 1):
            for label in range(len(scores)):
                total = 0.0
                for at in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
                    place = np.uint64(entries[at] * len(scores) + label)
                    total += values[at - np.uint64(indptr[0])] * table[place]
                scores[label, row] += total

    for n_classes in 2, 5, 20:
        score = fitted(lb.MultinomialNB(), *workloads.documents(200_000, 50_000, n_classes))[1]
        name = f"vectors: sparse predict_proba, {n_classes} classes"
        worth(name, score, dot_scores, "add_products", plain)


if __name__ == "__main__":
    run(__doc__, [prefetch, load, vectors])
