"""Models, odd rows, and the answers that every scorer must give.

No answer comes from today's code. Some were recorded by a release. The others are worked out here,
for models that are built by hand.
"""

import datetime as dt
import gzip
import json
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import special, stats

from ladybayes.data.schema import Kind
from ladybayes.data.tokens import Tokenizer
from ladybayes.scoring.axes import Bins, Levels
from ladybayes.scoring.decision import Decision
from ladybayes.scoring.forms import Dot, Lookup
from ladybayes.scoring.inputs import Inputs
from ladybayes.scoring.model import ScoringModel
from ladybayes.scoring.quadratic import Quadratic
from ladybayes.scoring.terms import COLUMN, INTERACTION, TermId, TermSet
from ladybayes.storage.file import load

RELEASED = Path(__file__).parents[1] / "released" / "format-1"
CLASSES, PRIORS = np.array(["a", "b", "c"]), np.array([0.5, 0.3, 0.2])


class Vector(NamedTuple):
    model: ScoringModel
    columns: dict  # of lists, which hold None, numbers or text
    probabilities: np.ndarray
    predictions: list

    @property
    def has_text(self):
        return Kind.TEXT in self.model.inputs.schema.values()


def released(path):
    record = json.loads(gzip.decompress(path.with_suffix(".json.gz").read_bytes()))
    model = load(path).scoring
    columns = dict(zip(model.inputs.names, record["rows"].values(), strict=True))
    return Vector(model, columns, np.array(record["probabilities"]), record["predictions"])


def built(schema, forms, role=None):
    """A model of these terms, over CLASSES and PRIORS."""
    ids = [
        TermId(role or (INTERACTION if form.columns[1:] else COLUMN), form.columns)
        for form in forms
    ]
    terms = TermSet(tuple(forms), tuple(ids), np.zeros(3))
    return ScoringModel(Inputs(tuple(schema), True, schema), CLASSES, terms, PRIORS, Decision(2))


def by_hand(model, columns, evidence):
    """`evidence` gives each class's log likelihood for one row's cells."""
    scores = [evidence(*row) for row in zip(*columns.values(), strict=True)] + np.log(PRIORS)
    predictions = CLASSES[scores.argmax(axis=1)].tolist()
    return Vector(model, columns, special.softmax(scores, axis=1), predictions)


def random_lookup(*axes):
    shape = [axis.n_cells for axis in axes]
    return Lookup(axes, np.random.default_rng(sum(shape)).normal(size=(*shape, 3)))


def calendar(part, first, last):
    edges = tuple(np.arange(first, last) + 0.5)
    lookup = random_lookup(Bins("when", edges, part))
    random = np.random.default_rng(0)
    seconds = [*random.integers(-2 * 10**10, 2 * 10**10, 200).tolist(), *range(-7200, 90000, 3600)]
    moments = [dt.datetime(1970, 1, 1) + dt.timedelta(seconds=each) for each in seconds]
    for year in (1900, 1969, 2000, 2023, 2024, 2100):
        starts = [dt.datetime(year, month, 1) for month in range(1, 13)]
        moments += starts + [start - dt.timedelta(seconds=1) for start in starts]

    def evidence(text):
        if text is None:
            return lookup.table[-2]
        moment = dt.datetime.fromisoformat(text)
        parts = {"weekday": moment.weekday(), "hour": moment.hour, "month": moment.month}
        return lookup.table[parts[part] - first]

    model = built({"when": Kind.DATE}, [lookup], part)
    return by_hand(model, {"when": [*map(str, moments), None]}, evidence)


def known_range():
    lookup = random_lookup(Bins("x", (0.0, 5.0), known=(-2.0, 9.5)))
    cell_of = {-2.0: 0, 0.0: 0, 1e-9: 1, 5.0: 1, 9.5: 2, None: 3}
    values = [*cell_of, -2.0000001, 9.5000001, 1e300, np.inf, -np.inf]
    model = built({"x": Kind.NUMBER}, [lookup])
    return by_hand(model, {"x": values}, lambda x: lookup.table[cell_of.get(x, 4)])


def known_dates():
    lookup = random_lookup(Bins("day", (10.0,), known=(1.0, 30.0)))
    cell_of = {"1970-01-02": 0, "1970-01-11": 0, "1970-01-12": 1, "1970-01-31": 1, None: 2}
    days = [*cell_of, "1970-01-01", "1970-01-31 00:00:01", "2090-01-01"]
    model = built({"day": Kind.DATE}, [lookup])
    return by_hand(model, {"day": days}, lambda day: lookup.table[cell_of.get(day, 3)])


