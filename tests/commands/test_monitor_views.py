"""The thinned frames that `spectrad monitor` serves to its page. tests/browser has the page's own tests."""

import re
import signal

import numpy as np
import pytest
from conftest import ROOT, TIMEOUT_S
from monitor_rig import EVERY_TYPE, eventually, write_scene
from monitor_script import describe, raw_connection

pytest_plugins = ["monitor_script"]


def test_every_type_gives_columns_and_the_small_ones_metrics(spectrad, endpoint, monitor):
    write_scene(spectrad)
    spectrad.daemon(f"node: room\n{EVERY_TYPE}publish: {{bind: '{endpoint}'}}")
    for stream in re.findall(r"^  (\w+):", EVERY_TYPE, re.M):
        assert monitor.value("stream_info", node="room", stream=stream) == 1
        assert all(np.isfinite(column["values"]).all() for column in monitor.view("room", stream).take(2))
    eventually(lambda: monitor.value("direction_azimuth_degrees", stream="direction") == 90)
    eventually(lambda: monitor.value("match_max_score", index="0") > 0.9)
    assert monitor.value("match_max_score", index="1") < 0.5
    eventually(lambda: abs(monitor.value("level_decibels", channel="3") + 37) < 0.5)  # Noise of 0.01 RMS.
    eventually(lambda: monitor.value("level_max_decibels", channel="3") > -25)
    eventually(lambda: abs(monitor.value("band_level_decibels", channel="0", center_hz="10000.0") + 47.2) < 1)

    names = set(re.findall(r"^# TYPE spectrad_(\w+)", monitor.get("/metrics").body.decode(), re.M))
    assert names <= set(re.findall(r"`(\w+)`", (ROOT / "docs" / "monitor.md").read_text()))
    rules = (ROOT / "packaging" / "prometheus-alerts.yml").read_text()
    absent_while_well = {"warnings", "monitor_unheard_endpoint"}
    assert set(re.findall(r"spectrad_(\w+)", rules)) - names == absent_while_well


def test_a_click_in_one_of_64_channels_survives_thinning(monitor, script):
    node = script(spectrum=describe("spectrum", 64, 4097, hop=48))
    loudest, own, other = [monitor.view("node", "spectrum", channel=channel) for channel in ["", 41, 40]]
    frames = np.full((40, 64, 4097), -100, np.float32)
    frames[27, 41, 3001] = -6
    node.send("spectrum", frames)
    for view in [loudest, own]:
        quiet, loud = view.take(2)
        assert quiet["values"].max() == -100 and loud["peak"] == [41, 3001] and loud["duration_s"] == 0.02
        (row,) = np.flatnonzero(loud["values"] == -6)
        assert view.edges[row] <= 3001 < view.edges[row + 1]
    assert other.take(2)[1]["values"].max() == -100


@pytest.mark.parametrize("dtype, tone", [("<f4", 5), ("<c8", 3 - 4j)])
def test_tones_in_4_million_points_survive_thinning(monitor, script, dtype, tone):
    bins = 2**21 + 1
    node = script(spectrum=describe("spectrum", 1, bins, hop=2**20, dtype=dtype))
    view = monitor.view("node", "spectrum")
    frames = np.zeros((1, 1, bins), dtype)
    frames[0, 0, [0, 1234567, bins - 1]] = [1, tone, 2]
    node.send("spectrum", frames)
    (column,) = view.take(1)
    assert len(column["values"]) <= 1500 and column["peak"] == [0, 1234567]
    assert np.array_equal(column["values"], np.maximum.reduceat(np.abs(frames[0, 0]), view.edges[:-1]))


@pytest.mark.parametrize("rate_hz, samples_per_column", [(48000, 960), (100, 32)])
@pytest.mark.parametrize("kind", ["audio", "mix"])
def test_audio_is_only_an_envelope(monitor, script, kind, rate_hz, samples_per_column):
    node = script(audio=describe(kind, 2, hop=1, span=1, rate_hz=rate_hz))
    view = monitor.view("node", "audio")
    audio = np.random.default_rng(1).uniform(-1, 1, (5, samples_per_column, 2)).astype(np.float32)
    node.send("audio", audio.reshape(-1, 2))
    expected = np.stack([-audio.min(axis=1), audio.max(axis=1)], axis=-1).reshape(5, 4)
    assert np.array_equal([column["values"] for column in view.take(5)], expected)


