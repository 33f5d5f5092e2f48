"""Raw audio from standard input and from a FIFO, and the ffmpeg examples of the docs."""

import json
import os
import random
import signal
import subprocess
import time

import numpy as np
import pytest
import soundfile
from conftest import BUILD, ROOT, TIMEOUT_S, blocks_of
from store_rig import status_where

PAGE = ROOT / "docs" / "recordings.md"
LAYOUT = "format: s16_le, rate_hz: 16000, channels: 3"
AUDIO = "streams: {audio: }\n"
ENCODINGS = {
    "s16_le": lambda noise: noise.astype("<i2"),
    "s24_le": lambda noise: noise.astype("<i4") << 8,
    "s24_3le": lambda noise: (noise.astype("<i4") << 16).view(np.uint8).reshape(-1, 4)[:, 1:],
    "s32_le": lambda noise: noise.astype("<i4") << 16,
    "float_le": lambda noise: (noise / 32768).astype("<f4"),
}


def start_analysis(spectrad, layout=LAYOUT):
    config = spectrad.config(f"input: {{{layout}}}\n{AUDIO}")
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
    return spectrad.start("analyze", "-", "--out", "out", "--config", config, **pipes)


def analysis_of(spectrad, raw, status=0):
    """The log."""
    child = start_analysis(spectrad)
    log = child.communicate(raw, TIMEOUT_S)[1].decode()
    assert child.returncode == status, log
    return log


def audio_of(receive, samples):
    """The first header, and so many samples as 16-bit integers, which must have no gap among them."""
    first, parts = None, []
    while sum(map(len, parts)) < samples:
        _, header, payload = receive()
        first = first or header
        assert header["first_sample"] == first["first_sample"] + sum(map(len, parts))
        parts.append(np.frombuffer(payload, "<f4").reshape(-1, 3) * 32768)
    return first, np.concatenate(parts)


@pytest.mark.parametrize("name", ENCODINGS)
def test_samples_may_be_cut_anywhere(spectrad, noise, name):
    raw, dice = ENCODINGS[name](noise).tobytes(), random.Random(name)
    child = start_analysis(spectrad, LAYOUT.replace("s16_le", name))
    assert b"back end" in child.stderr.readline()
    cuts = sorted({0, len(raw), *dice.sample(range(60), 20), *dice.sample(range(len(raw)), 60)})
    for begin, end in zip(cuts, cuts[1:]):
        child.stdin.write(raw[begin:end])
        time.sleep(0.002)
    assert child.communicate(timeout=TIMEOUT_S)[1] == b"" and child.returncode == 0
    assert np.array_equal(np.load(spectrad.directory / "out" / "audio.npy"), noise / 32768)


def test_part_of_a_sample_at_the_end_is_named(spectrad, noise):
    assert "the last 5 bytes were NOT read" in analysis_of(spectrad, noise.tobytes()[:-1])
    assert np.array_equal(np.load(spectrad.directory / "out" / "audio.npy"), noise[:-1] / 32768)
    assert json.loads((spectrad.directory / "out" / "audio.json").read_text())["source"] == "standard input"


def test_a_writer_that_sends_nothing_is_named(spectrad):
    assert "ended before any audio came" in analysis_of(spectrad, b"")


def test_a_wav_file_is_not_taken_for_raw_audio(spectrad, take):
    assert "starts with a WAV header" in analysis_of(spectrad, (spectrad.directory / take).read_bytes(), status=2)
    assert not (spectrad.directory / "out").exists()


def test_an_interrupt_is_heeded_while_the_writer_is_silent(spectrad):
    child = start_analysis(spectrad)
    assert b"back end" in child.stderr.readline()
    child.send_signal(signal.SIGINT)
    assert child.wait(TIMEOUT_S) == 1 and not (spectrad.directory / "out").exists()


def test_a_pipe_must_be_told_its_layout(spectrad):
    errors = spectrad.refusal("input: {pipe: '-', pace: true}")
    assert all(f"input.{key}: " in errors for key in ["format", "rate_hz", "channels", "pace"])
    assert "input.format: " in spectrad("analyze", "-", "--out", "out", status=2, stdin=subprocess.DEVNULL).stderr


def test_the_dash_needs_quotes_only_in_a_file(spectrad):
    layout = "".join(f"  {pair}\n" for pair in LAYOUT.split(", "))
    printed = spectrad("check", spectrad.config("input:\n  pipe: '-'\n" + layout)).stdout
    assert spectrad("check", spectrad.config(printed), "--set", "input.pipe=-").stdout == printed
    for ending in ["\n", " # stdin\n"]:
        assert ':2: to YAML a lone - starts a list; write "-"' in spectrad.refusal(f"input:\n  pipe: -{ending}{layout}")


def test_a_plain_file_is_not_taken_for_a_fifo(spectrad, take, endpoint):
    config = spectrad.config(f"input: {{pipe: {take}, {LAYOUT}}}\npublish: {{bind: '{endpoint}'}}")
    assert "it is not a FIFO" in spectrad("run", config, status=2).stderr


def test_a_run_publishes_all_of_standard_input_and_ends_with_it(spectrad, noise, endpoint, subscribe):
    (spectrad.directory / "take.raw").write_bytes(noise[:-7].tobytes())
    config = f"input: {{pipe: '-', {LAYOUT}, wait_for_subscriber: true}}\npublish: {{bind: '{endpoint}'}}\n{AUDIO}"
    with open(spectrad.directory / "take.raw") as raw:
        daemon = spectrad.daemon(config, stdin=raw)
    assert np.array_equal(audio_of(subscribe(b"audio\n"), len(noise) - 7)[1], noise[:-7])
    assert daemon.process.wait(TIMEOUT_S) == 0


