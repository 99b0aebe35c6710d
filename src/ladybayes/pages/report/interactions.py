"""What `interactions="auto"` would gain, tried on a bounded number of rows."""

from dataclasses import replace

import numpy as np

from ladybayes.arrays import Codes, Floats, Integers
from ladybayes.data.labels import Labels
from ladybayes.data.schema import Kind
from ladybayes.display.wording import percent
from ladybayes.fitting.driver import fit
from ladybayes.i18n import _
from ladybayes.pages.report.study import Study
from ladybayes.pages.significance import SIGNIFICANT, z_score

_MOST_ROWS, _MOST_CELLS = 15_000, 5_000_000  # trained on in all; rows x columns x classes
_FEWEST_ROWS, _ROWS_A_CLASS, _ROWS_A_COLUMN = 100, 5, 3  # with fewer, a trial can find nothing


def gain_from_interactions(study: Study) -> str:
    """A sentence, or none where a trial makes no sense."""
    settings, result = study.model.settings, study.evaluation
    width = sum(kind is not Kind.TEXT for kind in study.model.inputs.schema.values())
    is_automatic = study.model.notes.learned_weights and not settings.interactions
    if not is_automatic or width < 2 or not result.splits or result.labels is None:
        return ""
    most_rows = min(_MOST_ROWS, _MOST_CELLS // (width * len(result.classes)))
    needed = max(_FEWEST_ROWS, _ROWS_A_CLASS * len(result.classes), _ROWS_A_COLUMN * width)
    if min(most_rows, len(study.table)) < needed:
        return ""
    rows, truth, probabilities = _trial(study, result.labels, most_rows)
    right = (probabilities.argmax(axis=2) == truth).mean(axis=1)
    plain, richer = -np.log(probabilities[:, np.arange(len(rows)), truth].clip(1e-6))
    if z_score(result, plain - richer, rows) < SIGNIFICANT:
        return _(
            "Letting columns act together (--interactions auto) brought no clear gain in a trial."
        )
    return _(
        "Letting columns act together (--interactions auto) helps: in a trial it took the share "
        "of right answers from {before} to {after}, and cut the log loss by {cut}.",
        before=percent(right[0], 1),
        after=percent(right[1], 1),
        cut=percent(1 - richer.mean() / plain.mean()),
    )


def _trial(study: Study, labels: Labels, most_rows: int) -> tuple[Integers, Codes, Floats]:
    """Test rows, their classes, and their probabilities without and with interactions.

    Both models learn the same rows of the evaluation's splits, and are tested on the same.
    """
    plain, table, random = study.model.settings, study.tested, np.random.default_rng(0)
    both, tests, probabilities = (plain, replace(plain, interactions="auto", pairs=0)), [], []
    for split in study.evaluation.splits[: max(most_rows // len(table), 1)]:
        train, test = (np.sort(random.permutation(rows)[:most_rows]) for rows in split)
        learned, tested = (table[train], labels[train]), table[test]
        tests.append(test)
        probabilities.append([fit(each, *learned).scoring.probabilities(tested) for each in both])
    rows = np.concatenate(tests)
    return rows, labels.codes[rows], np.concatenate(probabilities, axis=1)