def test_gaps_and_clipping_are_marked(monitor, script):
    node = script(spectrum=describe("spectrum", 1, 9, hop=960, span=960))
    view = monitor.view("node", "spectrum")
    frame = np.zeros((1, 1, 9))
    node.send("spectrum", frame)
    node.send("spectrum", frame, lost=48000)
    node.send("spectrum", frame, clipped_total=4)
    node.next_sample += 960  # A message that the monitor missed.
    node.send("spectrum", frame, clipped_total=4)
    node.run = "second"
    node.send("spectrum", frame)
    columns = view.take(5)
    assert [column["gap"] for column in columns] == [False, True, False, True, True]
    assert [column["clipped"] for column in columns] == [False, False, True, False, False]
    assert [column["time_s"] for column in columns] == pytest.approx([0, 1.02, 1.04, 1.08, 1.1])


def test_a_view_follows_a_reload(monitor, script):
    node = script(spectrum=describe("spectrum", 1, 9, hop=960))
    view = monitor.view("node", "spectrum")
    node.streams["spectrum"] = describe("spectrum", 1, 5, hop=960, revision=1)
    node.send("spectrum", np.zeros((1, 1, 5)))  # Ahead of the status that describes it.
    node.status()
    eventually(lambda: view.poll() is not None and view.stream["revision"] == 1)
    node.send("spectrum", np.ones((1, 1, 5)))
    eventually(lambda: [column for column in view.poll() if list(column["values"]) == [1] * 5])


def test_stalled_browsers_hold_up_no_other(monitor, script):
    node = script(spectrum=describe("spectrum", 1, 600, hop=960))
    eager, late = monitor.view("node", "spectrum"), monitor.view("node", "spectrum")
    for _ in range(3):
        node.send("spectrum", np.zeros((100, 1, 600)))
        assert not any(column["gap"] for column in eager.take(100))
    kept = late.poll()
    assert len(kept) == 256 and kept[0]["unseen"] and not kept[0]["gap"]

    # They ask for far more than a socket holds and read none of it, or stop in mid-request, or say nothing.
    greedy = b"GET /api/frames?node=node&stream=spectrum HTTP/1.1\r\n\r\n" * 40
    stalled = []
    for data in [greedy] * 12 + [b"GET / HT", b""] * 150:
        stalled.append(raw_connection(monitor, data))
        node.send("spectrum", np.full((1, 1, 600), len(stalled)))
        assert eager.take(1)[0]["values"][0] == len(stalled)
    assert stalled[13].recv(1) == b""  # Closed, to keep their number down.
    monitor.process.send_signal(signal.SIGTERM)
    assert monitor.process.wait(TIMEOUT_S) == 0
    for connection in stalled:
        connection.close()


def test_views_are_limited_and_expire(monitor, script):
    script(spectrum=describe("spectrum", 64, 9))
    monitor.await_health(200)

    def ask(channel):
        return monitor.get("/api/frames", node="node", stream="spectrum", channel=channel).status

    eventually(lambda: [ask(channel) for channel in range(33)] == [200] * 32 + [503])
    eventually(lambda: ask(32) == 200)


def test_a_new_view_of_a_slow_stream_has_its_newest_frame_at_once(monitor, script):
    node = script(level=describe("level", 1, hop=900 * 48000, span=900 * 48000))
    node.send("level", np.array([[-30], [-20]]))
    assert monitor.value("level_decibels") == -20
    view = monitor.view("node", "level")
    assert [(column["time_s"], column["values"][0]) for column in view.columns] == [(900, -20)]
    node.await_view("level")
    node.send("level", np.array([[-10]]))
    assert [column["gap"] for column in view.take(2)] == [False, False]


def test_a_series_names_its_microphone(spectrad, endpoint, monitor):
    spectrad.daemon(f"input: {{signal: noise, channels: 4, rate_hz: 8000}}\npublish: {{bind: '{endpoint}'}}\n"
                    "streams: {level: {channels: [3, 1]}}")
    series = eventually(lambda: monitor.samples("level_decibels"))
    assert [(at["channel"], at.get("input_channel")) for at, _ in series] == [("0", "3"), ("1", None)]


def test_narrow_bands_each_have_a_series_of_their_own(monitor, script):
    centers_hz = 10 ** ((np.arange(120) + 0.5) / 40)
    node = script(bands=describe("bands", 1, 120, hop=48000, centers_hz=list(centers_hz)))
    node.send("bands", np.zeros((1, 1, 120)))
    labels = [at["center_hz"] for at, _ in eventually(lambda: monitor.samples("band_level_decibels"))]
    assert len(set(labels)) == 120 and labels[-1] == "971.6"
    assert np.array(labels, float) == pytest.approx(centers_hz, abs=0.05)
