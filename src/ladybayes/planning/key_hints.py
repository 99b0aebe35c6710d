"""What a column's name and values suggest of it: an entity's key, an amount, or a predictor."""

import re

import numpy as np

from ladybayes.data.schema import Kind
from ladybayes.planning.binned_column import BinnedColumn

# The cells alone cannot always tell a customer from a shop, so a plain name settles it.
_ENTITY = re.compile(
    r"(?=.)(cust(omer)?|client|pat(ient)?|subj(ect)?|user|member|person|individual|participant"
    r"|respondent|account|acct|employee|student|household"
    r"|客户|用户|患者|病人|会员|员工|学生|账户|账|卡|学|工)?"
    r"(u?id|nr|no|num(ber)?|key|code|name|编号|号|姓名)?(?<!^code)(?<!^num)(?<!^number)"
)
_AMBIGUOUS = {"name", "subject", "key", "account"}  # these may hold words that predict the label
FULL_NAME = re.compile(r"(full.?)?name")  # of a person, if the groups are small and agree
SOME_ID = re.compile(r"((?i:[\W_]id)|[a-z]I[dD]|编号)$")  # such as loan_id or PolicyID
PART_OF_NAME = re.compile(r"((first|last|sur|given|family|nick|screen).?)?name|.*姓名")
_PREDICTOR = re.compile(
    r"zip|post(al|.?code)|shop|store|branch|city|town|county|district|region|product|item|sku|title"
    r"|categor|merchant|vendor|seller|school|hospital|campaign|邮编|邮政|店|城市|地区|商品|产品|职位"
)


def is_code(column: BinnedColumn) -> bool:
    """Whether it holds numbers, or names such as C1042 and addresses, and not plain words."""
    return all(re.search(r"\d|@", name) for name in column.names[:100])


def is_amount(column: BinnedColumn) -> bool:
    """Whether these numbers are fractions or round sums, and so cannot be codes."""
    return is_fraction(column) or (column.is_whole and not (column.values % 10).any())


def is_id(column: BinnedColumn) -> bool:
    """Whether its values only name the entity, unlike an income or a date of birth."""
    if column.is_whole and np.ptp(column.values) < 2 * column.n_values:
        return True
    return (
        column.kind is Kind.CATEGORY or names_an_entity(column) or bool(SOME_ID.search(column.name))
    )


def names_an_entity(column: BinnedColumn) -> bool:
    name = re.sub(r"[\W_]", "", column.name.lower())
    is_plain = name not in _AMBIGUOUS or (column.kind is not Kind.TEXT and is_code(column))
    return bool(_ENTITY.fullmatch(name)) and is_plain and not is_fraction(column)


def is_fraction(column: BinnedColumn) -> bool:
    return column.kind is Kind.NUMBER and not column.is_whole


def names_a_predictor(column: BinnedColumn) -> bool:
    return bool(_PREDICTOR.search(column.name.lower()))
