"""Finding the key: the column that tells which rows are of one entity, such as a customer.

Rows that share a key agree on the label, and on the entity's other attributes, far beyond chance.
Agreement is measured by Cohen's kappa over pairs of such rows.
"""

import re
from typing import NamedTuple

import numpy as np

from ladybayes.arrays import Array, Integers
from ladybayes.data.schema import Kind
from ladybayes.model.findings import GroupedBy
from ladybayes.planning.binned import BinnedColumn
from ladybayes.planning.constants import TUNING
from ladybayes.planning.copies import DistinctRows
from ladybayes.planning.sample import Sample

# The cells alone cannot always tell a customer from a shop, so a plain name settles it.
_ENTITY = re.compile(
    r"(?=.)(cust(omer)?|client|pat(ient)?|subj(ect)?|user|member|person|individual|participant"
    r"|respondent|account|employee|student|household|客户|用户|患者|病人|会员|员工|学生|账户)?"
    r"(u?id|nr|no|num(ber)?|key|code|name|编号|号|姓名)?(?<!^code)(?<!^num)(?<!^number)"
)
_PREDICTOR = re.compile(
    r"zip|post(al|code)|shop|store|branch|city|town|county|district|region|product|item|sku|title"
    r"|categor|邮编|邮政|店|城市|地区|商品|产品|职位"
)
_MOST_PAIRS, _MOST_CANDIDATES = 4_000, 8


class _Pairs(NamedTuple):
    """Pairs of rows, each as (2, pairs): with the same value, and with neighbouring values."""

    same: Integers
    neighbours: Integers


def search_key(sample: Sample, distinct: DistinctRows) -> GroupedBy | None:
    """The best key, if any. The sample may be a random share of the rows."""
    rows, codes = distinct.firsts, sample.labels.codes
    candidates = []
    for column in sample.binned.columns.values():
        if _repeats_as_a_key(column, rows, sample.share) and not _is_named(column, _PREDICTOR):
            rows = rows[distinct.ranks[rows].argsort()] if rows is distinct.firsts else rows
            pairs = _pairs(column, rows)
            kappa = _kappa(codes, pairs.same, _random_pairs(rows))
            if _is_named(column, _ENTITY) or kappa >= TUNING.label_kappa:
                candidates.append((_is_named(column, _ENTITY), kappa, column.name, pairs))
    candidates.sort(key=lambda each: each[:3], reverse=True)
    keys = [
        sample.binned[name]
        for *_, name, pairs in candidates[:_MOST_CANDIDATES]
        if _marks_entities(sample.binned[name], pairs, rows, sample)
    ]
    if not keys:
        return None
    best = max(keys, key=lambda key: (_is_named(key, _ENTITY), _is_id(key), -key.n_values))
    return GroupedBy((best.name,), is_id=_is_id(best))


def _repeats_as_a_key(column: BinnedColumn, rows: Integers, share: float) -> bool:
    if not TUNING.fewest_groups <= column.n_values <= len(rows) - TUNING.fewest_groups:
        return False
    counts = np.bincount(column.cells[rows], minlength=column.n_values)[: column.n_values]
    repeated = counts[counts > 1]
    return bool(
        len(repeated) >= TUNING.fewest_groups
        and repeated.sum() >= TUNING.least_repeated * share * len(rows)
        and repeated.max() <= TUNING.largest_group * len(rows)
    )


def _marks_entities(column: BinnedColumn, pairs: _Pairs, rows: Integers, sample: Sample) -> bool:
    codes, is_number = sample.labels.codes, not column.names
    # A measurement that merely predicts the label agrees with its neighbouring values too.
    chance = _random_pairs(rows)
    baseline = pairs.neighbours if is_number else chance
    constant = _kappa(sample.binned.cells, pairs.same, baseline) >= TUNING.constant_kappa
    n_attributes = int(constant.sum()) - 1
    label, label_alone = (_kappa(codes, pairs.same, each) for each in (chance, baseline))
    if _is_named(column, _ENTITY):
        return bool(label > 0 or n_attributes > 0)

    counts = np.bincount(column.cells[rows])[: column.n_values]
    if 1 + counts @ (counts - 1) / counts.sum() / sample.share > TUNING.most_rows_each:
        return False
    if n_attributes >= 2:
        return bool(label_alone >= TUNING.label_kappa or _is_id(column))
    if is_number and column.kind is Kind.NUMBER and not column.is_whole:
        return bool(label_alone >= TUNING.label_kappa)
    # Words that decide the label, such as job titles, are what a model should learn.
    is_code = is_number or all(re.search(r"\d|@", name) for name in column.names[:100])
    return bool(is_code and label_alone >= TUNING.constant_kappa)


def _is_id(column: BinnedColumn) -> bool:
    """Whether its values only name the entity, unlike an income or a date of birth."""
    if column.is_whole and np.ptp(column.values) < 2 * column.n_values:
        return True
    return column.kind is Kind.CATEGORY or _is_named(column, _ENTITY)


def _is_named(column: BinnedColumn, pattern: re.Pattern[str]) -> bool:
    name = re.sub(r"[\W_]", "", column.name.lower())
    return bool(pattern.fullmatch(name) if pattern is _ENTITY else pattern.search(name))


def _pairs(column: BinnedColumn, rows: Integers) -> _Pairs:
    rows = rows[column.is_filled[rows]]
    rows = rows[column.cells[rows].argsort(kind="stable")]
    pairs = np.array([rows[:-1], rows[1:]])
    is_same = column.cells[pairs[0]] == column.cells[pairs[1]]
    return _Pairs(_thinned(pairs[:, is_same]), _thinned(pairs[:, ~is_same]))


def _random_pairs(rows: Integers) -> Integers:
    """The rows are in the order of their hashes."""
    return _thinned(np.array([rows[:-1], rows[1:]]))


def _thinned(pairs: Integers) -> Integers:
    return pairs[:, :: pairs.shape[1] // _MOST_PAIRS + 1]


def _kappa(cells: Array, pairs: Integers, baseline: Integers) -> Array:
    """(agreement - chance) / (1 - chance) along the last axis, or 0 where it is not significant."""
    agreed, chance = ((cells[..., a] == cells[..., b]).mean(axis=-1) for a, b in (pairs, baseline))
    sizes = pairs.shape[1], baseline.shape[1]
    pooled = (agreed * sizes[0] + chance * sizes[1]) / sum(sizes)
    error = np.sqrt(pooled * (1 - pooled) * (1 / sizes[0] + 1 / sizes[1]))
    is_significant = agreed - chance > TUNING.significant * error
    return np.where(is_significant, (agreed - chance) / np.maximum(1 - chance, 1e-9), 0.0)
