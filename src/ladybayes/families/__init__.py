"""The families of distribution, one to a file."""

from ladybayes.errors import SettingError, not_found
from ladybayes.families import guarded, interaction, pair, smoothed  # noqa: F401 (a model file names them)
from ladybayes.families.base import Family
from ladybayes.families.bernoulli import Bernoulli
from ladybayes.families.categorical import Categorical
from ladybayes.families.exponential import Exponential
from ladybayes.families.gamma import Gamma
from ladybayes.families.gaussian import Gaussian
from ladybayes.families.histogram import Histogram
from ladybayes.families.joint_gaussian import JointGaussian
from ladybayes.families.kde import KDE
from ladybayes.families.lognormal import LogNormal
from ladybayes.families.multinomial import Complement, Multinomial
from ladybayes.families.poisson import Poisson
from ladybayes.families.text import Text
from ladybayes.families.woe import WoE
from ladybayes.i18n import _

__all__ = [
    "KDE",
    "Bernoulli",
    "Categorical",
    "Complement",
    "Exponential",
    "Family",
    "Gamma",
    "Gaussian",
    "Histogram",
    "JointGaussian",
    "LogNormal",
    "Multinomial",
    "Poisson",
    "Text",
    "WoE",
]

AUTO, IGNORE = "auto", "ignore"
_BY_NAME = {
    family.name: family for family in map(globals().__getitem__, __all__) if family is not Family
}


def family_named(family: str | Family) -> str | Family:
    """Turn a name into its family. AUTO, IGNORE and a family itself stay as they are."""
    if isinstance(family, Family):
        return family
    if isinstance(family, type) and issubclass(family, Family):
        return family()
    name = str(family).lower()
    if name in (AUTO, IGNORE):
        return name
    if name not in _BY_NAME:
        raise SettingError(not_found(_("family"), family, [AUTO, *sorted(_BY_NAME), IGNORE]))
    chosen: Family = _BY_NAME[name]()
    return chosen