def three_axes():
    axes = Bins("x", (0.0,)), Levels("shop", ("北", "南", "west")), Bins("z", (1.0, 2.0))
    triple, single = random_lookup(*axes), random_lookup(Bins("z", (1.5,)))
    x_cells = {-1.0: 0, 3.0: 1, None: 2, np.inf: 3}
    shop_cells = {"北": 0, "南": 1, "west": 2, None: 3, "east": 4}
    z_cells = {1.0: (0, 0), 1.5: (1, 0), 2.0: (1, 1), 7.0: (2, 1), None: (3, 2), -np.inf: (4, 3)}
    rows = [(x, shop, z) for x in x_cells for shop in shop_cells for z in z_cells]
    schema = {"x": Kind.NUMBER, "shop": Kind.CATEGORY, "z": Kind.NUMBER}

    def evidence(x, shop, z):
        together = triple.table[x_cells[x], shop_cells[shop], z_cells[z][0]]
        return together + single.table[z_cells[z][1]]

    columns = dict(zip(schema, map(list, zip(*rows, strict=True)), strict=True))
    return by_hand(built(schema, [triple, single]), columns, evidence)


def group_with_offset(threshold=np.nan):
    table, absent, (offset, _) = np.random.default_rng(0).normal(size=(3, 2, 3))
    counts = np.isnan(threshold)
    dot = Dot("group", ("u", "v"), table, None, threshold, None if counts else absent, offset)
    cells = [0.0, 0.5, 3.0, None, np.inf, -np.inf]

    def evidence(*row):
        known = [at for at, cell in enumerate(row) if cell is not None and np.isfinite(cell)]
        parts = [
            row[at] * table[at] if counts else (row[at] > threshold) * table[at] + absent[at]
            for at in known
        ]
        return sum(parts) + offset if known else np.zeros(3)

    columns = {"u": [u for u in cells for _ in cells], "v": cells * len(cells)}
    return by_hand(built(dict.fromkeys(columns, Kind.NUMBER), [dot], "group"), columns, evidence)


def text_with_offset():
    table = np.random.default_rng(0).normal(size=(4, 3)) * [[1], [1], [1], [0]]
    offset = np.array([0.7, 0.0, -0.4])
    dot = Dot("text", ("note",), table, ("rain", "cold rain", "下雨", "the"), offset=offset)
    # Each text's known tokens, and how many tokens it has. A root of 1, 4 or 16 is exact.
    tokens = {
        "Rain!": ([0], 1),
        "COLD rain, cold": ([0, 1], 4),
        "下雨下": ([2], 4),
        "the": ([], 1),
        "hail": ([], 1),
        "?!": ([], 1),
        None: ([], 1),
    }

    def evidence(text):
        known, n_tokens = tokens[text]
        return table[known].sum(axis=0) / n_tokens**0.5 + offset * bool(known)

    return by_hand(built({"note": Kind.TEXT}, [dot]), {"note": list(tokens)}, evidence)


def word_counts():
    table = np.random.default_rng(0).normal(size=(3, 3))
    dot = Dot("text", ("note",), table, ("rain", "cold", "雨"), tokenizer=Tokenizer.WORD_COUNTS)
    counts = {"Cold rain, cold RAIN, hail, rain": [3, 2, 0], "雨下雨": [0, 0, 2], None: [0, 0, 0]}
    model = built({"note": Kind.TEXT}, [dot])
    return by_hand(model, {"note": list(counts)}, lambda text: counts[text] @ table)


def joint(freedom):
    random = np.random.default_rng(0)
    centres, (offsets, _, _) = random.normal(size=(3, 4)), random.normal(size=(3, 3))
    covariances = np.array([np.cov(random.normal(size=(4, 9))) for _ in CLASSES])
    deviations = np.sqrt(np.diagonal(covariances, axis1=1, axis2=2))
    precisions = np.linalg.inv(covariances / deviations[:, :, None] / deviations[:, None, :])
    limits = np.array([[0.1, 9.0], [-3.0, 3.0], [-3.0, 3.0], [-1e6, 1e6]])
    form = Quadratic(
        tuple("wxyz"),
        limits,
        np.arange(4) == 0,
        centres,
        1 / deviations,
        precisions,
        np.linalg.slogdet(precisions)[1] / 2,
        offsets,
        freedom,
        weight=0.8,
        weight_apart=0.5,
    )

    def evidence(*row):
        cells = np.array(row, float)
        known = np.isfinite(cells)
        if not known.any():
            return np.zeros(3)
        u = cells.clip(*limits.T)
        u[0] = np.log(u[0])
        is_apart, logs = known.sum() < 3, []
        for centre, covariance in zip(centres, covariances, strict=True):
            shape = covariance[np.ix_(known, known)]
            shape = np.diag(np.diag(shape)) if is_apart else shape
            density = (
                partial(stats.multivariate_t, df=freedom) if freedom else stats.multivariate_normal
            )
            logs.append(density(centre[known], shape).logpdf(u[known]))
        return (0.5 if is_apart else 0.8) * np.array(logs) + offsets * known.mean()

    cells = random.normal(size=(4, 150)).astype(object)
    is_odd = random.random(cells.shape) < np.linspace(0, 0.9, 150)
    cells[is_odd] = random.choice([None, None, np.inf, -np.inf, 0.0, 20.0, 1e-300], is_odd.sum())
    columns = dict(zip(form.columns, cells.tolist(), strict=True))
    return by_hand(built(dict.fromkeys(columns, Kind.NUMBER), [form], "joint"), columns, evidence)


