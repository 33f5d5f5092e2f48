"""Meters, sensors and intervals on the clock, through every command and client."""

import json
import signal
from datetime import datetime, timezone

import numpy as np
import pytest
import spectrad as client
from conftest import ROOT, TIMEOUT_S
from monitor_rig import Monitor
from spectrad.plot import over_time
from spectrad.plot.views import Choice
from store_rig import table

RATE_HZ = 16000
SENSOR = "input: {signal: sine, frequency_hz: 100, channels: 1, rate_hz: 8000, unit: g, full_scale: 10}\n"
CLOCKED = """
streams:
  meter: {metrics: [LZeq, LAFmax, rms], interval_ms: %(ms)s, align: clock}
  level: {interval_ms: %(ms)s, align: clock}
  bands: {min_hz: 1000, max_hz: 1000, interval_ms: %(ms)s, align: clock}
"""


def tone(hz, seconds, rate_hz=RATE_HZ):
    return 0.1 * np.sin(2 * np.pi * hz * np.arange(round(seconds * rate_hz)) / rate_hz)


def unix_ns(text):
    return round(datetime.fromisoformat(text).timestamp()) * 10**9


def texts_of(frames):
    figure = over_time.draw([frames], Choice())
    return {each.get_text().strip() for each in figure.findobj(lambda each: hasattr(each, "get_text"))}


@pytest.mark.parametrize(
    "source, stream, words",
    [
        (
            "unit: g, full_scale: 5",
            "meter: {metrics: [LAeq]}",
            "metrics: A weighting follows the ear, and this is vibration in g",
        ),
        ("unit: mm/s, full_scale: 5", "level: {weighting: c}", "weighting: C weighting follows the ear"),
        ("unit: V, full_scale: 5", "integral: ", "has an integral, and this is in V"),
        ("full_scale_db_spl: 120", "integral: ", "say which this is with input.unit"),
        ("unit: g", "meter: ", "input.full_scale: unit needs this"),
        ("full_scale: 5", "meter: ", "input.unit: full_scale needs this"),
        ("unit: g, full_scale: 0", "integral: ", "input.full_scale"),
        ("unit: g, full_scale: [1, 2, 3], channels: 2", "integral: ", "3 values for 2 channels"),
        ("unit: Pa, full_scale: 5, full_scale_db_spl: 120", "meter: ", "there is a full_scale_db_spl too"),
        ("unit: ft, full_scale: 5", "integral: ", "choose from g, m/s^2, mm/s, V, Pa"),
        ("rate_hz: 4000", "meter: ", "LAeq needs a rate of 8000 Hz"),
        ("channels: 1", "meter: {metrics: [L90]}", "did you mean LAF90?"),
        ("channels: 1", "meter: {metrics: [LAeq, laeq]}", "LAeq is there twice"),
        ("channels: 1", "meter: {metrics: []}", "give a list of 1 to 64"),
        ("channels: 1", "bands: {interval_ms: 7000, align: clock}", "does not divide a day"),
        ("channels: 1", "envelope: {max_hz: 3000}", "min_hz: missing"),
        ("rate_hz: 8000", "envelope: {min_hz: 5000, max_hz: 9000}", "lower it, or raise the rate"),
    ],
)
def test_an_impossible_request_says_why(spectrad, source, stream, words):
    (line,) = spectrad.refusal(f"input: {{device: x, {source}}}\nstreams: {{{stream}}}").splitlines()
    assert words in line


def test_check_shows_units_and_weightings_and_prints_a_config_that_means_the_same(spectrad):
    config = "input: {device: x, unit: v, full_scale: '2'}\n"
    config += "streams: {meter: {metrics: [laEQ, RMS, crest]}, level: {weighting: A}}"
    printed = spectrad("check", spectrad.config(config)).stdout
    assert "metrics: LAeq in dB re 1 V, rms in V, crest\n" in printed and "in dB re 1 V, A-weighted" in printed
    assert spectrad("check", spectrad.config(printed)).stdout == printed


