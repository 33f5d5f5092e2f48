"""Reads a store, which the daemon may be writing meanwhile. docs/store.md has its schema."""

from __future__ import annotations

import json
import os
import sqlite3
from dataclasses import replace
from datetime import date, datetime, timedelta, timezone
from itertools import groupby
from pathlib import Path
from typing import Any, Iterator, NamedTuple, Sequence, Union

import numpy as np

from . import fields
from .errors import FormatError
from .frames import Frames

APPLICATION_ID = 0x53504354
VERSION = 1
PAGE_BYTES = 2**22
LONGEST_AUDIO_ROW_NS = 1_100_000_000  # One that starts before a range may reach into it.
EPOCH = datetime.fromtimestamp(0, timezone.utc)
EVENT_COLUMNS = {"channel": np.int64, "label": str, "low_hz": np.float64, "high_hz": np.float64, "clip": str,
                 "is_open": bool}
SELECTS = {
    "frame_rows": "length_ns, data, count, coverage, clipped, extras",
    "event_rows": "end_ns - start_ns, peak, channel, ifnull(label, ''), low_hz, high_hz, ifnull(clip, ''), is_open",
}

Time = Union[str, date, datetime, np.datetime64, None]


class Gap(NamedTuple):
    """A time of which nothing was kept."""

    start: np.datetime64
    end: np.datetime64
    stream: str
    """Empty for all."""
    cause: str


def open_store(path: str | os.PathLike[str]) -> Store:
    """Opens the folder that holds spectrad.db, for reading."""
    return Store(Path(path))


def unix_ns(time: Time, default: int) -> int:
    """ISO 8601 text, a date or a datetime is local unless it has an offset. NumPy's times are UTC."""
    if time is None:
        return default
    if isinstance(time, np.datetime64):
        return int(time.astype("datetime64[ns]").astype(np.int64))
    moment = datetime.fromisoformat(str(time).upper().replace("Z", "+00:00"))
    return (moment.astimezone() - EPOCH) // timedelta(microseconds=1) * 1000


class Store:
    """A range selects what starts at `start` or later, and before `end`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        path = folder.resolve() / "spectrad.db"
        if not path.is_file():
            raise FileNotFoundError(f"{folder} is no store; name the folder that holds spectrad.db")
        is_frozen = not Path(f"{path}-wal").exists() and not os.access(folder, os.W_OK)
        self._database = sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable={is_frozen:d}", uri=True)
        self._database.text_factory = lambda text: text.decode(errors="replace")
        ((version,),), ((application,),) = self._rows("PRAGMA user_version"), self._rows("PRAGMA application_id")
        if (application, version) != (APPLICATION_ID, VERSION):
            self.close()
            cause = "is of a newer spectrad; upgrade this package" if version > VERSION else "is not spectrad's"
            raise FormatError(f"{path} {cause}")

    def __enter__(self) -> Store:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    @property
    def streams(self) -> list[str]:
        return [name for (name,) in self._rows("SELECT name FROM streams ORDER BY name")]

    def read(self, stream: str, start: Time = None, end: Time = None) -> Frames:
        """A stream's frames, or its events' peaks. Raises ValueError if their shape or unit changes in that time."""
        parts = list(self.parts(stream, start, end))
        values = np.concatenate([part.values for part in parts])
        columns = {name: np.concatenate([part.header[name] for part in parts]) for name in parts[0].header["columns"]}
        return replace(parts[0], values=values, header={**parts[0].header, **columns, "shape": list(values.shape)})

    def parts(self, stream: str, start: Time = None, end: Time = None) -> Iterator[Frames]:
        """The same, a few megabytes at a time. If there is nothing, it gives one part that is empty."""
        found = "FROM descriptions d JOIN streams s ON s.id = d.stream WHERE name = ? ORDER BY d.id"
        descriptions = {key: self._parse(text) for key, text in self._rows(f"SELECT d.id, json {found}", stream)}
        if not descriptions:
            raise ValueError(f"{self.folder} has no stream `{stream}`; choose from {', '.join(self.streams)}")
        first = None
        span = unix_ns(start, -(2**63)), unix_ns(end, 2**63 - 1)
        for page in self._pages(stream, descriptions, max(span[0] - LONGEST_AUDIO_ROW_NS, -(2**63)), span[1]):
            for key, group in groupby(page, lambda row: int(row[1])):
                rows = list(group)
                part = _within(_frames(stream, descriptions[key], rows), *span)
                if len(part.values) == 0:
                    continue
                first = first or descriptions[key]
                if any(first.get(each) != descriptions[key].get(each) for each in ("axes", "unit", "weighting")):
                    when = (EPOCH + timedelta(microseconds=rows[0][2] // 1000)).astimezone().isoformat()
                    raise ValueError(f"the frames of `{stream}` change at {when}; read up to that time, or from it")
                yield part
        if first is None:
            yield _frames(stream, descriptions[max(descriptions)], [])

    def gaps(self, stream: str | None = None, start: Time = None, end: Time = None) -> list[Gap]:
        """Those that reach into the range, of one stream or of all."""
        rows = self._rows(
            "SELECT start_ns, end_ns, ifnull(name, ''), cause FROM gap_rows LEFT JOIN streams s ON s.id = stream "
            "WHERE end_ns > ? AND start_ns < ? AND ifnull(name = ?, 1) ORDER BY start_ns",
            unix_ns(start, -(2**63)), unix_ns(end, 2**63 - 1), stream,
        )
        return [Gap(np.datetime64(row[0], "ns"), np.datetime64(row[1], "ns"), row[2], row[3]) for row in rows]

    def _pages(self, stream: str, descriptions: dict[int, Any], start_ns: int, end_ns: int) -> Iterator[list[Any]]:
        """Each is read by itself, so that the daemon's log of writes is never held up."""
        largest = max(int(np.prod(each["frame_shape"])) * 8 for each in descriptions.values())
        is_audio = any(each["port"] == "audio" for each in descriptions.values())
        limit = 256 if is_audio else 1 + PAGE_BYTES // (largest + 64)
        for table, columns in SELECTS.items():
            after = (start_ns, 0)
            while page := self._rows(
                f"SELECT id, description, start_ns, {columns} FROM {table} "
                "WHERE stream = (SELECT id FROM streams WHERE name = ?1) AND start_ns >= ?2 AND start_ns < ?4 "
                "AND (start_ns > ?2 OR id > ?3) AND description <= ?5 ORDER BY start_ns, id LIMIT ?6",
                stream, *after, end_ns, max(descriptions), limit,
            ):
                after = (page[-1][2], page[-1][0])
                yield page

    def _parse(self, text: str) -> fields.Fields:
        description = {"revision": 0, **json.loads(text)}
        fields.check_description(description)
        return description

    def _rows(self, sql: str, *values: object) -> list[Any]:
        try:
            return self._database.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            raise FormatError(f"cannot read the store {self.folder}: {error}") from None


