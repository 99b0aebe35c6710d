"""ladybayes fit"""

from pathlib import Path
from typing import Annotated

from typer import Option

from ladybayes.cli.model_options import ModelOptions, read_as_names
from ladybayes.cli.options import Data, Target
from ladybayes.cli.reading import Labelled, ReadingOptions


def fit(
    data: Data,
    target: Target,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="Where to save it.")],
    model: ModelOptions,
    reading: ReadingOptions,
) -> None:
    """Fit a model to a labelled table, and save it."""
    from ladybayes.learning import fitting
    from ladybayes.model.file import save
    from ladybayes.tables.frames import as_table
    from ladybayes.tables.labels import as_labels, refuse_continuous

    rows = Labelled.read(data, target, reading.options(read_as_names(model.family)))
    labels = as_labels(rows.y, len(rows.y))
    refuse_continuous(labels.classes, labels.counts)
    save(fitting.fit(model.settings(rows.find), as_table(rows.X), labels).checked(), output)
