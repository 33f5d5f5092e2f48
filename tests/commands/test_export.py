"""`export` and the Python package on stores that `analyze` has filled, against NumPy on the same frames."""

import subprocess
import sys
from datetime import datetime

import numpy as np
import pytest
import soundfile
import spectrad as client
from store_rig import bursts, export, seconds_of, table

METER = "m: {type: meter, metrics: [LZeq, LZE, LZFmax, LZFmin, LZF90, rms, peak, crest], align: clock}"


@pytest.fixture(autouse=True)
def zone(monkeypatch):
    monkeypatch.setenv("TZ", "Europe/Berlin")


def fill(spectrad, audio, streams, start="2025-06-01T12:00:03.5", rate_hz=8000, store="store"):
    config = spectrad.config(f"input: {{full_scale_db_spl: 100}}\nstreams: {{{streams}}}")
    spectrad("analyze", spectrad.recording(audio, rate_hz), "--store", store, "--config", config, "--start-time", start)


def column(rows, name):
    return np.array([float(row[name] or "nan") for row in rows])


def swelling(seconds):
    return (
        np.random.default_rng(3).uniform(-1, 1, (8000 * seconds, 2)) * np.geomspace(0.001, 0.9, 8000 * seconds)[:, None]
    )


def test_combined_intervals_are_those_that_a_meter_of_that_length_gives(spectrad):
    audio = swelling(31)
    audio[100000, 1] = 1
    fill(spectrad, audio, METER + ", " + METER.replace("m:", "long:").replace("align", "interval_ms: 10000, align"))
    result = spectrad("export", "store", "--stream", "M", "--every", "10s")
    rows, expected = table(result.stdout), export(spectrad, "long")
    assert "cannot be combined: LZF90, crest" in result.stderr
    assert list(rows[0])[5:] == ["LZeq", "LZE", "LZFmax", "LZFmin", "rms", "peak"]
    assert rows[0]["start"] == "2025-06-01T12:00:00.000000+02:00" and column(rows, "coverage")[0] == pytest.approx(0.65)
    for name in ["start", "end", "channel", "clipped"]:
        assert [row[name] for row in rows] == [row[name] for row in expected]
    for name in ["coverage", *list(rows[0])[5:]]:
        # Each frame of the linear ones has its own mean taken off.
        assert column(rows, name) == pytest.approx(column(expected, name), rel=0.02 if name.islower() else 1e-5)


@pytest.mark.parametrize(
    "output, to_power", [("db", lambda db: 10 ** (db / 10)), ("power", np.abs), ("magnitude", np.square)]
)
def test_a_spectrum_is_combined_by_its_power(spectrad, output, to_power):
    fill(spectrad, swelling(4), f"s: {{type: spectrum, fft_size: 16, hop: 16, output: {output}}}", "2025-06-01")
    frames = client.open_store(spectrad.directory / "store").read("s")
    spectrad("export", "store", "--stream", "s", "--every", "2s", "--format", "npy", "--out", "two.npy")
    combined = client.load(spectrad.directory / "two")
    expected = to_power(frames.values.astype(float)).reshape(2, 1000, 2, 9).mean(axis=1)
    assert to_power(combined.values) == pytest.approx(expected, rel=1e-5)  # Float32.
    assert combined.hz.tolist() == list(range(0, 4001, 500)) and combined.times_s.tolist() == [1, 3]


def test_only_the_frames_that_clipped_say_so_whatever_the_stream(spectrad):
    audio = swelling(6) / 2
    audio[[8001, 31999], 1] = -1
    fill(spectrad, audio, "level: {}, left: {type: level, channels: [0]}")
    assert column(export(spectrad, "level"), "clipped")[::2].tolist() == [0, 1, 0, 1, 0, 0]
    assert not column(export(spectrad, "left"), "clipped").any()


