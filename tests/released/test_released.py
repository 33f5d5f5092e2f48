"""Whatever the first release gave is still given, and whatever was written against it still works."""

import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest
import yaml

from tests.commands.conftest import BUILD, TIMEOUT_S, blocks_of, build_example
from tests.commands.monitor_rig import Monitor, eventually

STREAMS = """
streams:
  audio: {channels: [3, 1]}
  slow: {type: audio, rate_hz: 11025}
  spectrum: {fft_size: 2048}
  welch: {type: spectrum, fft_size: 400, average: 7, scale: density, min_hz: 300}
  complex: {type: spectrum, output: complex, channels: [0]}
  mel: {preset: whisper, channels: [0]}
  kaldi: {type: mel, preset: kaldi, rate_hz: 48000}
  librosa: {type: mel, preset: librosa, rate_hz: 48000, channels: [1]}
  bands: {interval_ms: 250, min_hz: 100}
  quick: {type: bands, interval_ms: 100, channels: [0]}
  odd: {type: bands, interval_ms: 30.2, min_hz: 200, weighting: a, channels: [1]}
  level: {interval_ms: 250, weighting: a}
  direction: {microphones: &ring [[0.04, 0, 0], [0, 0.04, 0], [-0.04, 0, 0], [0, -0.04, 0]], elevations_deg: [0, 30]}
  beam: {microphones: *ring, azimuths_deg: [90, 270]}
  heard: {type: spectrum, from: beam, output: magnitude}
  filter: {channels: [0], responses: [call.wav]}
  voice: {type: spectrum, channels: [0], max_hz: 8000}
  match: {from: voice, templates: [call.wav, hum.wav], max_shift_bins: 1}
  calls: {type: match, from: mel, templates: [call.wav]}
"""
NAMES = list(yaml.safe_load(STREAMS)["streams"])
CALIBRATION = ", full_scale_db_spl: [120, 110, 115, 94], frequency_response: mic.txt"
PAIRS = [("old", "new"), ("new", "old")]

ENDS = "a DC offset no longer makes a step at the ends"
# The streams whose results are corrected, with how many frames at either end that changes, and why.
CORRECTED = {"slow": (73, ENDS), "mel": (2, ENDS), "beam": (76, ENDS), "heard": (1, ENDS), "calls": (2, ENDS)}
# Every frame of these has moved a little. A beam's taps sum to exactly its gain, so that an offset passes unchanged,
# and a template has ends too.
MOVED = {"beam": 1e-4, "heard": 1e-4, "calls": 1e-4}
print("Corrected: a beam, and a match whose templates are resampled, by under 1e-4 of their values")
print("Corrected: a filter's first 20 ms come in one message")
# Corrections that this scene does not show.
print("Corrected: a hole that a reload leaves is declared in lost_samples, and so is a level's gap after its hole")
print("Added: a weighted level says so, in a header field, a label of its metrics and a word in tap")
print("Differs: with short intervals, a band that is cut at Nyquist, by up to 0.7 dB in the frames beside a click")
print("Corrected: files are read past a wrong length, and GUANO's TE is honoured")


