"""What `monitor --store` serves, against NumPy on the frames that `export` gives."""

import json
import os
import socket
import sqlite3
from contextlib import ExitStack, closing
from urllib.parse import urlencode

import numpy as np
import pytest
import soundfile
from conftest import TIMEOUT_S
from history_rig import RATE_HZ, SURVEY, TAKES, ask, columns_of, fill
from monitor_rig import Monitor, eventually
from scipy.signal import stft
from store_rig import count, export, seconds_of, sql, table

MINUTE = ("2025-03-29T23:50Z", "2025-03-29T23:51Z")
HOUR = ("2025-03-30T00:00Z", "2025-03-30T01:00Z")
DAY = ("2025-03-30T00:00+01:00", "2025-03-31T00:00+02:00")
MONTH = ("2025-03-01T00:00+01:00", "2025-04-01T00:00+02:00")
SHORT = {"20250329_235000Z": (160, 300)}
DB = 1e-3  # Far above float32's rounding, over the few times that a summary is added to.


@pytest.fixture
def monitor(spectrad, endpoint):
    return Monitor(spectrad, endpoint, "--store", "store")


def frames_of(spectrad, stream):
    spectrad("export", "store", "--stream", stream, "--format", "npy", "--out", f"{stream}.npy")
    return [np.load(spectrad.directory / f"{stream}{part}.npy") for part in ["", ".start_ns", ".end_ns", ".coverage"]]


