"""The page says what is wrong, at a desktop's width and at a phone's."""

import re
import time
from contextlib import contextmanager

import numpy as np

from tests.browser.conftest import HEATMAP
from tests.commands.monitor_rig import Monitor, eventually

SECONDS = np.arange(48000) / 48000
IS_WHOLE = """
const { clientWidth: width, clientHeight: height } = document.documentElement;
return [...document.querySelectorAll(arguments[0])].map((part) => {
  const box = part.getBoundingClientRect();
  return box.width > 0 && box.right <= width && box.bottom <= height && part.scrollWidth <= part.clientWidth;
});
"""
CUT_CONTROLS = """
return [...document.querySelectorAll(".controls > :not([hidden])")].filter((control) => {
  const shown = control.offsetWidth;
  control.style.flex = "none";
  const wanted = control.offsetWidth;
  control.style.flex = "";
  return shown < wanted;
}).map((control) => control.id);
"""
GAPS_AFTER_RETURNING = """
const [waitsS, done] = arguments;
const modules = ["api", "layout", "recent"].map((name) => import(`./${name}.js`));
Promise.all(modules).then(async ([{ getFrames }, { Layout }, { Recent }]) => {
  const query = { node: "roof", stream: "spectrum" };
  let { layout, columns, view, after } = await getFrames(query);
  while (columns.length === 0) ({ columns } = await getFrames({ ...query, view, after }));
  const recent = new Recent(new Layout(layout));
  const leftMs = performance.now();
  const passTo = (seconds) => (performance.now = () => leftMs + 1000 * seconds);
  recent.add(columns.slice(-1), 0);
  passTo(5);
  recent.reopen();
  recent.add([], 0);
  done(waitsS.map((waitS) => (passTo(5 + waitS), recent.moment().gaps.map((gap) => gap.words))));
  delete performance.now;
});
"""


def config(endpoint, streams="{spectrum: }", source="{signal: sine}", node="roof"):
    return f"node: {node}\ninput: {source}\nstreams: {streams}\npublish: {{bind: '{endpoint}'}}"


def playing(spectrad, samples, name="played.wav"):
    spectrad.recording(samples, 48000, name)
    return f"{{file: {name}, loop: true}}"


def test_a_fleet_shows_its_troubles_first_and_in_words(spectrad, endpoint, page, size):
    tone = np.sin(2 * np.pi * 1000 * SECONDS)
    sources = {4: playing(spectrad, 0 * tone, "zeros.wav"), 5: playing(spectrad, np.clip(2 * tone, -1, 1))}
    streams = "{spectrum: , level: {weighting: a}, hum: {type: events, from: level, above: -30, max_s: 1}}"
    for bay in range(6):
        name = f"warehouse-north-loading-bay-{bay}"
        spectrad.daemon(config(f"{endpoint}{bay}", streams, sources.get(bay, "{signal: sine}"), name), name)
    page.open(Monitor(spectrad, *[f"{endpoint}{bay}" for bay in range(7)]).url, *size)
    page.await_text("#fleet-count", "6 of 7 running, 3 in trouble")
    page.await_text("#fleet button:nth-child(4)", "bay-0level −20.0 dBFS, A-weightedhum, ")
    rows = [page.text(f"#fleet button:nth-child({place})") for place in [1, 2, 3]]
    assert rows[0] == f"{endpoint}6never heard"
    assert re.search("bay-4.*only zeros on the input", rows[1]) and re.search("bay-5.*clipping on the input", rows[2])
    assert page.run(IS_WHOLE, "nav a:not([hidden]), #headline, #fleet button:nth-child(-n+3)") == [True] * 6
    page.keep_picture(f"troubles-{size[0]}")

    page.find("#fleet button:nth-child(2)").click()
    page.await_text("#alert", "only zeros on the input")
    page.await_text("#headline", "Silence")
    assert page.colours(-53, 30, 1, 150).max() < 60  # No brighter than the grid.
    page.keep_picture(f"zeros-{size[0]}")


def test_with_no_daemon_it_names_the_endpoint_and_a_command(endpoint, monitor, page, size):
    page.open(monitor.url, *size)
    page.await_text("#alert", f"dialling {endpoint}. Start a daemon with `spectrad run`")


def test_twins_are_named_by_their_endpoints(spectrad, endpoint, page):
    for name in "ab":
        spectrad.daemon(config(endpoint + name), name)
    page.open(Monitor(spectrad, endpoint + "a", endpoint + "b").url)
    page.await_text("#alert", "two daemons have this name")
    assert endpoint + "a" in page.text("#alert") and endpoint + "b" in page.text("#alert")


