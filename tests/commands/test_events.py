"""`events`, against the rules of its page worked through in Python on the frames that it reads."""

import json
import random
import re
from datetime import datetime, timedelta, timezone

import ephem
import numpy as np
import pytest
import soundfile
import spectrad as client
from monitor_rig import Monitor, eventually
from store_rig import bursts, seconds_of, status_where, table, warnings_of

LEVEL = "level: {interval_ms: 10}"


def events_of(spectrad, audio, streams, *options, rest=""):
    config = spectrad.config(f"{rest}\nstreams: {{{streams}}}")
    spectrad("analyze", audio, "--out", "out", "--config", config, *options)
    return table((spectrad.directory / "out" / "e.csv").read_text())


def spans_of(events):
    return [(float(event["start_s"]), float(event["end_s"])) for event in events]


def by_the_rules(crosses, least, hold, most):
    """Each event's first frame and end. All figures count frames."""
    events, event = [], None
    for frame, is_crossing in enumerate([*crosses, *[False] * (hold + 1)]):
        if event and not is_crossing and (frame + 1 - event["end"] >= hold or not event["has_begun"]):
            event = None
        if is_crossing:
            follows_on = event and event["has_begun"] and frame + 1 - event["first"] > most
            if not event or follows_on:
                event = {"first": frame, "has_begun": bool(follows_on)}
                events.append(event)
            event["end"] = frame + 1
            event["has_begun"] |= event["end"] - event["first"] >= least
    return [(event["first"], event["end"]) for event in events if event["has_begun"]]


@pytest.mark.parametrize("seed", range(6))
def test_events_follow_the_rules_and_are_the_same_in_run_with_any_batch(spectrad, endpoint, subscribe, seed):
    dice = random.Random(seed)
    gains = np.repeat([dice.choice([0.01, 0.02, 0.3, 0.5]) for _ in range(150)], 240)
    audio = spectrad.recording(np.random.default_rng(seed).uniform(-1, 1, (36000, 2)) * gains[:, None], 8000)
    least, hold, most, sign = dice.randrange(6), dice.randrange(9), dice.randrange(8, 40), (-1) ** seed
    rule = f"{'above' if sign > 0 else 'below'}: -25, min_ms: {least}0, hold_ms: {hold}0, max_s: {most / 100}"
    streams = f"{LEVEL}, e: {{type: events, from: level, {rule}}}"
    events = events_of(spectrad, audio, streams)
    levels = sign * np.load(spectrad.directory / "out" / "level.npy")
    expected = by_the_rules((levels > sign * -25).any(axis=1), least, hold, most)
    assert len(expected) > 5 and spans_of(events) == [(first / 100, end / 100) for first, end in expected]
    assert [np.float32(event["peak"]) for event in events] == [sign * levels[slice(*span)].max() for span in expected]
    assert [int(event["channel"]) for event in events] == [levels[slice(*span)].argmax() % 2 for span in expected]
    assert client.load(spectrad.directory / "out" / "e").times_s.tolist() == [first / 100 for first, _ in expected]

    receive = subscribe("e\n")
    spectrad.daemon(f"input: {{file: {audio}, pace: false, wait_for_subscriber: true}}\nstreams: {{{streams}}}\n"
                    f"compute: {{batch_ms: {dice.choice([0.4, 7, 333])}}}\npublish: {{bind: '{endpoint}'}}")
    for number, (first, end) in enumerate(expected):
        (_, begin, _), (_, header, payload) = receive(), receive()
        event = header["event"]
        assert [(each["id"], each["phase"]) for each in (begin["event"], event)] == [(number, "begin"), (number, "end")]
        assert (header["shape"], header["first_sample"], header["time_ns"]) == ([1, 1], 80 * first, event["start_ns"])
        # The system's clock may be corrected meanwhile. A frame is 10 ms.
        assert abs(event["end_ns"] - event["start_ns"] - (end - first) * 10**7) < 3e6
        assert np.frombuffer(payload, "<f4") == np.float32(event["peak"])
        assert event["peak"] == pytest.approx(float(events[number]["peak"]), abs=1e-4)  # Sums in another order.


def test_a_call_stands_out_from_a_hum_and_a_rising_background_and_has_its_frequencies(spectrad):
    times = np.arange(30 * 8000) / 8000
    background = np.random.default_rng(1).normal(0, 1e-4, len(times)) * 10 ** (times / 20)
    audio = background + 0.3 * np.sin(600 * np.pi * times)
    for start, hz in [(5, 2000), (25, 3000), (15, 900)]:
        audio[start * 8000:][:4000] += (
            np.hanning(4000) * 40e-4 * 10 ** (start / 20) * np.sin(2 * np.pi * hz * times[:4000])
        )
    rule = "above_background: 20, background_s: 4, hold_ms: 100, select: {Frequency: [1000, 4000]}"
    events = events_of(
        spectrad,
        spectrad.recording(audio, 8000),
        f"spectrum: {{fft_size: 256}}, e: {{type: events, from: spectrum, {rule}}}",
    )
    assert [round(start) for start, _ in spans_of(events)] == [5, 25]
    for event, hz in zip(events, [2000, 3000]):
        assert (float(event["low_hz"]), float(event["high_hz"])) == (hz - 46.875, hz + 46.875)  # Hann's three bins.


