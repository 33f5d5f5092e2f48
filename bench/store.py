"""Times the store: a year of one-second levels through the daemon, a day of it out again, the monitor's history
of a month, and a folder of files."""

from __future__ import annotations

import argparse
import os
import re
import resource
import sqlite3
import subprocess
import tempfile
import time
import wave
from contextlib import closing
from datetime import date, timedelta
from http.client import HTTPConnection
from pathlib import Path

from processor_time import seconds_so_far, seconds_to_run

DAY_S = 86400
CONFIGS = {
    "a meter": "meter: {metrics: [LAeq, LAFmax, LAF90]}",
    "third-octaves": "bands: {}",
    "events on a spectrum": "spectrum: {publish: false}, calls: {type: events, from: spectrum, above_background: 30}",
    "a level": "level: {}",
}


def written_rows(store: Path) -> int:
    try:
        with closing(sqlite3.connect(f"file:{store}/spectrad.db?mode=ro", uri=True)) as database:
            return int(database.execute("SELECT last_row FROM store").fetchone()[0])
    except sqlite3.OperationalError:
        return 0


def writer_seconds(pid: int) -> float:
    """The processor time of the store's thread."""
    for task in Path(f"/proc/{pid}/task").iterdir():
        if (task / "comm").read_text() == "store\n":
            return seconds_so_far(task)
    return 0


def fill(program: Path, folder: Path, days: int) -> None:
    """The input has two samples a second and no pace, so that the store is the work."""
    (folder / "year.yaml").write_text(
        f"input: {{signal: noise, rate_hz: 2, channels: 1, pace: false, duration_s: {days * DAY_S}}}\n"
        "compute: {backend: cpu, batch_ms: 10000}\nstreams: {levels: {type: meter, metrics: [LZeq]}}\n"
        f"store: {{path: year, streams: [levels], max_mb: 10000}}\npublish: {{bind: 'ipc://{folder}/socket'}}"
    )
    print("days stored   resident MB   microseconds a row")
    with subprocess.Popen([program, "run", folder / "year.yaml"], stderr=subprocess.DEVNULL) as daemon:
        rows_before, seconds_before = 0, 0.0
        for share in [0.1, 0.3, 0.5, 0.7, 0.9]:
            while (rows := written_rows(folder / "year")) < share * days * DAY_S and daemon.poll() is None:
                time.sleep(0.2)
            seconds = writer_seconds(daemon.pid)
            resident_mb = int(Path(f"/proc/{daemon.pid}/statm").read_text().split()[1]) * resource.getpagesize() / 2**20
            each_us = 1e6 * (seconds - seconds_before) / (rows - rows_before)
            print(f"{rows / DAY_S:11.0f} {resident_mb:13.1f} {each_us:20.2f}", flush=True)
            rows_before, seconds_before = rows, seconds
    size_mb = (folder / "year" / "spectrad.db").stat().st_size / 2**20
    print(f"{written_rows(folder / 'year')} rows in {size_mb:.0f} MB")


def export_a_day(program: Path, folder: Path, days: int) -> None:
    first, end = (str(date.today() + timedelta(days // 2 + day)) for day in range(2))
    began = time.monotonic()
    text = subprocess.check_output([program, "export", folder / "year", "--from", first, "--to", end])
    seconds = time.monotonic() - began
    print(f"one day's {len(text.splitlines()) - 1} rows as CSV: {seconds:.2f} s")


def fill_a_month(program: Path, folder: Path) -> None:
    """Noise at 32 samples a second gives a spectrum every 32 s, and an event about every 10 s."""
    (folder / "month.yaml").write_text(
        f"input: {{signal: noise, rate_hz: 32, channels: 2, pace: false, duration_s: {32 * DAY_S}}}\n"
        "compute: {backend: cpu, batch_ms: 10000}\nstreams: {spectrum: {fft_size: 1024, hop: 1024},\n"
        "  level: {interval_ms: 5000}, events: {from: level, above: -100, max_s: 10}}\n"
        f"store: {{path: month, streams: [spectrum, events]}}\npublish: {{bind: 'ipc://{folder}/socket'}}"
    )
    subprocess.run([program, "run", folder / "month.yaml"], stderr=subprocess.DEVNULL, check=True)


def time_history(program: Path, store: Path, stream: str, route: str) -> None:
    command = [str(program), "monitor", f"ipc://{store}/socket", "--listen", "127.0.0.1:0", "--store", str(store)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as monitor:
        (port,) = re.findall(r":(\d+)/$", monitor.stderr.readline() if monitor.stderr else "")
        connection = HTTPConnection("127.0.0.1", int(port))
        first = date.today() + timedelta(1)
        times = []
        for end in [f"{first}T01:00Z", f"{first + timedelta(1)}T00:00Z", f"{first + timedelta(31)}T00:00Z"]:
            began = time.monotonic()
            connection.request("GET", f"/api/store/{route}?stream={stream}&from={first}T00:00Z&to={end}")
            response = connection.getresponse()
            assert response.read() and response.status == 200
            times.append(f"{time.monotonic() - began:.3f}")
        print(f"the history of {stream}, in seconds for an hour, a day and a month: {', '.join(times)}")
        monitor.terminate()


def write_noise(path: Path, seconds: int) -> None:
    path.parent.mkdir(exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 48000, 0, "NONE", ""))
        for _ in range(seconds):
            samples = bytearray(os.urandom(96000))
            samples[1::2] = bytes(48000)
            file.writeframes(samples)


def compare_folders(program: Path, folder: Path) -> None:
    write_noise(folder / "one" / "20250101_000000.wav", 2000)
    for index in range(500):
        write_noise(folder / "many" / f"20250101_{index // 60:02}{index % 60:02}00.wav", 4)
    print("processor seconds, the least of 3   one file   500 files   ratio")
    for name, streams in CONFIGS.items():
        config = folder / "config.yaml"
        config.write_text(f"compute: {{backend: cpu}}\nstreams: {{{streams}}}")
        times: dict[str, list[float]] = {"one": [], "many": []}
        for files in [*times] * 3:
            store = tempfile.mkdtemp(dir=folder)
            seconds = seconds_to_run(program, "analyze", folder / files, "--store", store, "--config", config)
            times[files].append(seconds)
        one, many = min(times["one"]), min(times["many"])
        print(f"{name:33} {one:10.2f} {many:11.2f} {many / one:7.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--days", type=int, default=365, help="of levels; 0 times only the folder of files")
    options = parser.parse_args()
    options.program = options.program.resolve()
    with tempfile.TemporaryDirectory() as folder:
        if options.days > 0:
            fill(options.program, Path(folder), options.days)
            export_a_day(options.program, Path(folder), options.days)
            time_history(options.program, Path(folder) / "year", "levels", "frames")
            fill_a_month(options.program, Path(folder))
            time_history(options.program, Path(folder) / "month", "spectrum", "frames")
            time_history(options.program, Path(folder) / "month", "events", "events")
        compare_folders(options.program, Path(folder))


if __name__ == "__main__":
    main()
