"""Times a step of Silero VAD in spectrad, beside ONNX Runtime's own call. Needs the runtime's Python package."""

from __future__ import annotations

import argparse
import tempfile
import time
import wave
from pathlib import Path

import numpy as np
import onnxruntime

from processor_time import seconds_to_run

WINDOW, HOP, RATE_HZ = 576, 512, 16000


def analyze_s(program: Path, model: Path, folder: Path, steps: int) -> float:
    """The processor time of all of `analyze`, on so many steps of noise."""
    with wave.open(str(folder / "noise.wav"), "wb") as file:
        file.setparams((1, 2, RATE_HZ, 0, "NONE", ""))
        file.writeframes(np.random.default_rng(1).integers(-999, 999, (steps - 1) * HOP + WINDOW, np.int16).tobytes())
    (folder / "config.yaml").write_text(
        f"compute: {{backend: cpu}}\nstreams: {{model: {{file: '{model}', window: {WINDOW}, hop: {HOP},"
        f" state: {{state: stateN}}, constants: {{sr: {RATE_HZ}}}}}}}"
    )
    return seconds_to_run(program, "analyze", "noise.wav", "--out", "out", "--config", "config.yaml", cwd=folder)


def runtime_s(model: Path, steps: int) -> float:
    """With every tensor bound beforehand, so that Python adds next to nothing."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(str(model), options)
    binding = session.io_binding()
    noise = np.random.default_rng(1).uniform(-0.03, 0.03, (1, WINDOW)).astype("f4")
    inputs = {"input": noise, "state": np.zeros((2, 1, 128), "f4"), "sr": np.array(RATE_HZ)}
    for name, values in inputs.items():
        binding.bind_cpu_input(name, values)
    for name in ["output", "stateN"]:
        binding.bind_output(name)
    session.run_with_iobinding(binding)
    began = time.process_time()
    for _ in range(steps):
        session.run_with_iobinding(binding)
    return time.process_time() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="silero_vad.onnx")
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[1] / "build" / "spectrad")
    parser.add_argument("--steps", type=int, default=10000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    ours, theirs = [], []
    with tempfile.TemporaryDirectory() as folder:
        where = options.program.resolve(), options.model.resolve(), Path(folder)
        for _ in range(options.rounds):
            ours.append(analyze_s(*where, options.steps + 1) - analyze_s(*where, 1))
            theirs.append(runtime_s(options.model, options.steps))
    step_us, call_us = (1e6 * float(np.median(each)) / options.steps for each in (ours, theirs))
    print(f"a step {step_us:.1f} µs, the runtime's own call {call_us:.1f} µs: {step_us / call_us:.2f}x")


if __name__ == "__main__":
    main()