@pytest.mark.parametrize("date, night_hours", [("2025-03-29", 7), ("2025-10-25", 9), ("2025-06-01", 8)])
def test_lden_is_that_of_the_directive(spectrad, date, night_hours):
    # A few seconds of a tone at the start and at the end of each period, and just outside them.
    levels = {"06:59:57": 99, "07:00:00": 60, "18:59:57": 66, "19:00:00": 58, "22:59:57": 58, "23:00:00": 40}
    tomorrow = str(np.datetime64(date) + 1)
    starts = {**{f"{date} {time}": level for time, level in levels.items()}, f"{tomorrow} 06:59:57": 50}
    for start, level in starts.items():
        tone = 10 ** ((level - 100) / 20) * np.sin(np.arange(24000) * np.pi / 4)
        soundfile.write(spectrad.directory / f"{start.replace(':', '')}.wav", tone, 8000, "FLOAT")
    config = spectrad.config("input: {full_scale_db_spl: 100}\nstreams: {meter: {}}")
    spectrad("analyze", ".", "--store", "store", "--config", config)
    before, row = table(spectrad("export", "store", "--lden").stdout)
    day, evening, night = (np.mean(10 ** (np.array(pair) / 10)) for pair in [(60, 66), (58, 58), (40, 50)])
    expected = 10 * np.log10([day, evening, night, (12 * day + 4 * evening * 10**0.5 + 8 * night * 10) / 24])
    assert list(row) == "date,channel,Lday,Levening,Lnight,Lden,coverage".split(",") and row["date"] == date
    exported = [float(cell) for cell in list(row.values())[2:6]]
    assert exported == pytest.approx(expected, abs=0.03)  # The A filter's start.
    assert float(row["coverage"]) == pytest.approx(18 / 3600 / (16 + night_hours), rel=1e-5)
    assert (before["Lday"], before["Lden"], round(float(before["Lnight"]))) == ("", "", 99)
    assert export(spectrad, "meter", "--lden", "--from", date, "--to", tomorrow) == [row]
    assert float(export(spectrad, "meter", "--lden", "--periods", "6,18,22")[0]["Lday"]) == pytest.approx(96, abs=0.03)


def test_a_range_is_half_open_and_arrays_are_the_tables_values(spectrad, monkeypatch):
    fill(spectrad, swelling(9), METER + ", wave: {type: audio}")
    span = ["--from", "2025-06-01 12:00:05", "--to", "2025-06-01T10:00:08Z"]
    rows = export(spectrad, "m", *span)
    assert [row["start"][17:19] for row in rows[::2]] == ["05", "06", "07"]
    spectrad("export", "store", "--stream", "m", *span, "--out", "deep/m.csv")
    assert table((spectrad.directory / "deep" / "m.csv").read_text()) == rows
    spectrad("export", "store", "--stream", "m", *span, "--format", "npy", "--out", "m.npy")
    with client.open_store(spectrad.directory / "store") as store:
        assert store.streams == ["m", "wave"] and store.gaps() == [] and len(store.read("m", "2030-01-01")) == 0
        read = store.read("m", datetime.fromisoformat(rows[0]["start"]), np.datetime64("2025-06-01T10:00:08"))
        wave = store.read("wave")
        cut = store.read("wave", "2025-06-01T10:00:05.1Z", "2025-06-01T10:00:05.2Z")
    for frames in [read, client.load(spectrad.directory / "m.npy")]:
        assert np.array_equal(frames.metrics["LZE"].ravel(), column(rows, "LZE").astype(np.float32))
        assert frames.times[0] == np.datetime64("2025-06-01T10:00:05.5")
        assert frames.columns["coverage"].tolist() == [1] * 3
    assert np.array_equal(wave.values, swelling(9).astype(np.float32))
    assert np.allclose(np.diff(wave.times_ns), 125000, atol=1)
    assert np.array_equal(column(export(spectrad, "wave"), "value").astype(np.float32), wave.values.ravel())
    exported = export(spectrad, "wave", "--from", "2025-06-01T10:00:05.1Z", "--to", "2025-06-01T10:00:05.2Z")
    assert np.array_equal(cut.values, wave.values[12800:13600])
    assert np.array_equal(column(exported, "value").astype(np.float32), cut.values.ravel())


def test_a_raven_table_finds_each_event_in_its_recording_or_its_clip(spectrad, endpoint):
    streams = (
        "spectrum: {fft_size: 64}, e: {type: events, from: spectrum, above: -15, clip: {before_s: 0.25, channels: [1]}}"
    )
    for name in ["20250601_120000.wav", "20250601_130000.wav"]:
        spectrad.recording(bursts(3, [(1, 1.2), (2, 2.5)], channels=2), 8000, name)
    config = spectrad.config(f"input: {{file: {name}, pace: false}}\nstreams: {{{streams}}}\n"
                             f"store: {{path: live, streams: [e]}}\npublish: {{bind: '{endpoint}'}}")
    spectrad("analyze", ".", "--store", "store", "--config", config)
    spectrad("run", config)
    for store, begins in [("store", [1, 2, 4, 5]), ("live", [0.25, 2.5])]:
        rows = table(spectrad("export", store, "--format", "raven").stdout, delimiter="\t")
        assert column(rows, "Begin Time (s)") == pytest.approx(begins, abs=0.008)  # A window.
        assert [row["Selection"] for row in rows] == [str(number + 1) for number in range(len(begins))]
        for row in rows:
            audio = soundfile.read(row["Begin Path"], always_2d=True)[0][:, int(row["Channel"]) - 1]
            first = round(8000 * float(row["File Offset (s)"]))
            length = round(8000 * (float(row["End Time (s)"]) - float(row["Begin Time (s)"])))
            assert audio[first:first + length].std() > 0.34 and audio[first - 900:first - 64].std() < 0.01
            assert float(row["Low Freq (Hz)"]) < 1000 < float(row["High Freq (Hz)"]) < 1300
    events = client.open_store(spectrad.directory / "store").read("e")
    assert events.columns["start_ns"] / 1e9 == pytest.approx(
        [seconds_of(row["start"]) for row in export(spectrad, "e")], abs=1e-5
    )
    assert events.columns["channel"].tolist() == [1] * 4 and events.columns["clip"][0].startswith("clips/e/2025-06-01/")


