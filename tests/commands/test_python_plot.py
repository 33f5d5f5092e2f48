"""spectrad-plot: what its pictures show, and where."""

import os
import re
import shlex
import signal
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from conftest import ROOT, TIMEOUT_S
from matplotlib import image
from spectrad import Frames, load, subscribe
from spectrad.plot import over_time, whole_file
from spectrad.plot.command import main
from spectrad.plot.live import stretch
from spectrad.plot.timeline import MAX_COLUMNS, Timeline
from spectrad.plot.views import Choice, view_of

FORMULA = r"_$\nonsense{$"
EVERY_TYPE = f"""
streams:
  audio:
  mix:
  spectrum:
  mel:
  bands: {{interval_ms: 100}}
  level: {{interval_ms: 100}}
  meter: {{metrics: [LAeq, crest], interval_ms: 100}}
  envelope: {{min_hz: 1000, max_hz: 3000}}
  direction: {{microphones: &microphones [[0, 0, 0], [0.0429, 0, 0], [0, 0.0429, 0]], azimuth_step_deg: 10}}
  beam: {{microphones: *microphones, azimuths_deg: [0, 90]}}
  filter: {{responses: ['{FORMULA}.wav']}}
  match: {{from: mel, templates: ['{FORMULA}.wav']}}
"""


def pixels_of(figure):
    figure.canvas.draw()
    return np.asarray(figure.canvas.buffer_rgba())[::-1, :, :3].astype(int)


def brightest(figure):
    """Where a map is brightest, in the units of its axes."""
    axes = figure.axes[0]
    (left, bottom), (right, top) = axes.bbox.get_points().astype(int) + [[3, 3], [-3, -3]]
    brightness = pixels_of(figure)[bottom:top, left:right].sum(axis=2)
    rows, columns = np.nonzero(brightness == brightness.max())
    return axes.transData.inverted().transform([left + np.median(columns), bottom + np.median(rows)])


def test_every_type_is_drawn_with_labels(spectrad, noise):
    from_y = np.c_[noise[:-2, 0], noise[:-2, 0], noise[2:, 0]] / 32768
    spectrad.recording(from_y[:1600], 16000, f"{FORMULA}.wav")
    streams, _ = spectrad.analyze(spectrad.recording(from_y, 16000), EVERY_TYPE)
    elsewhere = {"integral", "events", "tracks", "camera", "model"}
    assert streams.keys() | elsewhere == {page.stem for page in (ROOT / "docs" / "streams").glob("*.md")}
    for name, labels in {
        "audio": ["Amplitude (FS)", "channel 2"],
        "spectrum": ["Frequency (Hz)", "Level (dBFS)"],
        "mel": ["Band centre (Hz)", "Level (log10)"],
        "bands": ["63", "4000"],
        "level": ["Level (dBFS)", "channel 2"],
        "meter": ["Level (dBFS)", "Value", "channel 1, crest"],
        "envelope": ["Amplitude (FS)"],
        "mix": ["Amplitude (FS)", "channel 0"],
        "beam": ["beam at 90°"],
        "filter": ["channel 0"],
        "match": ["Score", FORMULA.replace("$", r"\$") + ".wav"],
        "direction": ["Coherence"],
    }.items():
        figure = over_time.draw([replace(load(spectrad.directory / "out" / name), name=FORMULA)], Choice())
        assert pixels_of(figure).shape == (780, 1440, 3)
        texts = {each.get_text().strip() for each in figure.findobj(lambda each: hasattr(each, "get_text"))}
        assert texts >= {"Time (s)", *labels}
    assert brightest(figure)[1] == pytest.approx(90, abs=5)


def test_a_tone_reads_the_same_level_in_each_form(spectrad):
    take = spectrad.recording(0.1 * np.sin(2 * np.pi * 1000 * np.arange(64000) / 16000), 16000)
    outputs = ["db", "power", "magnitude", "complex"]
    streams = [f"  {each}: {{type: spectrum, output: {each}}}" for each in outputs]
    spectrad.analyze(take, "\n".join(["streams:", *streams]))
    for name in outputs:
        result = load(spectrad.directory / "out" / name)
        view = view_of(result, Choice(max_hz=2000))
        assert view.rows_of(result.values).max() == pytest.approx(-20, abs=0.01) and view.value_label == "Level (dBFS)"
        assert view.row_edges[-1] == 2000 + 16000 / 1024 / 2
    spectrad("fft", take, "--out", "whole.npy")
    hz, levels = whole_file.draw(load(spectrad.directory / "whole"), Choice()).axes[0].lines[0].get_data()
    assert (hz[levels.argmax()], levels.max()) == pytest.approx((1000, -20), abs=0.01) and len(hz) <= 2000


def spectra(values, first_sample=0):
    header = {"type": "spectrum", "unit": "dBFS", "rate_hz": 100, "hop": 1, "span": 1, "first_hz": 100, "bin_hz": 2}
    return Frames("spectrum", values, {**header, "first_sample": first_sample})