def groups_of(frames, period, step_s):
    """The values and the seconds heard of each column's frames, and then of all those."""
    values, starts, ends, coverage = frames
    middles = starts + (ends - starts) // 2
    first, last = (round(seconds_of(time.replace("Z", "+00:00"))) * 10**9 for time in period)
    columns = np.where((first <= middles) & (middles < last), middles // round(step_s * 1e9), -1)
    masks = [columns == column for column in np.unique(columns[columns >= 0])] + [columns >= 0]
    return [(values[mask].astype(float), (coverage * (ends - starts))[mask] / 1e9) for mask in masks]


def energy_mean(levels, seconds):
    return 10 * np.log10(np.average(10 ** (levels / 10), axis=0, weights=seconds))


def test_a_column_combines_its_frames_as_each_value_asks(spectrad, monitor):
    fill(spectrad)
    meter, spectrum, quarter = (frames_of(spectrad, name) for name in ["meter", "spectrum", "quarter"])
    for period, step_s in [(MINUTE, 0.04), (HOUR, 5), (DAY, 60), (MONTH, 1800)]:
        header, drawn = columns_of(ask(monitor, "frames", period, stream="meter"))
        assert header["step_s"] == step_s and header["ways"] == ["mean", "sum", "highest", "lowest", "none"]
        groups = groups_of(meter, period, step_s)
        due = [
            [energy_mean(each[..., 0], seconds), 10 * np.log10(np.sum(10 ** (each[..., 1] / 10), 0)),
             each[..., 2].max(0), each[..., 3].min(0), each[..., 4].max(0)]
            for each, seconds in groups
        ]
        np.testing.assert_allclose(drawn.reshape(-1, 2, 5), np.transpose(due, (0, 2, 1)), atol=DB)
        heard = [column["heard_s"] for column in header["columns"]]
        np.testing.assert_allclose(heard, [seconds.sum() for _, seconds in groups], atol=1e-3)

        groups = groups_of(spectrum, period, step_s)
        _, drawn = columns_of(ask(monitor, "frames", period, stream="spectrum", channel=1))
        np.testing.assert_allclose(drawn, [energy_mean(each[:, 1], seconds) for each, seconds in groups], atol=DB)
        _, drawn = columns_of(ask(monitor, "frames", period, stream="spectrum", values="highest"))
        np.testing.assert_array_equal(drawn, [each.max((0, 1)) for each, _ in groups])

    header, drawn = columns_of(ask(monitor, "frames", MINUTE, stream="quarter"))  # It lasts through the minute.
    assert drawn[0] == pytest.approx(quarter[0][1], abs=DB) and header["columns"][0]["partial"]
    header, _ = columns_of(ask(monitor, "frames", DAY, stream="meter"))
    minutes = (np.array(header["holes"]) - seconds_of(DAY[0])) / 60
    assert minutes == pytest.approx(np.array([[0, 50], [75, 659.5], [662 + 5 / 6, 23 * 60]]))
    heard = json.loads(ask(monitor, "events", DAY, stream="loud"))["heard_s"]
    assert {at: each for at, each in enumerate(heard) if each} == {
        **dict.fromkeys([*range(50, 75), 660, 661], 60), 659: 30, 662: 50
    }


def test_neighbouring_periods_share_out_the_frames_and_draw_a_long_one_in_both(spectrad, monitor):
    slow = SURVEY.replace("interval_ms: 900000, align: clock", "interval_ms: 60000")
    fill(spectrad, {"20250331_180540Z": (900, 300)}, slow)
    midnights = [f"2025-{month:02}-01T00:00+05:45" for month in [3, 4, 5]]
    wholes = [columns_of(ask(monitor, "frames", midnights[at:], stream="meter"))[0]["columns"][-1:] for at in [0, 1]]
    assert sum(column["heard_s"] for whole in wholes for column in whole) == pytest.approx(900)
    header, drawn = columns_of(ask(monitor, "frames", ("2025-03-31T18:07Z", "2025-03-31T18:08Z"), stream="quarter"))
    assert header["holes"] == [] and drawn == pytest.approx(frames_of(spectrad, "quarter")[0][[1, 2, 1]], abs=DB)


def assert_summaries_hold_the_frames(spectrad):
    heard = "SELECT description, sum(coverage * length_ns) FROM frame_rows GROUP BY 1"
    for description, seconds in sql(spectrad, heard):
        query = "SELECT sum(heard_ns) FROM summary_rows WHERE description = ? GROUP BY grain_ns"
        for (summed,) in sql(spectrad, query, description):
            assert summed == pytest.approx(seconds, rel=1e-6)
    assert count(spectrad, "summary_rows") > 0
    assert count(spectrad, "summary_rows WHERE last_row NOT IN (SELECT id FROM frame_rows)") == 0


def test_summaries_follow_their_frames_through_kills_and_limits(spectrad, endpoint, monitor):
    def config(store, source=""):
        return (
            f"input: {{signal: sweep, rate_hz: 1000, channels: 1, {source}}}\nstreams: {{level: {{interval_ms: 20}}}}\n"
            f"store: {{path: store, streams: [level], {store}}}\npublish: {{bind: '{endpoint}'}}"
        )

    for rows in [20, 40]:
        daemon = spectrad.daemon(config("sync_s: 0.1"))
        eventually(lambda: count(spectrad, "frame_rows") > rows)
        daemon.kill()
    assert_summaries_hold_the_frames(spectrad)
    values, starts, _, _ = frames_of(spectrad, "level")
    period = [f"{np.datetime64(int(starts[0]), 'ns') + np.timedelta64(hours, 'h')}Z" for hours in [-100, 100]]
    header, drawn = columns_of(ask(monitor, "frames", period, stream="level"))
    assert drawn[-1] == pytest.approx(energy_mean(values.astype(float), None), abs=DB)
    assert [cause for _, _, cause in header["gaps"]["longest"]] == ["stopped"]
    assert any(column["partial"] for column in header["columns"][:-1])

    spectrad("run", spectrad.config(config("max_mb: 1", "pace: false, duration_s: 1000")))
    assert sql(spectrad, "SELECT removed_row > 10000 FROM store") == [(1,)]
    assert count(spectrad, "summary_rows WHERE last_row NOT IN (SELECT id FROM frame_rows)") == 0


def test_a_recording_that_has_grown_is_summarised_once(spectrad):
    for seconds in [70, 160]:
        fill(spectrad, {"20250329_235000Z": (seconds, 300)})
    assert count(spectrad, "sources") == 1
    assert_summaries_hold_the_frames(spectrad)


def test_frames_with_other_axes_are_shown_apart(spectrad, monitor):
    for minute, keys in [(0, "256, hop: 400"), (10, "128, hop: 400"), (20, "256, hop: 4000")]:
        fill(spectrad, {f"20250330_00{minute:02}00Z": (60, 300)}, SURVEY.replace("256, hop: 400", keys))
    header, drawn = columns_of(ask(monitor, "frames", HOUR, stream="spectrum"))
    assert drawn.shape == (12 + 12 + 1, 129)
    others = np.array(header["others"]) - seconds_of("2025-03-30T00:00+00:00")
    assert others == pytest.approx(np.array([[600, 660]]), abs=0.1)
    other = {"stream": "spectrum", "at": "2025-03-30T00:10:30Z"}
    header, drawn = columns_of(ask(monitor, "frames", HOUR, **other))
    assert drawn.shape == (12 + 1, 65) and len(header["others"]) == 2
    rows = table(ask(monitor, "csv", HOUR, rows="all", **other).decode())
    assert (len(rows), len(rows[0])) == (2 * 600, 5 + 65)


def test_the_csv_has_the_columns_or_every_frame_and_events_can_be_filtered(spectrad, monitor):
    fill(spectrad)
    span = ["--from", DAY[0], "--to", DAY[1]]
    for stream in ["spectrum", "loud"]:
        due = spectrad("export", "store", "--stream", stream, *span).stdout
        assert ask(monitor, "csv", DAY, stream=stream, rows="all").decode() == due
    shown = table(ask(monitor, "csv", DAY, stream="meter").decode())
    assert list(shown[0])[5:] == ["LZeq", "LZE", "LZFmax", "LZFmin", "LZF90_highest"]
    due = export(spectrad, "meter", *span, "--every", "1m")
    for title in ["LZeq", "LZE", "LZFmax", "LZFmin"]:
        assert [float(row[title]) for row in shown] == pytest.approx([float(row[title]) for row in due], abs=DB)

    events = export(spectrad, "loud", *span)
    for wish, passes in [
        ({}, lambda row: True),
        ({"channel": 1, "least_peak": -8}, lambda row: row["channel"] == "1" and float(row["peak"]) >= -8),
        ({"least_s": 1.5}, lambda row: seconds_of(row["end"]) - seconds_of(row["start"]) >= 1.5),
        ({"label": "' OR 1=1"}, lambda row: False),
    ]:
        due = [row for row in events if passes(row)]
        assert table(ask(monitor, "csv", DAY, stream="loud", **wish).decode()) == due
        for order, key in [("", lambda row: row["start"]), ("peak", lambda row: float(row["peak"]))]:
            first = json.loads(ask(monitor, "events", DAY, stream="loud", order=order, **wish))
            assert (first["all"], first["passed"], sum(first["counts"])) == (17, len(due), len(due))
            pages = range(1, first["pages"] + 1)
            lists = [json.loads(ask(monitor, "events", DAY, stream="loud", order=order, page=n, **wish)) for n in pages]
            clips = [event["clip"] for each in lists for event in each["events"]]
            assert clips == [row["clip"] for row in sorted(due, key=key, reverse=True)]


def test_an_events_spectrogram_is_that_of_its_clip(spectrad, monitor):
    fill(spectrad, SHORT)
    for event in json.loads(ask(monitor, "events", DAY, stream="loud"))["events"]:
        header, drawn = columns_of(ask(monitor, "spectrogram", event=event["id"]))
        samples = soundfile.read(spectrad.directory / "store" / event["clip"])[0][:, event["channel"]]
        due = 20 * np.log10(2 * np.abs(stft(samples, nperseg=256, boundary=None, padded=False)[2].T))
        np.testing.assert_allclose(drawn[:, 1:-1], due[:, 1:-1], atol=0.05)  # Float32, up to 120 dB down.
        loud_s = [column["time_s"] for column, row in zip(header["columns"], drawn) if row[1500 * 256 // RATE_HZ] > -20]
        assert loud_s[0] == pytest.approx(event["start_s"], abs=0.1)  # A frame of the watched stream.


def test_audio_is_served_only_with_clips_and_never_from_outside_the_store(spectrad, endpoint, monitor):
    more = "  audio: {channels: [0]}\n  raw: {type: spectrum, output: complex}\nstore: {streams: [audio, raw, "
    fill(spectrad, SHORT, SURVEY.replace("store: {streams: [", more))
    event = json.loads(ask(monitor, "events", DAY, stream="loud"))["events"][0]
    assert b"--clips" in ask(monitor, "clip", event=event["id"], status=403)
    for stream, rows in [("audio", "all"), ("raw", "all"), ("raw", "")]:
        ask(monitor, "csv", MINUTE, stream=stream, rows=rows, status=403)
    second = (MINUTE[0], "2025-03-29T23:50:01Z")
    envelope = table(ask(monitor, "csv", second, stream="audio").decode())
    samples = soundfile.read(spectrad.directory / "20250329_235000Z.wav")[0][:, 0]
    assert [float(row["lowest"]) for row in envelope] == pytest.approx(samples[:RATE_HZ].reshape(50, -1).min(1))
    instant = ("2025-03-29T23:50:00.00025Z", "2025-03-29T23:50:00.0005Z")
    assert table(ask(monitor, "csv", instant, stream="audio").decode()) == envelope[:1]
    _, drawn = columns_of(ask(monitor, "frames", MONTH, stream="audio"))
    assert drawn[-1] == pytest.approx([-samples.min(), samples.max()])

    player = Monitor(spectrad, endpoint, "--store", "store", "--clips")
    clip = spectrad.directory / "store" / event["clip"]
    assert ask(player, "clip", event=event["id"]) == clip.read_bytes()
    assert len(table(ask(player, "csv", second, stream="audio", rows="all").decode())) == RATE_HZ

    outside = spectrad.directory / "20250329_235000Z.wav"
    (spectrad.directory / "store/clips/link.wav").symlink_to(outside)
    (spectrad.directory / "store/clips/up").symlink_to(spectrad.directory)
    os.mkfifo(spectrad.directory / "store/clips/pipe.wav")
    within = ["link.wav", f"up/{outside.name}", f"../../{outside.name}", "pipe.wav", "loud", "..", "..\0/spectrad.db"]
    for path in [str(outside), f"../{outside.name}", "spectrad.db", *[f"clips/{name}" for name in within]]:
        with closing(sqlite3.connect(spectrad.directory / "store/spectrad.db")) as database, database:
            database.execute("UPDATE event_rows SET clip = ? WHERE id = ?", (path, event["id"]))
        for what in ["clip", "spectrogram"]:
            ask(player, what, event=event["id"], status=404)
    for path in [f"/{event['clip']}", f"/api/store/{event['clip']}", "/api/store/../../spectrad.db"]:
        assert player.get(path).status == 404
    assert player.get("/api/store/clip", {"Sec-Fetch-Site": "cross-site"}, event=event["id"]).status == 403


def test_a_store_may_come_later_and_what_is_wrong_is_said(spectrad, endpoint, monitor):
    assert "cannot read a store in store yet" in monitor.log
    assert b"is no store" in ask(monitor, "streams", status=400)
    fill(spectrad, SHORT)
    assert len(json.loads(ask(monitor, "streams"))["streams"]) == 5
    for period, query, words in [
        (DAY, {"stream": "<b>"}, "no stream <b>"),
        (DAY[::-1], {"stream": "meter"}, "after from"),
        (("1900-01-01", "2200-01-01"), {"stream": "meter"}, "a month at most"),
        (("soon", "later"), {"stream": "meter"}, "is no time"),
        (DAY, {"stream": "loud"}, "no frames"),
        (DAY, {"stream": "meter", "channel": -1}, "whole number"),
    ]:
        assert words in ask(monitor, "frames", period, status=400, **query).decode()
    assert b"--store" in ask(Monitor(spectrad, endpoint), "streams", status=404)

    with closing(sqlite3.connect(spectrad.directory / "store/spectrad.db")) as database:
        database.executescript("UPDATE summary_rows SET highest = x'00'")
        assert b"damaged" in ask(monitor, "frames", DAY, stream="meter", status=500)
        database.executescript("PRAGMA user_version = 2")
    for arguments, words in [
        (["--store", "store"], "newer spectrad"),
        (["--store", "no/such"], "is no folder"),
        (["--store", "config.yaml"], "is no folder"),
        (["--clips"], "--store"),
    ]:
        assert words in spectrad("monitor", endpoint, "--listen", "127.0.0.1:0", *arguments, status=2).stderr


def test_stalled_downloads_hold_up_neither_the_health_check_nor_a_stop(spectrad, monitor):
    fill(spectrad, dict(list(TAKES.items())[:1]))
    query = {"stream": "spectrum", "from": DAY[0], "to": DAY[1], "rows": "all"}

    def stall(stack):
        for _ in range(16):
            peer = stack.enter_context(socket.socket())
            peer.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            peer.connect(("127.0.0.1", monitor.port))
            peer.sendall(f"GET /api/store/csv?{urlencode(query)} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
            peer.recv(1)

    for _ in range(20):
        assert eventually(lambda: monitor.get("/api/store/csv", method="HEAD", **query).status == 200)
    with ExitStack() as stack:
        stall(stack)
        assert b"busy" in ask(monitor, "streams", status=503)
        assert b"never heard" in monitor.get("/healthz").body
    eventually(lambda: monitor.get("/api/store/streams").status == 200)
    with ExitStack() as stack:
        stall(stack)
        monitor.process.terminate()
        assert monitor.process.wait(TIMEOUT_S) == 0
