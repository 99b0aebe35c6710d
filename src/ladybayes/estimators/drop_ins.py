"""scikit-learn's five naive Bayes classes, with its parameters and fitted attributes."""

import warnings
from abc import abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np

from ladybayes.arrays import Floats, Integers
from ladybayes.data.columns import Numbers
from ladybayes.data.labels import Labels
from ladybayes.data.schema import Kind
from ladybayes.data.table import FrameTable, MatrixTable, SparseTable, Table
from ladybayes.errors import SettingError
from ladybayes.estimators.base import Estimator
from ladybayes.estimators.skl2onnx_support import register_with_skl2onnx
from ladybayes.families import Complement, Multinomial
from ladybayes.families.base import require_number
from ladybayes.families.bernoulli import Presence
from ladybayes.families.categorical import Numbered
from ladybayes.families.shared_floor import SharedFloorGaussian
from ladybayes.fitting.learner import Learner
from ladybayes.i18n import _
from ladybayes.model.model import Model
from ladybayes.model.settings import Settings
from ladybayes.planning.assignment import assign
from ladybayes.scoring.axes import MISSING
from ladybayes.scoring.forms import LOG_ZERO
from ladybayes.scoring.priors import UNIFORM

_LEAST_UNFORCED_ALPHA = 1e-10


class _DropIn(Estimator):
    def _resumed(self) -> Learner:
        """As in scikit-learn, each batch takes the parameters as they now stand."""
        model = self.model_
        blank = MatrixTable(model.inputs.names, np.empty((0, len(model.inputs.names))))
        settings = self.settings_for(blank)
        if settings.families == model.settings.families:
            return Learner(Model(settings, model.plan, model.tallies))
        family_of: Any = {c: f for f, columns in assign(settings, blank).items() for c in columns}
        parts = [replace(part, family=family_of[part.columns[0]]) for part in model.plan.parts]
        return Learner(Model(settings, replace(model.plan, parts=tuple(parts)), model.tallies))

    @property
    def _family(self) -> Any:
        return self.model_.plan.parts[0].family

    @property
    def _tally(self) -> Any:
        return self.model_.tallies.parts[0][0]

    @property
    def _terms(self) -> list[Any]:
        return list(self.model_.term_set.forms)


class GaussianNB(_DropIn):
    """A bell curve for every column.

    Parameters
    ----------
    priors : list of float, optional
        The classes' shares. By default, their shares in training.
    var_smoothing : float, default 1e-9
        This share of the widest column's variance is added to every variance.

    Examples
    --------
    >>> GaussianNB().fit([[1], [3], [5], [7]], list("aabb")).predict_proba([[3]]).round(4)
    array([[0.982, 0.018]])
    """

    def __init__(self, *, priors: Any = None, var_smoothing: float = 1e-9) -> None:
        self.priors = priors
        self.var_smoothing = var_smoothing

    def settings_for(self, table: Table) -> Settings:
        return Settings(SharedFloorGaussian(self.var_smoothing), weights=None, priors=self.priors)

    @property
    def class_prior_(self) -> Floats:
        return self.model_.scoring.priors.copy()

    @property
    def theta_(self) -> Floats:
        return np.array(self._tally.mean.T)

    @property
    def var_(self) -> Floats:
        return np.array(self._tally.deviation.T**2 + self.epsilon_)

    @property
    def epsilon_(self) -> float:
        """What was added to every variance."""
        return float(self._family.root_epsilon(self.model_.tallies.parts[0][1])[0] ** 2)


