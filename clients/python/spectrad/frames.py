"""Consecutive frames of one stream, with their times and axes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Iterable

import numpy as np

from .axes import Axis, axes_of
from .fields import Fields
from .released import with_axes

if TYPE_CHECKING:
    from numpy.typing import NDArray


@dataclass(frozen=True, eq=False, repr=False)
class Frames:
    """One message of a live stream, the whole of a result file, or a range of a store."""

    name: str
    values: NDArray[Any]
    """float32, float16 or complex64. The first axis is frames."""
    header: Fields
    """Every field of the message's header and of the stream's description."""
    missed: int = 0
    """How many of this node's messages the subscriber did not get, just before this one."""
    lost_samples: int = 0
    """How many samples the device or the daemon lost since the last frames that the subscriber got."""
    reloaded: bool = False
    """Whether the stream has a new revision, so that its shape and axes may have changed."""
    restarted: bool = False
    """Whether the daemon is a new process, so that `times_s` starts again."""

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"<Frames {self.name}: {', '.join([f'{list(self.values.shape)} in {self.unit}', *self.breaks])}>"

    @property
    def breaks(self) -> list[str]:
        """In words, whatever came between the previous frames and these. Empty if nothing did."""
        lost_s = self.lost_samples / self.rate_hz
        notices = [
            (self.restarted, "the daemon restarted"),
            (self.reloaded, "a reload changed the stream"),
            (self.missed, f"this subscriber missed {self.missed} message{'s' * (self.missed > 1)}"),
            (self.lost_samples, f"a gap of {lost_s:.3g} s in the audio"),
        ]
        return [text for happened, text in notices if happened]

    @property
    def type(self) -> str:
        """The stream's type, or `fft` for a result of that command."""
        return str(self.header["type"])

    @property
    def unit(self) -> str:
        return str(self.header["unit"])

    @property
    def units(self) -> list[str]:
        """The unit of each place on the last axis. They differ only between metrics, or a source's fields."""
        return list(self.header.get("units") or [self.unit] * self.values.shape[-1])

    @property
    def weighting(self) -> str:
        """`A`, `C` or `Z`, if all values are levels with that weighting. Otherwise empty."""
        return str(self.header.get("weighting", ""))

    @property
    def is_on_clock(self) -> bool:
        """Whether its intervals follow the wall clock, so that the columns `start_ns` and `end_ns` place them."""
        return "start_ns" in self.header and "end_ns" in self.header

    @property
    def node(self) -> str:
        return str(self._live_field("node"))

    @property
    def rate_hz(self) -> int:
        return int(self.header["rate_hz"])

    @property
    def hop(self) -> int:
        """Samples from one frame to the next."""
        return int(self.header["hop"])

    @property
    def first_sample(self) -> int:
        return int(self.header["first_sample"])

    @property
    def times_s(self) -> NDArray[np.float64]:
        """Each frame's middle sample, or a match's first, in seconds from the start of the capture or the file."""
        return self.first_sample / self.rate_hz + self._offsets_s()

    @property
    def times_ns(self) -> NDArray[np.int64]:
        """The same instants in Unix time."""
        if self.is_on_clock:
            starts, ends = (np.array(self.header[key][:len(self)], np.int64) for key in ("start_ns", "end_ns"))
            return np.asarray(starts + (ends - starts) // 2)
        offsets_ns: NDArray[np.int64] = np.rint(self._offsets_s() * 1e9).astype(np.int64)
        return offsets_ns + int(self._live_field("time_ns"))

    @property
    def times(self) -> NDArray[np.datetime64]:
        """The same instants as NumPy's times, which are UTC."""
        return self.times_ns.astype("datetime64[ns]")

    @property
    def event(self) -> Fields | None:
        """What a live message of `events` tells: its `id`, its `phase`, its `peak` and so on."""
        return self.header.get("event")

    @property
    def port(self) -> str:
        """`audio`, `frames`, or `events`, which lie on no grid."""
        return str(with_axes(self.header, self.values.shape[1:]).get("port", "frames"))

    @property
    def axes(self) -> list[Axis]:
        """One for each dimension of `values` but the first."""
        return axes_of(self.header, self.values.shape[1:])

    @property
    def columns(self) -> dict[str, NDArray[Any]]:
        """The header's fields that have a value for each frame, such as `coverage`."""
        names = with_axes(self.header, self.values.shape[1:])["columns"]
        listed = [name for name, value in self.header.items() if isinstance(value, (list, np.ndarray))]
        return {name: np.array(self.header[name][:len(self)]) for name in names if name in listed}

    @property
    def hz(self) -> NDArray[np.float64]:
        """The frequency of each bin, or the centre of each band."""
        return np.array(self._axis("frequency", "frequencies"), np.float64)

    @property
    def azimuths_deg(self) -> NDArray[np.float64]:
        """The last axis of a direction, or where each beam points."""
        return np.array(self.header.get("azimuths_deg") or self._axis("azimuth", "azimuths"), np.float64)

    @property
    def elevations_deg(self) -> NDArray[np.float64]:
        """The middle axis of a direction."""
        return np.array(self._axis("elevation", "elevations"), np.float64)

    @property
    def templates(self) -> list[str]:
        """The middle axis of a match."""
        return list(map(str, self._axis("template", "templates")))

    @property
    def metrics(self) -> dict[str, NDArray[Any]]:
        """A meter's values by name, each shaped [frames, channels]."""
        return {str(name): self.values[..., index] for index, name in enumerate(self._axis("metric", "metrics"))}

    @property
    def shifts(self) -> NDArray[np.int64]:
        """The last axis of a match: how many bins above the template."""
        return np.array(self._axis("shift", "shifts"), np.int64)

    def _offsets_s(self) -> NDArray[np.float64]:
        if "stored" in self.header:
            return (self.times_ns - np.array(self.header["start_ns"][:1], np.int64)) / 1e9
        names = [axis["name"] for axis in with_axes(self.header, self.values.shape[1:])["axes"]]
        middle: int = 0 if "template" in names or self.port == "events" else self.header["span"] // 2
        if "starts" in self.header:
            starts = np.array(self.header["starts"][:len(self)], np.float64)
            return (starts - self.first_sample + middle) / self.rate_hz
        return (middle + np.arange(len(self), dtype=np.float64) * self.hop) / self.rate_hz

    def _axis(self, name: str, what: str) -> NDArray[Any]:
        for axis in self.axes:
            if axis.name == name:
                return axis.values
        raise AttributeError(f"`{self.name}` is of type {self.type}, which has no {what}")

    def _live_field(self, key: str) -> Any:
        if key not in self.header:
            raise AttributeError(f"`{self.name}` is from a file, which has no node or Unix time; see `times_s`")
        return self.header[key]


def join(messages: Iterable[Frames]) -> Frames:
    """Makes one clip of consecutive messages. Raises ValueError if anything came between them."""
    parts = list(messages)
    if not parts:
        raise ValueError("there are no frames to join")
    for before, after in zip(parts, parts[1:]):
        is_same = all(before.header.get(key) == after.header.get(key) for key in ("node", "run", "revision"))
        is_next = after.first_sample == before.first_sample + len(before) * before.hop
        if before.is_on_clock and after.is_on_clock:
            is_next = after.header["start_ns"][0] == before.header["end_ns"][-1]
        if not (is_same and is_next and before.name == after.name):
            other = (
                "the clock was set, or " * before.is_on_clock + "they are of another node or stream, or out of order"
            )
            cause = "; ".join(after.breaks) or other
            raise ValueError(
                f"the frames from sample {after.first_sample} do not follow those before them ({cause}); "
                "start a new clip at each message that has `breaks`"
            )
    values = np.concatenate([part.values for part in parts])
    header = {**parts[0].header, "shape": list(values.shape)}
    for key in parts[0].columns:
        header[key] = [value for part in parts for value in part.header[key]]
    if parts[0].is_on_clock:
        header["starts"] = [start for part in parts for start in part.header.get("starts", [part.first_sample])]
    return replace(parts[0], values=values, header=header, lost_samples=sum(part.lost_samples for part in parts))
