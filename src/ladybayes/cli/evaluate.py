"""ladybayes evaluate"""

from pathlib import Path
from typing import Any

from ladybayes.cli import options
from ladybayes.cli.model_options import model_options
from ladybayes.cli.model_settings import ModelOptions, Texts
from ladybayes.cli.options import command, flag, option
from ladybayes.cli.reading_options import reading_options
from ladybayes.i18n import N_
from ladybayes.io.options import ReadOptions


@command(N_("Measure a model on rows that it has not seen."))
@options.data_argument
@options.target_option
@option("--repeats", "N", N_("How many splits, or rounds of folds."), default=1)
@option("--train-fraction", "F", N_("The share that trains."), default=0.75)
@option("--folds", "K", N_("Use K-fold cross-validation."), type=int)
@flag("--stratify", N_("Keep the classes' shares."))
@flag("--no-shuffle", N_("Train on the first rows, and test on the last."))
@options.time_option
@options.test_option
@flag("--pick-threshold", N_("Find the threshold with the least --cost."))
@flag("-v --verbose", N_("Show the first split's parameters and mistakes."))
@option("--plot", "FILE", N_("Draw the results too: .png or .svg."), type=Path)
@options.json_option
@model_options
@reading_options
def evaluate(
    data: Texts,
    target: str,
    no_shuffle: bool,
    time: str | None,
    test: Texts,
    verbose: bool,
    plot: Path | None,
    as_json: bool,
    model: ModelOptions,
    reading: ReadOptions,
    **splitting: Any,
) -> None:
    from ladybayes.analysis import evaluate as analysis
    from ladybayes.cli.training_files import open_for_validation
    from ladybayes.fitting.whole_files import read_alike, read_whole

    if plot is not None:
        from ladybayes import plots
        from ladybayes.plots.saving import picture_format

        picture_format(plot)  # a wrong name is refused before the long work
    source, settings, time = open_for_validation(data, target, time, model, reading)
    result = analysis.evaluate(
        settings,
        *read_whole(source),
        shuffle=not no_shuffle,
        seed=model.seed,
        time=time,
        test=read_alike(test, source) if test else None,
        **splitting,
    )
    if plot is not None:
        plots.save(plots.evaluation(result), plot)
    if verbose and not as_json:
        print(result.sheet(verbose).text())
    else:
        options.print_result(result, as_json)
