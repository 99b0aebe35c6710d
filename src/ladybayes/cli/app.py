"""The commands, gathered into one program."""

import gc
import io
import os
import sys
import warnings
from collections.abc import Callable
from typing import Annotated

import typer

import ladybayes
from ladybayes.cli import evaluate, fit, inspect, pages, predict, query, startup
from ladybayes.cli.options import with_option_groups
from ladybayes.errors import LadybayesError

COMMANDS: list[Callable[..., None]] = [
    fit.fit,
    predict.predict,
    evaluate.evaluate,
    query.query,
    inspect.explain,
    inspect.show,
    pages.explore,
    pages.report,
    inspect.export,
]


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input ends in one message and a non-zero exit."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    if arguments is None:
        startup.before_imports()
        warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    try:
        _program(own_process=arguments is None)(arguments, prog_name="ladybayes")
    except LadybayesError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        name = f": {os.fsdecode(error.filename)}" if error.filename else ""
        sys.exit(f"Error: {error.strerror or error}{name}")
    except MemoryError:
        sys.exit("Error: There is not enough memory for this input.")
    finally:
        if arguments is None:
            gc.freeze()  # so that nothing is collected on the way out


def _program(own_process: bool) -> typer.Typer:
    program = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    program.callback()(_ladybayes)
    for command in COMMANDS:
        program.command()(with_option_groups(command, startup.load_numba if own_process else None))
    return program


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"ladybayes {ladybayes.__version__}")
        raise typer.Exit


def _ladybayes(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Naive Bayes for real tables."""