def test_it_waits_for_a_stream_that_has_gone_and_tells_of_a_rejected_reload(spectrad, endpoint, monitor, page, size):
    daemon = spectrad.daemon(config(endpoint, "{spectrum: , level: }"))
    page.open(monitor.url + "#stream=level", *size)
    page.await_text("#headline", "−20.0 dBFS on channel")
    daemon.reload(config(endpoint))
    page.await_text("#notice", "level was removed from roof's config")
    assert page.text("#headline") == "" and "stream=level" in page.driver.current_url
    page.keep_picture(f"removed-{size[0]}")
    daemon.reload(config(endpoint, "{spectrum: {fft_size: many}}"), outcome="reload rejected")
    page.await_text("#alert", "its last reload was rejected")
    daemon.reload(config(endpoint, "{spectrum: , level: }"))
    page.await_text("#headline", "−20.0 dBFS on channel")
    assert page.text("#notice") == page.text("#alert") == ""

    page.open(monitor.url + "#node=roof&stream=thirds", *size)
    page.await_text("#notice", "roof has no stream thirds")
    for stream in ["spectrum", "level"]:
        page.open(f"{monitor.url}#node=roof&stream={stream}&channel=7", *size)
        page.await_text("#waiting", f"{stream} has no channel number 7")
        assert page.text("#headline") == "" and page.driver.current_url.endswith("channel=7")


def test_a_paused_picture_stays_and_says_so(spectrad, endpoint, monitor, page, size):
    daemon = spectrad.daemon(config(endpoint, source="{signal: sweep}"))
    page.open(monitor.url, *size)
    page.await_text("#headline", "Peak")
    page.find("#pause").click()
    page.await_text("#notice", "Paused at")
    labels = page.labels()
    assert page.text("#pause") == "Resume" and "now" not in labels and page.run(CUT_CONTROLS) == []
    assert any(re.fullmatch(r"\d\d:\d\d:\d\d", label) for label in labels)
    held = page.text("#headline"), page.colours(41, 100, -92, 1).tolist()

    page.choose("#channel", 1)
    page.await_text("#notice", "still the earlier channel")
    daemon.reload(config(endpoint, "{spectrum: {fft_size: 256}}", "{signal: sweep}"))
    monitor.view("roof", "spectrum").take(100)
    assert (page.text("#headline"), page.colours(41, 100, -92, 1).tolist()) == held
    page.keep_picture(f"paused-{size[0]}")
    address = page.driver.current_url
    page.find("#pause").click()
    page.await_text("#about", "129 bins")

    page.driver.get("about:blank")
    page.open(address, *size)
    page.await_text("#headline", "Peak")
    assert re.fullmatch(r"That address is of a picture paused at \d\d:.*This is live\.", page.text("#notice"))


@contextmanager
def hidden_tab(page, monitor):
    """Until the monitor has dropped its view."""
    own_tab = page.driver.current_window_handle
    page.driver.switch_to.new_window("tab")
    eventually(lambda: monitor.value("monitor_views") == 0)
    yield
    page.driver.switch_to.window(own_tab)


def labels_after_an_outage(page, set_fault):
    eventually(lambda: "no audio" in page.labels())
    time.sleep(1)  # So that the gap is wide enough for its words, wherever its edges settle.
    set_fault("none")
    eventually(lambda: not page.run("return document.querySelector('#stage.stale')"))
    return page.labels()


def test_time_that_was_not_watched_is_not_called_lost(spectrad, endpoint, monitor, page, card, noise, size):
    set_fault = card(noise)
    spectrad.daemon(config(endpoint, source="{device: rig}"))
    page.open(monitor.url, *size)
    page.await_text("#headline", "Peak")
    page.point_at(HEATMAP, 45, 100)
    page.await_text(".heatmap .readout", "not watched")

    with hidden_tab(page, monitor):
        pass
    labels = page.labels()
    assert "not watched" in labels and "no audio" not in labels and "Audio lostnone" in page.text("#facts")
    page.keep_picture(f"hidden-{size[0]}")

    set_fault("unplug")
    page.await_text("#facts", "Audio lostall at present")
    assert "no audio" in labels_after_an_outage(page, set_fault)
    page.await_text("#state", "running")
    eventually(lambda: re.search(r"Audio lost[\d.]+ sClipped", page.text("#facts")))
    set_fault("unplug")
    page.await_text("#facts", " s, and all at present")
    page.run("document.querySelector('#facts').scrollIntoView()")
    page.keep_picture(f"unplugged-{size[0]}")


