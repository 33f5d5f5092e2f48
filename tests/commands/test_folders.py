"""`analyze --store` on files and folders."""

import shutil
import signal
import struct

import numpy as np
import pytest
import soundfile
import spectrad as client
from monitor_rig import eventually
from store_rig import bursts, chunk, count, export, seconds_of, sql

QUIET = bursts(1, [])
STREAMS = """streams:
  meter: {metrics: [LAeq, LAFmax, LAF90], interval_ms: 300, align: clock}
  mel: {rate_hz: 8000, preset: whisper}
  bands: {interval_ms: 500, min_hz: 400}
  level: {interval_ms: 50}
  e: {type: events, from: level, above_background: 20, clip: {before_s: 2}}
"""


@pytest.fixture(autouse=True)
def zone(monkeypatch):
    monkeypatch.setenv("TZ", "America/New_York")


def write(spectrad, name, chunks=b"", audio=QUIET, rate_hz=8000):
    path = spectrad.directory / "in" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, audio, rate_hz)
    if chunks:
        data = path.read_bytes() + chunks
        path.write_bytes(data[:4] + struct.pack("<I", len(data) - 8) + data[8:])
    return path


def analyze(spectrad, *paths, status=0, config="streams: {level: {}}"):
    return spectrad(
        "analyze", *(paths or ["in"]), "--store", "store", "--config", spectrad.config(config), status=status
    )


def guano(stamp):
    return chunk(b"guan", b"GUANO|Version: 1.0\r\nTimestamp:" + stamp + b"\r\n")


def comment(text):
    return chunk(b"LIST", b"INFO" + chunk(b"ICMT", b"Recorded at " + text + b" by AudioMoth 24F3190\0"))