def test_each_template_has_events_of_its_own(spectrad):
    sweeps = [np.sin(2000 * np.pi * (np.linspace(0, 1, 2000) + 0.3)[::way] ** 2 / 4) / 2 for way in (1, -1)]
    audio = np.random.default_rng(1).normal(0, 1e-3, 32000)
    for name, sweep, start in zip(["=up.wav", "down.wav"], sweeps, [4096, 16384]):
        soundfile.write(spectrad.directory / name, sweep, 8000)
        audio[start:start + 2000] += sweep
    streams = ("spectrum: {fft_size: 128, output: power}, match: {from: spectrum, templates: ['=up.wav', down.wav]}, "
               "e: {type: events, from: match, above: 0.9%s}")
    events = events_of(spectrad, spectrad.recording(audio, 8000), streams % "")
    assert [event["label"] for event in events] == ["'=up.wav", "down.wav"]
    assert np.allclose(spans_of(events), [(0.512, 0.762), (2.048, 2.298)], atol=0.02)  # A hop and a window.
    assert len(events_of(spectrad, "take.wav", streams % ", select: {template: Down.wav}")) == 1


def active_spans(spectrad, start, active, position):
    """In Unix time, over two days."""
    audio = spectrad.recording(np.full(2 * 86400, 0.5), 1)
    streams = "meter: {metrics: [rms], interval_ms: 10000}, "
    streams += f"e: {{type: events, from: meter, below: 9, max_s: 86400, active: {active}}}"
    spans = []
    for span in spans_of(
        events_of(spectrad, audio, streams, "--start-time", start, rest=f"input: {{position: {position}}}")
    ):
        spans += [[spans.pop()[0], span[1]] if spans and spans[-1][1] == span[0] else list(span)]
    return np.array(spans) + seconds_of(start)


@pytest.mark.parametrize(
    "zone, position, start",
    [
        ("Europe/Berlin", [52.5, 13.4], "2025-03-29T12:00+01:00"),
        ("Pacific/Auckland", [-41.3, 174.8], "2031-01-05T12:00+13:00"),
        ("UTC", [37.8, -122.4], "2024-10-01T20:00+00:00"),
        ("Pacific/Kiritimati", [1.9, -157.4], "2025-07-01T12:00+14:00"),
    ],
)
def test_nights_are_those_of_an_ephemeris(spectrad, monkeypatch, zone, position, start):
    monkeypatch.setenv("TZ", zone)
    place = ephem.Observer()
    (place.lat, place.lon), place.pressure, place.horizon = map(str, position), 0, "-0:34"
    expected = []
    for day in range(2):
        place.date = datetime.fromisoformat(start).astimezone(timezone.utc).replace(tzinfo=None) + timedelta(day)
        times = [
            find(ephem.Sun()).datetime().replace(tzinfo=timezone.utc)
            for find in (place.next_setting, place.next_rising)
        ]
        expected.append([times[0].timestamp() - 1800, times[1].timestamp() + 3900])
    spans = active_spans(spectrad, start, "{from: Sunset-30m, to: sunrise + 1h5m}", position)
    assert spans == pytest.approx(np.array(expected), abs=40, rel=0)  # A frame of 10 s, and a simple orbit.


@pytest.mark.parametrize("month, active, hours", [
    ("06", "{from: sunset, to: sunrise}", 0), ("12", "{from: sunset, to: sunrise}", 48),
    ("06", "{from: sunrise, to: sunset}", 48), ("12", "{from: sunrise, to: sunset}", 0),
    ("06", "{from: sunset-1h, to: sunrise+1h}", 4), ("03", "{from: 22:00, to: '06:30'}", 16),
])
def test_polar_days_and_nights_and_the_night_that_is_an_hour_short(spectrad, monkeypatch, month, active, hours):
    monkeypatch.setenv("TZ", "Arctic/Longyearbyen")
    spans = active_spans(spectrad, f"2025-{month}-29T09:00+01:00", active, [78.2, 15.6])
    assert sum(end - start for start, end in spans) == pytest.approx(3600 * hours, abs=20)  # A frame at each end.


def test_a_storm_is_limited_counted_and_shown(spectrad, endpoint, subscribe):
    audio = spectrad.recording(bursts(4, [(at / 10, at / 10 + 0.05) for at in range(40)]), 8000)
    streams = f"streams: {{{LEVEL}, e: {{type: events, from: level, above: -20, max_per_minute: 5}}}}"
    results, log = spectrad.analyze(audio, streams)
    assert len(results["e"][0]) == 5 and "35 events were left out" in log
    receive = subscribe("_status", "e\n")
    spectrad.daemon(
        f"input: {{file: {audio}, pace: false, wait_for_subscriber: true}}\n{streams}\npublish: {{bind: '{endpoint}'}}"
    )
    status = status_where(receive, lambda status: status["state"] == "stopped")
    assert status["counters"]["suppressed_events"] == 35 and "max_per_minute" in warnings_of(status, "events")


