"""What `check` found, as a page."""

import os

from ladybayes.drift.result import Check
from ladybayes.pages.rendering import write


def write_check(found: Check, path: str | os.PathLike[str]) -> None:
    write(f'<!doctype html><meta charset="utf-8">{found.sheet().html()}', path)
