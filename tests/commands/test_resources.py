"""What a command says and leaves behind when it is refused memory or disk, or gets a signal."""

import fcntl
import os
import re
import resource
import signal
import time

import numpy as np
import pytest
import soundfile
from conftest import TIMEOUT_S

HOURS_OF_WORK = "streams: {spectrum: {fft_size: 65536, window_size: 16, hop: 1, max_hz: 1}}"
unsanitized = pytest.mark.skipif(bool(os.environ.get("SPECTRAD_SANITIZE")), reason="a sanitizer maps terabytes")


def contents(spectrad):
    return {path: path.read_bytes() for path in spectrad.directory.rglob("*") if path.is_file()}


def limited(kind, value):
    return lambda: resource.setrlimit(kind, (value, value))


@pytest.mark.parametrize(
    "command, limit",
    [("analyze take.wav --out .", 1000), ("fft take.wav --out spectrum.npy", 1000), ("keygen --out k", 0),
     ("keygen --out k", 100)],
)
def test_a_file_size_limit_is_explained_and_changes_nothing(spectrad, take, command, limit):
    (spectrad.directory / "spectrum.npy").write_text("earlier")
    before = contents(spectrad)
    error = spectrad(*command.split(), status=1, preexec_fn=limited(resource.RLIMIT_FSIZE, limit)).stderr
    assert re.search("cannot write .*: File too large; .*ulimit -f", error)
    assert contents(spectrad) == before


def test_a_daemon_outlives_a_log_that_has_reached_the_limit(spectrad, endpoint):
    config = spectrad.config(f"input: {{signal: sine, duration_s: 0.01}}\npublish: {{bind: '{endpoint}'}}")
    with open(spectrad.directory / "log", "w") as log:
        daemon = spectrad.start("run", config, stderr=log, preexec_fn=limited(resource.RLIMIT_FSIZE, 0))
    assert daemon.wait(TIMEOUT_S) == 0


def awaited_by(number, disposition):
    """For `preexec_fn`: the signal is there from the start, and is held until the program asks for it."""

    def send():
        signal.signal(number, disposition)
        signal.pthread_sigmask(signal.SIG_BLOCK, [number])
        os.kill(os.getpid(), number)

    return send


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGQUIT, signal.SIGXCPU])
def test_other_signals_leave_nothing_behind(spectrad, take, number):
    result = spectrad("analyze", take, "--out", "out", status=1, preexec_fn=awaited_by(number, signal.SIG_DFL))
    assert "interrupted" in result.stderr and not (spectrad.directory / "out").exists()


def test_under_nohup_a_hangup_changes_nothing(spectrad, take):
    assert "spectrum" in spectrad.analyze(take, preexec_fn=awaited_by(signal.SIGHUP, signal.SIG_IGN))[0]


def test_only_what_a_killed_run_left_is_cleared_away(spectrad, take):
    killed = spectrad.start("analyze", take, "--out", "out", "--config", spectrad.config(HOURS_OF_WORK))
    while not list(spectrad.directory.glob("out/.*.partial")):
        assert killed.poll() is None
        time.sleep(0.005)
    killed.kill()
    killed.wait()
    out = spectrad.directory / "out"
    # A user's own, a running process's, and one that is locked as by a run in another container.
    kept = [".notes.partial", f".a.npy.{os.getpid()}.partial", f".b.npy.{killed.pid}.partial"]
    for name in kept:
        (out / name).touch()
    with open(out / kept[-1]) as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        spectrad.analyze(take)
    assert {path.name for path in out.glob(".*")} == set(kept)


# A prime, for which FFTW itself needs the most.
LARGE = "streams: {spectrum: {fft_size: 4194301, hop: 4194301}}\n"


def small_daemon(spectrad, endpoint):
    """And its config."""
    config = f"input: {{signal: sine, channels: 1}}\npublish: {{bind: '{endpoint}'}}\ncompute: {{backend: cpu}}\n"
    return spectrad.daemon(config), config


@unsanitized
@pytest.mark.parametrize("room_mb, message", [(0, "cannot start a thread"), (200, "out of memory")])
def test_a_reload_without_memory_is_explained_and_survived(spectrad, endpoint, subscribe, room_mb, message):
    daemon, config = small_daemon(spectrad, endpoint)
    subscribe(b"spectrum\n")()
    usual = resource.prlimit(daemon.process.pid, resource.RLIMIT_AS)
    limit = (daemon.figure("VmSize") << 10) + (room_mb + 1 << 20)  # A thread's stack needs more than the 1 MB.
    resource.prlimit(daemon.process.pid, resource.RLIMIT_AS, (limit, usual[1]))
    daemon.reload(config + LARGE, "reload rejected")
    assert re.search(f"error: {message}.*ulimit -v", daemon.log) and "bad_alloc" not in daemon.log
    resource.prlimit(daemon.process.pid, resource.RLIMIT_AS, usual)
    daemon.reload(config)


@unsanitized
@pytest.mark.parametrize("command", ["run daemon.yaml", "analyze take.wav --out out --config daemon.yaml",
                                     "fft take.wav --backend cpu --out out/x.npy", "check filter.yaml"])
def test_a_command_without_memory_says_so_and_leaves_nothing(spectrad, endpoint, command):
    daemon, config = small_daemon(spectrad, endpoint)
    # What the program's own files take, and room to start.
    maps = re.findall(r"^(\w+)-(\w+) .* /", open(f"/proc/{daemon.process.pid}/maps").read(), re.M)
    limit = sum(int(end, 16) - int(start, 16) for start, end in maps) + (48 << 20)
    daemon.config.write_text(config + LARGE)
    spectrad.config(config + "streams: {filter: {responses: take.wav}}", "filter.yaml")
    with soundfile.SoundFile(spectrad.directory / "take.wav", "w", 48000, 1, "PCM_U8") as take:
        take.write(np.zeros(1 << 24, np.int16))  # 64 MB as floats.
    error = spectrad(*command.split(), status=1, preexec_fn=limited(resource.RLIMIT_AS, limit)).stderr
    assert re.search("error: out of memory.*ulimit -v", error) and not (spectrad.directory / "out").exists()
