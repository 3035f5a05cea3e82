"""Timing a whole process, as a user waits for it."""

import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

# A child starts with its parent's peak memory, so a small interpreter stands in between.
_MEASURE = """
import json, resource, subprocess, sys, time
started = time.perf_counter()
done = subprocess.run(sys.argv[1:], capture_output=True, text=True)
seconds = time.perf_counter() - started
if done.returncode:
    sys.exit(done.stderr)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(json.dumps([seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), done.stdout]))
"""


class Measured(NamedTuple):
    seconds: float
    peak_mb: float
    output: str


def python(*arguments: str | Path) -> Measured:
    words = [sys.executable, "-c", _MEASURE, sys.executable, *map(str, arguments)]
    return Measured(*json.loads(subprocess.check_output(words)))


def command(*arguments: str | Path) -> Measured:
    return python("-m", "rtseg_bench", *arguments)
