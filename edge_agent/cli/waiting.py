"""How a command waits: for a condition, or until it is told to stop."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from threading import Event, Thread

GLANCE_S = 0.1
CONNECTING_S = 25.0  # for a broker


def wait_until(done: Callable[[], object], seconds: float) -> bool:
    deadline_s = time.monotonic() + seconds
    while not (finished := bool(done())) and time.monotonic() < deadline_s:
        time.sleep(GLANCE_S)
    return finished


@contextmanager
def stop_on_signals() -> Iterator[Event]:
    """Set by Ctrl-C, SIGTERM or the terminal's closing."""
    stop, numbers = Event(), [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        numbers.append(signal.SIGHUP)

    def handle(*_: object) -> None:
        Thread(target=stop.set).start()  # the interrupted thread may hold the event's own lock

    with ExitStack() as handlers:
        for number in numbers:
            handlers.callback(signal.signal, number, signal.signal(number, handle))
        yield stop
