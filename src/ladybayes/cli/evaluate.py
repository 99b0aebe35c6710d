"""ladybayes evaluate"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ladybayes.cli.model_options import ModelOptions, read_as_names
from ladybayes.cli.options import AsJson, Data, Target
from ladybayes.cli.reading import Labelled, ReadingOptions
from ladybayes.i18n import N_

if TYPE_CHECKING:
    import polars as pl

    from ladybayes.data.table import Table

Time = Annotated[
    str | None,
    Option(
        metavar="COL", help=N_("Train on the earlier rows by this column, and test on the later.")
    ),
]
Test = Annotated[
    list[str] | None,
    Option(metavar="FILE", help=N_("Train on all of DATA, and test on this file. Repeatable.")),
]


def evaluate(
    data: Data,
    target: Target,
    model: ModelOptions,
    reading: ReadingOptions,
    repeats: Annotated[
        int, Option(metavar="N", help=N_("How many splits, or rounds of folds."))
    ] = 1,
    train_fraction: Annotated[float, Option(metavar="F", help=N_("The share that trains."))] = 0.75,
    folds: Annotated[
        int | None, Option(metavar="K", help=N_("Use K-fold cross-validation."))
    ] = None,
    stratify: Annotated[bool, Option("--stratify", help=N_("Keep the classes' shares."))] = False,
    no_shuffle: Annotated[
        bool, Option("--no-shuffle", help=N_("Train on the first rows, and test on the last."))
    ] = False,
    time: Time = None,
    test: Test = None,
    pick_threshold: Annotated[
        bool, Option("--pick-threshold", help=N_("Find the threshold with the least --cost."))
    ] = False,
    verbose: Annotated[
        bool, Option("--verbose", "-v", help=N_("Show the first split's parameters and mistakes."))
    ] = False,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help=N_("Draw the results too: .png or .svg."))
    ] = None,
    as_json: AsJson = False,
) -> None:
    from ladybayes.analysis import evaluate as analysis

    if plot is not None:
        from ladybayes import plots
        from ladybayes.plots.canvas import picture_format

        picture_format(plot)  # a wrong name is refused before the long work
    options = reading.options(read_as_names(model.family))
    rows = Labelled.read(data, target, options)
    result = analysis.evaluate(
        model.settings(rows.find),
        *_numbered(rows),
        repeats=repeats,
        train_fraction=train_fraction,
        folds=folds,
        stratify=stratify,
        shuffle=not no_shuffle,
        seed=model.seed,
        time=time and rows.find(time),
        test=_numbered(rows.read_alike(test, options)) if test else None,
        pick_threshold=pick_threshold,
    )
    if plot is not None:
        plots.save(plots.evaluation(result), plot)
    if as_json:
        print(json.dumps(result.to_dict(), ensure_ascii=False, indent=2))
    else:
        print(result.sheet(verbose).text())


def _numbered(rows: Labelled) -> "tuple[Table, pl.Series]":
    """X and y, with X knowing each row's number in the file."""
    from ladybayes.data.frames import as_table

    table = as_table(rows.X)
    table.source_rows = rows.row_numbers - 1
    return table, rows.y
