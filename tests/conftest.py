import os
import runpy
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, Phase, settings

from ladybayes.cli import main

EXAMPLES = Path(__file__).parents[1] / "examples"

os.environ["LANGUAGE"] = "en"  # the commands follow the locale

settings.register_profile(
    "shrinking",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=30,
    suppress_health_check=list(HealthCheck),
)
# Shrinking a failing table takes minutes. Ask for it with --hypothesis-profile=shrinking.
settings.register_profile(
    "seeded", settings.get_profile("shrinking"), phases=[Phase.explicit, Phase.generate]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def diabetes():
    return runpy.run_path(str(EXAMPLES / "diabetes_table.py"))["diabetes_table"]()


@pytest.fixture(scope="session")
def diabetes_csv(diabetes, tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "diabetes.csv"
    diabetes.write_csv(path)
    return path


@pytest.fixture(scope="session")
def ladybug_csv():
    return EXAMPLES / "ladybug.csv"


@pytest.fixture(params=[pd.DataFrame, pl.DataFrame, pa.table, dict], ids=lambda f: f.__module__)
def frame(request):
    """Makes a frame of each library from a dict of columns."""
    return request.param


@pytest.fixture
def cli(capsys):
    """Runs a command, and gives its exit `code`, its `out` and its `err`."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        code = stop.value.code or 0
        if isinstance(code, str):
            code, err = 1, err + code
        return SimpleNamespace(code=code, out=out, err=err)

    return run
