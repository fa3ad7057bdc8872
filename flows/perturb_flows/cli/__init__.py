"""The `perturb` command. A command is a plain function, which imports what is heavy when it is called."""

import os
import signal
import sys
from collections.abc import Callable
from itertools import chain
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from perturb.core.errors import InputError, RunError, needing_space
from perturb_flows.cli import (
    audit,
    build,
    demo,
    diagnose,
    dialog,
    evaluate,
    grm,
    models,
    objects,
    readings,
    reproduce,
    results,
    run,
    schedule,
    train,
)
from perturb_flows.cli.sharing import export, fetch, publish, pull, serve, verify

_COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Test a model": [
        run.run,
        run.check,
        demo.demo,
        objects.objects,
        build.build,
        evaluate.evaluate,
        results.score,
        results.report,
        results.compare,
    ],
    "Get, check and share data": [fetch, verify, audit.audit, serve, export, publish, pull],
    "Set up": [schedule.schedule, models.models, readings.readings],
    "The papers' models": [
        *(reproduce.reproduce, train.train, diagnose.diagnose, grm.ablate, grm.failures),
        *(dialog.dialog, dialog.rank, dialog.visdial_q),
    ],
}


class _GroupedCommands(TyperGroup):
    """Typer's own panels need its rich help, which is slow to start."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, functions in _COMMANDS.items():
            names = [function.__name__.replace("_", "-") for function in functions]
            with formatter.section(title):
                formatter.write_dl(
                    [(name.ljust(9), self.commands[name].get_short_help_str(100)) for name in names]
                )


app = typer.Typer(
    cls=_GroupedCommands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _command in chain.from_iterable(_COMMANDS.values()):
    app.command()(_command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("vqa-perturb"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Edit VQA photos so that the answer is still known, and see whether a model follows the evidence."""


def main() -> None:
    """Exit 1 for a failed run, 2 for bad input and 3 for a failed check. PERTURB_DEBUG=1 shows where."""
    # Otherwise some products on CUDA need a C compiler.
    os.environ.setdefault("TORCH_DISABLE_NATIVE_JIT", "1")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with needing_space("the command was writing"):
            app(prog_name="perturb")
    except Exception as error:
        if os.environ.get("PERTURB_DEBUG"):
            raise
        _fail(error)


def _fail(error: Exception) -> NoReturn:
    message = str(error)
    if not isinstance(error, InputError | RunError | OSError):
        message = f"{type(error).__name__}: {error}\nRun again with PERTURB_DEBUG=1 to see where."
    print(f"error: {message}", file=sys.stderr)
    sys.exit(2 if isinstance(error, InputError) else 1)