class _Discrete(_DropIn):
    def __init__(
        self,
        *,
        alpha: Any = 1.0,
        force_alpha: bool = True,
        fit_prior: bool = True,
        class_prior: Any = None,
    ) -> None:
        self.alpha = alpha
        self.force_alpha = force_alpha
        self.fit_prior = fit_prior
        self.class_prior = class_prior

    @abstractmethod
    def _families(self, alpha: Any, table: Table) -> Any: ...

    def settings_for(self, table: Table) -> Settings:
        return Settings(self._families(self._alpha(), table), weights=None, priors=self._priors())

    @property
    def class_log_prior_(self) -> Floats:
        with np.errstate(divide="ignore"):
            if self.class_prior is not None:
                return np.log(np.array(self.class_prior, np.float64))
            counts = self.class_count_ if self.fit_prior else np.ones(len(self.classes_))
            return np.array(np.log(counts / counts.sum()))

    def predict_joint_log_proba(self, X: Any) -> Floats:
        scores = super().predict_joint_log_proba(X)
        return scores if self.class_prior is None else scores + np.log(np.sum(self.class_prior))

    def _alpha(self) -> Any:
        alpha = np.asarray(self.alpha)
        require_number("alpha", alpha.min().item() if alpha.dtype.kind in "fiu" else str(alpha))
        if alpha.min() < _LEAST_UNFORCED_ALPHA and not self.force_alpha:
            message = _(
                "alpha too small: {least} is used, unless force_alpha=True.",
                least=_LEAST_UNFORCED_ALPHA,
            )
            warnings.warn(message, stacklevel=4)
            alpha = np.maximum(alpha, _LEAST_UNFORCED_ALPHA)
        return tuple(alpha.astype(float).tolist()) if alpha.ndim else float(alpha)

    def _priors(self) -> Any:
        if self.class_prior is None:
            return None if self.fit_prior else UNIFORM
        return np.divide(self.class_prior, np.sum(self.class_prior) or 1)  # any scale is accepted


class _OfCounts(_Discrete):
    @property
    def feature_count_(self) -> Floats:
        return np.array(self._tally.totals.T)

    @property
    def feature_log_prob_(self) -> Floats:
        return _with_infinities(self._terms[0].table.T)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        tags.input_tags.positive_only = not isinstance(self, BernoulliNB)
        return tags


class MultinomialNB(_OfCounts):
    """For counts, such as a document's words.

    Parameters
    ----------
    alpha : float or list of float, default 1.0
        Additive smoothing, for all columns or for each.
    force_alpha : bool, default True
        If false, an alpha under 1e-10 is raised to that.
    fit_prior : bool, default True
        If false, all classes are equally likely.
    class_prior : list of float, optional
        The classes' shares, in place of their shares in training.

    Examples
    --------
    >>> MultinomialNB().fit([[3, 1], [1, 3]], ["a", "b"]).predict_proba([[2, 0]]).round(4)
    array([[0.8, 0.2]])
    """

    def _families(self, alpha: Any, table: Table) -> Any:
        return Multinomial(alpha)


class ComplementNB(_OfCounts):
    """For counts with unequal classes. It uses a prior only if `class_prior` gives one.

    It has the parameters of `MultinomialNB`, and `norm`, which scales each class's weights.
    """

    def __init__(
        self,
        *,
        alpha: Any = 1.0,
        force_alpha: bool = True,
        fit_prior: bool = True,
        class_prior: Any = None,
        norm: bool = False,
    ) -> None:
        super().__init__(
            alpha=alpha, force_alpha=force_alpha, fit_prior=fit_prior, class_prior=class_prior
        )
        self.norm = norm

    @property
    def feature_all_(self) -> Floats:
        return np.array(self._tally.totals.sum(axis=1))

    def predict_joint_log_proba(self, X: Any) -> Floats:
        scores = super().predict_joint_log_proba(X)
        return scores - self.model_.scoring.base if self.class_prior is None else scores

    def _families(self, alpha: Any, table: Table) -> Any:
        return Complement(alpha, bool(self.norm))

    def _priors(self) -> Any:
        return UNIFORM if self.class_prior is None else super()._priors()


