"""Keys from the terminal, as they are pressed."""

import os
import select
import sys
import termios
import tty
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def single_keys() -> Iterator[Callable[[float], bytes]]:
    """Gives a function that waits up to so many seconds for keys.

    If the terminal has gone, that function ends the `with` block.
    """
    terminal = sys.stdin.fileno()

    def typed_within(seconds: float) -> bytes:
        if not select.select([terminal], [], [], seconds)[0]:
            return b""
        if not (typed := os.read(terminal, 1024)):
            raise EOFError
        return typed

    before = termios.tcgetattr(terminal)
    tty.setcbreak(terminal)
    try:
        yield typed_within
    except EOFError:
        return
    finally:
        termios.tcsetattr(terminal, termios.TCSAFLUSH, before)