def assert_within(old, new, where=""):
    """Every field of the old, with the same value."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert key in new, f"{where}.{key} is gone"
            assert_within(value, new[key], f"{where}.{key}")
    elif where.endswith("peak_strength"):
        assert new == pytest.approx(old, abs=2e-6), where  # A value of the map, whose sums are in another order.
    else:
        assert old == new, where


def assert_same_frames(name, old, new):
    assert (old.shape, old.dtype) == (new.shape, new.dtype), name
    ends, reason = CORRECTED.get(name, (0, ""))
    if ends:
        print(f"Corrected: the first and last {ends} frames of {name}, as {reason}")
        assert not np.array_equal(old, new), f"{name} needs no exception"
    inner = slice(ends, len(old) - ends)
    # The same sums in float32, in another order at most.
    assert np.linalg.norm(old[inner] - new[inner]) <= MOVED.get(name, 2e-6) * np.linalg.norm(old[inner]) > 0, name


@pytest.mark.parametrize("calibration", ["", CALIBRATION], ids=["plain", "calibrated"])
def test_analyze_gives_the_same(programs, calibration):
    config = programs["new"].config(f"input: {{file: scene.wav{calibration}}}{STREAMS}")
    for age, program in programs.items():
        program("analyze", "scene.wav", "--out", age, "--config", config)
    for name in NAMES:
        old, new = (config.parent / age / name for age in programs)
        assert_within(*(json.loads(path.with_suffix(".json").read_text()) for path in [old, new]), name)
        assert_same_frames(name, np.load(f"{old}.npy"), np.load(f"{new}.npy"))


def test_fft_gives_the_same(programs):
    old, new = (
        json.loads(each("fft", "scene.wav", "--json", "--out", f"{age}.npy").stdout) for age, each in programs.items()
    )
    del old["backend_reason"]
    assert_within(old, new)
    assert np.array_equal(*(np.load(programs["new"].directory / f"{age}.npy") for age in programs))


def test_its_configs_mean_the_same(programs, old_root):
    for path in sorted((old_root / "config").glob("*.yaml")):
        assert_within(*(yaml.safe_load(program("check", path).stdout) for program in programs.values()), path.name)


def test_selftest_has_the_same_checks(programs):
    old, new = ({check["name"] for check in json.loads(each("selftest", "--quick", "--json").stdout)["checks"]}
                for each in programs.values())
    assert old <= new


def start(program, endpoint, keys="loop: true", name="daemon"):
    return program.daemon(
        f"node: roof\ninput: {{file: scene.wav, {keys}}}\npublish: {{bind: '{endpoint}'}}{STREAMS}", name
    )


def test_every_header_has_the_same_fields(programs, endpoint, subscribe):
    heard = {}
    for age, program in programs.items():
        start(program, endpoint + age, "pace: false, wait_for_subscriber: true", age)
        receive, heard[age] = subscribe(b"", address=endpoint + age, rcvhwm=0), {}
        while heard[age].get("_status", [{}])[-1].get("state") != "stopped":
            name, header, _ = receive()
            heard[age].setdefault(name, []).append(header)

    old, new = (heard[age].pop("_status")[-1] for age in programs)
    assert all(old[key].keys() == new[key].keys() for key in ["latency_ms", "input"]) and old.keys() <= new.keys()
    assert_within({key: old[key] for key in old.keys() - {"run", "seq", "latency_ms", "load", "input"}}, new)
    assert heard["old"].keys() == heard["new"].keys() == set(NAMES)
    heard["old"]["filter"] = [{**header, "seq": header["seq"] - 1} for header in heard["old"]["filter"][2:]]
    del heard["new"]["filter"][0]
    for name in NAMES:
        assert len(heard["old"][name]) == len(heard["new"][name])
        for old, new in zip(heard["old"][name], heard["new"][name]):
            assert list(old) == [key for key in new if key != "weighting"], name
            assert_within({key: old[key] for key in old.keys() - {"run", "time_ns", "mono_ns"}}, new, name)
        spans = [headers[name][-1]["mono_ns"] - headers[name][0]["mono_ns"] for headers in heard.values()]
        assert spans[0] == pytest.approx(spans[1], abs=2)  # Each end is rounded.


def series_of(monitor):
    """Each sample's name and labels, once every stream that has values has given some."""
    for name in ["level_decibels", "direction_strength"]:
        eventually(lambda: monitor.samples(name))
    for stream in ["bands", "quick", "odd"]:
        eventually(lambda: monitor.samples("band_level_decibels", stream=stream))
    eventually(lambda: len(monitor.samples("match_max_score")) == 3)
    text = re.sub(r',(weighting|input_channel)="\w+"', "", monitor.get("/metrics").body.decode())
    return set(re.findall(r"^(spectrad.*) \S+$", text, re.M))


