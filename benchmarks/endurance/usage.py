"""What a process holds just now, from Linux's /proc."""

import re
from pathlib import Path
from typing import NamedTuple

MB = 1e6


class Usage(NamedTuple):
    memory_mb: float  # resident
    private_mb: float  # of that, all but libraries' pages, which the kernel may take back
    peak_mb: float
    open_files: int
    threads: int

    @classmethod
    def of(cls, pid):
        folder = Path(f"/proc/{pid}")
        kib = dict(re.findall(r"(\w+):\s+(\d+)", (folder / "status").read_text()))
        sizes_mb = (int(kib[name]) * 1024 / MB for name in ("VmRSS", "RssAnon", "VmHWM"))
        files, threads = (len(list((folder / name).iterdir())) for name in ("fd", "task"))
        return cls(*sizes_mb, files, threads)