def test_units_follow_through_stages(spectrad):
    spectrad.recording([1.0], RATE_HZ, "one.wav")
    streams, _ = spectrad.analyze(spectrad.recording(tone(100, 3), RATE_HZ), """
input: {unit: m/s^2, full_scale: 10}
streams:
  audio: {rate_hz: 8000}
  filter: {responses: one.wav}
  density: {type: spectrum, from: filter, output: power, scale: density}
  integral: {from: audio}
  lines: {type: spectrum, from: integral, fft_size: 800, output: magnitude}
  spectrum: {from: integral, fft_size: 800}
  twice: {type: integral, from: integral}
  envelope: {min_hz: 50, max_hz: 500}
""")
    velocity = 1000 / (2 * np.pi * 100)
    for name, (unit, peak) in {
        "audio": ("m/s^2", 1),
        "filter": ("m/s^2", 1),
        "integral": ("mm/s", velocity),
        "lines": ("mm/s", velocity),
        "spectrum": ("dB re 1 nm/s", 20 * np.log10(velocity / 2**0.5 / 1e-6)),
        "twice": ("um", velocity**2),
        "envelope": ("m/s^2", 1),
    }.items():
        values, description = streams[name]
        middle = values[len(values) // 3:-len(values) // 3]
        assert description["unit"] == unit, name
        assert middle.max() == pytest.approx(peak, rel=1e-3), name  # The filters' ripple.
    values, description = streams["density"]
    assert description["unit"] == "(m/s^2)^2/Hz"
    assert values.sum(axis=2).mean() * description["bin_hz"] == pytest.approx(0.5, rel=1e-3)
    assert "Amplitude (mm/s)" in texts_of(client.load(spectrad.directory / "out" / "integral"))
    assert "Level (dB re 1 mm/s)" in texts_of(client.load(spectrad.directory / "out" / "lines"))


def test_the_machine_example_finds_a_bearing_fault(spectrad):
    seconds = np.arange(48000 * 14) / 48000
    since = seconds % (1 / 87.5)
    shaft = 2.8 * 2**0.5 * 2 * np.pi * 25 / 9806.65 * np.sin(2 * np.pi * 25 * seconds)
    g = 1 + shaft + 0.5 * np.exp(-since / 3e-4) * np.sin(2 * np.pi * 5000 * since)
    streams, _ = spectrad.analyze(
        spectrad.recording(g / 50, 48000), (ROOT / "config" / "machine-monitor.yaml").read_text()
    )
    assert streams["severity"][0][:, 0, 0] == pytest.approx(2.8, rel=0.01) and streams["impacts"][0][0, 0, 3] > 10
    faults = client.load(spectrad.directory / "out" / "faults")
    assert faults.hz[faults.values[0, 0].argmax()] == 87.5


@pytest.mark.parametrize(
    "start", ["2025-10-26T02:59:52.5+02:00", "2025-10-26t00:59:52.500z", "2025-10-26 01:59:52.5 +0100"]
)
def test_analyze_puts_a_recording_on_its_own_clock(spectrad, monkeypatch, start):
    monkeypatch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
    audio = tone(1000, 14)
    audio[12 * RATE_HZ] = -1
    result = spectrad("analyze", spectrad.recording(audio, RATE_HZ), "--out", "out", "--start-time", start, "--config",
                      spectrad.config(CLOCKED % {"ms": 5000}))
    assert "left out" not in result.stderr and "1970" not in result.stderr
    first_ns = unix_ns("2025-10-26T00:59:50+00:00")
    for name in ["meter", "level", "bands"]:
        frames = client.load(spectrad.directory / "out" / name)
        columns = frames.columns
        assert columns["start_ns"].tolist() == [first_ns + 5 * 10**9 * index for index in range(4)]
        assert np.array_equal(columns["end_ns"], columns["start_ns"] + 5 * 10**9)
        assert columns["coverage"] == pytest.approx([0.5, 1, 1, 0.3]) and columns["clipped"].tolist() == [0, 0, 1, 0]
        assert frames.times_s == pytest.approx([0, 5, 10, 15]) and frames.times_ns[0] == first_ns + 25 * 10**8
        assert frames.values.reshape(4, -1)[:, 0] == pytest.approx(-20, abs=0.02)  # The one clipped sample adds 0.01.
        assert "Time (s) from 2025-10-26 00:59:50.000 UTC" in texts_of(frames)


def test_a_start_time_is_local_unless_it_says_and_must_be_one(spectrad, monkeypatch, take):
    monkeypatch.setenv("TZ", "<+0545>-5:45")
    arguments = ["analyze", take, "--out", "out", "--set", "streams.meter={align: clock, interval_ms: 3600000}"]
    spectrad(*arguments, "--start-time", "2025-06-01T12:20")
    assert np.load(spectrad.directory / "out" / "meter.start_ns.npy").tolist() == [unix_ns("2025-06-01T12:00+05:45")]
    assert "give --start-time" in spectrad(*arguments).stderr
    for text in ["noon", "2025-04-31T12:00", "2025-06-01T12:00 BST", "9999-01-01", ""]:
        assert "is no time" in spectrad(*arguments, "--start-time", text, status=2).stderr


def test_live_intervals_hold_every_sample_through_an_overrun_a_reload_an_unplugging_and_a_stop(
    spectrad, endpoint, subscribe, card
):
    set_fault = card(np.rint(32768 * tone(1000, 1)[:, None]), RATE_HZ)
    set_fault("unplug")
    head = f"input: {{device: rig, rate_hz: {RATE_HZ}, channels: 1}}\n"
    head += f"publish: {{bind: '{endpoint}', status_interval_s: 0.1}}"
    daemon = spectrad.daemon(head + CLOCKED % {"ms": 500})
    receive, heard = subscribe(b""), {"meter": [], "level": [], "bands": [], "_status": []}

    def await_message(topic, holds=lambda header: True):
        while True:
            name, header, _ = receive()
            heard[name].append(header)
            if name == topic and holds(header):
                return header

    assert await_message("_status")["clock_synchronised"] in (True, False, None)
    set_fault("none")
    await_message("level")
    set_fault("overrun")
    await_message("level", lambda header: header["lost_total"] > 0)
    daemon.reload(head + CLOCKED % {"ms": 1000})
    await_message("level", lambda header: header["revision"] == 1)
    set_fault("unplug")
    await_message("_status", lambda header: header["state"] == "waiting_for_device")
    set_fault("none")
    await_message("_status", lambda header: header["state"] == "running")
    daemon.process.send_signal(signal.SIGTERM)
    counters = await_message("_status", lambda header: header["state"] == "stopped")["counters"]
    assert daemon.process.wait(TIMEOUT_S) == 0
    for name in ["meter", "level", "bands"]:
        assert sum(round(header["coverage"][0] * header["hop"]) for header in heard[name]) == counters["samples"], name
        for before, header in zip(heard[name], heard[name][1:]):
            length_ns = 5 * 10**8 * (1 + header["revision"])
            assert header["start_ns"][0] % length_ns == 0 and header["end_ns"][0] - header["start_ns"][0] == length_ns
            assert header["first_sample"] <= before["first_sample"] + before["hop"] or header["lost_samples"] > 0


def test_an_interval_is_published_while_the_device_stays_away(spectrad, endpoint, subscribe, card):
    set_fault = card(np.rint(32768 * tone(1000, 1)[:, None]), RATE_HZ)
    spectrad.daemon(
        f"input: {{device: rig}}\npublish: {{bind: '{endpoint}'}}\nstreams: {{meter: {{interval_ms: 1500}}}}"
    )
    receive = subscribe(b"meter\n")
    receive()
    spectrad("tap", endpoint, "--stream", "_status", "--count", 2)
    set_fault("unplug")
    while receive()[1]["coverage"] == [1]:
        continue


@pytest.fixture
def machine(spectrad, endpoint):
    spectrad.daemon(f"node: pump\npublish: {{bind: '{endpoint}'}}\n" + SENSOR + """
streams:
  audio:
  spectrum: {fft_size: 800, output: magnitude}
  meter: {metrics: [rms, crest, LZeq], interval_ms: 200, align: clock, message_ms: 1000}
""")


def test_tap_shows_a_sensors_units(spectrad, endpoint, machine):
    def last_line(*arguments):
        return spectrad("tap", endpoint, "--count", 3, "--stream", *arguments).stdout.splitlines()[-1]

    assert "peak 1 g" in last_line("audio") and "peak 1 g at 100.0 Hz" in last_line("spectrum")
    line = last_line("meter")
    assert "rms 0.707" in line and " g, crest 1.41" in line and "LZeq 136.8 dB re 1 um/s^2  from 2" in line
    assert json.loads(last_line("meter", "--json"))["units"] == ["g", "1", "dB re 1 um/s^2"]


def test_csv_has_each_interval_on_the_clock(spectrad, endpoint, machine):
    rows = table(spectrad("tap", endpoint, "--stream", "meter", "--csv", "--count", 3).stdout)
    assert list(rows[0]) == ["start", "end", "channel", "coverage", "clipped", "rms", "crest", "LZeq"]
    assert rows[2]["start"] == rows[1]["end"] and datetime.fromisoformat(rows[2]["start"]).microsecond % 200000 == 0
    assert (rows[2]["coverage"], rows[2]["clipped"]) == ("1", "0")


def test_the_package_joins_and_plots_intervals_on_the_clock(spectrad, endpoint, machine):
    with client.subscribe("meter", endpoint, timeout_s=60) as subscription:
        parts = [subscription.receive() for _ in range(5)][1:]
    frames = client.join(parts)
    assert frames.metrics["crest"] == pytest.approx(2**0.5, abs=0.01) and frames.units[0] == "g"
    assert np.diff(frames.times_ns).tolist() == [2 * 10**8] * 3
    assert np.diff(frames.times_s) == pytest.approx(0.2, abs=0.01)
    assert abs(frames.times_ns[-1] / 1e9 - datetime.now(timezone.utc).timestamp()) < TIMEOUT_S
    assert texts_of(frames) >= {"Value (g)", "Level (dB re 1 um/s^2)", "channel 0, crest"}
    with pytest.raises(ValueError, match="do not follow"):
        client.join(parts[::2])


def test_metrics_have_each_ones_unit(spectrad, endpoint, machine):
    monitor = Monitor(spectrad, endpoint)
    assert monitor.value("value", stream="meter", channel="0", metric="rms", unit="g") == pytest.approx(0.707, abs=0.02)
    assert monitor.value("value", metric="LZeq", unit="dB re 1 um/s^2") == pytest.approx(136.8, abs=0.3)


def test_a_weighted_level_says_so_wherever_it_is_shown(spectrad, endpoint, take):
    config = f"input: {{signal: sine, full_scale_db_spl: 120}}\npublish: {{bind: '{endpoint}'}}\n" + """
streams: {level: {weighting: a, interval_ms: 100}, bands: {weighting: c, interval_ms: 100, min_hz: 500}}"""
    spectrad.daemon(config)
    assert "dB SPL, A-weighted" in spectrad("tap", endpoint, "--stream", "level", "--count", 1).stdout
    monitor = Monitor(spectrad, endpoint)
    assert monitor.value("level_decibels", channel="0", unit="dB SPL", weighting="A") == pytest.approx(100, abs=0.1)
    assert monitor.value("band_level_decibels", channel="0", center_hz="1000.0", weighting="C") == pytest.approx(
        100, abs=0.1
    )
    spectrad.analyze(take, config)
    for name, weighting in [("level", "A"), ("bands", "C")]:
        frames = client.load(spectrad.directory / "out" / name)
        assert (frames.unit, frames.weighting) == ("dB SPL", weighting)
        assert f"Level (dB SPL, {weighting}-weighted)" in texts_of(frames)
