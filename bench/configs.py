"""Whole configs in real time, on each back end, and third-octaves beside SciPy. `bench/run` starts this."""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import scipy.io.wavfile
import scipy.signal

from processor_time import seconds_so_far, seconds_to_run

RATE_HZ = 48000


def ring(microphones: int, radius_m: float) -> list[list[float]]:
    angles = 2 * np.pi * np.arange(microphones) / microphones
    return [[radius_m * np.cos(angle), radius_m * np.sin(angle), 0.05 * np.sin(5 * angle)] for angle in angles]


# By name: the channels, and the streams beside a plain spectrum.
CONFIGS: dict[str, tuple[int, dict[str, object]]] = {
    "a spectrum": (8, {}),
    "direction, 4 beams into mel, level": (8, {
        "direction": {"microphones": ring(8, 0.05)},
        "beam": {"microphones": ring(8, 0.05), "azimuths_deg": [0, 90, 180, 270], "publish": False},
        "mel": {"from": "beam"},
        "level": {}}),
    "LAeq, LCeq, thirds each 1 s and 100 ms": (16, {
        "a": {"type": "level", "weighting": "a"},
        "c": {"type": "level", "weighting": "c"},
        "bands": {},
        "quick": {"type": "bands", "interval_ms": 100}}),
    "4,096 directions": (64, {
        "direction": {"microphones": ring(64, 0.2), "azimuth_step_deg": 360 / 128, "max_hz": RATE_HZ / 2,
                      "elevations_deg": [180 * (row + 0.5) / 32 - 90 for row in range(32)]}}),
}


def run_live(program: Path, folder: Path, backend: str, name: str, seconds: int) -> str:
    """The daemon's own latency is that of every stream that a batch carries. The first interval warms it up."""
    channels, streams = CONFIGS[name]
    endpoint = f"ipc://{folder}/frames"
    streams = {"spectrum": {}, **streams}
    config = {"input": {"signal": "noise", "channels": channels, "rate_hz": RATE_HZ}, "compute": {"backend": backend},
              "publish": {"bind": endpoint, "status_interval_s": seconds}, "streams": streams}
    (folder / "live.yaml").write_text(json.dumps(config))
    quiet = subprocess.DEVNULL
    with (subprocess.Popen([program, "run", folder / "live.yaml"], stderr=quiet) as daemon,
          subprocess.Popen([program, "tap", endpoint], stdout=quiet, stderr=quiet) as reader,
          subprocess.Popen([program, "tap", endpoint, "--stream", "_status", "--json"], stdout=subprocess.PIPE) as tap):
        try:
            reports = (json.loads(line) for line in tap.stdout or [])
            next(report for report in reports if report["counters"]["samples"] > (seconds - 0.5) * RATE_HZ)
            task = Path(f"/proc/{daemon.pid}")
            began_s, used_s = time.monotonic(), seconds_so_far(task)
            status = next(reports)
            share = (seconds_so_far(task) - used_s) / (time.monotonic() - began_s)
        finally:
            for process in tap, reader, daemon:
                process.terminate()
    lost = status["counters"]["lost_samples"]
    return f"{100 * share:9.1f}%{status['latency_ms']['p99']:9.2f}" + (f" ({lost} samples lost)" if lost else "")


def time_thirds(program: Path, folder: Path) -> None:
    seconds = 120
    audio = np.random.default_rng(1).integers(-8000, 8000, seconds * RATE_HZ, np.int16)
    scipy.io.wavfile.write(folder / "noise.wav", RATE_HZ, audio)

    def analyze(interval_ms: int) -> float:
        (folder / "thirds.yaml").write_text(json.dumps({"compute": {"backend": "cpu"},
                                                        "streams": {"bands": {"interval_ms": interval_ms}}}))
        return seconds_to_run(program, "analyze", "noise.wav", "--config", "thirds.yaml", "--out", f"out{interval_ms}",
                              cwd=folder)

    def filter_bank() -> float:
        began_s = time.process_time()
        for center_hz in 1000 * 10 ** (np.arange(-16, 14) / 10):
            edges_hz = center_hz * 10 ** np.array([-0.05, 0.05])
            sections = scipy.signal.butter(3, edges_hz, "band", fs=RATE_HZ, output="sos")
            state = np.zeros((3, 2))
            for second in audio.reshape(seconds, -1):
                band, state = scipy.signal.sosfilt(sections, second, zi=state)
                np.square(band).reshape(10, -1).mean(1)
        return time.process_time() - began_s

    print("\nThird-octaves, in ms for a second of one channel: spectrad each 1 s, each 100 ms, and SciPy's sosfilt")
    rounds = [(analyze(1000), analyze(100), filter_bank()) for _ in range(3)]
    print("".join(f"{figure:9.2f}" for figure in 1000 * np.median(rounds, axis=0) / seconds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="spectrad")
    parser.add_argument("backends", nargs="+", choices=["cpu", "cuda"])
    parser.add_argument("--seconds", type=int, default=10, help="for which each is timed (default: %(default)s)")
    options = parser.parse_args()
    program = options.program.resolve()
    with tempfile.TemporaryDirectory() as folder:
        print(f"Beside a spectrum, in real time: the share of a core and p99 in ms, on {', '.join(options.backends)}")
        for name, (channels, _) in CONFIGS.items():
            figures = [run_live(program, Path(folder), each, name, options.seconds) for each in options.backends]
            print(f"{channels:3} channels: {name:42}{''.join(figures)}", flush=True)
        if "cpu" in options.backends:
            time_thirds(program, Path(folder))


if __name__ == "__main__":
    main()
