"""ladybayes fit"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ladybayes.cli.model_options import ModelOptions, read_as_names
from ladybayes.cli.options import Data, Target
from ladybayes.cli.reading import ReadingOptions
from ladybayes.errors import ModelFileError, SettingError
from ladybayes.io.options import ReadOptions

if TYPE_CHECKING:
    from ladybayes.model.model import Model


def fit(
    data: Data,
    target: Target,
    model: ModelOptions,
    reading: ReadingOptions,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="MODEL", help="Where to save the model.")
    ] = None,
    update: Annotated[
        Path | None,
        Option(metavar="MODEL", help="Add the rows to a saved model, in place unless -o is given."),
    ] = None,
    scheduler: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Fit on a Dask cluster whose workers can read DATA."),
    ] = None,
) -> None:
    """Fit a model to a labelled table of any size, and save it."""
    destination = output or update
    if destination is None:
        raise SettingError("Say where to save the model, with -o MODEL.")
    if update and model != ModelOptions():
        raise SettingError(
            "--update keeps the saved model's settings, so it takes no model option."
        )
    if not destination.parent.is_dir():  # better known before a long fit than after
        raise SettingError(f"There is no folder {str(destination.parent)!r} to save the model in.")
    if _holds_other_data(destination):
        raise SettingError(f"{destination} exists and is no model. Save under another name.")

    from ladybayes.storage.file import load, save

    old = load(update) if update else None
    options = reading.options(read_as_names(model.family))
    if scheduler:
        from ladybayes.fitting.distributed import fit_on_scheduler

        new = fit_on_scheduler(scheduler, old or model.settings, data, target, options).checked()
    else:
        new = _fit_here(old or model, data, target, options)
    save(new, destination)
    _tell(new, old, destination)


def _holds_other_data(path: Path) -> bool:
    if not path.is_file() or not path.stat().st_size or path.suffix == ".lbm":
        return False
    from ladybayes.storage.file import load

    try:
        load(path)
    except ModelFileError:
        return True
    return False


def _fit_here(
    start: "Model | ModelOptions", data: list[str], target: str, options: ReadOptions
) -> "Model":
    from ladybayes.fitting.batches import LabelledFiles
    from ladybayes.fitting.streaming import fit_files, update_from_files

    if isinstance(start, ModelOptions):
        files = LabelledFiles.for_fitting(data, target, options)
        return fit_files(start.settings(files.reader.find), files)
    files = LabelledFiles.for_updating(start, data, target, options)
    return update_from_files(start, files).checked()


def _tell(new: "Model", old: "Model | None", destination: Path) -> None:
    from ladybayes.display.wording import counted

    rows = round(new.class_counts.sum())
    added = f" ({rows - round(old.class_counts.sum()):,} new)" if old else ""
    if unlabelled := new.training.unlabelled - (old.training.unlabelled if old else 0):
        print(f"Left out {counted(unlabelled, 'row')} with no label.", file=sys.stderr)
    print(
        f"Saved {destination}: {counted(rows, 'row')}{added}, "
        f"{counted(len(new.classes), 'class', 'classes')}, "
        f"{len(new.inputs.schema):,} of {counted(len(new.inputs.names), 'column')} in use.",
        file=sys.stderr,
    )
