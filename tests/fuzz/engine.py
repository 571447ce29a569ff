"""Runs one harness under atheris, which takes over the process."""

import hashlib
import os
import random
import re
import sys
import tempfile
import time
import traceback
from pathlib import Path

import atheris

from tests.fuzz.harness import attempt, load

OURS = ["edge_agent", "firmware_bridge", "training"]
LIMITS = ["-timeout=30", "-rss_limit_mb=2048", "-max_len=8192"]
# Flipping bits seldom turns one well-formed value into another.
VALUE = re.compile(rb'(?<=[:\[,=])"[^"]*"(?!:)|true|false|null|-?\d[\d.]*(?:e-?\d+)?')
EXTREMES = rb"""0 -1 0.0 1e-320 1e-9 1e9 1e11 1e15 -1e15 1e308 -1e308 1e999 7258118400 NaN inf
    9223372036854775808 -9223372036854775809 true null [] {} [[]] "" "x" "a,b" "[x]" "a\"b" "\u0000"
    "\ud800" "\n" "\u00e9" "../x" "fall-x" "fall-1e999" "9999-12-31" "%s{0}" "NaN" """.split()
EXTREMES.append(b"9" * 400)


def mutate(data, most_bytes, seed):
    dice = random.Random(seed)
    if dice.random() < 0.4 or not (values := list(VALUE.finditer(data))):
        return atheris.Mutate(data, most_bytes)
    old = dice.choice(values)
    new = dice.choice(EXTREMES) if dice.random() < 0.75 else dice.choice(values)[0]
    return (data[: old.start()] + new + data[old.end() :])[:most_bytes]


def main(name, seconds, folder):
    with atheris.instrument_imports(include=OURS):
        harness = load(name)
    (corpus := folder / "corpus").mkdir(exist_ok=True)
    for number, seed in enumerate(harness.seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)
    seen, runs, until_s = set(), 0, time.process_time() + seconds

    def run(data):
        """Carries on past a find, and keeps the first input for each place that raises."""
        nonlocal runs
        if time.process_time() > until_s:
            print(f"RUNS {runs}", flush=True)
            os._exit(0)
        runs += 1
        try:
            with tempfile.TemporaryDirectory() as scratch:
                attempt(harness, data, Path(scratch))
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            last = [frame for frame in frames if "site-packages" not in frame.filename][-1]
            where = f"{type(error).__name__} at {Path(last.filename).name}:{last.lineno}"
            if where not in seen:
                seen.add(where)
                (kept := folder / "finds" / hashlib.sha1(data).hexdigest()[:12]).write_bytes(data)
                print(f"FIND {where}, from {kept}\n{traceback.format_exc()}", flush=True)

    arguments = [name, str(corpus), *LIMITS, f"-artifact_prefix={folder}/finds/"]
    atheris.Setup(arguments, run, custom_mutator=mutate if harness.IS_TEXT else None)
    atheris.Fuzz()


main(sys.argv[1], float(sys.argv[2]), Path(sys.argv[3]))
