import os
import platform

import pytest

from benchmarks.endurance.usage import Usage
from edge_agent.live.spare_memory import SpareMemory


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other allocators need no asking")
def test_what_was_freed_below_something_in_use_goes_back_to_the_system():
    blocks = [b"x" * (50_000 + number) for number in range(800)]
    del blocks[:-1]
    before_mb = Usage.of(os.getpid()).memory_mb
    SpareMemory().give_back(0.0)
    assert Usage.of(os.getpid()).memory_mb < before_mb - 20
