"""Draws a stream of images as one: their energy mean, to scale, with y upwards."""

from __future__ import annotations

import logging
from itertools import chain
from typing import TYPE_CHECKING, Any, Iterable

import numpy as np

from ..axes import Axis
from ..frames import Frames
from . import canvas
from .views import VALUES_AT_ONCE, row_starts

if TYPE_CHECKING:
    from numpy.typing import NDArray

DEPTH_DB = 20
SILENCE_DB = -200
FINE_CELLS = 80  # Along a side. With more, a cell that stands alone is a mere speck.


def is_image(frames: Frames) -> bool:
    is_grid = [(axis.name, axis.scale) for axis in frames.axes] == [("y", "linear"), ("x", "linear")]
    return is_grid and frames.unit.startswith("dB") and not np.iscomplexobj(frames.values)


def draw(first: Frames, rest: Iterable[Frames]) -> Any:
    levels, count = _mean(first, rest)
    y, x = first.axes
    row, place = np.unravel_index(levels.argmax(), levels.shape)
    peak, has_peak = f"{levels.max():.1f} {first.unit}", levels.max() > levels.min()
    where = f"{_place_text(x, int(place))}, {_place_text(y, int(row))}"
    title = f"{first.name} of {first.node}" if "node" in first.header else first.name
    details = [
        f"{first.type} at {first.rate_hz} Hz",
        f"the energy mean of {count} frames" * (count > 1),
        f"peak {peak} at {where}" if has_peak else f"{peak} everywhere",
    ]
    figure, (axes,) = canvas.new_figure(title, details)
    high = levels.max() + (0 if has_peak else DEPTH_DB)  # So that silence is dark.
    colours = {"cmap": "magma", "vmin": high - DEPTH_DB, "vmax": high}
    y_edges, x_edges = (_edges(first, index) for index in range(2))
    rows, places = map(row_starts, levels.shape)
    thinned = np.maximum.reduceat(np.maximum.reduceat(levels, rows), places, axis=1)
    mesh = axes.pcolormesh(x_edges[[*places, -1]], y_edges[[*rows, -1]], thinned, **colours)
    if max(levels.shape) > FINE_CELLS:
        rows, places = _summits(levels, high - DEPTH_DB)
        axes.scatter(x.values[places], y.values[rows], c=levels[rows, places], s=20, marker="s", lw=0, **colours)
    if has_peak:
        axes.plot(x.values[place], y.values[row], "o", ms=16, mfc="none", mec="#5cc8f5")
    axes.set(aspect="equal", xlim=x_edges[[0, -1]], ylim=y_edges[[0, -1]], xlabel=_title(x), ylabel=_title(y))
    bar = figure.add_axes([axes.get_position().x1 + 0.02, canvas.BOTTOM, 0.02, canvas.TOP - canvas.BOTTOM])
    figure.colorbar(mesh, cax=bar, label=canvas.literal(f"Level ({first.unit})", 60))
    return figure


def _mean(first: Frames, rest: Iterable[Frames]) -> tuple[NDArray[Any], int]:
    """And the number of frames."""
    step = max(1, VALUES_AT_ONCE // first.values[0].size)
    energy, count = np.zeros(first.values.shape[1:]), 0
    try:
        for part in chain([first], rest):
            for start in range(0, len(part), step):
                levels = part.values[start:start + step].astype(np.float64)
                energy, count = energy + (10 ** (levels / 10)).sum(axis=0), count + len(levels)
    except KeyboardInterrupt:
        if count == 0:
            raise
        logging.getLogger("spectrad").warning("the plot ends early: it was interrupted")
    return 10 * np.log10(np.fmax(energy / count, 10 ** (SILENCE_DB / 10))), count


def _edges(frames: Frames, index: int) -> NDArray[Any]:
    axis, size = frames.header["axes"][index], frames.values.shape[1 + index]
    return np.asarray(axis.get("first", 0) + (np.arange(size + 1) - 0.5) * axis.get("step", 1))


def _summits(levels: NDArray[Any], floor: float) -> tuple[NDArray[Any], NDArray[Any]]:
    """The cells above the floor that no neighbour passes, from the lowest."""
    padded = np.full(np.add(levels.shape, 2), floor)
    padded[1:-1, 1:-1] = levels
    around = np.max([padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]], axis=0)
    rows, places = np.nonzero((levels > floor) & (levels >= around))
    order = np.argsort(levels[rows, places])
    return rows[order], places[order]


def _title(axis: Axis) -> str:
    return canvas.literal(f"{axis.name} ({axis.unit})" if axis.unit else axis.name, 30)


def _place_text(axis: Axis, index: int) -> str:
    return f"{axis.name} {round(float(axis.values[index]), 9) + 0:.4g} {axis.unit}".strip()
