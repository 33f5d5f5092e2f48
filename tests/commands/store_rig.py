"""Bursts to detect, and readers of what comes of them: CSV, the store, WAV chunks and `_status`."""

import csv
import io
import sqlite3
import struct
import time
from contextlib import closing
from datetime import datetime

import numpy as np
from conftest import TIMEOUT_S


def bursts(seconds, spans, rate_hz=8000, channels=1, hz=1000):
    """Quiet noise, with a tone of -6 dBFS in the last channel from each start to its end."""
    audio = np.random.default_rng(2).normal(0, 1e-3, (round(seconds * rate_hz), channels))
    for start, end in spans:
        samples = np.arange(round(start * rate_hz), round(end * rate_hz))
        audio[samples, -1] += 0.5 * np.sin(2 * np.pi * hz * samples / rate_hz)
    return audio


def table(text, **options):
    return list(csv.DictReader(io.StringIO(text), **options))


def export(spectrad, stream, *options, store="store"):
    return table(spectrad("export", store, "--stream", stream, *options).stdout)


def sql(spectrad, query, *values, store="store"):
    """Nothing until the store has been made."""
    try:
        with closing(sqlite3.connect(f"file:{spectrad.directory}/{store}/spectrad.db?mode=ro", uri=True)) as database:
            return database.execute(query, values).fetchall()
    except sqlite3.OperationalError as error:
        assert "unable to open" in str(error) or "no such table" in str(error)
        return []


def count(spectrad, rows):
    return sum(number for (number,) in sql(spectrad, f"SELECT count(*) FROM {rows}"))


def seconds_of(text):
    return datetime.fromisoformat(text).timestamp()


def chunk(name, body):
    return name + struct.pack("<I", len(body)) + body + b"\0" * (len(body) % 2)


def guano_of(path):
    """Walks a WAV file's chunks, which must fill it exactly."""
    data, at, chunks = path.read_bytes(), 12, {}
    assert struct.unpack("<I", data[4:8]) == (len(data) - 8,)
    while at < len(data):
        (size,) = struct.unpack("<I", data[at + 4:at + 8])
        chunks[data[at:at + 4]] = data[at + 8:at + 8 + size]
        at += 8 + size + size % 2
    assert at == len(data) and chunks[b"guan"].startswith(b"GUANO|Version: 1.0\n")
    return dict(line.split(": ", 1) for line in chunks[b"guan"].decode().strip().splitlines())


def status_where(receive, condition):
    """The first `_status` that meets it."""
    deadline = time.monotonic() + TIMEOUT_S
    while True:
        name, header, _ = receive()
        if name == "_status" and condition(header):
            return header
        assert time.monotonic() < deadline, header


def warnings_of(status, kind):
    return " ".join(warning["message"] for warning in status["warnings"] if warning["kind"] == kind)
