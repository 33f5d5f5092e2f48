"""Samples to spectra on one core: spectrad beside a plain FFTW loop and librosa. `bench/run` starts this."""

import argparse
import contextlib
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

import librosa
import numpy as np
import numpy.typing as npt

Samples = npt.NDArray[np.int16]
Power = npt.NDArray[np.float32]

# Each is given a batch size that suits it: the quickest of these counts.
BATCH_SPECTRA = [1 << 6, 1 << 9, 1 << 12]
# Relative L2. A float32 transform errs by up to 5e-7, and a float32 level in dB by as much again.
TOLERANCE = 2e-6


@dataclass(frozen=True)
class Work:
    channels: int
    fft_size: int

    @property
    def hop(self) -> int:
        return self.fft_size // 4

    @property
    def frames(self) -> int:
        """For 2^14 spectra of 1024 points, or as many points in all."""
        return (1 << 24) // (self.fft_size * self.channels)

    def noise(self) -> Samples:
        shape = ((self.frames - 1) * self.hop + self.fft_size, self.channels)
        return np.random.default_rng(1).integers(-16384, 16384, shape, np.int16)


@dataclass(frozen=True)
class Contender:
    power: Power  # [frames, channels, bins], flattened.
    time_lap: Callable[[], float]


def compiled(program: Path, mode: str, work: Work, batch: int, raw: Path, stack: contextlib.ExitStack) -> Contender:
    result = raw.with_suffix(".out")
    command = [program, mode, work.channels, work.fft_size, work.hop, batch, raw, result]
    process = subprocess.Popen(list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    stack.enter_context(process)
    requests, answers = cast(IO[str], process.stdin), cast(IO[str], process.stdout)
    if not answers.readline():
        raise SystemExit(f"{program} {mode} failed")

    def time_lap() -> float:
        print(file=requests, flush=True)
        return float(answers.readline())

    values = np.fromfile(result, np.float32)
    return Contender((10 ** (values / np.float64(10))).astype(np.float32) if mode == "db" else values, time_lap)


def with_librosa(work: Work, batch: int, samples: Samples) -> Contender:
    window = librosa.filters.get_window("hann", work.fft_size).astype(np.float32) / np.float32(32768)

    def power_from(frame: int) -> Power:
        part = samples[frame * work.hop:(frame + batch - 1) * work.hop + work.fft_size]
        audio = np.ascontiguousarray(part.T, np.float32)
        spectra = librosa.stft(audio, n_fft=work.fft_size, hop_length=work.hop, window=window, center=False)
        return np.asarray(np.abs(spectra) ** 2, np.float32)

    def time_lap() -> float:
        started = time.perf_counter()
        for frame in range(0, work.frames, batch):
            power_from(frame)
        return time.perf_counter() - started

    parts = [power_from(frame) for frame in range(0, work.frames, batch)]
    return Contender(np.concatenate(parts, axis=-1).transpose(2, 0, 1).ravel(), time_lap)


def exact_power(work: Work, samples: Samples) -> npt.NDArray[np.float64]:
    frames = np.lib.stride_tricks.sliding_window_view(samples / 32768, work.fft_size, axis=0)[::work.hop]
    return np.asarray(np.abs(np.fft.rfft(frames * np.hanning(work.fft_size + 1)[:-1])) ** 2, np.float64).ravel()


def measure(program: Path, work: Work, rounds: int) -> dict[str, float]:
    """Nanoseconds for each spectrum. Nothing is timed until it has given the right answer."""
    samples = work.noise()
    exact = exact_power(work, samples)
    laps: dict[tuple[str, int], Callable[[], float]] = {}
    with contextlib.ExitStack() as stack:
        raw = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "noise.raw"
        samples.tofile(raw)
        for batch in {max(1, spectra * 1024 // (work.fft_size * work.channels)) for spectra in BATCH_SPECTRA}:
            contenders = {mode: compiled(program, mode, work, batch, raw, stack) for mode in ["power", "db", "fftw"]}
            for name, contender in {**contenders, "librosa": with_librosa(work, batch, samples)}.items():
                error = np.linalg.norm(contender.power - exact) / np.linalg.norm(exact)
                if not error <= TOLERANCE:
                    raise SystemExit(f"{name} is off by {error:.1e} for {work}, and the limit is {TOLERANCE}")
                laps[name, batch] = contender.time_lap
        # They take turns, since a machine's speed drifts.
        turns = [{key: time_lap() for key, time_lap in laps.items()} for _ in range(rounds)]
    medians = {key: 1e9 * statistics.median(turn[key] for turn in turns) / work.frames / work.channels for key in laps}
    return {name: min(ns for (other, _), ns in medians.items() if other == name) for name, _ in laps}


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("program", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--sweep", action="store_true", help="other channel counts and FFT sizes too")
    parser.add_argument("--rounds", type=int, default=15, help="of timing (default: %(default)s)")
    parser.add_argument("--multiprocessors", type=int, metavar="N", help="of the GPU, to time it on so many too")
    options = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    others = [Work(1, 1024), Work(80, 1024), Work(8, 256), Work(8, 4096), Work(8, 16384)]
    print("ns per spectrum, on one core\n\nchannels  fft_size  spectrad     in dB      FFTW   librosa")
    for work in [Work(8, 1024), *(others if options.sweep else [])]:
        ns = measure(options.program, work, options.rounds)
        figures = "".join(f"{ns[name]:10.0f}" for name in ["power", "db", "fftw", "librosa"])
        print(f"{work.channels:8}{work.fft_size:10}{figures}", flush=True)


if __name__ == "__main__":
    main()
