"""The monitor's page in Chromium, on real daemons."""

import json
import re

import numpy as np
import pytest

from tests.browser.conftest import HEATMAP
from tests.commands.monitor_rig import EVERY_TYPE, HOSTILE_NAME, Monitor, eventually, write_scene


def tone_config(endpoint, node="roof"):
    return f"""
node: {json.dumps(node)}
input: {{signal: sine, frequency_hz: 3000, level_dbfs: -20}}
streams: {{spectrum: {{fft_size: 2048}}, level: {{interval_ms: 100}}}}
publish: {{bind: '{endpoint}'}}
"""


def gap_width(page):
    """How many pixels of a line across the heat map are hatched."""
    return int((np.abs(page.colours(41, 200, -92, 1) - [60, 67, 83]).max(axis=1) < 26).sum())


@pytest.mark.parametrize("axis, warp", [("log", np.log), ("linear", float)])
def test_a_tone_is_drawn_at_its_frequency(spectrad, endpoint, monitor, page, axis, warp):
    spectrad.daemon(tone_config(endpoint))
    page.open(monitor.url)
    page.await_text("#headline", "Peak 3000 Hz, −20.0 dBFS")
    page.choose("#axis", axis)
    labels = page.labels()
    assert {"Hz", "dBFS", "now", "−40"} <= labels.keys()

    # Where a reader of the axis would look for it.
    share = (warp(3000) - warp(10000)) / (warp(20000) - warp(10000))
    expected_y = labels["10k"] + share * (labels["20k"] - labels["10k"])

    def brightest():
        column = page.colours(-54, 0, 1, -1).sum(axis=1)
        return column.max() > 550 and np.flatnonzero(column == column.max()).mean()

    y = eventually(brightest)
    assert y == pytest.approx(expected_y, abs=2)
    page.point_at(HEATMAP, page.find(HEATMAP).size["width"] - 54, y + 0.5)
    page.await_text(".heatmap .readout", "−20.0 dBFS")
    assert float(page.text(".heatmap .readout").split()[0]) == pytest.approx(3000, abs=24)


def test_it_switches_streams_and_recovers_from_restarts(spectrad, endpoint, monitor, page):
    page.open(monitor.url)
    page.await_text("#alert", "No daemon has been heard")
    daemon = spectrad.daemon(tone_config(endpoint))
    page.await_text("#headline", "3000 Hz")
    page.show("level")
    page.await_text("#headline", "−20.0 dBFS on channel")
    page.show("spectrum")
    page.await_text("#headline", "3000 Hz")
    assert not page.text("#alert")

    daemon.process.kill()
    page.await_text("#alert", "The daemon on roof is not answering")
    eventually(lambda: gap_width(page) > 300)
    page.keep_picture("silent")
    daemon = spectrad.daemon(tone_config(endpoint).replace("3000", "6000"))
    page.await_text("#alert", "The daemon on roof has restarted")
    page.await_text("#headline", "6000 Hz")
    assert page.text("#state") == "running" and gap_width(page) > 0
    eventually(lambda: not page.text("#alert") and gap_width(page) == 0)

    monitor.process.terminate()
    page.await_text("#alert", "The monitor cannot be reached")
    daemon.process.terminate()
    daemon.process.wait()
    spectrad.daemon(tone_config(endpoint))
    Monitor(spectrad, endpoint, listen=f"127.0.0.1:{monitor.port}")
    page.await_text("#headline", "3000 Hz")


def test_channels_clipping_and_a_lost_device(spectrad, endpoint, monitor, page, card):
    tones = np.sin(2 * np.pi * np.arange(48000)[:, None] / 48000 * [1500, 6000]) * [3000, 40000]
    set_fault = card(np.clip(tones, -32768, 32767))
    streams = "{spectrum: , level: {interval_ms: 100}}"
    spectrad.daemon(f"node: roof\ninput: {{device: rig}}\nstreams: {streams}\npublish: {{bind: '{endpoint}'}}")
    page.open(monitor.url + "#stream=level")
    lamps = "return [...document.querySelectorAll('.meter')].map((meter) => meter.matches('.clipping'))"
    eventually(lambda: page.run(lamps) == [False, True] * 2)
    page.keep_picture("clipping")
    page.show("spectrum")
    page.await_text("#headline", "6000 Hz")
    page.choose("#channel", 0)
    page.await_text("#headline", "1500 Hz")

    set_fault("unplug")
    page.await_text("#alert", "roof has no audio device")
    eventually(lambda: gap_width(page) > 100)
    page.keep_picture("unplugged")
    set_fault("none")
    page.await_text("#alert", "roof needs attention")
    page.await_text("#alert", "clipping on channel 1")


def test_a_hostile_name_stays_text(spectrad, endpoint, page):
    spectrad.daemon(tone_config(endpoint).replace("3000", "6000").replace("roof", "!first"), "first")
    daemon = spectrad.daemon(tone_config(endpoint + "-2", HOSTILE_NAME))
    page.open(Monitor(spectrad, endpoint, endpoint + "-2").url + "#node=!first", 390, 844)
    page.await_text("#headline", "6000 Hz")
    page.find("#node option:nth-child(2)").click()
    page.await_text("#headline", "3000 Hz")
    page.driver.refresh()  # The address keeps the choice.
    page.await_text("#headline", "3000 Hz")
    daemon.process.terminate()
    page.await_text("#alert", f"The daemon on {HOSTILE_NAME} has stopped")
    page.keep_picture("hostile")
    assert page.text("#fleet strong") == HOSTILE_NAME and HOSTILE_NAME in page.driver.title
    assert page.run("return [document.images.length, document.documentElement.scrollWidth]") == [1, 390]