def spelled(names, cell_of):
    """`cell_of` gives each text's place among the names; -2 is blank, and -1 unseen."""
    lookup = random_lookup(Levels("x", names))
    model = built({"x": Kind.CATEGORY}, [lookup])
    return by_hand(model, {"x": list(cell_of)}, lambda text: lookup.table[cell_of[text]])


def silent_categories():
    """Quillon is scored as unseen in both tables, and Tamsin and tamsin each in only one."""
    names = ("north", "Quillon", "Tamsin", "tamsin")
    who = Levels("who", names)
    single, pair = random_lookup(who), random_lookup(Bins("x", ()), who)
    single.table[[1, 2]], pair.table[:, [1, 3]] = single.table[-1], pair.table[:, [-1]]

    def evidence(name, x):
        cell = names.index(name) if name in names else -1
        return single.table[cell] + pair.table[0, cell]

    model = built({"who": Kind.CATEGORY, "x": Kind.NUMBER}, [single, pair])
    return by_hand(model, {"who": [*names, "TAMSIN"], "x": [0.0] * 5}, evidence)


SPELLINGS = {
    "letter-case": (
        ("Private", "a", "A", "État", "Москва", "ΟΔΟΣ", "self-emp"),
        {"PRIVATE": 0, "private": 0, " Private ": 0, "a": 1, "A": 2, "ÉTAT": 3, "état": 3}
        | {"МОСКВА": 4, "οδος": 5, "ΟΔΟΣ": 5, "Self-Emp": 6, "etat": -1, "NA": -1, " ": -2},
    ),
    "unicode": (
        ("café", "New York", "한국", "Ω", "Việt"),
        {"cafe\u0301": 0, "CAFE\u0301": 0, "New\xa0York": 1, "\u1112\u1161\u11ab국": 2}
        | {"\u2126": 3, "Vie\u0302\u0323t": 4, "Viê\u0323t": 4, "cafe": -1, "": -2, None: -2},
    ),
    "white-space": (
        ("a", "a b c", "山田\u3000太郎"),
        {f"{space}a{space}{space}": 0 for space in "\t\n\v\x1f\x85\xa0\u2003\u2028\u202f\u3000"}
        | {"a\r\n ": 0, "a\xa0b\xa0c\xa0": 1, "a\tb c": -1, "a  b c": -1, "a\u200b": -1}
        | {"山田\u3000太郎": 2, " 山田\u3000太郎": 2, "山田 太郎": -1, "\u3000\t": -2},
    ),
    "codes": (
        ("01234", "3.1", "3.10", "7", "07", "-2", "1e-07"),
        {"1234": 0, "1234.0": 0, "3.1": 1, "3.10": 2, "3.100": -1, "7.0": 3, "07": 4, "007": -1}
        | {"-2.00": 5, "1.0E-7": 6, "1234.": -1, "+1234": -1, "1e999": -1, "NA": -2, "?": -2},
    ),
    "yes-no": (("no", "yes"), {"true": 1, "FALSE": 0, "1": 1, "0.0": 0, "Yes": 1, "2": -1}),
    "zero-one": (("0", "1"), {"true": 1, "False": 0, "yes": 1, "NO": 0, "1.0": 1, "maybe": -1}),
}


def no_terms():
    model = built({"x": Kind.NUMBER}, [])
    return by_hand(model, {"x": [1.0, None]}, lambda x: np.zeros(3))


_MAKERS = {
    **{path.stem: partial(released, path) for path in sorted(RELEASED.glob("*.lbm"))},
    "weekday": partial(calendar, "weekday", 0, 6),
    "hour": partial(calendar, "hour", 0, 23),
    "month": partial(calendar, "month", 1, 12),
    "known-range": known_range,
    "known-dates": known_dates,
    "three-axes": three_axes,
    "counts-with-offset": group_with_offset,
    "presences-with-offset": partial(group_with_offset, 0.5),
    "text-with-offset": text_with_offset,
    "word-counts": word_counts,
    "joint-normal": partial(joint, None),
    "joint-student": partial(joint, 5.0),
    **{name: partial(spelled, *each) for name, each in SPELLINGS.items()},
    "silent-categories": silent_categories,
    "no-terms": no_terms,
}
NAMES = list(_MAKERS)


@cache
def vector_named(name):
    return _MAKERS[name]()
