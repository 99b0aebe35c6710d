"""What `interactions="auto"` would gain, tried on a bounded number of rows."""

from dataclasses import replace

import numpy as np

from ladybayes.data.schema import Kind
from ladybayes.display.wording import percent
from ladybayes.fitting.driver import fit
from ladybayes.i18n import _
from ladybayes.pages.report.study import Study
from ladybayes.pages.significance import SURE, z_score

_MOST_ROWS, _MOST_CELLS = 15_000, 5_000_000  # trained on in all; rows x columns x classes
_FEWEST_ROWS = 100


def gain_from_interactions(study: Study) -> str:
    """Both models learn the same rows of the evaluation's splits, and are tested on the same."""
    settings, result = study.model.settings, study.evaluation
    width = sum(kind is not Kind.TEXT for kind in study.model.inputs.schema.values())
    is_automatic = study.model.notes.learned_weights and not settings.interactions
    if not is_automatic or width < 2 or not result.splits or result.labels is None:
        return ""
    room = min(_MOST_ROWS, _MOST_CELLS // (width * len(result.classes)))
    if min(room, len(study.table)) < max(_FEWEST_ROWS, 5 * len(result.classes)):
        return ""
    random, rows, rights, losses = np.random.default_rng(0), [], [], []
    for split in result.splits[: max(room // len(study.table), 1)]:
        train, test = (np.sort(random.permutation(each)[:room]) for each in split)
        table, labels, truth = study.tested[train], result.labels[train], result.labels.codes[test]
        chances = np.stack(
            [
                fit(each, table, labels).scoring.probabilities(study.tested[test])
                for each in (settings, replace(settings, interactions="auto", pairs=0))
            ]
        )
        rows.append(test)
        rights.append(chances.argmax(axis=2) == truth)
        losses.append(-np.log(chances[:, np.arange(len(test)), truth].clip(1e-6)))
    (plain, richer), right = np.hstack(losses), np.hstack(rights).mean(axis=1)
    if z_score(result, plain - richer, np.concatenate(rows)) < SURE:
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