class BernoulliNB(_OfCounts):
    """For features that are present or absent.

    It has the parameters of `MultinomialNB`, and `binarize`: a value above it is present. With
    None, the values must already lie from 0 to 1.
    """

    def __init__(
        self,
        *,
        alpha: Any = 1.0,
        force_alpha: bool = True,
        binarize: float | None = 0.0,
        fit_prior: bool = True,
        class_prior: Any = None,
    ) -> None:
        super().__init__(
            alpha=alpha, force_alpha=force_alpha, fit_prior=fit_prior, class_prior=class_prior
        )
        self.binarize = binarize

    @property
    def feature_log_prob_(self) -> Floats:
        return _with_infinities((self._terms[0].table + self._terms[0].absent).T)

    def _families(self, alpha: Any, table: Table) -> Any:
        require_number("binarize", self.binarize)
        return Presence(alpha, None if self.binarize is None else float(self.binarize))


class CategoricalNB(_Discrete):
    """For categories, as numbers from 0 or as they are.

    It has the parameters of `MultinomialNB`, and `min_categories`: how many categories a column
    has at least, for all columns or for each.
    """

    def __init__(
        self,
        *,
        alpha: float = 1.0,
        force_alpha: bool = True,
        fit_prior: bool = True,
        class_prior: Any = None,
        min_categories: Any = None,
    ) -> None:
        super().__init__(
            alpha=alpha, force_alpha=force_alpha, fit_prior=fit_prior, class_prior=class_prior
        )
        self.min_categories = min_categories

    @property
    def category_count_(self) -> list[Floats]:
        return [each.counts[:MISSING].T.copy() for each in self._in_column_order()]

    @property
    def feature_log_prob_(self) -> list[Floats]:
        return [_with_infinities(each.form.table[:MISSING].T) for each in self._in_column_order()]

    @property
    def n_categories_(self) -> Integers:
        return np.array([len(each.form.axes[0].names) for each in self._in_column_order()])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = tags.input_tags.categorical = True
        return tags

    def _rows(self, X: Any, y: Any, sample_weight: Any) -> tuple[Table, Labels]:
        table, labels = super()._rows(X, y, sample_weight)
        return _booleans_as_codes(table), labels

    def _matched(self, table: Table) -> Table:
        return _booleans_as_codes(super()._matched(table))

    def _in_column_order(self) -> list[Any]:
        terms = {each.name: each for each in self.model_.terms}
        return [terms[name] for name in self.model_.inputs.names]

    def _families(self, alpha: Any, table: Table) -> Any:
        least = np.asarray(0 if self.min_categories is None else self.min_categories)
        if least.dtype.kind not in "iu" or least.shape not in ((), (len(table.names),)):
            raise SettingError(
                _(
                    "'min_categories' should be one whole number, or one for each of the "
                    "{columns} columns, not {value!r}.",
                    columns=len(table.names),
                    value=self.min_categories,
                )
            )
        return (
            [Numbered(alpha, int(n)) for n in least] if least.ndim else Numbered(alpha, int(least))
        )


def _booleans_as_codes(table: Table) -> Table:
    """scikit-learn reads True as category 1, so that False is one too, even if it never occurs."""
    names = table.names if table.named else None
    if isinstance(table, MatrixTable | SparseTable):
        is_boolean = table.matrix.dtype == bool
        return type(table)(names, table.matrix.astype(np.uint8)) if is_boolean else table
    columns = [table.column(name) for name in table.names]
    for at, column in enumerate(columns):
        if isinstance(column, Numbers) and column.stored_as is Kind.CATEGORY:
            columns[at] = Numbers(column.values.astype(np.float32))
    return FrameTable(names, columns, len(table))


def _with_infinities(logs: Floats) -> Floats:
    return np.where(np.abs(logs) > -LOG_ZERO / 2, np.copysign(np.inf, logs), logs)


register_with_skl2onnx(GaussianNB, MultinomialNB, ComplementNB, BernoulliNB, CategoricalNB)
