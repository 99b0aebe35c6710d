"""Opening the labelled files of a command that validates a model."""

from ladybayes.cli.model_settings import ModelOptions, Texts, predictor_finder
from ladybayes.cli.precompile import share_compiling
from ladybayes.fitting.files import FileSource
from ladybayes.io.options import ReadOptions
from ladybayes.model.settings import Settings


def open_for_validation(
    data: Texts, target: str, time: str | None, model: ModelOptions, reading: ReadOptions
) -> tuple[FileSource, Settings, str | None]:
    """The files, set to be read for the model, with its settings and the name of `time` in them."""
    share_compiling()
    source = FileSource.for_fitting(data, target, reading)
    find = predictor_finder(source.find, target)
    settings, time = model.settings(find), time and find(time)
    source.read_for(settings, time)
    return source, settings, time
