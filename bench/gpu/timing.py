"""A peer's ways to do a work, and their timing, which is that of timing.cpp."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

from works import Array

TURN_S = 0.005
SPECTRA_CALLS = 2  # In a lap. Each takes milliseconds.


@dataclass(frozen=True)
class Lap:
    run: Callable[[], object]  # Returns when its work is complete.
    calls: int  # How many times over it does the work.
    result: Array  # The kept rows, of a run like those that are timed.


# By name. Each is set up on demand, so that one can fail alone.
Forms = dict[str, Callable[[], Lap]]


def take_turn(lap: Lap) -> list[float]:
    lap.run()  # Untimed: it finds the caches as another left them.
    seconds = []
    end = time.perf_counter() + TURN_S
    while (started := time.perf_counter()) < end:
        lap.run()
        seconds.append((time.perf_counter() - started) / lap.calls)
    return seconds


def time_in_turns(laps: dict[str, Lap], rounds: int) -> dict[str, float]:
    """The median seconds for one call of each."""
    seconds: dict[str, list[float]] = {name: [] for name in laps}
    for _ in range(rounds):
        for name, lap in laps.items():
            seconds[name] += take_turn(lap)
    return {name: statistics.median(values) for name, values in seconds.items()}