def test_either_monitor_has_every_metric_of_either_daemon(programs, endpoint):
    series = {}
    for daemon_age, program in programs.items():
        start(program, endpoint + daemon_age, name=daemon_age)
        for age, watcher in programs.items():
            monitor = Monitor(watcher, endpoint + daemon_age)
            series[age, daemon_age] = series_of(monitor)
            assert monitor.value("monitor_ignored_messages_total") == 0
            assert len(monitor.view("roof", "match").take(1)[0]["values"]) == 2
            assert monitor.view("roof", "direction").take(1)[0]["peak"] == [0, 45]
    assert all(series["old", "old"] <= each for each in series.values())


READER = """
import json, sys, spectrad
from spectrad.plot import command
summary = {}
for name in sys.argv[3:]:
    live = spectrad.subscribe(name, sys.argv[1], timeout_s=60).receive()
    stored = spectrad.load(f"{sys.argv[2]}/{name}.npy")
    assert command.main([f"{sys.argv[2]}/{name}.npy", "--out", "plot.png"]) == 0
    summary[name] = [
        [frames.type, frames.unit, frames.values.shape[1:],
         round(frames.times_s[0] - frames.first_sample / frames.rate_hz, 9)]
        + [list(map(str, getattr(frames, axis, [])))
           for axis in "hz azimuths_deg elevations_deg templates shifts".split()]
        for frames in [live, stored]
    ]
print(json.dumps(summary))
"""


def test_either_python_package_reads_either_daemon_and_its_results(programs, roots, endpoint):
    summaries = set()
    for age, program in programs.items():
        daemon = start(program, endpoint + age, name=age)
        program("analyze", "scene.wav", "--out", age, "--config", daemon.config)
        for root in roots.values():
            command = [sys.executable, "-B", "-c", READER, endpoint + age, age, *NAMES]
            environment = {**os.environ, "PYTHONPATH": str(root / "clients" / "python")}
            summaries.add(subprocess.check_output(command, cwd=program.directory, env=environment).splitlines()[-1])
    assert len(summaries) == 1


def test_either_tap_says_the_same_of_either_daemon(programs, endpoint):
    for name in ["audio", "spectrum", "bands", "level", "direction", "match"]:
        lines = set()
        for daemon_age, tap_age in [("old", "old"), *PAIRS, ("new", "new")]:
            daemon = start(programs[daemon_age], endpoint, "wait_for_subscriber: true")
            lines.add(
                programs[tap_age]("tap", endpoint, "--stream", name, "--count", 1).stdout.replace(", A-weighted", "")
            )
            daemon.process.terminate()
            assert daemon.process.wait(TIMEOUT_S) == 0
        assert len(lines) == 1, lines


@pytest.mark.parametrize("library_age, daemon_age", [*PAIRS, ("new", "new")])
def test_its_cpp_subscriber_example_runs_with_either_library(programs, old_root, endpoint, library_age, daemon_age):
    (text,) = blocks_of(old_root / "docs" / "cpp-subscriber.md", "cpp")
    library = (BUILD if library_age == "new" else old_root / "build") / "clients" / "cpp" / "libspectrad-subscriber.so"
    program = build_example(text, programs["new"].directory, "c++17", old_root / "clients" / "cpp" / "include", library)
    programs[daemon_age].daemon(f"input: {{signal: sine, frequency_hz: 3000}}\npublish: {{bind: '{endpoint}'}}")
    assert subprocess.check_output([program, endpoint], text=True, timeout=TIMEOUT_S).count("3000 Hz at -20") == 10


@pytest.mark.parametrize("headers_age", ["old", "new"])
def test_its_library_examples_print_the_same_with_this_library(roots, tmp_path, headers_age):
    page = roots["old"] / "docs" / "library.md"
    for text in blocks_of(page, "cpp"):
        program = build_example(
            text, tmp_path, "c++14", roots[headers_age] / "dsp" / "include", BUILD / "dsp" / "libspectrad.so"
        )
        printed = subprocess.check_output([program], text=True, timeout=TIMEOUT_S)
        assert f"{text}```\n\n```text\n{printed}```" in page.read_text()