def test_thinning_keeps_one_loud_value_in_its_place_and_gaps_are_grey():
    values = np.full((3000, 1, 3000), -90, np.float32)
    values[2500, 0, 1000] = 0
    figure = over_time.draw([spectra(values[:500]), spectra(values[900:1501], 900), spectra(values[1502:], 1502)],
                            Choice())
    seconds, hz = brightest(figure)
    assert seconds == pytest.approx(25, abs=0.06) and hz == pytest.approx(2100, abs=20)
    row = pixels_of(figure)[400]
    columns = [int(figure.axes[0].transData.transform([at_s, 0])[0] + 0.5) for at_s in [4.8, 5.2, 8.8, 9.2, 15.01]]
    assert [row[column].min() > 150 for column in columns] == [False, True, True, False, True]


def test_one_frame_of_silence_is_dark():
    assert pixels_of(over_time.draw([spectra(np.full((1, 1, 1), -200.0))], Choice()))[400, 700].max() < 20


def test_a_timeline_holds_the_extremes_of_any_frames():
    rng = np.random.default_rng(1)
    for _ in range(20):
        timeline, whole = Timeline(2), np.empty((0, 2))
        for gap in [0, *rng.choice([0, 1, 700], 8)]:
            values = rng.normal(size=(rng.integers(1, 900), 2))
            timeline.add(len(whole) + gap, values)
            whole = np.r_[whole, np.full((gap, 2), np.nan), values]
        assert len(timeline.highs) <= MAX_COLUMNS
        np.testing.assert_array_equal(timeline.highs, np.fmax.reduceat(whole, timeline.edges[:-1]))
        np.testing.assert_array_equal(timeline.lows, np.fmin.reduceat(whole, timeline.edges[:-1]))
        assert sum(end - begin for begin, end in timeline.gaps) == np.isnan(whole[:, 0]).sum()


def test_a_stretch_ends_on_time_or_at_a_change(spectrad, endpoint, caplog):
    text = f"input: {{signal: sine}}\nstreams: {{audio: {{channels: [0]}}}}\npublish: {{bind: '{endpoint}'}}"
    daemon = spectrad.daemon(text)
    stream = subscribe("audio", endpoint, timeout_s=TIMEOUT_S, until_stopped=True)
    parts = list(stretch(stream, 0.125))
    assert parts[-1].first_sample + len(parts[-1]) - parts[0].first_sample == 6000

    parts = stretch(stream, TIMEOUT_S)
    next(parts)
    daemon.reload(text.replace("[0]", "[0, 1]"))
    assert all(part.values.shape[1] == 1 for part in parts) and "ends early: a reload" in caplog.text
    parts = stretch(stream, TIMEOUT_S)
    next(parts)
    daemon.process.terminate()
    assert all(part.values.shape[1] == 2 for part in parts) and "has stopped" in caplog.text


def test_ctrl_c_keeps_what_has_come(caplog):
    def interrupted():
        yield spectra(np.zeros((50, 1, 4)))
        signal.default_int_handler(signal.SIGINT, None)

    assert over_time.draw(interrupted(), Choice()).axes[0].get_xlim() == pytest.approx((-0.005, 0.495))
    assert "interrupted" in caplog.text


def test_the_documented_commands_write_pictures(spectrad, endpoint, noise, monkeypatch):
    monkeypatch.chdir(spectrad.directory)
    spectrad("analyze", spectrad.recording(noise / 32768, 16000), "--out", "take")
    spectrad("fft", "take.wav", "--out", "whole.npy")
    spectrad.daemon(f"node: '{FORMULA}'\ninput: {{signal: demo, pace: false, wait_for_subscriber: true, "
                    f"duration_s: 4}}\npublish: {{bind: '{endpoint}'}}")
    spectrad("analyze", "take.wav", "--store", "shelf", "--start-time", "2025-03-30T12:00", "--set", "streams.meter={}")
    lines = re.findall("^spectrad-plot (.*)", (ROOT / "docs" / "python.md").read_text(), re.M)
    assert len(lines) == 4
    for line in lines:
        arguments = shlex.split(line.replace("tcp://127.0.0.1:5555", endpoint), comments=True)
        assert main([*arguments, "--timeout", str(TIMEOUT_S)]) == 0
        assert image.imread(arguments[arguments.index("--out") + 1]).shape[:2] == (780, 1440)


def test_failures_name_their_cause(spectrad, endpoint, noise, monkeypatch, capsys):
    monkeypatch.chdir(spectrad.directory)
    spectrad.analyze(spectrad.recording(noise / 32768, 16000), "streams: {mel: {}, spectrum: {fft_size: 65536}}")
    for arguments, status, cause in [
        ("out/mel --channel 3", 2, "no channel 3; choose from 0 to 2"),
        ("out/mel --max-hz 1", 2, "raise --max-hz"),
        ("out/mel --out absent/a.png", 2, "a directory that exists"),
        ("out", 2, "no frames to plot"),
        ("out --stream level", 2, "mel.npy, spectrum.npy"),
        (f"{endpoint} --timeout 0.01", 1, "nothing answered"),
    ]:
        assert main(["--out", "a.png", *arguments.split()]) == status
        assert cause in capsys.readouterr().err and not os.path.exists("a.png")

    hidden = "import runpy, sys; sys.modules['matplotlib'] = None; runpy.run_module('spectrad.plot')"
    result = subprocess.run([sys.executable, "-c", hidden, "out/mel", "--out", "a.png"], capture_output=True, text=True)
    assert result.returncode == 1 and "`plot` extra" in result.stderr
