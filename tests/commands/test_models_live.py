"""`model` behind a live input, Silero VAD against the runtime's own Python package, and the docs' examples."""

import json
import shutil
import subprocess

import numpy as np
import pytest
import soundfile
from conftest import ROOT, blocks_of
from model_rig import PEER, give_up
from monitor_rig import Monitor, eventually
from store_rig import count, export, seconds_of, status_where, warnings_of
from test_guides import follow

pytest_plugins = ["model_rig"]

SILERO = """
import sys, numpy as np, onnxruntime
onnxruntime.set_default_logger_severity(3)
session, scores = onnxruntime.InferenceSession(sys.argv[1]), []
for audio in np.load(sys.argv[2]).T:
    state = np.zeros((2, 1, 128), "f4")
    scores.append([])
    for start in range(0, len(audio) - 575, 512):
        inputs = {"input": audio[None, start:start + 576], "state": state, "sr": np.array(16000)}
        score, state = session.run(None, inputs)
        scores[-1].append(score.item())
print(scores)
"""
GUIDE = ROOT / "docs" / "guides" / "models.md"
PAGE = ROOT / "docs" / "streams" / "model.md"


def frames_of(message):
    _, header, payload = message
    return np.frombuffer(payload, "<f4").reshape(header["shape"])


def test_silero_equals_the_runtimes_own_result_on_two_channels(spectrad, maker, data, card, endpoint, subscribe):
    if not PEER:
        give_up("SPECTRAD_TEST_ONNXRUNTIME names no Python that has onnxruntime")
    speech = soundfile.read(data("whisper/jfk.wav"), dtype="int16")[0]
    samples = np.stack([speech[:64000], speech[100000:164000] // 4], axis=1)
    shutil.copy(data("models/silero_vad.onnx"), spectrad.directory)
    np.save(spectrad.directory / "audio.npy", np.float32(samples / 32768))
    command = [PEER, "-I", "-c", SILERO, "silero_vad.onnx", "audio.npy"]
    printed = subprocess.check_output(command, cwd=spectrad.directory)
    expected = np.array(json.loads(printed)).T[:, :, None]
    assert expected.min() < 0.05 and expected.max() > 0.95
    tolerance = 1e-4  # What is promised.

    soundfile.write(spectrad.directory / "two.wav", samples, 16000)
    config = blocks_of(PAGE, "yaml")[0]
    assert np.abs(spectrad.analyze("two.wav", config)[0]["speech"][0] - expected).max() < tolerance

    card(samples, 16000)
    for name, source in {"file": "file: two.wav, pace: false", "card": "device: rig"}.items():
        rest = f"input: {{{source}}}\npublish: {{bind: '{endpoint}'}}\nstore: {{path: {name}, streams: [speech]}}"
        if name == "file":
            spectrad("run", spectrad.config(config + rest))
        else:
            daemon, receive = spectrad.daemon(config + rest), subscribe(b"speech\n")
            eventually(lambda: receive()[1]["first_sample"] > len(samples))
            daemon.stop()
        heard = np.array([float(row["speech"]) for row in export(spectrad, "speech", store=name)]).reshape(-1, 2, 1)
        assert np.abs(heard[:len(expected)] - expected).max() < tolerance


def test_the_guides_speech_detector_saves_clips(spectrad, maker, data, card, endpoint):
    speech = soundfile.read(data("whisper/jfk.wav"), dtype="int16")[0][:40000]  # Words from 0.3 to 2.2 s.
    samples = np.concatenate([np.zeros(32000, "i2"), speech, np.zeros(64000, "i2")])
    shutil.copy(data("models/silero_vad.onnx"), spectrad.directory)
    (spectrad.directory / "recordings").mkdir()
    soundfile.write(spectrad.directory / "recordings" / "20250330_120000.wav", samples, 16000)
    card(samples[:, None], 16000)
    config = blocks_of(GUIDE, "yaml")[0].replace("device: default", "device: rig").replace("/var/lib/spectrad", "store")
    daemon = spectrad.daemon(f"{config}publish: {{bind: '{endpoint}'}}", "config")
    eventually(lambda: count(spectrad, "event_rows WHERE clip IS NOT NULL"))
    daemon.stop()
    follow(spectrad, GUIDE.name, "check", "analyze", "export")
    for store in ["store", "found"]:
        event = export(spectrad, "talk", store=store)[0]
        assert event["label"] == "speech"
        assert seconds_of(event["end"]) - seconds_of(event["start"]) == pytest.approx(1.9, abs=0.2)
        clip = soundfile.read(spectrad.directory / store / event["clip"], dtype="int16")[0]
        assert speech.tobytes() in clip.tobytes()


def test_the_other_examples_run_on_models_of_their_shapes(spectrad, maker):
    maker.birds("birdnet.onnx", "birdnet_labels.txt", samples=144000, classes=4)
    maker.dense("embedding_model.onnx", ["batch", 76, 32, 1], np.ones((76 * 32, 96)))
    maker.dense("alexa.onnx", [1, 16, 96], np.ones((16 * 96, 1)))
    take = spectrad.recording(np.zeros(7 * 48000), 48000)
    (birds,), (word,) = blocks_of(GUIDE, "yaml")[1:], blocks_of(PAGE, "yaml")[1:]
    assert "The config is valid" in spectrad("check", spectrad.config(birds)).stdout
    assert spectrad.analyze(take, word)[0]["alexa"][0].shape == (63, 1, 1)


def test_state_starts_from_zeros_after_a_gap_that_is_declared(spectrad, maker, card, noise, endpoint, subscribe):
    maker.counter("counter.onnx")
    set_fault = card(noise, 16000)
    receive = subscribe(b"y\n")
    spectrad.daemon(
        f"input: {{device: rig}}\npublish: {{bind: '{endpoint}'}}\nstreams:\n"
        "  y: {type: model, file: counter.onnx, window: 300, hop: 200, state: {count: next}, constants: {by: 1},"
        " output: y}"
    )
    message = receive()
    steps, gaps = frames_of(message)[-1, 0, 0], 0
    next_sample, is_due = message[1]["first_sample"] + 200 * len(frames_of(message)), True
    while gaps < 2:
        message = receive()
        header, counts = message[1], frames_of(message)[:, :, 0]
        assert header["first_sample"] % 200 == 0 and (header["lost_samples"] or header["first_sample"] == next_sample)
        if header["lost_samples"]:
            steps, gaps, is_due = 0, gaps + 1, True
            set_fault("none")
        assert np.array_equal(counts.T, [steps + 1 + np.arange(len(counts))] * 3)
        steps, next_sample = steps + len(counts), header["first_sample"] + 200 * len(counts)
        if is_due and steps >= 20:
            is_due = False
            set_fault("overrun")


def test_a_model_that_is_too_slow_falls_behind_alone_and_says_so(spectrad, maker, endpoint, subscribe):
    maker.slow("slow.onnx")
    statuses, scores, levels = subscribe(b"_status\n"), subscribe(b"slow\n"), subscribe(b"audio\n", rcvhwm=0)
    monitor = Monitor(spectrad, endpoint)
    daemon = spectrad.daemon(
        f"input: {{signal: noise, rate_hz: 16000, channels: 1}}\npublish: {{bind: '{endpoint}'}}\n"
        "streams: {audio: {}, slow: {type: model, file: slow.onnx}}"
    )
    header, holes, memory_kb = scores()[1], 0, []
    while holes < 3:
        next_sample, header = header["first_sample"] + 512 * header["shape"][0], scores()[1]
        assert header["lost_samples"] == header["first_sample"] - next_sample
        if header["lost_samples"]:
            holes += 1
            memory_kb.append(daemon.figure("VmRSS"))
    assert memory_kb[-1] - memory_kb[0] < 2000  # Less than two of its matrices.
    status = status_where(statuses, lambda status: "slow is too slow" in warnings_of(status, "model"))
    assert status["models"]["slow"]["load"] > 1 and status["models"]["slow"]["skipped_s"] > 0
    assert monitor.value("model_load_ratio", stream="slow") > 1 and monitor.value("model_skipped_seconds_total") > 0
    while (audio := levels()[1])["first_sample"] < header["first_sample"]:
        assert audio["lost_total"] == 0
    daemon.stop()


def test_a_reload_does_not_wait_for_a_model_in_mid_step(spectrad, maker, endpoint, subscribe):
    """Its one operator is quick on the zeros that it is tried with, and then takes seconds."""
    nodes = [
        maker.node("Sign", "x", "sign"), maker.node("Abs", "sign", "on"), maker.node("Mul", "on sides", "more"),
        maker.node("Add", "more one", "size"),
        maker.node("Cast", "size", "shape", to=7), maker.node("ConstantOfShape", "shape", "m"),
        maker.node("MatMul", "m m", "square"), maker.node("ReduceSum", "square", "y"),
    ]
    maker.save("long.onnx", nodes, {"x": [1]}, {"y": [1, 1]}, sides=[6000.0, 6000.0], one=1.0)
    config = f"input: {{signal: noise, channels: 1}}\npublish: {{bind: '{endpoint}'}}\nstreams:\n  audio: {{}}\n"
    daemon = spectrad.daemon(config + "  long: {type: model, file: long.onnx, window: 1, hop: 4800}")
    receive = subscribe(b"audio\n")
    eventually(lambda: receive()[1]["first_sample"] > 9600)
    daemon.reload(config)
    threads = daemon.figure("Threads")
    deadline = receive()[1]["first_sample"] + 60 * 48000
    while daemon.figure("Threads") >= threads:  # Until the step has ended.
        header = receive()[1]
        assert header["lost_total"] == 0 and header["first_sample"] < deadline


def test_a_reload_takes_up_a_replaced_file_and_a_bad_one_leaves_the_old_running(spectrad, maker, endpoint, subscribe):
    maker.counter("counter.onnx")
    config = (
        f"input: {{signal: noise, rate_hz: 8000, channels: 1}}\npublish: {{bind: '{endpoint}'}}\nstreams:\n"
        "  y: {type: model, file: counter.onnx, window: 80, state: {count: next}, constants: {by: 1}, output: y}"
    )
    daemon = spectrad.daemon(config)

    def latest():
        message = subscribe(b"y\n")()
        return message[1]["revision"], frames_of(message)[0, 0, 0], message[1]["first_sample"] / 80 + 1

    daemon.reload(config)
    (spectrad.directory / "counter.onnx").write_bytes(b"half a download")
    daemon.reload(config, "reload rejected")
    revision, steps, due = latest()
    assert (revision, steps) == (0, due) and "counter.onnx is damaged" in daemon.log
    maker.counter("counter.onnx", step=-1.0)
    daemon.reload(config)
    revision, steps, _ = latest()
    assert revision == 1 and steps < 0
    daemon.stop()


def test_thousands_of_scores_reach_tap_mqtt_and_a_bounded_number_of_metrics(spectrad, maker, endpoint, broker):
    names, _ = maker.birds()
    spectrad.recording(np.full(8000, 0.5), 8000)
    broker.start()
    monitor = Monitor(spectrad, endpoint)
    spectrad.daemon(
        f"node: n\ninput: {{file: take.wav, loop: true}}\npublish: {{bind: '{endpoint}'}}\n"
        "streams: {birds: {type: model, file: birds.onnx, labels: birds.txt, hop: 4000, activation: sigmoid}}\n"
        f"store: {{path: store, streams: [birds], sync_s: 1}}\n"
        f"mqtt: {{broker: 'mqtt://127.0.0.1:{broker.port}', streams: [birds]}}"
    )
    assert f"highest 1, class {names[-3]}" in spectrad("tap", endpoint, "--stream", "birds", "--count", 2).stdout
    row = eventually(lambda: broker.rows("spectrad/n/birds"))[0]
    assert set(names) < set(row) and row[names[-3]] > 0.99
    assert monitor.value("class_max_score", **{"class": names[-3]}) > 0.99
    assert len(monitor.samples("class_score")) == 32 and len(monitor.get("/metrics").body) < 30000
