"""The page of a store's history, at a desktop's width and at a phone's."""

import json
import re
import sqlite3
from contextlib import closing
from urllib.parse import urlsplit

import numpy as np
import pytest

from tests.browser.conftest import HEATMAP
from tests.commands import array_scene
from tests.commands.history_rig import SURVEY, fill
from tests.commands.monitor_rig import EVERY_TYPE, HOSTILE_NAME, Monitor, eventually, write_scene

CLIP_PLOTS = "return document.querySelectorAll('#events canvas[width]').length"


def open_history(page, monitor, size, address=""):
    page.driver.execute_cdp_cmd("Emulation.setTimezoneOverride", {"timezoneId": "Europe/Berlin"})
    page.open(f"{monitor.url}history.html#{address}", *size)


def x_of(page, share):
    """Where that share of the heat map's time lies on its canvas."""
    return round(40 + share * (page.run("return document.querySelector(arguments[0]).width", HEATMAP) - 90))


def download(page, monitor, link):
    address = urlsplit(page.find(link).get_attribute("href"))
    return monitor.get(f"{address.path}?{address.query}").body.decode().splitlines()


def test_a_month_a_day_an_hour_and_a_moments_address(spectrad, endpoint, page, size):
    fill(spectrad)
    monitor = Monitor(spectrad, endpoint, "--store", "store")
    open_history(page, monitor, size)
    page.await_text("#period", "30 Mar 2025")
    page.await_text("#about", "the energy mean of each 60 s · 28.3 min of audio")
    assert page.text("#headline").startswith("Whole day: Peak 1500 Hz") and "stream=spectrum" in page.driver.current_url
    assert "nothing stored" in page.labels(after=lambda: page.point_at(HEATMAP, 60, 60)) and page.fits()
    # The clocks go forward, so this day has 23 hours.
    stored, empty = (page.colours(x_of(page, hours / 23), 70, 1, 100).max() for hours in [1.05, 6])
    assert stored > 100 and empty < 60
    page.keep_picture(f"history-day-{size[0]}")

    page.touch(HEATMAP, x_of(page, 1.05 / 23), 80)
    eventually(lambda: re.match(r"30 Mar 01:0\d:\d\d to 01:0\d:\d\d: Peak", page.text("#headline")))
    page.find('#spans button[value="hour"]').click()
    page.await_text("#period", "01:00 CET to 03:00 CEST")
    page.choose("#channel", 1)
    page.await_text("#headline", "Peak 300 Hz")
    address, headline = page.driver.current_url, page.text("#headline")
    page.keep_picture(f"history-hour-{size[0]}")
    page.open("about:blank")
    page.open(address, *size)
    page.await_text("#headline", headline)
    assert re.search(r"at=2025-03-30T00:0\d:\d\dZ", address)
    assert len(download(page, monitor, "#csv")) == 1 + 2 * 15 * 12
    assert len(download(page, monitor, "#all-csv")) == 1 + 2 * (15 * 600 - 1)  # One begins just before.

    page.find("#later").click()
    page.await_text("#notice", "Nothing of spectrum is stored for this hour. Its latest frame is of 30 Mar 12:02:")
    page.show("meter")
    page.find('#spans button[value="month"]').click()
    page.await_text("#period", "March 2025")
    page.await_text("#about", "30 min of audio")
    assert "LZF90, highest" in page.text("#panels") and page.fits()
    page.keep_picture(f"history-month-{size[0]}")
    page.open(f"{monitor.url}history.html#stream=quarter&span=hour&at=2025-03-30T00:40Z", *size)
    page.await_text("#notice", "At 30 Mar 01:40:00: nothing stored.")
    page.keep_picture(f"history-quarters-{size[0]}")
    page.open(f"{monitor.url}history.html#stream=%3Cb%3Egone&span=year&at=never", *size)
    page.await_text("#notice", "never is no time. Write it as 2025-03-30T07:15:00Z. The store has no stream <b>gone.")

    # A short recording keeps its own times, and the time after it is not the next one's.
    open_history(page, monitor, size, "stream=meter&span=month&at=2025-03-12T13:10:00+01:00")
    page.await_text("#headline", "12 Mar 13:00:00 to 13:01:40: ")
    open_history(page, monitor, size, "stream=meter&span=month&at=2025-03-12T12:30:30Z")
    page.await_text("#notice", "At 12 Mar 13:30:30: nothing stored.")
    monitor.process.kill()
    page.show("spectrum")
    page.await_text("#alert", "cannot be reached")
    assert page.text("#headline") == page.text("#csv") == ""


