"""What a plot shows of a stream, by its axes: which rows it takes from a frame, and what they are called."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Callable, NamedTuple

import numpy as np

from ..axes import Axis
from ..frames import Frames

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAX_ROWS = 520  # Fewer than a map has pixels.
MAX_LINES = 8
VALUES_AT_ONCE = 2**22
# For each linear unit, the decibels in a factor of ten, and what they are then called.
DECIBELS = {
    "FS": (20, "dBFS"),
    "FS^2": (10, "dBFS"),
    "FS/sqrt(Hz)": (20, "dBFS/Hz"),
    "FS^2/Hz": (10, "dBFS/Hz"),
    "magnitude": (20, "dB"),
    "power": (10, "dB"),
    "1": (10, "10·log10 of the value"),  # Nothing says whether it is a power or a magnitude.
}
SENSOR_UNIT = re.compile(r"\(?(g|m/s\^2|mm/s|um|V|Pa)($|[)^/])")
# How far below the peak the colours reach: 100 dB, so that digital silence does not take them all.
DEPTHS = {"log10": 10.0, "ln": 23.0}
NOMINAL_THIRDS = {
    "1.26": "1.25", "1.58": "1.6", "2.51": "2.5", "3.16": "3.15", "3.98": "4", "5.01": "5", "6.31": "6.3", "7.94": "8"
}


class Choice(NamedTuple):
    """What the user asked to see."""

    channel: int | None = None
    max_hz: float = np.inf


@dataclass
class View:
    rows_of: Callable[[NDArray[Any]], NDArray[Any]]
    """From [frames, ...] to [frames, rows]."""
    value_label: str
    detail: str


@dataclass
class Map(View):
    """A colour for each row, over time."""

    row_label: str
    row_edges: NDArray[Any]
    ticks: dict[float, str] = field(default_factory=dict)
    depth: float = 100.0


@dataclass
class Lines(View):
    """A line for each row, over time."""

    names: list[str]
    is_waveform: bool = False
    labels: list[str] = field(default_factory=list)
    """Of each line's values, if they differ. Those that are alike share a panel."""


@dataclass
class Sources(View):
    """The rows are the id, azimuth, elevation and activity of each slot."""


def view_of(frames: Frames, choice: Choice) -> Map | Lines | Sources:
    if frames.port == "events":
        raise ValueError(f"cannot plot `{frames.name}`: events lie on no grid; plot the stream that they come from")
    if frames.port == "audio":
        return _waveform(frames, choice)
    names, last = [axis.name for axis in frames.axes], frames.axes[-1]
    if names[1:] == ["frequency"]:
        return _frequency_map(frames, choice)
    if names == ["elevation", "azimuth"]:
        return _direction(frames, choice)
    if names == ["template", "shift"]:
        return _scores(frames, choice)
    if names == ["source", "field"] and list(last.values) == ["id", "azimuth", "elevation", "activity"]:
        return _sources(frames, choice)
    if names == ["channel", "class"] and (last.has_labels or len(last.values) <= MAX_LINES):
        return _classes(frames, choice)
    is_map = len(names) > 1 and not last.has_labels and last.name != "channel"
    return _any_map(frames) if is_map else _lines(frames, choice)


def _place_name(axis: Axis, index: int) -> str:
    value = axis.values[index]
    return str(value) if axis.has_labels else f"{axis.name} {value:g} {axis.unit}".strip()


def _weighted(frames: Frames, unit: str) -> str:
    return unit if frames.weighting in ("", "Z") else f"{unit}, {frames.weighting}-weighted"


def _value_label(frames: Frames, place: int = 0) -> str:
    unit = frames.units[place % len(frames.units)]
    if unit == "1":
        return "Value"
    return f"Level ({_weighted(frames, unit)})" if unit.startswith("dB") else f"Value ({unit})"


def chosen_lines(frames: Frames, choice: Choice, noun: str) -> tuple[list[int], str]:
    """Indices on the axis after frames, and a note if some are left out unasked."""
    count = frames.values.shape[1]
    if choice.channel is None:
        return list(range(min(count, MAX_LINES))), f"the first {MAX_LINES} of {count} {noun}s" * (count > MAX_LINES)
    if not 0 <= choice.channel < count:
        raise ValueError(f"`{frames.name}` has no {noun} {choice.channel}; choose from 0 to {count - 1}")
    return [choice.channel], ""


def _in_decibels(frames: Frames, channel: int, starts: NDArray[Any], end: int) -> tuple[Any, str]:
    """A function that gives the highest level from each start to the next, and its label."""
    is_unscaled_complex = frames.unit == "1" and np.iscomplexobj(frames.values)
    per_decade, unit = (20, "dB") if is_unscaled_complex else DECIBELS.get(frames.unit, (0, frames.unit))
    if SENSOR_UNIT.match(unit):
        per_decade, unit = 10 if re.search(r"[^s]\^2", unit) else 20, f"dB re 1 {unit}"

    def rows_of(values: NDArray[Any]) -> Any:
        kept = values[:, channel, :end]
        highest = np.maximum.reduceat(np.abs(kept) if per_decade else kept, starts, axis=1)
        return per_decade * np.log10(np.maximum(highest, 10 ** (-200 / per_decade))) if per_decade else highest

    return rows_of, f"Level ({_weighted(frames, unit)})"