def test_an_event_outlasts_a_reload_that_leaves_it_be_and_ends_at_one_that_does_not_or_a_stop(
    spectrad, endpoint, subscribe
):
    text = ("input: {signal: sine, wait_for_subscriber: true}\npublish: {bind: '%s'}\n"
            "streams: {level: {interval_ms: 10}, e: {type: events, from: level, above: %s}, %s}")
    receive = subscribe("e\n")
    daemon = spectrad.daemon(text % (endpoint, -40, ""))
    events = [receive()[1]["event"]]
    daemon.reload(text % (endpoint, -40, "spectrum: {}"))
    daemon.reload(text % (endpoint, -41, ""))
    events += [receive()[1]["event"] for _ in range(2)]
    daemon.process.terminate()
    events.append(receive()[1]["event"])
    assert [(event["id"], event["phase"]) for event in events] == [(0, "begin"), (0, "end"), (1, "begin"), (1, "end")]
    assert abs(events[2]["start_ns"] - events[1]["end_ns"]) < 3e6  # The clocks' corrections.


def test_tap_the_package_and_the_monitor_make_sense_of_events(spectrad, endpoint):
    audio = spectrad.recording(bursts(0.4, [(0.1, 0.2)]), 8000)
    spectrad.daemon(f"input: {{file: {audio}, loop: true}}\npublish: {{bind: '{endpoint}'}}\n"
                    f"streams: {{{LEVEL}, e: {{type: events, from: level, above: -20}}}}")
    lines = spectrad("tap", endpoint, "--stream", "e", "--count", 2).stdout
    assert "begins at 20" in lines
    assert re.search(r"ends after 0\.(10[0-3]|09[7-9]) s, peak -6.0 dBFS on channel 0", lines)
    (row,) = table(spectrad("tap", endpoint, "--stream", "e", "--csv", "--count", 2).stdout)
    assert list(row) == "start,end,channel,label,peak,low_hz,high_hz,clip".split(",")
    assert seconds_of(row["end"]) - seconds_of(row["start"]) == pytest.approx(0.1, abs=3e-3)
    with client.subscribe("e", endpoint, timeout_s=60) as messages:
        message = next(iter(messages))
    assert message.times_ns.tolist() == [message.event["start_ns"]] and json.dumps(message.event)
    monitor = Monitor(spectrad, endpoint)
    eventually(lambda: monitor.value("events_total") >= 2)


@pytest.mark.parametrize("keys, complaint", [
    ("from: meter, above: 1", "different units"),
    ("from: meter, above: 1, select: {metric: LAmax}", "choose from LAeq, crest"),
    ("from: meter, above: 1, select: {frequency: 1}", "has no such axis"),
    ("from: meter, above_background: 1, select: {metric: crest}", "no levels"),
    ("from: spectrum", "exactly one of above"),
    ("from: spectrum, above: 1, below: 0", "exactly one of above"),
    ("from: spectrum, above: 1, select: {frequency: [30000, 40000]}", "widen the range"),
    ("above: 1", "input is audio"),
    ("from: spectrum, above: 1, active: {from: sunset, to: '06:00'}", "input.position"),
    ("from: spectrum, above: 1, active: {from: '25:00', to: '06:00'}", "give a local time"),
    ("from: spectrum, above: 1, clip: {}", "clips are kept in the store"),
    ("from: spectrum, above: 1, clip: {channels: [2]}", "no channel 2"),
    ("from: spectrum, above: 1, clip: {from: meter}", "not audio"),
    ("from: spectrum, above: 1, clip: {befor_s: 1}", "did you mean before_s"),
    ("from: spectrum, above: 1, clip: {before_s: 3600}", "max_memory_mb"),
])
def test_a_mistake_is_named(spectrad, keys, complaint):
    streams = f"meter: {{metrics: [LAeq, crest]}}, spectrum: {{}}, e: {{type: events, {keys}}}"
    assert complaint in spectrad.refusal(f"input: {{signal: noise}}\nstreams: {{{streams}}}")


def test_a_call_at_the_very_start_of_a_recording_is_found(spectrad):
    streams = "spectrum: {fft_size: 64}, e: {type: events, from: spectrum, above_background: 30}"
    events = events_of(spectrad, spectrad.recording(bursts(1, [(0.02, 0.06)]), 8000), streams)
    assert np.allclose(spans_of(events), [(0.02, 0.06)], atol=0.005)  # Half a window.


def test_a_schedule_that_is_never_on_is_warned_of(spectrad):
    text = "input: {signal: noise, position: [50, 0]}\nstreams: {level: {}, e: {type: events, from: level, above: 0, "
    for active, is_never in [("{from: sunset, to: '13:00'}", True), ("{from: '12:00', to: sunrise}", False)]:
        assert ("never active" in spectrad("check", spectrad.config(f"{text}active: {active}}}}}")).stderr) == is_never
