"""ladybayes fit"""

import sys
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ladybayes.cli.model_options import model_options
from ladybayes.cli.model_settings import ModelOptions, Texts, predictor_finder
from ladybayes.cli.options import command, data_argument, option, output_option, target_option
from ladybayes.cli.reading_options import reading_options
from ladybayes.errors import ModelFileError, SettingError, listing
from ladybayes.i18n import N_, _, ngettext
from ladybayes.io.options import ReadOptions

if TYPE_CHECKING:
    from ladybayes.fitting.distributed.scheduler import SchedulerSource
    from ladybayes.fitting.files import FileSource
    from ladybayes.model.model import Model


@command(N_("Fit a model to a labelled table of any size, and save it."))
@data_argument
@target_option
@output_option("MODEL", N_("Where to save the model."))
@option(
    "--update",
    "MODEL",
    N_("Add the rows to a saved model, in place unless -o is given."),
    type=Path,
)
@option("--scheduler", "ADDRESS", N_("Fit on a Dask cluster whose workers can read DATA."))
@model_options
@reading_options
def fit(
    data: Texts,
    target: str,
    output: Path | None,
    update: Path | None,
    scheduler: str | None,
    model: ModelOptions,
    reading: ReadOptions,
) -> None:
    destination = output or update
    if destination is None:
        raise SettingError(_("Say where to save the model, with -o MODEL."))
    if update and model != ModelOptions():
        raise SettingError(
            _("--update keeps the saved model's settings, so it takes no model option.")
        )
    if _holds_other_data(destination):
        raise SettingError(
            _("{path} exists and is no model. Save under another name.", path=destination)
        )

    from ladybayes.cli.precompile import share_compiling
    from ladybayes.fitting import driver
    from ladybayes.storage.file import load, locked, save

    share_compiling()
    with locked(destination) if update else nullcontext():
        old = load(update) if update else None
        with _opened(data, target, reading, old, scheduler) as source:
            if old:
                new = driver.update(old, source)
            else:
                settings = model.settings(predictor_finder(source.find, target))
                new = driver.fit_source(settings, source)
        if old and not old.notes.target:
            _require_a_known_class(new, old, target)
        save(new.checked(), destination)
    _print_summary(new, old, destination)


def _holds_other_data(path: Path) -> bool:
    if not path.is_file() or not path.stat().st_size or path.suffix == ".lbm":
        return False
    from ladybayes.storage.file import load

    try:
        load(path)
    except ModelFileError:
        return True
    return False


def _opened(
    data: Texts, target: str, options: ReadOptions, old: "Model | None", scheduler: str | None
) -> "AbstractContextManager[FileSource | SchedulerSource]":
    from ladybayes.fitting.files import FileSource
    from ladybayes.io.fragments import name_key

    if old and old.notes.target and name_key(target) != name_key(old.notes.target):
        raise SettingError(
            _(
                "The model predicts {saved!r}, so it cannot learn from the target {given!r}.",
                saved=old.notes.target,
                given=target,
            )
        )
    opener = partial(FileSource.for_model, old) if old else FileSource.for_fitting
    open_files = partial(opener, target=target, options=options)
    if not scheduler:
        return nullcontext(open_files(data))
    from ladybayes.fitting.distributed.scheduler import on_scheduler

    return on_scheduler(scheduler, list(data), open_files)


def _require_a_known_class(new: "Model", old: "Model", target: str) -> None:
    """Where a model does not know its target's name, only the labels can show a wrong one."""
    rows = dict(zip(new.classes, new.class_counts, strict=True))
    none_grew = [rows[label] for label in old.classes] == old.class_counts.tolist()
    if none_grew and old.class_counts.any() and len(new.classes) > len(old.classes) + 1:
        raise SettingError(
            _(
                "The column {target!r} has none of the model's classes, {classes}, so it is "
                "not its target.",
                target=target,
                classes=listing(old.class_names),
            )
        )


def _print_summary(new: "Model", old: "Model | None", destination: Path) -> None:
    from ladybayes.display.cautions import cautions
    from ladybayes.display.findings import in_words
    from ladybayes.display.sheet import Sheet

    sheet, n_rows = Sheet(), round(new.class_counts.sum())
    if unlabelled := new.training.unlabelled - (old.training.unlabelled if old else 0):
        sheet.say(
            ngettext(
                "Left out {n:,} row with no label.",
                "Left out {n:,} rows with no label.",
                unlabelled,
            )
        )
    rows = ngettext("{n:,} row", "{n:,} rows", n_rows)
    if old:
        rows = _("{rows} ({added:,} new)", rows=rows, added=n_rows - round(old.class_counts.sum()))
    saved = _(
        "Saved {path}: {rows}, {classes}, {used:,} of {columns} in use.",
        path=destination,
        rows=rows,
        classes=ngettext("{n:,} class", "{n:,} classes", len(new.classes)),
        used=len(new.inputs.schema),
        columns=ngettext("{n:,} column", "{n:,} columns", len(new.inputs.names)),
    )
    findings = () if old else map(in_words, new.notes.about_rows)
    print(sheet.say(saved, *findings, *cautions(new.notes)).text(), file=sys.stderr)
