"""How likely each class is before any column is seen."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ladybayes.arrays import Array, Floats
from ladybayes.data.names import class_name
from ladybayes.errors import SettingError, listing
from ladybayes.i18n import _

UNIFORM = "uniform"

_ROUNDING = 0.011  # so that 0.33 three times is taken as meant


def class_priors(priors: Any, classes: Array, counts: Floats) -> Floats:
    """Resolve None, UNIFORM, a list in the classes' order, or a dict by class."""
    if priors is None:
        return counts / float(counts.sum())
    if isinstance(priors, str) and priors == UNIFORM:
        return np.full(len(classes), 1 / len(classes))
    by_class = isinstance(priors, Mapping)
    try:
        shares = np.array(list(priors.values()) if by_class else priors, np.float64)
    except (TypeError, ValueError):
        raise SettingError(
            _(
                "priors must be 'uniform', a list of numbers or a dict by class, not {given!r}.",
                given=priors,
            )
        ) from None
    if not by_class and shares.shape != classes.shape:
        raise SettingError(
            _(
                "Number of priors must match number of classes: there are {n} priors for "
                "{classes}.",
                n=shares.size,
                classes=listing(classes),
            )
        )
    if not (shares >= 0).all():
        raise SettingError(_("Priors must be non-negative."))
    if not abs(shares.sum() - 1) <= _ROUNDING:
        raise SettingError(
            _("The sum of the priors should be 1, not {total:g}.", total=shares.sum())
        )
    if by_class:
        shares = _in_order(dict(zip(map(class_name, priors), shares, strict=True)), classes)
    return shares / float(shares.sum())


def require_enough_priors(priors: Any, classes: Array) -> None:
    """Refuse a class that has no prior. A prior may still be waiting for its class."""
    if (
        priors is not None
        and len(classes)
        and (isinstance(priors, Mapping) or np.size(priors) <= len(classes))
    ):
        class_priors(priors, classes, np.ones(len(classes)))


def log_of(priors: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(priors)


def _in_order(priors: dict[str, float], classes: Array) -> Floats:
    """A class that has a prior but has not been seen yet is left out."""
    names = [class_name(label) for label in classes]
    if absent := [name for name in names if name not in priors]:
        raise SettingError(_("priors has no entry for class {names}.", names=listing(absent)))
    shares = np.array([priors[name] for name in names])
    if not shares.any():
        raise SettingError(_("Every class that the model has seen has a prior of 0."))
    return shares
