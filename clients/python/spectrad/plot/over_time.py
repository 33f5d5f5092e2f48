"""Draws a stream against time, unless its frames are images."""

from __future__ import annotations

import logging
from dataclasses import replace
from datetime import datetime, timezone
from itertools import chain
from typing import TYPE_CHECKING, Any, Iterable, Iterator

import numpy as np

from ..frames import Frames
from . import canvas, clock, image, sources
from .timeline import Timeline
from .views import MAX_LINES, VALUES_AT_ONCE, Choice, Lines, Map, View, view_of

if TYPE_CHECKING:
    from numpy.typing import NDArray

GAP_COLOUR = "0.82"


def draw(messages: Iterable[Frames], choice: Choice) -> Any:
    """A matplotlib figure of messages of one revision, in memory that does not grow with their length."""
    parts = iter(messages)
    first = next(parts, None)
    if first is None or len(first) == 0:
        remedy = "widen --from and --to" if first is not None and "stored" in first.header else ""
        raise ValueError(f"there are no frames to plot; {remedy or 'use audio that is longer than one frame'}")
    if image.is_image(first):
        return image.draw(first, parts)
    view = view_of(first, choice)
    kind = Timeline if isinstance(view, (Map, Lines)) else sources.SourceTimeline
    timeline = kind(view.rows_of(first.values[:1]).shape[1])
    _fill(timeline, view, first, parts)
    if isinstance(view, Lines) and len(view.names) > MAX_LINES:
        detail = ", ".join(filter(None, [f"the best {MAX_LINES} of {len(view.names)}", view.detail]))
        view = replace(view, names=[view.names[row] for row in timeline.keep_highest(MAX_LINES)], detail=detail)

    hop_s = _interval_ns(first) / 1e9 if first.is_on_clock else first.hop / first.rate_hz
    start_s = replace(first, values=first.values[:1]).times_s[0] - hop_s / 2
    time_label = "Time (s)"
    title = first.name
    if "time_ns" in first.header or first.is_on_clock:
        began_s = first.header["start_ns"][0] / 1e9 if first.is_on_clock else first.times_ns[0] / 1e9 - hop_s / 2
        began = datetime.fromtimestamp(began_s, timezone.utc)
        time_label = f"Time (s) from {began.replace(tzinfo=None).isoformat(' ', 'milliseconds')} UTC"
        start_s, title = 0, f"{first.name} of {first.node}" if "node" in first.header else title
    edges_s = start_s + timeline.edges * hop_s

    details = [f"{first.type} at {first.rate_hz} Hz", view.detail, *_notes(timeline, view)]
    if isinstance(timeline, sources.SourceTimeline):
        figure, panels = canvas.new_figure(title, details, right=sources.RIGHT)
        sources.draw_trails(panels[0], timeline, edges_s)
        sources.draw_compass(figure, timeline)
    elif isinstance(view, Map):
        figure, panels = canvas.new_figure(title, details)
        _draw_map(figure, panels[0], view, timeline, edges_s)
    elif isinstance(view, Lines):
        count = len(view.names) if view.is_waveform else len(set(view.labels)) or 1
        figure, panels = canvas.new_figure(title, details, count, shares_scale=not view.labels)
        _draw_lines(figure, panels, view, timeline, edges_s)
    spans = [(start_s + begin * hop_s, (end - begin) * hop_s) for begin, end in timeline.gaps]
    for axes in panels:
        # The outline keeps a gap visible when it is narrower than a pixel.
        axes.broken_barh(spans, (0, 1), transform=axes.get_xaxis_transform(), color=GAP_COLOUR, lw=1, zorder=2.2)
    panels[-1].set(xlabel=time_label, xlim=(edges_s[0], edges_s[-1]))
    if "stored" in first.header:
        clock.show_times(panels[-1], int(first.header["start_ns"][0]))
    return figure


def _interval_ns(frames: Frames) -> int:
    """The usual one of a stream on the clock, as a change to summer time may make one an hour shorter or longer."""
    return max(1, int(np.median(np.subtract(frames.header["end_ns"], frames.header["start_ns"]))))


