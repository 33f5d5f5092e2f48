"""The page's views of sources and images."""

import re

import numpy as np
import pytest

from tests.commands.array_scene import STREAMS, describe_image, describe_sources, specks, walkers, write_scene
from tests.commands.monitor_rig import Script, eventually

SIZES = pytest.mark.parametrize("width, height", [(1280, 720), (390, 844)], ids=["wide", "narrow"])
COLOURFUL = """
const canvas = document.querySelector(arguments[0]);
const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
const found = [];
for (let at = 0; at < data.length; at += 4) {
  const colour = [...data.subarray(at, at + 3)];
  const place = [(at / 4) % canvas.width, Math.floor(at / 4 / canvas.width)];
  if (data[at + 3] === 255 && Math.max(...colour) - Math.min(...colour) > 40) found.push([...place, ...colour]);
}
return found;
"""


@pytest.fixture
def node(context, endpoint, monitor):
    """Its frames last so long that they are never overdue."""
    hop = 16000 * 60
    made = Script(context, endpoint, who=describe_sources(3, hop), plane=describe_image(301, 601, 0.01, hop))
    made.status()
    return made


def colourful(page, selector):
    """The x, y, red, green and blue of each pixel that is no grey."""
    return np.array(page.run(COLOURFUL, selector)).reshape(-1, 5)


def having(pixels, *colour):
    return pixels[np.abs(pixels[:, 2:] - colour).max(axis=1) < 8, :2]


@SIZES
def test_sources_have_trails_and_a_compass(monitor, node, page, width, height):
    page.open(monitor.url + "#stream=who", width, height)
    page.await_text("#about", "up to 3 sources")
    node.await_view("who")
    node.send("who", walkers(60)[:10])
    node.send("who", walkers(60)[13:], lost=3 * node.streams["who"]["hop"])
    page.await_text("#headline", "2 sources heard, at 39°, 240°")
    assert "Id 3azimuth 240°, elevation −5°Empty" in page.text(".sources .meters")
    page.keep_picture(f"sources-{width}")
    assert page.fits()

    pixels = colourful(page, ".trails canvas")
    first, second, third = (having(pixels, *colour) for colour in [(251, 154, 91), (92, 200, 245), (143, 220, 122)])
    top, bottom = first[:, 1].min(), first[:, 1].max()
    assert not np.any(np.abs(first[:, 1] - (top + bottom) / 2) < (bottom - top) / 3)  # No line from 360° to 0°.
    for trail, degrees in [(second, 120), (third, 240)]:
        assert 360 * (bottom - trail[:, 1]) / (bottom - top) == pytest.approx(degrees, abs=8)
    idle = having(pixels, 35, 68, 85)
    assert len(idle) > 50 and second[:, 0].max() < np.median(idle[:, 0]) < third[:, 0].min()

    size = page.find(".round canvas").size
    x, y = (having(colourful(page, ".round canvas"), 143, 220, 122) - [size["width"] / 2, size["height"] / 2]).mean(0)
    assert np.degrees(np.arctan2(-y, x)) % 360 == pytest.approx(240, abs=3)


@SIZES
def test_single_cells_of_an_image_show_where_they_are(monitor, node, page, width, height):
    page.open(monitor.url + "#stream=plane", width, height)
    page.await_text("#about", "601 × 301 points")
    node.send("plane", specks())
    page.await_text("#headline", "Peak 70.0 dB SPL at x 1 m, y 0.5 m")
    page.keep_picture(f"image-{width}")
    assert page.fits()

    pixels = colourful(page, ".image canvas")
    pixels = pixels[pixels[:, 0] < pixels[:, 0].max() - 12]  # Without the colour bar.
    loud, quiet = having(pixels, 253, 250, 200), having(pixels, 246, 126, 86)
    assert min(len(loud), len(quiet)) >= 25
    across, down = loud.mean(axis=0) - quiet.mean(axis=0)
    assert across > 0 and -down / across == pytest.approx(1.5 / 3, abs=0.03)
    page.point_at(".image canvas", *(loud.mean(axis=0) + 0.5))
    page.await_text(".image .readout", "70.0 dB SPL")

    node.send("plane", np.full_like(specks(), -200))
    page.await_text("#headline", "−200.0 dB SPL everywhere")


def test_a_daemons_tracks_and_camera_get_these_views(spectrad, endpoint, monitor, page):
    spectrad.daemon(f"input: {{file: {write_scene(spectrad)}, loop: true}}\n{STREAMS}publish: {{bind: '{endpoint}'}}")
    page.open(monitor.url)
    for stream, headline in {
        "tracks": r"1 source heard, at 1[456]\d°",
        "camera": r"Peak −\d\d\.\d dBFS at x −0\.2 m, y 0\.1 m",
    }.items():
        page.show(stream)
        eventually(lambda: re.fullmatch(headline, page.text("#headline")))
        page.keep_picture(stream)
