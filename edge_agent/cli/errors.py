"""A user's mistake gives one line and a non-zero exit, never a traceback."""

from typing import Any

import click

from firmware_bridge.errors import LissomError


class OneLineErrors(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except LissomError as error:
            raise click.ClickException(str(error)) from error
        except click.UsageError as error:
            command = error.ctx.command_path if error.ctx else ctx.command_path
            raise _Usage(f"{error.format_message()} See '{command} --help'.") from error
        except BrokenPipeError:
            raise  # click ends quietly when the reader has gone
        except OSError as error:
            raise click.ClickException(
                f"{error.filename or 'Output'}: {error.strerror}."
            ) from error


class _Usage(click.ClickException):
    exit_code = 2
