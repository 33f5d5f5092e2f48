"""`dtype: float16`, from a file and live, through every command and client."""

import json

import numpy as np
import pytest
from monitor_rig import Monitor
from spectrad import load, subscribe as follow
from store_rig import export, sql, status_where, table

RATE_HZ = 16000
KINDS = {"spectrum": "", "mel": "", "audio": "", "meter": "metrics: [LAeq, crest], interval_ms: 100, "}
STREAMS = "streams:\n" + "".join(
    f"  {kind}: {{{keys}channels: [0]}}\n  {kind}16: {{type: {kind}, {keys}channels: [0], dtype: Float16}}\n"
    for kind, keys in KINDS.items()
)
TOO_LARGE = "streams: {spectrum: {output: power, scale: none, dtype: float16}}"


def test_results_are_numpys_rounding_of_the_floats(spectrad, noise):
    streams, _ = spectrad.analyze(spectrad.recording(noise[:8000] / 32768, RATE_HZ), STREAMS)
    for kind in KINDS:
        frames = load(spectrad.directory / f"out/{kind}16")
        assert frames.header["dtype"] == frames.values.dtype.str == "<f2"
        assert np.array_equal(frames.values, streams[kind][0].astype(np.float16))


def test_a_value_that_is_too_large_is_counted(spectrad, endpoint, subscribe):
    take = spectrad.recording(np.full((1024 + 256, 1), 0.9), RATE_HZ)
    result = spectrad("analyze", take, "--out", "out", "--config", spectrad.config(TOO_LARGE))
    assert "2 values were too large for float16" in result.stderr and "rounds powers below 3e-8 to 0" in result.stderr
    assert load(spectrad.directory / "out/spectrum").values[:, 0, 0].tolist() == [65504, 65504]

    daemon = spectrad.daemon(f"input: {{file: {take}, loop: true}}\npublish: {{bind: '{endpoint}'}}\n{TOO_LARGE}")
    status_where(subscribe(b"_status\n"), lambda status: status["counters"]["saturated"] > 0)
    daemon.await_log("too large for float16")


@pytest.mark.parametrize(
    "config, words",
    [
        ("streams: {s: {type: spectrum, output: complex, dtype: float16}}", "complex values have no float16"),
        ("streams: {spectrum: , s: {type: events, from: spectrum, above: 0, dtype: float16}}", "events have no frames"),
        ("streams: {s: {type: tracks, microphones: [[0, 0, 0], [0.1, 0, 0]], dtype: float16}}", "ids past 2048"),
        ("streams: {s: {type: mel, dtype: half}}", "float16"),
        ("streams: {s: {type: mel, dtype: float16}}\npublish: {gnuradio: {address: 'ipc://x', stream: s}}",
         "GNU Radio"),
    ],
)
def test_what_could_not_fit_is_refused(spectrad, config, words):
    refusal = spectrad.refusal(config)
    assert "streams.s.dtype" in refusal and words in refusal


def test_a_reload_changes_it_with_no_hole_and_every_reader_follows(spectrad, endpoint):
    def config(dtype):
        return (f"input: {{signal: sine, channels: 1}}\npublish: {{bind: '{endpoint}'}}\n"
                f"streams: {{spectrum: {{message_ms: 30, dtype: {dtype}}}, "
                f"level: {{interval_ms: 100, dtype: {dtype}}}}}")

    daemon = spectrad.daemon(config("float32"))
    with follow("spectrum", endpoint) as subscriber:
        before = subscriber.receive()
        daemon.reload(config("float16"))
        while (after := subscriber.receive()).values.dtype == np.float32:
            before = after
    assert after.header["revision"] == before.header["revision"] + 1
    assert after.header["first_sample"] == before.header["first_sample"] + 256 * len(before)
    assert after.values.max() == pytest.approx(before.values.max(), abs=0.02)  # Half a step of float16 below 64.

    header = json.loads(spectrad("tap", endpoint, "--stream", "spectrum", "--count", 1, "--json").stdout)
    assert header["dtype"] == "<f2"
    row = table(spectrad("tap", endpoint, "--stream", "spectrum", "--count", 1, "--csv").stdout)[0]
    assert float(row["984.375"]) == pytest.approx(after.values[0, 0, 21], abs=0.02)
    monitor = Monitor(spectrad, endpoint)
    assert monitor.value("level_decibels") == pytest.approx(after.values.max(), abs=1)  # The scalloping.


def test_the_store_holds_halves_and_gives_them_back(spectrad, noise):
    take = spectrad.recording(noise[:8000] / 32768 * np.geomspace(1e-6, 1, 8000)[:, None], RATE_HZ)
    config = "streams: {s: {type: spectrum, fft_size: 16, hop: 500, output: %s, channels: [0], dtype: float16}}"
    for output in "db", "magnitude":
        expected = spectrad.analyze(take, config % output)[0]["s"][0].ravel().tolist()
        spectrad("analyze", take, "--store", "store", "--start-time", "2026-01-01T00:00:00Z", "--config",
                 spectrad.config(config % output))
        assert [value for value, in sql(spectrad, "SELECT value FROM frames ORDER BY id, name + 0")] == expected
        assert sql(spectrad, "SELECT DISTINCT length(data) FROM frame_rows") == [(2 * 9,)]
        rows = export(spectrad, "s")
        assert [np.float32(row[name]) for row in rows for name in list(row)[5:]] == expected
        spectrad("export", "store", "--stream", "s", "--format", "npy", "--out", f"{output}.npy")
        assert load(spectrad.directory / output).values.ravel().tolist() == expected
        (spectrad.directory / "store").rename(spectrad.directory / f"store-{output}")
