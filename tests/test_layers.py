"""Imports point one way, and heavy libraries load only when they are needed."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import ladybayes

ROOT = Path(ladybayes.__file__).parent
LAYERS = [
    "cli",
    "estimators",
    "pages",
    "plots",
    "export",
    "drift",
    "analysis",
    "display",
    "storage",
    "fitting",
    "planning",
    "model",
    "families",
    "tallies",
    "scoring",
    "io",
    "data",
]
HEAVY = {"numpy", "numba", "polars", "pyarrow", "scipy", "sklearn", "pandas", "matplotlib"}


def depth(module):
    return LAYERS.index(module) if module in LAYERS else len(LAYERS)


def test_imports_point_down():
    upward = set()
    for path in ROOT.glob("*/**/*.py"):
        layer = path.relative_to(ROOT).parts[0]
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("ladybayes."):
                imported = node.module.split(".")[1]
                if depth(imported) < depth(layer):
                    upward.add((path.relative_to(ROOT).as_posix(), imported))
    assert upward == set()


def loaded_by(code):
    script = f"import sys\ntry:\n    {code}\nfinally:\n    print(*sys.modules, file=sys.stderr)"
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return set(ran.stderr.split())


def command(*arguments):
    return f"from ladybayes.cli import main; main({list(map(str, arguments))!r})"


@pytest.mark.parametrize("code", ["import ladybayes", command("--help"), command("fit", "--help")])
def test_nothing_heavy_is_loaded_early(code):
    assert not loaded_by(code) & HEAVY


def test_commands_load_neither_scikit_learn_nor_pandas(diabetes_csv, ladybug_csv, tmp_path):
    for code in (
        command("fit", ladybug_csv, "-t", "冬眠", "-o", tmp_path / "m.lbm"),
        command("predict", tmp_path / "m.lbm", ladybug_csv, "--reasons", 2),
        command("evaluate", diabetes_csv, "-t", "Outcome"),
        command("query", ladybug_csv, "-t", "冬眠", "--given", "温度=零下"),
    ):
        assert not loaded_by(code) & {"sklearn", "pandas"}


def test_every_public_name_exists():
    assert all(getattr(ladybayes, name) for name in ladybayes.__all__)


@pytest.mark.parametrize("folder", ["scoring", "export", "plots"])
def test_what_reads_a_model_knows_no_family(folder):
    sources = [path.read_text(encoding="utf-8") for path in (ROOT / folder).rglob("*.py")]
    assert sources
    assert not any("ladybayes.families" in source for source in sources)
