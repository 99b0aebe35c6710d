"""Has skl2onnx convert the drop-in classes, by its own converter for scikit-learn's."""

# mypy: disable-error-code="import-untyped"

import copy
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from ladybayes.errors import DataError
from ladybayes.i18n import _
from ladybayes.scoring.axes import Levels, numerals
from ladybayes.scoring.forms import Lookup
from ladybayes.scoring.model import ScoringModel

_OPTIONS = {
    "zipmap": [True, False, "columns"],
    "output_class_labels": [False, True],
    "nocl": [True, False],
}


def register_with_skl2onnx(*classes: type) -> None:
    """Now if skl2onnx is imported, and else when it is. It has no other way to find a converter."""
    if sys.modules.get("skl2onnx"):
        _register(classes)
    else:
        sys.meta_path.insert(0, _AfterImport("skl2onnx", partial(_register, classes)))


@dataclass(frozen=True)
class _AfterImport:
    """A finder that leaves every other import alone."""

    package: str
    then: Callable[[], None]

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        spec: Any = PathFinder.find_spec(name, path) if name == self.package else None
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_continue(module: ModuleType) -> None:
            execute(module)
            self.then()

        spec.loader.exec_module = execute_and_continue
        found: ModuleSpec = spec
        return found


def _register(classes: Sequence[type]) -> None:
    from skl2onnx import update_registered_converter
    from skl2onnx.common.shape_calculator import calculate_linear_classifier_output_shapes as shapes

    for each in classes:
        alias = f"Ladybayes{each.__name__}"
        update_registered_converter(each, alias, shapes, _convert, options=_OPTIONS)


def _convert(scope: Any, operator: Any, container: Any) -> None:
    """The converter goes by the operator's type, and reads fitted attributes that we have too."""
    from skl2onnx.operator_converters.naive_bayes import convert_sklearn_naive_bayes

    model, name = operator.raw_operator, type(operator.raw_operator).__name__
    if name == "CategoricalNB":
        _require_codes(model.model_.scoring)
    if name == "ComplementNB" and model.class_prior is not None:
        name = "MultinomialNB"  # the same sum, but with the prior, which scikit-learn leaves out
    stand_in = copy.copy(operator)
    stand_in.type = f"Sklearn{name}"
    convert_sklearn_naive_bayes(scope, stand_in, container)


def _require_codes(model: ScoringModel) -> None:
    for axis in (
        axis for form in model.term_set.forms if isinstance(form, Lookup) for axis in form.axes
    ):
        if isinstance(axis, Levels) and axis.names != numerals(len(axis.names)):
            raise DataError(
                _(
                    "skl2onnx takes only categories that are numbered from 0, and column "
                    "{name!r} has others. Encode them with OrdinalEncoder.",
                    name=axis.column,
                )
            )
