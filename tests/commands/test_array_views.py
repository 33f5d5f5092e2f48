"""Sources and images in the monitor, `tap`, `export` and the plots. tests/browser has the page's own tests."""

import re
import subprocess

import numpy as np
import pytest
import spectrad as client
from array_scene import FIELDS, STREAMS, describe_image, describe_sources, specks, walkers, write_scene
from conftest import ROOT, TIMEOUT_S
from spectrad.plot import command, over_time
from spectrad.plot.views import Choice
from store_rig import export, table

pytest_plugins = ["monitor_script"]


def frames_of(description, values, first_frame=0):
    return client.Frames("scene", values, {**description, "first_sample": first_frame * description["hop"]})


def texts_of(figure):
    return "\n".join(text.get_text() for text in figure.texts)


def test_thinning_keeps_a_slots_fields_together(monitor, script):
    node = script(who=describe_sources(3, hop=160))
    view = monitor.view("node", "who")
    first = [[1, 359, 5, 0.9], [2, 300, 0, 0.1], [4, 80, -20, 0]]
    second = [[1, 1, 9, 0.6], [3, 10, -8, 0.7], [0, 0, 0, 0]]
    node.await_view("who")
    node.send("who", np.array([first, second]))
    assert np.array_equal(view.take(1)[0]["values"], np.float32([*first[0], *second[1], *first[2]]))


def test_single_cells_survive_the_thinning_of_an_image(monitor, script):
    node = script(plane=describe_image(301, 601, 0.01))
    view = monitor.view("node", "plane")
    node.send("plane", specks())
    (column,) = view.take(1)
    expected = np.maximum.reduceat(np.maximum.reduceat(specks()[0], range(0, 301, 3)), range(0, 601, 5), axis=1)
    assert np.array_equal(column["values"], expected.ravel()) and column["peak"] == [200, 400]
    assert len(re.findall('stream="plane"', monitor.get("/metrics").body.decode())) == 2  # Its info and revision.


def test_metrics_count_sources_and_give_a_small_images_peak(monitor, script):
    node = script(who=describe_sources(3), plane=describe_image(5, 7, 0.1))
    node.send("who", walkers(6)[:3])
    image = np.full((1, 5, 7), -200.0)
    image[0, 4, 3] = 61
    node.send("plane", image)
    assert [monitor.value(name) for name in ["sources_tracked", "sources_heard"]] == [2, 1]
    assert [(labels["slot"], value) for labels, value in monitor.samples("source_id")] == [("0", 1), ("1", 2)]
    assert monitor.value("source_azimuth_degrees", slot="1") == 120
    assert [monitor.value(f"image_peak_{name}") for name in ["decibels", "x_meters", "y_meters"]] == [61, 0, 0.2]
    names = set(re.findall(r"^# TYPE spectrad_(\w+)", monitor.get("/metrics").body.decode(), re.M))
    assert names <= set(re.findall(r"`(\w+)`", (ROOT / "docs" / "monitor.md").read_text())) - {"value"}


def test_tap_names_sources_and_an_images_peak(spectrad, endpoint, script):
    tap = spectrad.start("tap", endpoint, "--count", 4, stdout=subprocess.PIPE, text=True)
    node = script(who=describe_sources(3), plane=describe_image(301, 601, 0.01))
    node.send("who", np.zeros((1, 3, 4)))
    node.send("who", walkers(6)[:3])
    node.send("plane", np.full_like(specks(), -200))
    node.send("plane", specks())
    assert [line.split("]  ")[1] for line in tap.communicate(timeout=TIMEOUT_S)[0].splitlines()] == [
        "no source",
        "id 1 heard at azimuth 347, elevation 10; id 2 idle at azimuth 120, elevation 40",
        "-200.0 dB SPL everywhere",
        "peak 70.0 dB SPL at x 1 m, y 0.5 m",
    ]


def test_tap_prints_sources_as_csv(spectrad, endpoint, script):
    tap = spectrad.start("tap", endpoint, "--stream", "who", "--csv", "--count", 1, stdout=subprocess.PIPE, text=True)
    script(who=describe_sources(3)).send("who", walkers(1))
    (row,) = table(tap.communicate(timeout=TIMEOUT_S)[0])
    assert [row[f"source1_{field}"] for field in FIELDS["labels"]] == ["2", "120", "40", "0.8"]


def test_a_plot_breaks_a_trail_at_0_degrees_a_new_id_and_a_gap():
    stream, values = describe_sources(3), walkers(3000)
    figure = over_time.draw([frames_of(stream, values[:500]), frames_of(stream, values[504:], 504)], Choice())
    trails, compass = figure.axes
    assert [(line.get_color(), line.get_alpha(), round(line.get_ydata()[0])) for line in trails.lines] == [
        ("C0", 1, 320), ("C0", 1, 333), ("C0", 1, 0), ("C1", 1, 120), ("C1", 1, 120), ("C1", 0.25, 120), ("C2", 1, 240)
    ]
    assert max(np.abs(np.diff(line.get_ydata())).max() for line in trails.lines) < 1
    assert [text.get_text() for text in compass.get_legend().get_texts()] == [
        "id 1: azimuth 40°, elevation 10°", "id 2: azimuth 120°, elevation 40°", "id 3: azimuth 240°, elevation -5°"
    ]
    assert "the most active of each 4 frames" in texts_of(figure)
    assert "No source" in texts_of(over_time.draw([frames_of(stream, values[:9])], Choice(channel=2)))


def test_a_plot_of_images_is_their_mean_to_scale():
    values = np.concatenate([specks(), np.full_like(specks(), -200)])
    figure = over_time.draw([frames_of(describe_image(301, 601, 0.01), values)], Choice())
    axes = figure.axes[0]
    mesh, spots = axes.collections
    assert "peak 67.0 dB SPL at x 1 m, y 0.5 m" in texts_of(figure)
    assert axes.get_aspect() == 1 and axes.get_ylim() == pytest.approx((-1.505, 1.505))
    assert mesh.get_clim() == pytest.approx((47, 67), abs=0.02)  # Half of the energy is 3.01 dB less.
    assert np.allclose(spots.get_offsets(), [[-2, -1], [1, 0.5]])


def test_real_streams_are_exported_and_plotted_from_a_store(spectrad):
    spectrad("analyze", write_scene(spectrad), "--store", "store", "--config", spectrad.config(STREAMS),
             "--start-time", "2025-03-30T14:00")
    last = export(spectrad, "tracks")[-1]
    assert list(last)[5:10] == ["source0_id", "source0_azimuth", "source0_elevation", "source0_activity", "source1_id"]
    assert float(last["source0_azimuth"]) == pytest.approx(153, abs=10)
    refusal = spectrad("export", "store", "--stream", "tracks", "--every", "1s", status=2).stderr
    assert "no value of tracks can be combined over time" in refusal

    (whole,) = export(spectrad, "camera", "--every", "1m")
    cells = list(whole)[5:]
    assert (cells[0], cells[17], len(cells)) == ("y-0.2_x-0.3", "y0_x0", 35)
    assert max(cells, key=lambda cell: float(whole[cell])) == "y0.1_x-0.2"
    energy = np.mean([10 ** (float(row["y0.1_x-0.2"]) / 10) for row in export(spectrad, "camera")])
    assert float(whole["y0.1_x-0.2"]) == pytest.approx(10 * np.log10(energy), abs=0.01)

    for stream in ["tracks", "camera"]:
        out = spectrad.directory / f"{stream}.png"
        assert command.main([str(spectrad.directory / "store"), "--stream", stream, "--out", str(out)]) == 0
