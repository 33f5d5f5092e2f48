import json
import signal
import socket
import subprocess
import time

import numpy as np
import pytest
from conftest import relative_error
from scipy.io import wavfile


def test_a_file_is_published_whole_and_as_analyze_gives_it(spectrad, endpoint, subscribe, take, noise):
    streams = "streams: {spectrum: {output: power, message_ms: 160}, audio: {channels: [2, 0]}}\n"
    config = f"node: north\ninput: {{file: {take}, pace: false, wait_for_subscriber: true}}\n{streams}"
    daemon = spectrad.start("run", spectrad.config(config, "run.yaml"), "--set", f"publish.bind={endpoint}")
    receive = subscribe(b"")

    messages = {"spectrum": [], "audio": []}
    name, header, payload = receive()
    while header.get("state") != "stopped":
        if name != "_status":
            earlier = messages[name]
            assert (header["v"], header["node"], header["seq"], header["lost_total"]) == (1, "north", len(earlier), 0)
            assert header["first_sample"] == sum(map(len, earlier)) * header["hop"]
            earlier.append(np.frombuffer(payload, header["dtype"]).reshape(header["shape"]))
        name, header, payload = receive()
    assert daemon.wait(60) == 0

    assert header["counters"]["samples"] == len(noise)
    assert header["streams"]["spectrum"]["frame_shape"] == [3, 513]
    assert [len(frames) for frames in messages["spectrum"]] == [10] * 12 + [2]
    assert np.array_equal(np.concatenate(messages["audio"]), noise[:, [2, 0]] / 32768)
    analyzed, _ = spectrad.analyze(take, streams)
    # Equal but for float32 rounding, which on a GPU may depend on the batch.
    assert relative_error(np.concatenate(messages["spectrum"]), analyzed["spectrum"][0]) < 1e-6


def test_unpaced_input_waits_for_a_slow_subscriber(spectrad, endpoint, subscribe):
    config = "input: {signal: noise, pace: false, duration_s: 30, wait_for_subscriber: true}\nstreams: {audio: }\n"
    daemon = spectrad.start("run", spectrad.config(config + f"publish: {{bind: '{endpoint}', queue_mb: 0}}"))
    receive = subscribe(b"")
    seq = 0
    while (header := receive()[1]).get("state") != "stopped":
        if "shape" in header:
            assert header["seq"] == seq
            time.sleep(1 if seq == 0 else 0)  # Long enough for the daemon to fill every queue.
            seq += 1
    assert seq == 3000
    del receive  # Which closes its socket.
    assert daemon.wait(60) == 0


def test_a_looped_file_goes_round(spectrad, endpoint, subscribe, noise):
    wavfile.write(spectrad.directory / "take.wav", 16000, noise[:70])
    config = "input: {file: take.wav, loop: true}\nstreams: {audio: }"
    spectrad.start("run", spectrad.config(config), "--set", f"publish.bind={endpoint}")
    _, header, payload = subscribe(b"audio\n")()
    places = (header["first_sample"] + np.arange(160)) % 70
    assert np.array_equal(np.frombuffer(payload, "<f4").reshape(header["shape"]), noise[places] / 32768)


def test_a_nan_in_a_file_stops_the_daemon_with_a_message(spectrad, endpoint):
    wavfile.write(spectrad.directory / "bad.wav", 16000, np.array([0, 0, np.nan], np.float32))
    result = spectrad("run", "--set", "input.file=bad.wav", "--set", f"publish.bind={endpoint}", status=2)
    assert "sample 2 of channel 0 is nan" in result.stderr


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_the_demo_runs_with_no_config_and_stops_cleanly(spectrad, endpoint, subscribe, stop):
    started_ns, started_mono_ns = time.time_ns(), time.monotonic_ns()
    daemon = spectrad.start("run", "--set", f"publish.bind={endpoint}")
    _, header, _ = subscribe(b"spectrum\n")()
    assert (header["shape"][1:], header["unit"], header["node"]) == ([2, 513], "dBFS", socket.gethostname())
    assert started_ns < header["time_ns"] < time.time_ns()
    assert started_mono_ns < header["mono_ns"] < time.monotonic_ns()

    receive_status = subscribe(b"_status\n")
    assert receive_status()[1]["state"] == "running"
    daemon.send_signal(stop)
    while receive_status()[1]["state"] != "stopped":
        pass
    assert daemon.wait(60) == 0


def test_each_new_subscriber_gets_a_status_at_once(spectrad, endpoint, subscribe):
    spectrad.start("run", "--set", f"publish.bind={endpoint}", "--set", "publish.status_interval_s=86400")
    seq = -1
    for _ in range(20):  # Each leaves as the next arrives.
        _, header, payload = subscribe(b"_status\n")()
        assert header["seq"] > seq and payload == b""
        seq = header["seq"]