class Fifo:
    def __init__(self, spectrad, endpoint, subscribe):
        self.path = spectrad.directory / "fifo"
        self.config = f"input: {{pipe: fifo, {LAYOUT}, wait_for_subscriber: true}}\npublish: {{bind: '{endpoint}'}}\n"
        self.daemon = spectrad.daemon(self.config + AUDIO)
        self.daemon.await_log("does not exist")
        self.receive = subscribe(b"audio\n")
        os.mkfifo(self.path)

    def writer(self):
        return open(self.path, "wb", buffering=0)


@pytest.fixture
def fifo(spectrad, endpoint, subscribe):
    return Fifo(spectrad, endpoint, subscribe)


def test_a_writer_that_leaves_is_an_unplugged_device(fifo, noise):
    with fifo.writer() as writer:
        writer.write(noise[:1000].tobytes() + b"\1")
    assert np.array_equal(audio_of(fifo.receive, 1000)[1], noise[:1000])
    fifo.daemon.await_log("the last 1 bytes were NOT read")
    time.sleep(0.5)
    with fifo.writer() as writer:
        writer.write(noise[:1600].tobytes())
        header, samples = audio_of(fifo.receive, 1500)
    assert np.array_equal(samples, noise[: len(samples)])
    # The sleep, less the 1000 samples that were written ahead of their time.
    assert header["lost_samples"] == header["first_sample"] - 1000 >= 7000


def test_a_reload_loses_no_byte(fifo, noise):
    raw = noise.tobytes()
    with fifo.writer() as writer:
        writer.write(raw[:9601])
        _, before = audio_of(fifo.receive, 1600)
        fifo.daemon.reload(fifo.config + "streams: {audio: , level: }")
        writer.write(raw[9601:19203])
        _, between = audio_of(fifo.receive, 1600)
        fifo.daemon.reload(fifo.config.replace("fifo,", "fifo, period_ms: 7,") + AUDIO)
        writer.write(raw[19203:28800])
        _, after = audio_of(fifo.receive, 1600)
    assert np.array_equal(np.concatenate([before, between, after]), noise[:4800])


def test_a_silent_writer_is_warned_of_until_it_writes(fifo, subscribe):
    receive = subscribe(b"_status\n")

    def await_warnings(kinds):
        status_where(receive, lambda status: [warning["kind"] for warning in status["warnings"]] == kinds)

    with fifo.writer() as writer:
        await_warnings(["stalled"])
        writer.write(bytes(9600))
        await_warnings([])


def run_example(spectrad, line):
    (config,) = blocks_of(PAGE, "yaml")
    spectrad.config(config, "camera.yaml")
    command = ["bash", "-o", "pipefail", "-c", line]
    path = f"{BUILD}:{os.environ['PATH']}"
    spectrad.children.append(subprocess.Popen(command, cwd=spectrad.directory, env={**os.environ, "PATH": path},
                                              stdin=subprocess.DEVNULL))
    return spectrad.children[-1]


@pytest.fixture
def tone(spectrad):
    """Three seconds at -20 dBFS."""
    soundfile.write(spectrad.directory / "tone.wav", 0.1 * np.sin(2 * np.pi * 1000 * np.arange(144000) / 48000), 48000)
    return spectrad.directory / "tone.wav"


def test_the_example_analyzes_an_m4a_file(spectrad, tone):
    subprocess.run(["ffmpeg", "-v", "error", "-i", tone, spectrad.directory / "memo.m4a"], check=True)
    error = spectrad("analyze", "memo.m4a", "--out", "memo", status=2).stderr
    assert "ffmpeg" in error and "pipe" in error and "damaged" not in error
    assert run_example(spectrad, blocks_of(PAGE, "sh")[1]).wait(TIMEOUT_S) == 0
    levels = np.load(spectrad.directory / "memo" / "level.npy")
    assert len(levels) == 3 and levels[1].flat[0] == pytest.approx(-20, abs=0.1)  # AAC keeps a tone's level so well.


def test_the_example_listens_to_a_camera(spectrad, tone, tcp, endpoint, subscribe):
    """ffmpeg serves no RTSP stream, but it can send one to an ffmpeg that waits for it."""
    address = tcp().replace("tcp", "rtsp") + "/stream"
    line = blocks_of(PAGE, "sh")[0].strip()
    line = line.replace("-i rtsp://camera.example.org/stream", f"-rtsp_flags listen -timeout {TIMEOUT_S} -i {address}")
    example = run_example(spectrad, f"{line} --set publish.bind={endpoint} --set input.wait_for_subscriber=true")
    receive = subscribe(b"level\n")
    camera = ["ffmpeg", "-v", "quiet", "-i", tone, "-c:a", "pcm_s16be", "-f", "rtsp", "-rtsp_transport", "tcp", address]
    while subprocess.run(camera).returncode != 0:
        assert example.poll() is None
    levels = [np.frombuffer(receive()[2], "<f4")[0] for _ in range(2)]
    assert levels == pytest.approx([-20, -20], abs=0.02)  # The ripple of ffmpeg's resampler.
    assert example.wait(TIMEOUT_S) == 0
