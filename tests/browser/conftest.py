"""The fixtures of tests/commands, and headless Chromium. `.ci/run browser` installs what these tests need."""

import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from tests.commands.conftest import card, context, endpoint, noise, spectrad  # noqa: E402, F401
from tests.commands.monitor_rig import Monitor, eventually  # noqa: E402

HEATMAP = ".heatmap canvas"
PIXELS = """
const canvas = document.querySelector(arguments[0]);
const area = arguments[1].map((size, at) => size < 0 ? size + [canvas.width, canvas.height][at % 2] : size);
return Array.from(canvas.getContext("2d").getImageData(...area).data);
"""
RECORD_LABELS = """
window.fillText ??= CanvasRenderingContext2D.prototype.fillText;
window.labels = {};
CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
  if (this.canvas.matches(".heatmap canvas")) window.labels[text] = y;
  fillText.call(this, text, x, y);
};
"""


def program(name):
    path = shutil.which(name)
    if not path:
        (pytest.fail if os.environ.get("SPECTRAD_TEST_BROWSER") else pytest.skip)(f"{name} is not installed")
    return path


class Page:
    def __init__(self, driver):
        self.driver = driver

    def open(self, url, width=1280, height=720):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.driver.get(url)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def find(self, selector):
        return eventually(lambda: self.driver.find_elements("css selector", selector))[0]

    def text(self, selector):
        """What is in sight of it."""
        script = "const found = document.querySelector(arguments[0]); return found?.offsetParent && found.textContent"
        return self.run(script, selector) or ""

    def await_text(self, selector, text):
        eventually(lambda: text in self.text(selector))

    def choose(self, menu, value):
        self.find(f'{menu} option[value="{value}"]').click()

    def show(self, stream):
        self.find(f'#streams button[value="{stream}"]').click()

    def point_at(self, selector, x, y):
        box = self.run("return document.querySelector(arguments[0]).getBoundingClientRect()", selector)
        place = {"type": "mouseMoved", "x": box["left"] + x, "y": box["top"] + y}
        self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", place)

    def touch(self, selector, x, y):
        box = self.run("return document.querySelector(arguments[0]).getBoundingClientRect()", selector)
        for kind, points in [("touchStart", [{"x": box["left"] + x, "y": box["top"] + y}]), ("touchEnd", [])]:
            self.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def colours(self, x, y, width, height):
        """Of a rectangle of the heat map's canvas. A negative number counts from its right or bottom."""
        return np.array(self.run(PIXELS, HEATMAP, [x, y, width, height])).reshape(-1, 4)[:, :3]

    def labels(self, after=lambda: None):
        """Each text that the heat map is next drawn with, and its height."""
        self.run(RECORD_LABELS)
        after()
        return eventually(lambda: self.run("return labels"))

    def fits(self):
        """Whether it needs no scrolling sideways. On a phone, innerWidth would grow with whatever overflows."""
        return self.run("const root = document.documentElement; return root.scrollWidth <= root.clientWidth")

    def errors(self):
        """Of its scripts and its security policy. A request may fail, as when a test stops the monitor."""
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["source"] != "network"]

    def keep_picture(self, name):
        if folder := os.environ.get("SPECTRAD_TEST_SCREENSHOTS"):
            self.driver.save_screenshot(f"{folder}/{name}.png")


@pytest.fixture
def page():
    chromium, chromedriver = program("chromium"), program("chromedriver")
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    flags = ["--headless=new", "--disable-gpu", "--disable-dev-shm-usage", "--disable-component-update"]
    flags += ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]  # Only the monitor.
    for flag in flags + (["--no-sandbox"] if os.geteuid() == 0 else []):  # Chromium has no sandbox for root.
        options.add_argument(flag)
    with webdriver.Chrome(service=webdriver.chrome.service.Service(chromedriver), options=options) as driver:
        page = Page(driver)
        yield page
        assert page.errors() == []


@pytest.fixture(params=[(1280, 720), (360, 780)], ids=["wide", "narrow"])
def size(request):
    return request.param


@pytest.fixture
def monitor(spectrad, endpoint):  # noqa: F811
    return Monitor(spectrad, endpoint)


@pytest.fixture
def promtool():
    return program("promtool")
