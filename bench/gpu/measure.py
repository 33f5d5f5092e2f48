"""Checks every contender's result for a work, and then times those that are right."""

import contextlib
import re
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, cast

import numpy as np

from timing import Forms, Lap, time_in_turns
from works import Array, Work


@dataclass
class Outcome:
    """By the names of spectrad's kernels, and of the peers' forms."""

    seconds: dict[str, float] = field(default_factory=dict)
    errors: dict[str, float] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)


def start(command: list[object], folder: Path, stack: contextlib.ExitStack) -> tuple[Array, Callable[[], list[float]]]:
    """The contender's result, and a function that has it time itself and its floor."""
    words = [str(word) for word in [*command, "--arrays", folder]]
    process = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    stack.enter_context(process)
    if not cast(IO[str], process.stdout).readline():
        raise RuntimeError(process.communicate()[1] or f"the contender ended with {process.returncode}")

    def time_it() -> list[float]:
        answer, complaint = process.communicate("\n")
        if process.returncode != 0:
            raise RuntimeError(complaint or f"the contender ended with {process.returncode}")
        return [float(figure) / 1e6 for figure in re.findall(r"(\S+) us", answer)]

    return np.fromfile(folder / "result", np.float32), time_it


def measure(program: Path, kernels: list[str], forms: Forms, work: Work, rounds: int) -> Outcome:
    outcome, exact = Outcome(), work.exact()
    laps: dict[str, Lap] = {}

    def check(name: str, result: Array) -> None:
        outcome.errors[name] = error = work.error(result.reshape(exact.shape), exact)
        if not error <= work.tolerance:
            raise RuntimeError(f"off by {error:.1e}, and the limit is {work.tolerance:.0e}")

    def run_spectrad(name: str) -> None:
        with contextlib.ExitStack() as stack:
            result, time_it = start([program, name, *work.words(), "--rounds", rounds], Path(folder), stack)
            check(name, result)
            outcome.seconds[name], outcome.seconds["floor"] = time_it()

    def set_up_peer(name: str) -> None:
        lap = forms[name]()
        check(name, lap.result)
        laps[name] = lap

    with tempfile.TemporaryDirectory() as folder:
        for name, array in work.inputs().items():
            array.tofile(Path(folder) / name)
        for name in [*kernels, *forms]:
            try:
                (run_spectrad if name in kernels else set_up_peer)(name)
            except Exception as error:  # Peers raise what they like, as when memory runs out.
                outcome.failures[name] = f"{type(error).__name__}: {error}".strip()
    outcome.seconds.update(time_in_turns(laps, rounds))
    return outcome
