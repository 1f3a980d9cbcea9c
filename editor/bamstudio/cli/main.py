"""The `bamstudio` command finds the subcommand, and turns each failure into a message and exit status 2."""

import importlib
import keyword
import multiprocessing
import os
import sys
from typing import Any

import click

from bamstudio import native_threads
from bamstudio.cli.advice import COMMAND_ADVICE
from bamstudio.cli.streams import StandardOutputError, guard_streams, output_failure
from bamstudio.errors import InputError, suggestion, system_failure

_COMMANDS = (
    *("edit", "import", "validate", "run", "explore", "test"),
    *("serve", "backup", "restore", "generate", "graph", "diff"),
)
_COULD_NOT_RUN = 2


class _Commands(click.Group):
    """This group imports each command only when it is needed, and runs `edit` when no command is named."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = f"{__package__}.{cmd_name}_" if keyword.iskeyword(cmd_name) else f"{__package__}.{cmd_name}"
        return importlib.import_module(module).command if cmd_name in _COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_for_editor = not args or not (args[0] in _COMMANDS or args[0].startswith("-"))
        if args and is_for_editor and not os.path.exists(args[0]):
            ctx.fail(f"{args[0]!r} is neither a command nor a file.{suggestion(args[0], _COMMANDS)}")
        return super().parse_args(ctx, ["edit", *args] if is_for_editor else args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            message = str(error.advised(COMMAND_ADVICE))
        except OSError as error:
            message = str(system_failure(error))
        except MemoryError:
            message = "There is not enough memory for this."
        except StandardOutputError:
            ctx.exit(_COULD_NOT_RUN)  # `main` says why.
        click.echo(message, err=True)
        raise click.exceptions.Exit(_COULD_NOT_RUN)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
    subcommand_metavar="[PATH | COMMAND]",
    invoke_without_command=True,
)
@click.version_option(package_name="bamstudio", message="BAM Studio %(version)s")
@click.option("--self-test", is_flag=True, help="Check this installation in a window, on a copy of an example.")
@click.pass_context
def commands(context: click.Context, self_test: bool) -> None:
    """Build, test and run monitor models.

    With no command, opens the editor on the model or project folder at PATH, or on the welcome page.
    """
    if self_test and context.invoked_subcommand:
        context.fail("--self-test takes no command.")
    if self_test:
        from bamstudio.cli.self_test import run_self_test

        context.exit(run_self_test())
    if not context.invoked_subcommand:
        context.fail("Missing command.")


def main() -> None:
    multiprocessing.freeze_support()
    guard_streams()
    native_threads.fit_into_address_space()
    try:
        commands(prog_name="bamstudio")
    except SystemExit:
        if (failure := output_failure()) is None:
            raise
        if not isinstance(failure, BrokenPipeError):  # A reader such as `head` has left on purpose.
            click.echo(f"Cannot write to standard output: {failure.strerror}.", err=True)
        sys.exit(_COULD_NOT_RUN)