def test_events_are_filtered_and_each_has_its_spectrogram(spectrad, endpoint, page, size):
    fill(spectrad)
    monitor = Monitor(spectrad, endpoint, "--store", "store")
    open_history(page, monitor, size, "stream=loud")
    page.await_text("#headline", "17 events")
    eventually(lambda: page.run(CLIP_PLOTS) == 10)
    assert "--clips" in page.text("#about") and "Play" not in page.text("#events") and page.fits()
    brightness = page.colours(x_of(page, 0.5), 22, 1, 148).sum(axis=1)
    assert 1 - brightness.argmax() / 148 == pytest.approx(1500 / 2000, abs=0.02)
    page.keep_picture(f"history-events-{size[0]}")
    page.find("#next").click()
    eventually(lambda: "Page 2 of 2" in page.text("#pages") and page.run(CLIP_PLOTS) == 7)

    page.choose("#channel", 1)
    page.await_text("#headline", "8 of 17 events")
    page.find("#least_peak").send_keys("-8\n")
    page.await_text("#headline", "3 of 17 events")
    page.choose("#order", "peak")
    page.await_text("#events li", "30 Mar 01:12:")
    assert len(download(page, monitor, "#csv")) == 1 + 3
    page.find("#events a").click()
    page.await_text("#period", "01:12 CET to 01:13 CET")
    page.await_text("#headline", "1 event")

    page.show("plain")
    page.await_text("#events", "No clip. This is spectrum.")
    open_history(page, Monitor(spectrad, endpoint, "--store", "store", "--clips"), size, "stream=loud")
    page.find("#events button").click()
    eventually(lambda: page.run("return document.querySelector('audio')?.currentTime > 0"))
    assert page.run("return document.querySelector('audio').duration") == pytest.approx(4, abs=0.3) and page.fits()
    page.keep_picture(f"history-clip-{size[0]}")
    page.show("meter")
    eventually(lambda: page.run("return document.querySelector('audio') === null"))
    page.show("loud")
    page.await_text("#about", "28.3 min of audio")
    page.find("#earlier").click()
    page.await_text("#notice", "No audio of this day was analysed")


def test_ultrasound_is_played_at_a_tenth_of_its_speed(spectrad, endpoint, page, size):
    times = np.arange(2 * 192000) / 192000
    call = 0.5 * np.sin(2 * np.pi * 40000 * times) * (abs(times - 1) < 0.1)
    name = spectrad.recording(call[:, None], 192000, "20250330_120000Z.wav")
    config = "streams: {spectrum: , bat: {type: events, from: spectrum, above: -20, clip: {before_s: 0.5}}}"
    spectrad("analyze", name, "--store", "store", "--config", spectrad.config(config))
    open_history(page, Monitor(spectrad, endpoint, "--store", "store", "--clips"), size, "stream=bat")
    eventually(lambda: page.run(CLIP_PLOTS) == 1)
    page.find("#events button").click()
    page.await_text("#events", "Played at a tenth of its speed.")
    eventually(lambda: page.run("return document.querySelector('audio').currentTime > 0"))
    assert page.run("return document.querySelector('audio').playbackRate") == 0.1
    assert page.run("return document.querySelector('audio').preservesPitch") is False


def test_it_follows_a_daemon_through_a_hidden_tab_and_an_unplugged_card(spectrad, endpoint, card, page, size):
    set_fault = card(np.random.default_rng(1).normal(0, 1000, (48000, 1)))
    monitor = Monitor(spectrad, endpoint, "--store", "store")
    open_history(page, monitor, size)
    page.await_text("#alert", "store is no store")
    spectrad.daemon(
        "input: {device: rig, channels: 1, format: s16_le}\nstreams: {spectrum: }\n"
        f"store: {{path: store, streams: [spectrum], sync_s: 0.2}}\npublish: {{bind: '{endpoint}'}}"
    )
    page.await_text("#headline", "Whole day")
    assert page.text("#alert") == ""
    shown = page.driver.current_window_handle
    page.driver.switch_to.new_window("tab")
    set_fault("unplug")
    eventually(lambda: monitor.value("state", state="waiting_for_device") == 1)
    set_fault("none")
    gap = eventually(lambda: spectrad("export", "store", "--gaps").stdout.splitlines()[1:])[0].split(",")
    page.driver.switch_to.window(shown)
    page.await_text("#gaps", "the input lost it")

    page.find("#live").click()
    page.await_text("#headline", "Peak")
    assert page.fits()
    page.keep_picture(f"history-link-{size[0]}")
    page.find("#pause").click()
    page.find("#history").click()
    eventually(lambda: re.match(r"\d+ \w+ \d\d:\d\d:\d\d.*: Peak", page.text("#headline")) or page.text("#notice"))
    assert "span=minute&at=" in page.driver.current_url
    page.run("location.hash = new URLSearchParams({span: 'minute', at: new Date((Date.parse(arguments[0]) + "
             "Date.parse(arguments[1])) / 2).toISOString()})", *gap[:2])
    page.await_text("#notice", "no audio: the input lost it")
    assert "other axes" not in page.text("#notice")
    page.keep_picture(f"history-gap-{size[0]}")