@pytest.mark.parametrize("name, chunks, expected", [
    ("20200101_000000.wav", guano(b"2024-09-03T20:26:15+01:00"), "2024-09-03T20:26:15+01:00"),
    ("a.wav", guano(b"  2022-08-15 21:34:14+0100"), "2022-08-15T21:34:14+01:00"),
    ("a.wav", guano(b"2024-01-03T20:26:15.125"), "2024-01-03T20:26:15.125-05:00"),
    ("20200101_000000.WAV", comment(b"20:26:15 03/09/2024 (UTC+1)"), "2024-09-03T20:26:15+01:00"),
    ("a.wav", comment(b"20:26:15 03/09/2024 (UTC)"), "2024-09-03T20:26:15+00:00"),
    ("a.wav", comment(b"20:26:15.500 03/09/2024 (UTC-3:30)"), "2024-09-03T20:26:15.500-03:30"),
    ("a.wav", chunk(b"bext", (bytes(320) + b"2023:07:0405-06-07").ljust(602, b"\0")), "2023-07-04T05:06:07-04:00"),
    ("20240531_223911.wav", chunk(b"LIST", b"INFOnote\xf8\xff\xff\xff" + bytes(8)), "2024-05-31T22:39:11-04:00"),
    ("0166_20240531_223911.wav", guano(b"0000-00-00T00:00:00"), "2024-05-31T22:39:11-04:00"),
    ("site_2021-12-11_13-11-09.flac", b"", "2021-12-11T13:11:09-05:00"),
    ("S4U1234_20211211T131109Z.wav", b"", "2021-12-11T13:11:09+00:00"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_recording_tells_its_start(spectrad, name, chunks, expected):
    write(spectrad, name, chunks)
    analyze(spectrad)
    assert [seconds_of(row["start"]) for row in export(spectrad, "level")] == [seconds_of(expected)]


def test_each_file_of_a_folder_gives_what_it_gives_alone(spectrad):
    paths = [write(spectrad, f"{index % 3}/202506{index + 10}_120000.wav", rate_hz=rate_hz,
                   audio=bursts(2.07 + index / 9, [(1, 2.07)], rate_hz, 1) * (index + 1) / 5)
             for index, rate_hz in enumerate([16000, 8000, 16000, 44100, 8000, 16000, 16000, 8000, 16000, 16000, 8000])]
    assert "11 files added" in analyze(spectrad, config=STREAMS).stdout
    store = client.open_store(spectrad.directory / "store")
    for index, path in enumerate(paths):
        alone, _ = spectrad.analyze(path, STREAMS)
        for name, (values, _) in alone.items():
            frames = store.read(name, f"2025-06-{index + 10}T00:00-04:00", f"2025-06-{index + 10}T23:00-04:00")
            assert len(values) > 0 and np.array_equal(frames.values, values), (name, index)
            if name == "meter":
                assert np.array_equal(
                    frames.columns["clipped"], np.load(spectrad.directory / "out" / "meter.clipped.npy")
                )
            if name == "e":
                assert np.array_equal(
                    soundfile.read(store.folder / frames.columns["clip"][0])[0], soundfile.read(path)[0]
                )


def test_bad_files_are_named_and_stop_nothing_and_others_are_passed_over(spectrad):
    good = write(spectrad, "20250601_120000.wav")
    write(spectrad, "undated.wav")
    write(spectrad, "20250601_130000.wav", rate_hz=2000)
    (good.parent / "20250601_140000.wav").write_bytes(b"RIFF" + b"junk" * 30)
    audio = np.zeros(8000 * 900, np.float32)
    audio[-1] = np.nan
    soundfile.write(good.parent / "20250601_150000.wav", audio, 8000, "FLOAT")
    shutil.copy(good.parent / "20250601_150000.wav", good.parent / "20250601_150000_copy.wav")
    shutil.copy(good, good.parent / "20250601_160000.dat")
    for name in ["CONFIG.TXT", "photo.jpg", "._20250601_120000.wav"]:
        (good.parent / name).write_bytes(np.random.default_rng(1).bytes(90000))
    (good.parent / "loop").symlink_to(good.parent)
    result = analyze(spectrad, "in", "missing", status=2, config="streams: {level: {type: meter, interval_ms: 50}}")
    assert "2 files added, with 2 s of audio; 0 there already; 2 not audio; 6 failed" in result.stdout
    for name in ["undated.wav: its start time is unknown", "130000.wav", "140000.wav", "150000.wav", "missing"]:
        assert name in result.stderr
    assert "_copy.wav" in result.stderr and "is a copy of a recording that could not be added" in result.stderr
    assert {row["start"][11:13] for row in export(spectrad, "level")} == {"12", "16"}


def test_a_file_is_not_added_twice_though_it_has_moved_and_one_that_has_grown_replaces_itself(spectrad):
    path = write(spectrad, "20250601_120000.wav")
    write(spectrad, "copy/20250601_120000.wav")
    assert "1 files added" in analyze(spectrad).stdout
    shutil.copytree(path.parent, spectrad.directory / "moved")
    assert "4 there already" in analyze(spectrad, "in", "moved").stdout and count(spectrad, "frame_rows") == 1
    ((known,),) = sql(spectrad, "SELECT path FROM sources")
    soundfile.write(known, bursts(3, []), 8000)
    analyze(spectrad, known)
    assert count(spectrad, "frame_rows") == 3
    assert (
        "--start-time is of one recording"
        in spectrad("analyze", "in", "--store", "store", "--start-time", "2025-01-01", status=2).stderr
    )


@pytest.mark.parametrize("cause", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_can_be_run_again(spectrad, cause):
    for hour in range(10, 14):
        write(spectrad, f"20250601_{hour}0000.wav", audio=bursts(100, [(3, 4)]))
    config = spectrad.config("streams: {meter: {interval_ms: 1}, e: {type: events, from: meter, above: -20, clip: {}}}")
    child = spectrad.start("analyze", "in", "--store", "store", "--config", config)
    eventually(lambda: count(spectrad, "sources WHERE is_open"))
    child.send_signal(cause)
    assert child.wait() != 0 and count(spectrad, "frame_rows") < 400000
    spectrad("analyze", "in", "--store", "store", "--config", config, timeout=600)  # Slow under ThreadSanitizer.
    assert sql(spectrad, "SELECT count(*), count(DISTINCT start_ns) FROM frame_rows") == [(400000, 400000)]
    assert len(list((spectrad.directory / "store").rglob("*.wav*"))) == len(export(spectrad, "e")) == 4


def test_a_terminal_shows_progress(spectrad):
    write(spectrad, "20250601_120000.wav", audio=bursts(100, []))
    assert "0 of 1 files, " in spectrad.on_terminal(
        "analyze", "in", "--store", "store", "--set", "streams.meter.interval_ms=1"
    )


def test_a_wrong_time_zone_and_a_tight_limit_can_be_put_right_and_a_moved_file_is_followed(spectrad, monkeypatch):
    for day in range(1, 5):
        write(spectrad, f"2025060{day}_120000.wav", audio=bursts(20, []))
    config = "streams: {spectrum: {fft_size: 256, hop: 256}}\n"
    assert "rows were removed" in analyze(spectrad, config=config + "store: {streams: [spectrum], max_mb: 1}").stderr
    analyze(spectrad, config=config)
    assert count(spectrad, "frame_rows") == 4 * 625
    monkeypatch.setenv("TZ", "UTC")
    analyze(spectrad, config=config)
    assert [row["start"][11:13] for row in export(spectrad, "spectrum")] == ["12"] * 4 * 625
    (spectrad.directory / "in").rename(spectrad.directory / "moved")
    assert "4 there already" in analyze(spectrad, "moved", config=config).stdout
    assert count(spectrad, "sources WHERE path LIKE '%/moved/%'") == 4


def test_recordings_that_overlap_are_warned_of(spectrad):
    for site, seconds in [("north", 5), ("south", 6)]:
        write(spectrad, f"{site}/20250601_120000.wav", audio=bursts(seconds, []))
    assert "overlap in time" in analyze(spectrad).stderr
    assert "overlap, first at 2025-06-01T12:00:00" in spectrad("export", "store", "--every", "1m").stderr