def _runs(first: Frames, part: Frames) -> Iterator[tuple[int, NDArray[Any]]]:
    """Consecutive frames, each run with the number of its first."""
    if not (first.is_on_clock and part.is_on_clock):
        yield (part.first_sample - first.first_sample) // first.hop, part.values
        return
    elapsed_ns = np.array(part.header["start_ns"][:len(part)]) - first.header["start_ns"][0]
    numbers = np.maximum(0, np.rint(elapsed_ns / _interval_ns(first)).astype(np.int64))
    starts = np.flatnonzero(np.diff(numbers, prepend=-2) != 1)
    yield from zip(numbers[starts].tolist(), np.split(part.values, starts[1:]))


def _fill(timeline: Timeline, view: View, first: Frames, rest: Iterable[Frames]) -> None:
    step = max(1, VALUES_AT_ONCE // first.values[0].size)
    try:
        for number, values in chain.from_iterable(_runs(first, part) for part in chain([first], rest)):
            for start in range(0, len(values), step):
                timeline.add(number + start, view.rows_of(values[start:start + step]))
    except KeyboardInterrupt:
        if timeline.end == 0:
            raise
        logging.getLogger("spectrad").warning("the plot ends early: it was interrupted")


def _notes(timeline: Timeline, view: View) -> list[str]:
    notes = []
    if timeline.frames_per_column > 1:
        kept = "highest" if isinstance(view, Map) else "range" if isinstance(view, Lines) else "most active"
        noun = "samples" if isinstance(view, Lines) and view.is_waveform else "frames"
        notes.append(f"the {kept} of each {timeline.frames_per_column} {noun}")
    if timeline.gaps:
        notes.append(f"{len(timeline.gaps)} gap{'s' * (len(timeline.gaps) > 1)}, in grey")
    return notes


def _draw_map(figure: Any, axes: Any, view: Map, timeline: Timeline, edges_s: NDArray[Any]) -> None:
    values = np.ma.masked_invalid(timeline.highs.T)  # type: ignore[no-untyped-call]
    finite = values.compressed() if values.count() else np.zeros(1)
    low = max(np.percentile(finite, 1), finite.max() - view.depth)
    high = max(finite.max(), low + (view.depth / 10 if np.isfinite(view.depth) else 1e-9))  # So that silence is dark.
    mesh = axes.pcolormesh(edges_s, view.row_edges, values, cmap="magma", vmin=low, vmax=high)
    bar = figure.add_axes([canvas.RIGHT + 0.02, canvas.BOTTOM, 0.02, canvas.TOP - canvas.BOTTOM])
    figure.colorbar(mesh, cax=bar, label=canvas.literal(view.value_label, 60))
    if view.ticks:
        axes.set_yticks(list(view.ticks))
        axes.set_yticklabels(list(view.ticks.values()))
    axes.set(ylabel=view.row_label, ylim=(view.row_edges[0], view.row_edges[-1]))
    axes.ticklabel_format(axis="x", useOffset=False)


def _draw_lines(figure: Any, panels: list[Any], view: Lines, timeline: Timeline, edges_s: NDArray[Any]) -> None:
    # Each column is a step from its start to its end, so that a lone frame shows too.
    times_s = np.repeat(edges_s, 2)[1:-1]
    labels = list(dict.fromkeys(view.labels))
    places = (
        list(range(len(view.names))) if view.is_waveform else [*map(labels.index, view.labels)] or [0] * len(view.names)
    )
    for place, axes in enumerate(panels):
        rows = [row for row in range(len(view.names)) if places[row] == place]
        lines = []
        for row in rows:
            lows, highs = np.repeat(timeline.lows[:, row], 2), np.repeat(timeline.highs[:, row], 2)
            alpha = 1 if view.is_waveform else 0.3
            axes.fill_between(times_s, lows, highs, color=f"C{row}", lw=0, alpha=alpha, zorder=2)
            lines += axes.plot(times_s, highs, color=f"C{row}", lw=0.6 if view.is_waveform else 1.4)
        axes.grid(color="0.92")
        canvas.add_legend(axes, lines, [view.names[row] for row in rows])
        if labels:
            axes.set_ylabel(canvas.literal(labels[place], 30))
    if not labels:
        middle = (canvas.TOP + canvas.BOTTOM) / 2
        figure.text(0.015, middle, canvas.literal(view.value_label, 60), rotation=90, va="center")
