"""Fitting and scoring on Dask."""

from importlib.util import find_spec

from ladybayes.errors import SettingError
from ladybayes.i18n import _

if find_spec("dask") is None:
    raise SettingError(_("Dask is not installed: pip install 'ladybayes[dask]'."))