def test_frames_are_given_time_to_come_when_the_page_returns(spectrad, endpoint, monitor, page):
    spectrad.daemon(config(endpoint))
    page.open(monitor.url)
    page.await_text("#headline", "Peak")
    soon, late = page.driver.execute_async_script(GAPS_AFTER_RETURNING, [0.2, 1.5])  # A frame is overdue after 1 s.
    assert (soon, late) == (["not watched"], ["not watched", "no audio"])


def test_an_outage_that_began_unwatched_is_lost_from_when_it_was_seen(spectrad, endpoint, monitor, page, card, noise):
    set_fault = card(noise)
    spectrad.daemon(config(endpoint, source="{device: rig}"))
    page.open(monitor.url)
    page.await_text("#headline", "Peak")
    with hidden_tab(page, monitor):
        set_fault("unplug")
    assert {"not watched", "no audio"} <= labels_after_an_outage(page, set_fault).keys()


def test_channels_go_by_the_inputs_numbers(spectrad, endpoint, monitor, page):
    tones = np.sin(2 * np.pi * SECONDS[:, None] * [500, 1000, 1500, 3000]) * [0.1, 0.1, 0.1, 0.5]
    streams = "{spectrum: {channels: [3, 2]}, level: {channels: [3, 2]}, audio: {channels: [3, 2]}}"
    spectrad.daemon(config(endpoint, streams, playing(spectrad, tones)))
    for stream, headline in {"audio": "Peak −6.0", "level": "−6.0 dBFS on channel 3", "spectrum": "3000 Hz"}.items():
        page.open(f"{monitor.url}#stream={stream}")
        page.await_text("#headline", headline)
        assert page.text("#channel").endswith("Channel 3Channel 2")
    page.find("#channel option:last-child").click()
    page.await_text("#headline", "1500 Hz")


def test_a_slow_level_shows_at_once_and_a_node_without_streams_shows_nothing(spectrad, endpoint, page):
    monitor = Monitor(spectrad, endpoint + "a", endpoint + "b")
    spectrad.daemon(config(endpoint + "a", "{level: {interval_ms: 6000}}"), "a")
    hidden = f"publish: {{bind: ['{endpoint}c', {{address: '{endpoint}b', streams: []}}]}}"
    spectrad.daemon(f"node: shed\ninput: {{signal: sine}}\n{hidden}", "b")
    monitor.value("level_decibels", channel="0")
    page.open(monitor.url + "#node=roof")
    page.await_text("#headline", "−20.0 dBFS on channel")
    page.choose("#node", "shed")
    page.await_text("#notice", "shed publishes no stream")
    assert page.text("#headline") == page.text("#about") == ""


def test_a_frequency_is_no_finer_than_the_bins_and_dc_is_no_hum(spectrad, endpoint, monitor, page):
    tone, hum = np.sin(2 * np.pi * SECONDS * [[1000], [50]]) / 10
    channels = np.stack([tone, tone + 0.5, hum, np.sin(2 * np.pi * 800 * SECONDS) / 10], 1)
    spectrad.daemon(config(endpoint, "{spectrum: , bands: {channels: [3]}}", playing(spectrad, channels)))
    for address, headline in {
        "stream=spectrum&channel=0": r"Peak 1000 Hz, −20\.6 dBFS",
        "stream=spectrum&channel=1": r"Peak 1000 Hz, −20\.6 dBFS · DC offset −6\.0 dBFS",
        "stream=spectrum&channel=2": r"Peak [45]0 Hz, −(19|20)\.\d dBFS",
        "stream=bands": r"Peak 800 Hz, −20\.0 dBFS",
    }.items():
        page.open(f"{monitor.url}#{address}")
        eventually(lambda: re.fullmatch(headline, page.text("#headline")))


def test_a_touch_beside_a_tone_reads_it(spectrad, endpoint, monitor, page):
    spectrad.daemon(config(endpoint, "{spectrum: {fft_size: 8192}}", "{signal: sine, frequency_hz: 3000}"))
    page.open(monitor.url, 360, 780)
    page.await_text("#headline", "3000 Hz")
    brightness = eventually(lambda: (column := page.colours(-54, 0, 1, -1).sum(axis=1)).max() > 550 and [column])[0]
    page.touch(HEATMAP, page.find(HEATMAP).size["width"] - 54, int(brightness.argmax()) + 8)
    page.await_text(".heatmap .readout", "−20.0 dBFS")


def test_the_keyboard_keeps_its_place(spectrad, endpoint, monitor, page):
    spectrad.daemon(config(endpoint, "{spectrum: , level: }"))
    page.open(monitor.url)
    page.await_text("#headline", "Peak")
    page.find('#streams button[value="level"]').send_keys(" ")
    page.await_text("#headline", "on channel")
    assert page.run("return [document.activeElement.value, document.activeElement.ariaPressed]") == ["level", "true"]