def test_every_type_has_a_history(spectrad, endpoint, page, size):
    write_scene(spectrad)
    spectrad.directory.joinpath("hum.wav").rename(spectrad.directory / HOSTILE_NAME)
    found = "  found: {type: events, from: match, above: -1}\n  raw: {type: spectrum, output: complex}\n"
    text = EVERY_TYPE[EVERY_TYPE.index("streams"):].replace("hum.wav", json.dumps(HOSTILE_NAME)) + found
    for config in [text, array_scene.STREAMS]:
        names = re.findall(r"^  (\w+):", config, re.M)
        start = ["--start-time", f"2025-03-30T12:00:{10 * len(names) % 60:02}Z"]
        path = spectrad.config(f"{config}store: {{streams: [{', '.join(names)}]}}")
        spectrad("analyze", "scene.wav", "--store", "store", "--config", path, *start)
        spectrad.directory.joinpath("scene.wav").rename(spectrad.directory / f"{len(names)}.wav")
        array_scene.write_scene(spectrad)
    monitor = Monitor(spectrad, endpoint, "--store", "store")
    for stream, words in {
        "spectrum": "Peak", "audio": "Peak −9.9", "mel": "Peak", "bands": "Peak", "level": "dBFS on channel",
        "direction": "Azimuth 90°", "beam": "Peak", "match": "call.wav scores 0.9", "raw": "Peak",
        "tracks": "at 15", "camera": "x −0.2 m, y 0.1 m",
    }.items():
        for span in ["minute", "month"]:
            open_history(page, monitor, size, f"stream={stream}&span={span}")
            eventually(lambda: page.find("#stage").get_attribute("aria-busy") == "false")
            assert page.text("#headline").startswith(f"Whole {span}: ") and words in page.text("#headline"), stream
            assert page.fits()
            page.keep_picture(f"history-{stream}-{span}-{size[0]}")
    open_history(page, monitor, size, "stream=camera&span=minute&at=2025-03-30T12:00:21.5Z")
    eventually(lambda: re.match(r"30 Mar 14:00:2\d.*x −0.2 m, y 0.1 m", page.text("#headline")))
    open_history(page, monitor, size, "stream=camera&span=minute&at=2025-03-30T12:00:20.15Z")
    page.await_text("#headline", "everywhere")  # The scene begins in silence.
    open_history(page, monitor, size, "stream=found")
    page.await_text("#headline", "2 events")
    page.find("#label option:last-child").click()
    page.await_text("#headline", "1 of 2 events")
    assert HOSTILE_NAME in page.text("#label") and "owned" not in page.driver.title


def test_other_settings_are_named(spectrad, endpoint, page):
    for minute, size in [(0, 256), (20, 128)]:
        fill(spectrad, {f"20250330_10{minute:02}00Z": (300, 300)}, SURVEY.replace("256", str(size)))
    open_history(page, Monitor(spectrad, endpoint, "--store", "store"), (1280, 720), "span=hour")
    page.await_text("#notice", "other axes")
    assert "65 bins" in page.text("#about")
    page.touch(HEATMAP, x_of(page, 0.04), 80)
    page.await_text("#about", "129 bins")


def test_a_moment_names_its_own_best_class(spectrad, endpoint, page):
    """A spectrum's bins stand in for a model's classes. At another time, all score higher."""
    fill(spectrad, {"20250330_100000Z": (40, 250)})
    noise = spectrad.recording(np.random.default_rng(1).uniform(-1, 1, (8000, 2)), 4000, "20250330_103000Z.wav")
    spectrad("analyze", noise, "--store", "store", "--config", "config.yaml")
    with closing(sqlite3.connect(spectrad.directory / "store/spectrad.db")) as database, database:
        ((key, text),) = database.execute("SELECT id, json FROM descriptions WHERE json LIKE '%bin_hz%'")
        stream = json.loads(text)
        stream["axes"][1] = {"name": "class", "labels": [f"c{at}" for at in range(129)]}
        database.execute("UPDATE descriptions SET json = ? WHERE id = ?", (json.dumps(stream), key))
    address = "stream=spectrum&span=hour&at=2025-03-30T10:00:20Z"
    open_history(page, Monitor(spectrad, endpoint, "--store", "store"), (1280, 720), address)
    name, score = re.search(r": (\w+) scores −(.*)", eventually(lambda: page.text("#headline"))).groups()
    assert (name, float(score)) == ("c16", pytest.approx(40, abs=0.3))  # The noise is 20 dB below the tone.
