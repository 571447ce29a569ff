"""Running commands, and what they take of the processor and of memory."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

BIN = Path(sys.executable).parent
WATCHED_S = 5


def command(*arguments, program="lissom", rounds=1, statuses=(0,)):
    """Memory is polled, since `wait4` would count this process's own, from before the exec."""
    times_s, peak_kib = [], 0
    for _ in range(rounds):
        process = subprocess.Popen([BIN / program, *arguments], stdout=subprocess.DEVNULL)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            time.sleep(0.02)
            lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
            peak_kib = next((int(x.split()[1]) for x in lines if x.startswith("VmHWM")), peak_kib)
        _, status, usage = ended
        assert os.waitstatus_to_exitcode(status) in statuses, arguments
        times_s.append(usage.ru_utime + usage.ru_stime)
    return f"{median(times_s):.2f} s, {peak_kib / 1024:.0f} MiB"


@contextmanager
def running(*arguments, **options):
    """Gives the process, and the folder of its threads."""
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | options
    with subprocess.Popen([BIN / "lissom", *arguments], **options) as process:
        try:
            yield process, Path(f"/proc/{process.pid}/task")
        finally:
            process.terminate()


def processor_s(pid):
    """User and system time of all its threads, those that have ended too."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def spent_s(threads):
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def share_of_a_core(threads):
    before_s = spent_s(threads.iterdir())
    time.sleep(WATCHED_S)
    return f"{(spent_s(threads.iterdir()) - before_s) / WATCHED_S:.1%} of a core"