@pytest.mark.parametrize("sample_format", ["s16_le", "s24_le", "s24_3le", "s32_le", "float_le"])
def test_the_sine_has_its_frequency_and_level(spectrad, endpoint, subscribe, sample_format):
    config = f"input: {{signal: sine, frequency_hz: 1500, level_dbfs: -6, format: {sample_format}}}"
    spectrad.start("run", spectrad.config(config), "--set", f"publish.bind={endpoint}")
    _, header, payload = subscribe(b"spectrum\n")()
    frame = np.frombuffer(payload, "<f4").reshape(header["shape"])[0, 0]
    assert frame.argmax() * header["bin_hz"] == 1500
    assert frame.max() == pytest.approx(-6, abs=1e-3)  # Rounding to 16 bits moves it by up to 3e-4 dB.


@pytest.mark.parametrize("name, peak", [("demo", 0.5), ("sweep", 0.1), ("noise", 0.1)])
def test_signals_do_not_depend_on_the_batch(spectrad, endpoint, subscribe, name, peak):
    def play(batch_ms):
        address = f"{endpoint}-{batch_ms}"
        config = (
            f"input: {{signal: {name}, pace: false, duration_s: 2, wait_for_subscriber: true}}\n"
            f"compute: {{batch_ms: {batch_ms}}}\nstreams: {{audio: {{message_ms: 2000}}}}\n"
            f"publish: {{bind: '{address}'}}"
        )
        spectrad.start("run", spectrad.config(config))
        return np.frombuffer(subscribe(b"audio\n", address=address)()[2], "<f4")

    samples = play(10)
    assert peak / 4 < np.abs(samples).max() <= np.float32(peak)
    assert np.array_equal(samples, play(73))


def test_tcp_works_and_a_taken_port_is_explained(spectrad, subscribe):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        address = f"tcp://127.0.0.1:{holder.getsockname()[1]}"
        assert "change publish.bind" in spectrad("run", "--set", f"publish.bind={address}", status=1).stderr
    spectrad.start("run", "--set", f"publish.bind={address}")
    assert subscribe(b"spectrum\n", address=address)()[0] == "spectrum"


def test_the_memory_limit_is_checked_again_when_the_device_opens(spectrad, endpoint, card):
    card(np.zeros((16, 200)))
    config = spectrad.config(f"input: {{device: rig}}\ncompute: {{max_memory_mb: 4}}\npublish: {{bind: '{endpoint}'}}")
    spectrad("check", config)
    assert "compute.max_memory_mb" in spectrad("run", config, status=2).stderr


def test_cuda_never_falls_back(spectrad, endpoint, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    result = spectrad("run", "--set", "compute.backend=cuda", "--set", f"publish.bind={endpoint}", status=1)
    assert "the CUDA back end cannot run" in result.stderr


def test_tap_prints_summaries_or_headers_of_what_is_asked(spectrad, endpoint):
    node = 'roof "<b>" \\ é'
    config = f"node: {json.dumps(node)}\ninput: {{signal: sine, frequency_hz: 1500}}\n"
    config += "streams: {spectrum: , audio: , linear: {type: spectrum, output: complex}}"
    spectrad.start("run", spectrad.config(config), "--set", f"publish.bind={endpoint}")

    def tap(*arguments):
        return spectrad("tap", endpoint, "--node", node, "--count", 3, *arguments).stdout.splitlines()

    assert ["peak -20.0 dBFS at 1500.0 Hz" in line for line in tap("--stream", "spectrum")] == [True] * 3
    assert "peak -20.0 dB re 1 FS at 1500.0 Hz" in tap("--stream", "linear")[0]
    assert "peak -20.0 dBFS" in tap("--stream", "audio")[0]
    assert "running" in tap("--stream", "_status")[0]
    headers = [json.loads(line) for line in tap("--json")]
    assert {header["node"] for header in headers} == {node}
    assert {header["stream"] for header in headers} <= {"spectrum", "audio", "linear"}


def test_tap_draws_on_a_terminal_and_gives_it_back(spectrad, endpoint):
    spectrad.start("run", "--set", f"publish.bind={endpoint}")
    screen = spectrad.on_terminal("tap", endpoint, "--count", 20)
    assert "█" in screen and "1k" in screen
    assert "peak" in screen.partition("\x1b[?1049l")[2]


def test_tap_names_the_streams_when_asked_for_another(spectrad, endpoint):
    spectrad.start("run", "--set", f"publish.bind={endpoint}")
    tap = spectrad.start("tap", endpoint, "--stream", "spectra", stderr=subprocess.PIPE, text=True)
    assert any("has no stream spectra; it has spectrum" in line for line in tap.stderr)
