"""A fitted model as JavaScript that needs nothing else."""

import json
from functools import cache
from pathlib import Path

from ladybayes.export.javascript.data import script_data
from ladybayes.scoring.model import ScoringModel

__all__ = ["scorer_script", "script_data", "to_javascript"]

_SOURCES = ["arrays.js", "cells.js", "tokens.js", "forms.js", "model.js"]


def to_javascript(model: ScoringModel) -> str:
    """An ES module that exports `predict(row)` and `classes`. It is all ASCII."""
    data = json.dumps(script_data(model), separators=(",", ":"), allow_nan=False)
    data = data.replace("<", "\\u003c")  # so that no name can end a <script> that holds the module
    return (
        "// A ladybayes model. predict(row) gives {prediction, probabilities, contributions}.\n\n"
        f"{scorer_script()}\n"
        f"export const {{ predict, classes }} = loadModel({data});\n"
    )


@cache
def scorer_script() -> str:
    """A script that defines only `loadModel`, a function of what `script_data` gives."""
    body = "\n".join((Path(__file__).parent / name).read_text("ascii") for name in _SOURCES)
    return f'const loadModel = (() => {{\n"use strict";\n\n{body}\nreturn loadModel;\n}})();\n'
