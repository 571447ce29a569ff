"""What a process holds just now, from Linux's /proc."""

import re
from pathlib import Path
from typing import NamedTuple

MB = 1e6


class Usage(NamedTuple):
    memory_mb: float  # resident
    peak_mb: float
    open_files: int
    threads: int

    @classmethod
    def of(cls, pid):
        folder = Path(f"/proc/{pid}")
        kib = dict(re.findall(r"(Vm\w+):\s+(\d+)", (folder / "status").read_text()))
        memory_mb, peak_mb = (int(kib[name]) * 1024 / MB for name in ("VmRSS", "VmHWM"))
        files, threads = (len(list((folder / name).iterdir())) for name in ("fd", "task"))
        return cls(memory_mb, peak_mb, files, threads)
