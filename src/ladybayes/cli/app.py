"""The commands, gathered into one program."""

import errno
import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Callable
from typing import Annotated, NoReturn

import typer

import ladybayes
from ladybayes.cli import check, evaluate, export, fit, inspect, language, pages, predict, query
from ladybayes.cli.options import with_option_groups
from ladybayes.errors import LadybayesError
from ladybayes.i18n import N_, _, current_language, in_language

COMMANDS: dict[Callable[..., None], str] = {
    fit.fit: N_("Fit a model to a labelled table of any size, and save it."),
    predict.predict: N_("Score a table of any size with a saved model."),
    evaluate.evaluate: N_("Measure a model on rows that it has not seen."),
    check.check: N_(
        "Find the columns of new rows that have drifted, and score a saved model on them."
    ),
    query.query: N_("Answer a question straight from a table, and show the working."),
    inspect.explain: N_("Show the evidence behind one row's prediction."),
    inspect.show: N_("Say how a model treats each column, and why."),
    pages.explore: N_("Describe a table, and draw its scatter matrices."),
    pages.report: N_("Fit and evaluate a model, and write what was found as one HTML page."),
    export.export: N_("Write a model as SQL, JavaScript, ONNX or a scorecard."),
}

_SYSTEM_ERRORS: dict[int | None, str] = {
    errno.ENOENT: N_("No such file or directory"),
    errno.EACCES: N_("Permission denied"),
    errno.EISDIR: N_("Is a directory"),
    errno.ENOSPC: N_("No space left on device"),
}


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input ends in one message and a non-zero exit."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    if arguments is None:
        _prepare_process()
    # Given no arguments, Typer would take them itself, and on Windows expand every * in them.
    given = sys.argv[1:] if arguments is None else arguments
    try:
        with in_language(language.chosen_language(given)):
            _run(given)
    except LadybayesError as error:  # there is no such language
        _fail(error)
    finally:
        if arguments is None:
            gc.freeze()  # so that nothing is collected on the way out


def _run(arguments: list[str]) -> NoReturn:
    try:
        sys.exit(_program()(arguments, prog_name="ladybayes", standalone_mode=False) or 0)
    except typer.TyperException as error:
        usage = io.StringIO()
        error.show(usage)  # type: ignore[attr-defined]
        print(language.with_phrases_translated(usage.getvalue()), end="", file=sys.stderr)
        sys.exit(error.exit_code)
    except LadybayesError as error:
        _fail(error)
    except OSError as error:
        name = f": {os.fsdecode(error.filename)}" if error.filename else ""
        known = _SYSTEM_ERRORS.get(error.errno)
        _fail(f"{_(known) if known else error.strerror or error}{name}")
    except MemoryError:
        _fail(_("There is not enough memory for this input."))


def _fail(message: object) -> NoReturn:
    sys.exit(_("Error: {message}", message=message))


def _prepare_process() -> None:
    """Settings for a process of our own, which would not suit a caller's."""
    gc.set_threshold(1_000_000)  # imports make many objects, and collecting them is slow
    # Our own threads use the cores. Each BLAS would start its own, and they spin as they wait.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    warnings.formatwarning = lambda message, *args, **kwargs: (
        _("Warning: {message}", message=message) + "\n"
    )
    # Leaving by an exception removes half-written and temporary files.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))


def _program() -> typer.Typer:
    program = typer.Typer(
        cls=language.Group,
        help=_("Naive Bayes for real tables."),
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={
            "help_option_names": ["-h", "--help"],
            # Typer wraps by counting characters, and a Chinese one fills two columns.
            "max_content_width": 64 if current_language() == "zh" else 100,
        },
    )
    program.callback()(_ladybayes)
    for command, description in COMMANDS.items():
        program.command(cls=language.Command, help=_(description))(with_option_groups(command))
    return program


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"ladybayes {ladybayes.__version__}")
        raise typer.Exit


def _ladybayes(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help=N_("Show the version."))
    ] = False,
    lang: language.Language = None,
) -> None:
    pass
