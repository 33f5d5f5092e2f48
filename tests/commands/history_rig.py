"""A store with a past, for the tests of the monitor's history with a browser and without."""

import json

import numpy as np

RATE_HZ = 4000
# The night in which Berlin's clocks go forward. Each recording has a tone, and one louder burst.
TAKES = {"20250329_235000Z": (1500, 300), "20250330_095930Z": (200, 700), "20250312_120000Z": (100, 1100)}
SURVEY = """
compute: {backend: cpu, batch_ms: 500}
streams:
  meter: {metrics: [LZeq, LZE, LZFmax, LZFmin, LZF90], align: clock}
  quarter: {type: level, interval_ms: 900000, align: clock}
  spectrum: {fft_size: 256, hop: 400, dtype: float16}
  loud: {type: events, from: spectrum, above: -15, hold_ms: 500, clip: {before_s: 1, after_s: 1}}
  plain: {type: events, from: spectrum, above: -15, hold_ms: 500}
store: {streams: [meter, quarter, spectrum, loud, plain]}
"""


def take(seconds, hz):
    """Channel 1 has a tone at -40 dBFS. Each 100 s from 50 s on, a burst of 1500 Hz is a second or two long."""
    times = np.arange(seconds * RATE_HZ) / RATE_HZ
    audio = np.random.default_rng(seconds).normal(0, 1e-3, (len(times), 2)) * (1 + times[:, None] % 7)
    audio[:, 1] += 0.01 * np.sin(2 * np.pi * hz * times)
    for number, start in enumerate(range(50, seconds, 100)):
        burst = slice(start * RATE_HZ, (start + 1 + number % 2) * RATE_HZ)
        audio[burst, number % 2] += 10 ** ((number / 2 - 12) / 20) * np.sin(2 * np.pi * 1500 * times[burst])
    return audio


def fill(spectrad, takes=TAKES, config=SURVEY):
    names = [spectrad.recording(take(*shape), RATE_HZ, f"{name}.wav") for name, shape in takes.items()]
    spectrad("analyze", *names, "--store", "store", "--config", spectrad.config(config))


def ask(monitor, what, period=None, status=200, **query):
    response = monitor.get(f"/api/store/{what}", **dict(zip(["from", "to"], period or [])), **query)
    assert response.status == status, response.body
    return response.body


def columns_of(body):
    """The header, and the values of each column."""
    line, payload = body.split(b"\n", 1)
    header = json.loads(line)
    return header, np.frombuffer(payload, "<f4").reshape(-1, header["width"])
