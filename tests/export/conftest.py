import json
import os
import shutil
import subprocess

import pytest

from .databases import opened

SERVERS_GIVEN = [
    each for each in ("mysql", "spark") if f"LADYBAYES_TEST_{each.upper()}" in os.environ
]


@pytest.fixture(scope="module", params=["duckdb", "sqlite", "postgres", *SERVERS_GIVEN])
def database(request):
    with opened(request.param) as database:
        yield database


class Node:
    def __init__(self, folder):
        self.folder = folder

    def value_of(self, expression, script):
        """Evaluate an expression after a script, in a zone that is not UTC."""
        program = self.folder / "program.mjs"
        program.write_text(f"{script}\nconsole.log(JSON.stringify({expression}));", "utf-8")
        environment = os.environ | {"TZ": "Asia/Shanghai"}
        ran = subprocess.run(["node", program], capture_output=True, env=environment)
        assert ran.returncode == 0, ran.stderr.decode()[-2000:]
        return json.loads(ran.stdout)

    def predict(self, module, rows):
        """`rows` are Python values, or JavaScript source. An error gives its message and column."""
        (self.folder / "model.mjs").write_text(module)
        script = """import { predict } from "./model.mjs";
        function answer(row) {
          try { return predict(row); } catch ({ message, column }) { return { message, column }; }
        }"""
        source = rows if isinstance(rows, str) else json.dumps(rows)
        return self.value_of(f"{source}.map(answer)", script)


@pytest.fixture
def node(tmp_path):
    if not shutil.which("node"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Node.js is not installed")
    return Node(tmp_path)
