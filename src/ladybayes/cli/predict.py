"""ladybayes predict"""

from pathlib import Path
from typing import Annotated

from typer import Option

from ladybayes.cli.options import Data, ModelPath
from ladybayes.cli.reading import ReadingOptions


def predict(
    model_path: ModelPath,
    data: Data,
    reading: ReadingOptions,
    output: Annotated[Path | None, Option("--output", "-o", metavar="OUT")] = None,
) -> None:
    """Score a table with a saved model."""
    import polars as pl

    from ladybayes.model.file import load
    from ladybayes.tables.files import read_table, write_frames

    model = load(model_path)
    probabilities = model.probabilities(read_table(data, reading.options(), like=model))
    names = pl.Series([*model.class_names, None]).gather(model.decision.choose(probabilities))
    columns = {f"p_{name}": probabilities[:, at] for at, name in enumerate(model.class_names)}
    write_frames([pl.DataFrame({"prediction": names, **columns})], output)
