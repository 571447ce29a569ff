"""What a program that runs the agent asks of its libraries, before it loads any."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

M_ARENA_MAX = -8  # from glibc's malloc.h


@contextmanager
def lean_process() -> Iterator[None]:
    # The matrices here are small, and idle BLAS threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Python's threads take turns anyway, and a heap for each would only hold more spare room.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(M_ARENA_MAX, 1)
    # A home has no pandas. Where the lab has brought it, sqlite-utils would load its 35 MB for
    # the sake of one type. None is Python's own mark for a module that is not to be imported.
    sys.modules.setdefault("pandas", None)  # type: ignore[arg-type]
    try:
        yield
    finally:
        if sys.modules["pandas"] is None:
            del sys.modules["pandas"]