def test_a_change_of_unit_is_never_mixed_in_silence(spectrad):
    fill(spectrad, swelling(2), "level: {}")
    uncalibrated = spectrad.recording(swelling(2), 8000, "20250602_000000.wav")
    spectrad("analyze", uncalibrated, "--store", "store", "--set", "streams.level.type=level")
    assert "in dB SPL for part of that time, and in dBFS" in spectrad("export", "store", "--stream", "level").stderr
    assert "dBFS for another" in spectrad("export", "store", "--every", "1d", status=2).stderr
    refusal = spectrad("export", "store", "--format", "npy", "--out", "a.npy", status=2).stderr
    assert "change at 2025-06-02T00:00" in refusal
    assert not list(spectrad.directory.glob("*a.*npy*"))
    with pytest.raises(ValueError, match="change at"):
        client.open_store(spectrad.directory / "store").read("level")


@pytest.mark.parametrize(
    "options, complaint",
    [
        ("--stream nope", "choose from e, level"),
        ("--every 15m", "name a stream with --stream"),
        ("--stream level --every 7m", "divides a day"),
        ("--stream level --every 100ms", "cannot be divided"),
        ("--stream e --every 1m", "cannot be combined"),
        ("--stream level --format raven", "lists events"),
        ("--stream level --lden", "has no LAeq"),
        ("--stream level --format npy", "give --out"),
        ("--stream level --from 2025-02-30", "is no time"),
        ("--stream level --from 2025-06-01 --to 2025-06-01", "the next date"),
        ("--stream level --lden --periods 7,6,23", "--periods"),
    ],
)
def test_a_mistake_is_named(spectrad, options, complaint):
    fill(spectrad, swelling(1), "level: {}, e: {type: events, from: level, above: 0}")
    result = spectrad("export", "store", *options.split(), status=2)
    assert complaint in result.stderr and result.stdout == ""


def test_a_folder_that_is_no_store_is_named_and_left_alone(spectrad):
    assert "is no store" in spectrad("export", ".", status=2).stderr and not list(spectrad.directory.iterdir())


def test_a_month_and_a_day_are_plotted_against_the_local_clock(spectrad):
    seconds = np.arange(86400 * 30)
    audio = np.random.default_rng(1).normal(0, 0.1, len(seconds)) * (1.1 + np.sin(seconds * 2 * np.pi / 86400))
    streams = "level: {type: meter, metrics: [rms], interval_ms: 900000}, e: {type: events, from: level, above: 0.35}"
    fill(spectrad, audio, streams, "2025-06-01", rate_hz=1)
    script = (
        "import sys, matplotlib.figure as f, spectrad.plot.command as c\n"
        "f.Figure.savefig = lambda figure, *_, **__: print([t.get_text() for t in figure.axes[0].get_xticklabels()])\n"
        "sys.exit(c.main())"
    )

    def labels(*options):
        return subprocess.check_output(
            [sys.executable, "-c", script, "store", "--out", "a.png", *options], cwd=spectrad.directory, text=True
        )

    assert "'09 Jun', '13 Jun'" in labels("--stream", "level") and "'09 Jun'" in labels("--stream", "e")
    assert "['10 Jun', '02:00', '04:00'" in labels("--stream", "level", "--from", "2025-06-10", "--to", "2025-06-11")
    subprocess.run(
        [sys.executable, "-m", "spectrad.plot", "store", "--stream", "level", "--out", "a.png"],
        cwd=spectrad.directory,
        check=True,
    )
    assert (spectrad.directory / "a.png").read_bytes().startswith(b"\x89PNG")
