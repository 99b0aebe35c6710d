import os

import pytest

from .databases import opened

SERVERS_GIVEN = [
    each for each in ("mysql", "spark") if f"LADYBAYES_TEST_{each.upper()}" in os.environ
]


@pytest.fixture(scope="module", params=["duckdb", "sqlite", "postgres", *SERVERS_GIVEN])
def database(request):
    with opened(request.param) as database:
        yield database