@pytest.mark.parametrize("width, height", [(1280, 720), (390, 844)], ids=["wide", "narrow"])
def test_every_type_has_a_view(spectrad, endpoint, monitor, page, width, height):
    write_scene(spectrad)
    spectrad.daemon(f"node: room\n{EVERY_TYPE}publish: {{bind: '{endpoint}'}}")
    page.open(monitor.url, width, height)
    count_colourful = """
      return [...document.querySelectorAll("#panels canvas")].map((canvas) => {
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width - 50, canvas.height);
        return data.filter((red, at) => at % 4 === 0 && Math.abs(red - data[at + 1]) > 45).length;
      });"""
    for stream, headline in {
        "spectrum": r"Peak [12]\d\d\d Hz, −[12]\d\.\d dBFS",
        "voice": r"Peak [12]\d\d\d Hz, −[12]\d\.\d dBFS",
        "mel": r"Peak [12]\d\d\d Hz, \d\.\d\d log10",
        "bands": r"Peak 2000 Hz, −\d\d\.\d dBFS",
        "level": r"−3[67]\.\d dBFS on channel \d",
        "direction": r"Azimuth 90°, strength (0\.9|1\.0)\d",
        "match": r"call.wav scores (0\.9|1\.0)\d",
        "audio": r"Peak −(9|10)\.\d dBFS",
        "mix": r"Peak −(9|10)\.\d dBFS",
        "beam": r"Peak −(9|10)\.\d dBFS",
        "filter": r"Peak \d\d\.\d dBFS",
    }.items():
        page.show(stream)
        eventually(lambda: re.fullmatch(headline, page.text("#headline")))
        eventually(lambda: min(page.run(count_colourful)) > 100)
        assert page.fits()
        page.keep_picture(f"{stream}-{width}")


def test_a_warning_is_shown_as_text_while_it_stands(spectrad, endpoint, monitor, page):
    folder = spectrad.directory / "<img src=x>"
    spectrad.daemon(f"input: {{signal: demo}}\npublish: {{bind: ['{endpoint}', 'ipc://{folder}/socket']}}")
    page.open(monitor.url)
    page.await_text("#warnings", f"endpoint cannot bind ipc://{folder}/socket: its folder does not exist")
    page.await_text("#headline", "Peak")
    page.keep_picture("warning")
    assert page.run("return document.images.length") == 1
    folder.mkdir()
    eventually(lambda: page.run("return document.querySelector('#warnings').offsetHeight") == 0)


def test_a_type_that_the_page_does_not_know_is_shown_by_its_axes(spectrad, endpoint, monitor, page):
    spectrad.path = spectrad.path.parent / "tests" / "spectrad_with_extremes"
    spectrad.daemon(f"input: {{signal: sine}}\nstreams: {{extremes: }}\npublish: {{bind: '{endpoint}'}}")
    page.open(monitor.url)
    page.await_text("#headline", '0.10 FS on channel 0 · =highest, "<b>"')
    page.choose("#channel", 2)
    page.await_text("#headline", "−0.10 FS on channel 1 · lowest")
    page.keep_picture("extremes")
    assert page.errors() == []


def test_a_sensors_units_and_a_levels_weighting_are_shown(spectrad, endpoint, monitor, page):
    rest = f"publish: {{bind: '{endpoint}'}}\nnode: pump\n"
    daemon = spectrad.daemon(rest + """
input: {signal: sine, frequency_hz: 100, rate_hz: 8000, unit: g, full_scale: 10}
streams:
  integral:
  lines: {type: spectrum, from: integral, fft_size: 800, output: magnitude}
  meter: {from: integral, metrics: [rms, peak, crest, LZeq], interval_ms: 200, align: clock}
""")
    page.open(monitor.url)
    for stream, headline in {
        "integral": "Peak 15.6 mm/s",
        "lines": "100 Hz, 15.6 mm/s",
        "meter": "11 mm/s on channel",
    }.items():
        page.show(stream)
        page.await_text("#headline", headline)
        page.keep_picture(f"sensor-{stream}")
    assert "on the clock" in page.text("#about") and "synchronised" in page.text("#facts")
    page.choose("#channel", 3)
    page.await_text("#headline", "140.9 dB re 1 nm/s on channel 0 · LZeq")
    daemon.reload(
        rest + "input: {signal: sine, full_scale_db_spl: 120}\nstreams: {level: {weighting: a, interval_ms: 100}}"
    )
    page.show("level")
    page.await_text("#headline", "100.0 dB SPL (A) on channel")


def test_events_are_listed_as_they_come_beside_the_state_of_the_store(spectrad, endpoint, monitor, page):
    spectrad.daemon(
        f"input: {{signal: sine, frequency_hz: 3000}}\npublish: {{bind: '{endpoint}'}}\n"
        "streams: {spectrum: {}, tone: {type: events, from: spectrum, above: -30, max_s: 0.5, clip: {}}}\n"
        "store: {path: store, streams: [tone]}"
    )
    page.open(monitor.url + "#stream=tone")
    page.await_text("#headline", "1 event under way")
    page.await_text(".events tbody tr:nth-child(2)", "−20.0 dBFS")
    page.await_text(".events tbody tr:nth-child(2)", "2.93k to 3.07k Hz · with a clip")
    page.await_text("#facts", "Not stored")
    page.keep_picture("events")
    page.open(monitor.url + "#stream=tone", 390, 844)
    page.await_text(".events tbody tr:nth-child(2)", "with a clip")
    assert page.run("const list = document.querySelector('.events'); return list.scrollWidth <= list.clientWidth")
    page.keep_picture("events-390")
