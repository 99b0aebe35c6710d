"""The commands, gathered into one program."""

import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Callable
from typing import Annotated

import typer

import ladybayes
from ladybayes.cli import evaluate, fit, inspect, pages, predict, query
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
        _prepare_process()
    try:
        _program()(arguments, prog_name="ladybayes")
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


def _prepare_process() -> None:
    """Settings for a process of our own, which would not suit a caller's."""
    gc.set_threshold(100_000)  # imports make many objects, and collecting them is slow
    # Our own threads use the cores. Each BLAS would start its own, and they spin as they wait.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    warnings.formatwarning = lambda message, *args, **kwargs: f"Warning: {message}\n"
    # Leaving by an exception removes half-written and temporary files.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))


def _program() -> typer.Typer:
    program = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    program.callback()(_ladybayes)
    for command in COMMANDS:
        program.command()(with_option_groups(command))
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
