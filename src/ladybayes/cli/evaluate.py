"""ladybayes evaluate"""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from ladybayes.cli.model_options import ModelOptions, read_as_names
from ladybayes.cli.options import AsJson, Data, Target
from ladybayes.cli.reading import Labelled, ReadingOptions


def evaluate(
    data: Data,
    target: Target,
    model: ModelOptions,
    reading: ReadingOptions,
    repeats: Annotated[int, Option(metavar="N", help="How many splits, or rounds of folds.")] = 1,
    train_fraction: Annotated[float, Option(metavar="F", help="The share that trains.")] = 0.75,
    folds: Annotated[int | None, Option(metavar="K", help="Use K-fold cross-validation.")] = None,
    stratify: Annotated[bool, Option("--stratify", help="Keep the classes' shares.")] = False,
    no_shuffle: Annotated[
        bool, Option("--no-shuffle", help="Train on the first rows, and test on the last.")
    ] = False,
    pick_threshold: Annotated[
        bool, Option("--pick-threshold", help="Find the threshold with the least --cost.")
    ] = False,
    verbose: Annotated[
        bool, Option("--verbose", "-v", help="Show the first split's parameters and mistakes.")
    ] = False,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the results too: .png or .svg.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure a model on rows that it has not seen."""
    from ladybayes.analysis import evaluate as analysis

    if plot is not None:
        from ladybayes import plots
        from ladybayes.plots.canvas import picture_format

        picture_format(plot)  # a wrong name is refused before the long work
    rows = Labelled.read(data, target, reading.options(read_as_names(model.family)))
    result = analysis.evaluate(
        model.settings(rows.find),
        rows.X,
        rows.y,
        repeats=repeats,
        train_fraction=train_fraction,
        folds=folds,
        stratify=stratify,
        shuffle=not no_shuffle,
        seed=model.seed,
        pick_threshold=pick_threshold,
    )
    if plot is not None:
        plots.save(plots.evaluation(result), plot)
    if as_json:
        print(json.dumps(result.to_dict(), ensure_ascii=False, indent=2))
    else:
        print(result.sheet(verbose).text())
