"""Fitting and scoring on Dask."""

from ladybayes.errors import SettingError

try:
    from ladybayes.fitting.distributed.files import fit_on_scheduler
    from ladybayes.fitting.distributed.frames import fit_frame, score_frame, update_from_frame
except ModuleNotFoundError as error:
    if not (error.name or "").startswith("dask"):
        raise
    raise SettingError("Dask is not installed: pip install 'ladybayes[dask]'.") from None

__all__ = ["fit_frame", "fit_on_scheduler", "score_frame", "update_from_frame"]
