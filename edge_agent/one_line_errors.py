"""A user's mistake gives one line and a non-zero exit, never a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from firmware_bridge.errors import LissomError


class OneLineCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _in_one_line(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _in_one_line(ctx):
            return super().invoke(ctx)


class OneLineErrors(OneLineCommand, click.Group):
    """A group does this for the commands that it holds too."""


@contextmanager
def _in_one_line(ctx: click.Context) -> Iterator[None]:
    try:
        yield
    except LissomError as error:
        raise click.ClickException(str(error)) from error
    except click.exceptions.NoArgsIsHelpError:
        raise
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else ctx.command_path
        said = " ".join(error.format_message().split())
        stop = "" if said.endswith((".", "?", ".)")) else "."
        raise _Usage(f"{said}{stop} See '{command} --help'.") from error
    except BrokenPipeError:
        raise  # click ends quietly when the reader has gone
    except OSError as error:
        raise click.ClickException(f"{error.filename or 'Output'}: {error.strerror}.") from error


class _Usage(click.ClickException):
    exit_code = 2