def _within(part: Frames, start_ns: int, end_ns: int) -> Frames:
    kept = (part.header["start_ns"] >= start_ns) & (part.header["start_ns"] < end_ns)
    columns = {name: part.header[name][kept] for name in part.header["columns"]}
    values = part.values[kept]
    return replace(part, values=values, header={**part.header, **columns, "shape": list(values.shape)})


def _frames(name: str, description: fields.Fields, rows: Sequence[Any]) -> Frames:
    _, _, *cells = zip(*rows) if rows else [()] * 11
    starts, lengths = np.array(cells[0], np.int64), np.array(cells[1], np.int64)
    columns: dict[str, Any] = {"start_ns": starts, "end_ns": starts + lengths}
    if description["port"] == "events" and not (rows and isinstance(cells[2][0], bytes)):
        values: Any = np.array(cells[2], np.float32).reshape(-1, 1)
        columns.update({key: np.array(own, kind) for (key, kind), own in zip(EVENT_COLUMNS.items(), cells[3:])})
    else:
        values = np.frombuffer(b"".join(cells[2]), description["dtype"]).reshape(-1, *description["frame_shape"])
        columns.update(coverage=np.array(cells[4], np.float32), clipped=np.array(cells[5], np.int64))
        others = [key for key in description["columns"] if key not in columns]
        extras = [json.loads(text) for text in cells[6]] if others else []
        for key in others:
            columns[key] = np.array([each.get(key) for each in extras], np.float64)
        if len(values) > len(rows):  # Rows of audio hold many samples.
            counts = np.array(cells[3], np.int64)
            columns = {key: np.repeat(own, counts) for key, own in columns.items()}
            places = np.arange(len(values)) - np.repeat(np.cumsum(counts) - counts, counts)
            first, step = columns["start_ns"], np.repeat(lengths / counts, counts)
            columns.update(
                {key: first + ((places + at) * step).astype(np.int64) for at, key in enumerate(["start_ns", "end_ns"])}
            )
    header = {**description, **columns, "columns": list(columns), "stored": True, "first_sample": 0}
    return Frames(name, values, {**header, "shape": list(values.shape)})
