"""The commands, gathered into one program."""

import errno
import gc
import io
import os
import signal
import sys
import warnings
from typing import NoReturn

import click

import ladybayes
from ladybayes.cli import check, evaluate, export, fit, inspect, language, pages, predict, query
from ladybayes.cli.options import lang_option
from ladybayes.errors import LadybayesError
from ladybayes.i18n import N_, _, in_language

_COMMANDS = (
    *(fit.fit, predict.predict, evaluate.evaluate, check.check, query.query),
    *(inspect.explain, inspect.show, pages.explore, pages.report, export.export),
)
_SYSTEM_ERRORS: dict[int | None, str] = {
    errno.ENOENT: N_("No such file or directory"),
    errno.EACCES: N_("Permission denied"),
    errno.EISDIR: N_("Is a directory"),
    errno.ENOSPC: N_("No space left on device"),
}


class _Program(language.TranslatedHelp, click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # Click would sort them


@click.group(
    cls=_Program,
    commands=_COMMANDS,
    help=N_("Naive Bayes for real tables."),
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(
    ladybayes.__version__, message="%(prog)s %(version)s", help=N_("Show the version.")
)
@lang_option
def _program() -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input ends in one message and a non-zero exit."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    if arguments is None:
        _prepare_process()
    # Given no arguments, Click would take them itself, and on Windows expand every * in them.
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
        sys.exit(_program(arguments, prog_name="ladybayes", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show(usage := io.StringIO())
        print(language.with_phrases_translated(usage.getvalue()), end="", file=sys.stderr)
        sys.exit(error.exit_code)
    except click.Abort as error:
        if isinstance(error.__cause__, KeyboardInterrupt):
            sys.exit(128 + signal.SIGINT)
        raise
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
    # Once so large a block is freed, glibc reuses smaller ones, and saves faulting their pages in.
    bytes(30_000_000)
    # Our own threads use the cores. Each BLAS would start its own, and they spin as they wait.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    warnings.formatwarning = lambda message, *args, **kwargs: (
        _("Warning: {message}", message=message) + "\n"
    )
    # Leaving by an exception removes half-written and temporary files.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
