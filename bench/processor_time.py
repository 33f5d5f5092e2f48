"""The processor time of other processes, user and system together."""

from __future__ import annotations

import os
import resource
import subprocess
from pathlib import Path


def seconds_to_run(*command: str | Path, cwd: Path | None = None) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=cwd, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def seconds_so_far(task: Path) -> float:
    """Of the process or thread that has this folder in /proc."""
    fields = (task / "stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