def _frequency_map(frames: Frames, choice: Choice) -> Map:
    channel = chosen_lines(frames, choice, "channel")[0][0]
    hz = frames.hz[frames.hz <= choice.max_hz]
    if len(hz) == 0:
        raise ValueError(f"`{frames.name}` starts at {frames.hz[0]:g} Hz; raise --max-hz")
    starts = row_starts(len(hz))
    rows_of, label = _in_decibels(frames, channel, starts, len(hz))
    edges = np.append(starts, len(hz)) - 0.5
    detail = _place_name(frames.axes[0], channel)
    if len(starts) < len(hz):
        detail += f", the highest of each {starts[1]} bins"
    scale = frames.axes[-1].scale
    if scale == "linear":
        return Map(rows_of, label, detail, "Frequency (Hz)", hz[0] + edges * frames.header["bin_hz"])
    # Counted from the band nearest 1 kHz, so that ticks fall on the usual octaves.
    step = -(-len(hz) // 11)
    ticked = range(int(np.abs(hz - 1000).argmin()) % step, len(hz), step)
    ticks = {float(band): _nominal(hz[band]) if scale == "log" else f"{hz[band]:.0f}" for band in ticked}
    return Map(rows_of, label, detail, "Band centre (Hz)", edges, ticks, DEPTHS.get(frames.unit, 100.0))


def _nominal(hz: float) -> str:
    """A band's usual name, such as 4000 for 3981 Hz."""
    digits, exponent = f"{hz:.2e}".split("e")
    return f"{float(NOMINAL_THIRDS.get(digits, digits) + 'e' + exponent):g}"


def row_starts(count: int) -> NDArray[Any]:
    """The first of each group of places that share a row of a map."""
    return np.arange(0, count, -(-count // MAX_ROWS))


def _direction(frames: Frames, choice: Choice) -> Map:
    azimuths, elevations = frames.azimuths_deg, frames.elevations_deg
    detail = f"elevation {elevations[0]:g}°" if len(elevations) == 1 else f"highest of {len(elevations)} elevations"
    starts = row_starts(len(azimuths))
    step = azimuths[1] if len(azimuths) > 1 else 360
    return Map(
        lambda values: np.asarray(np.maximum.reduceat(values.max(axis=1), starts, axis=1)),
        "Coherence",
        detail,
        "Azimuth (degrees counter-clockwise from +x)",
        (np.append(starts, len(azimuths)) - 0.5) * step,
        {azimuth: f"{azimuth}" for azimuth in range(0, 360, 45)},
        depth=2,
    )


def _sources(frames: Frames, choice: Choice) -> Sources:
    slots = list(range(frames.values.shape[1])) if choice.channel is None else chosen_lines(frames, choice, "slot")[0]
    detail = "faded while idle" if choice.channel is None else f"slot {choice.channel}, faded while idle"
    return Sources(lambda values: values[:, slots].reshape(len(values), -1), "Azimuth", detail)


def _any_map(frames: Frames) -> Map:
    """Along the last axis, whose places are counted, as they may be uneven."""
    last = frames.axes[-1]
    count = len(last.values)
    starts = row_starts(count)

    def rows_of(values: NDArray[Any]) -> Any:
        return np.maximum.reduceat(_real(values).reshape(len(values), -1, count).max(axis=1), starts, axis=1)

    detail = "the highest of each " + " and ".join(axis.name for axis in frames.axes[:-1])
    ticks = {float(place): f"{last.values[place]:g}" for place in range(0, count, -(-count // 11))}
    label = f"{last.name} ({last.unit})" if last.unit else last.name
    depth = 100.0 if frames.unit.startswith("dB") else np.inf
    return Map(rows_of, _value_label(frames), detail, label, np.append(starts, count) - 0.5, ticks, depth)


def _real(values: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.abs(values) if np.iscomplexobj(values) else values)


def _lines(frames: Frames, choice: Choice) -> Lines:
    """A line for each value."""
    axes, shape = frames.axes, frames.values.shape[1:]
    firsts, note = chosen_lines(frames, choice, axes[0].name)
    each = int(np.prod(shape[1:]))
    lines = [first * each + rest for first in firsts for rest in range(min(each, MAX_LINES))][:MAX_LINES]
    if len(lines) < len(firsts) * each:
        note = f"the first {MAX_LINES} of {each * (shape[0] if choice.channel is None else 1)} values"
    names = [", ".join(map(_place_name, axes, map(int, np.unravel_index(line, shape)))) for line in lines]
    labels = [_value_label(frames, line) for line in lines]
    return Lines(lambda values: _real(values.reshape(len(values), -1)[:, lines]), labels[0], note, names,
                 labels=labels if len(set(labels)) > 1 else [])


def _scores(frames: Frames, choice: Choice) -> Lines:
    templates, note = chosen_lines(frames, choice, "template")
    names = [frames.templates[index] for index in templates]
    label = "Score" if len(frames.shifts) == 1 else f"Best score of {len(frames.shifts)} shifts"
    return Lines(lambda values: np.asarray(values[:, templates].max(axis=2)), label, note, names)


def _classes(frames: Frames, choice: Choice) -> Lines:
    """Every class, as which are the highest is known only at the end."""
    channel, classes = frames.axes
    names = [_place_name(classes, index) for index in range(len(classes.values))]
    if choice.channel is None:
        detail = f"the highest of {len(channel.values)} channels" * (len(channel.values) > 1)
        return Lines(lambda values: np.asarray(values.max(axis=1)), "Score", detail, names)
    (row,), _ = chosen_lines(frames, choice, "channel")
    return Lines(lambda values: values[:, row], "Score", _place_name(channel, row), names)


def _waveform(frames: Frames, choice: Choice) -> Lines:
    noun = "beam" if "azimuths_deg" in frames.header else "channel"
    rows, note = chosen_lines(frames, choice, noun)
    names = [_place_name(frames.axes[0], row) for row in rows]
    if noun == "beam":
        names = [f"beam at {frames.azimuths_deg[row]:g}°" for row in rows]
    return Lines(lambda values: values[:, rows], f"Amplitude ({frames.unit})", note, names, is_waveform=True)
