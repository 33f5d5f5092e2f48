"""Checks every contender's result for a work, and then times those that are right."""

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

# Its forms of a work, on a stream.
Peer = Callable[[Work, int], Forms]


@dataclass(frozen=True)
class Share:
    """Some multiprocessors of the GPU, and a stream that is confined to them. By default, all of it."""

    multiprocessors: int = 0
    stream: int = 0


@dataclass
class Outcome:
    """By the names of spectrad's kernels, and of the peers' forms."""

    seconds: dict[str, float] = field(default_factory=dict)
    errors: dict[str, float] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    escaped: list[str] = field(default_factory=list)


def drop_escaped(confined: Outcome, whole: Outcome, kernels: list[str]) -> None:
    """A library may put work on a stream of its own. So a peer counts only if confining has slowed it."""
    for name in confined.seconds.keys() - {*kernels, "floor"}:
        if confined.seconds[name] < 1.5 * whole.seconds.get(name, 0):
            del confined.seconds[name]
            confined.escaped.append(name)


class Contest:
    """A work, with its answer, and its inputs in files."""

    def __init__(self, program: Path, work: Work, rounds: int) -> None:
        self.program, self.work, self.rounds = program, work, rounds
        self.exact = work.exact()
        self.folder = tempfile.TemporaryDirectory()
        for name, array in work.inputs().items():
            array.tofile(Path(self.folder.name) / name)

    def __enter__(self) -> "Contest":
        return self

    def __exit__(self, *_error: object) -> None:
        self.folder.cleanup()

    def measure(self, kernels: list[str], peers: list[Peer], share: Share) -> Outcome:
        outcome = Outcome()
        forms = {name: form for peer in peers for name, form in peer(self.work, share.stream).items()}
        laps: dict[str, Lap] = {}
        for name in [*kernels, *forms]:
            try:
                if name in kernels:
                    self.time_spectrad(name, share, outcome)
                else:
                    lap = forms[name]()
                    self.check(name, lap.result, outcome)
                    laps[name] = lap
            except Exception as error:  # Peers raise what they like, as when memory runs out.
                outcome.failures[name] = f"{type(error).__name__}: {error}".strip()
        outcome.seconds.update(time_in_turns(laps, self.rounds))
        return outcome

    def check(self, name: str, result: Array, outcome: Outcome) -> None:
        outcome.errors[name] = error = self.work.error(result.reshape(self.exact.shape), self.exact)
        if not error <= self.work.tolerance:
            raise RuntimeError(f"off by {error:.1e}, and the limit is {self.work.tolerance:.0e}")

    def time_spectrad(self, kernels: str, share: Share, outcome: Outcome) -> None:
        confining = ["--multiprocessors", share.multiprocessors] if share.multiprocessors else []
        words = [self.program, kernels, *self.work.words(), *confining, "--rounds", self.rounds]
        with subprocess.Popen([*map(str, words), "--arrays", self.folder.name], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
            if cast(IO[str], process.stdout).readline():
                self.check(kernels, np.fromfile(Path(self.folder.name) / "result", self.work.dtype), outcome)
            answer, complaint = process.communicate("\n")
        if process.returncode != 0:
            raise RuntimeError(complaint or f"the contender ended with {process.returncode}")
        outcome.seconds[kernels], outcome.seconds["floor"] = (float(us) / 1e6 for us in re.findall(r"(\S+) us", answer))
