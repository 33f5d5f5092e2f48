"""Subscribers that stall, crawl, storm or conflate, and the way through a proxy."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
import zmq

HUGE = "huge: {type: spectrum, fft_size: 4194304, window_size: 1024, hop: 9600}"  # 8 MB, five times a second.

PROXY = """
import sys, zmq
context = zmq.Context()
inward, outward = context.socket(zmq.XSUB), context.socket(zmq.XPUB)
outward.xpub_verbose = 1
inward.bind(sys.argv[1])
outward.bind(sys.argv[2])
zmq.proxy(inward, outward)
"""


def config(endpoint, streams, publish=""):
    return (
        f"input: {{signal: noise, channels: 1}}\nstreams: {{{streams}}}\npublish: {{bind: '{endpoint}', {publish}}}\n"
    )


def assert_unbroken(receive, count):
    numbers = [receive()[1]["seq"] for _ in range(count)]
    assert numbers == list(range(numbers[0], numbers[0] + count))


def stopped_subscriber(spectrad, endpoint):
    tap = spectrad.start("tap", endpoint, stdout=subprocess.PIPE)
    tap.stdout.readline()
    tap.send_signal(signal.SIGSTOP)
    return tap


def assert_growth_within_queue(spectrad, daemon, before_kb):
    if os.environ.get("SPECTRAD_SANITIZE"):
        pytest.skip("a sanitizer holds on to freed memory")
    queue_mb = float(re.search(r"holds ([\d.]+) MB at most", spectrad("check", daemon.config).stdout)[1])
    growth_mb = (daemon.figure("VmHWM") - before_kb) / 1024
    # Beside the queue there are the message on its way to the healthy subscriber, and the one being made.
    assert queue_mb / 3 < growth_mb < queue_mb + 2 * 8


def test_a_stopped_subscriber_holds_no_more_than_check_says_and_costs_the_others_nothing(spectrad, endpoint, subscribe):
    daemon = spectrad.daemon(config(endpoint, HUGE, "status_interval_s: 3600"))
    receive = subscribe(b"huge\n")
    assert_unbroken(receive, 4)
    before_kb = daemon.figure("VmHWM")
    stopped_subscriber(spectrad, endpoint)
    assert_unbroken(receive, 40)  # Over twice what the queue holds.
    assert_growth_within_queue(spectrad, daemon, before_kb)
    daemon.stop()


def test_the_limit_still_holds_when_a_reload_makes_messages_huge(spectrad, endpoint, subscribe):
    daemon = spectrad.daemon(config(endpoint, "spectrum: {hop: 48000}"))
    receive = subscribe(b"huge\n")
    tap = spectrad.start("tap", endpoint, stdout=subprocess.DEVNULL)
    subscribe(b"_status\n")()
    daemon.reload(config(endpoint, HUGE))
    assert_unbroken(receive, 4)
    before_kb = daemon.figure("VmHWM")
    tap.send_signal(signal.SIGSTOP)
    for _ in range(40):
        receive()
    assert daemon.log.count("reopening") == 1
    assert_growth_within_queue(spectrad, daemon, before_kb)


def test_a_slow_subscriber_sees_what_it_missed(spectrad, endpoint, subscribe):
    spectrad.daemon(config(endpoint, "spectrum: {fft_size: 16384, hop: 480}", "queue_mb: 0"))
    slow = subscribe(b"spectrum\n", rcvhwm=1)
    first = slow()[1]["seq"]
    assert_unbroken(subscribe(b"spectrum\n"), 100)
    headers = [slow()[1] for _ in range(60)]
    assert headers[-1]["seq"] > first + 60


@pytest.mark.parametrize("transport", ["ipc", "tcp"])
def test_a_storm_of_subscribers_costs_the_others_nothing(spectrad, endpoint, tcp, context, subscribe, transport):
    address = endpoint if transport == "ipc" else tcp()
    daemon = spectrad.daemon(config(address, "spectrum: ", "status_interval_s: 3600"))
    receive = subscribe(b"", address=address)
    receive()
    descriptors = len(os.listdir(f"/proc/{daemon.process.pid}/fd"))

    def storm():
        for wave in range(25):
            visitors = [context.socket(zmq.SUB) for _ in range(20)]
            for index, visitor in enumerate(visitors):
                visitor.subscribe(b"" if index % 2 else f"_status\n{{{wave}".encode())
                visitor.connect(address)
            visitors[-1].poll(wave % 5 * 10)
            for visitor in visitors:
                visitor.close(linger=0)

    started = time.monotonic()
    thread = threading.Thread(target=storm)
    thread.start()
    headers = []
    while thread.is_alive() or len(headers) < 100:
        headers.append(receive()[1])
    numbers = [header["seq"] for header in headers if "shape" in header]
    assert numbers == list(range(numbers[0], numbers[-1] + 1))
    assert len(headers) - len(numbers) <= 2 + 10 * (time.monotonic() - started), "each visitor brought a _status"
    for _ in range(3000):
        if len(os.listdir(f"/proc/{daemon.process.pid}/fd")) <= descriptors:
            return
        receive()
    pytest.fail("descriptors were left open")


def test_a_conflating_subscriber_gets_whole_and_recent_messages(spectrad, endpoint, subscribe):
    spectrad.daemon(config(endpoint, "spectrum: , audio: "))
    newest = subscribe(b"spectrum\n", conflate=1)
    every = subscribe(b"spectrum\n")
    newest()
    for _ in range(3):
        passed = [every()[1]["seq"] for _ in range(100)]
        name, header, payload = newest()
        assert name == "spectrum" and header["seq"] > passed[50]
        assert np.frombuffer(payload, header["dtype"]).reshape(header["shape"]).shape[1:] == (1, 513)


def test_dialling_out_survives_the_proxys_restart_and_keeps_audio_back(spectrad, tcp, subscribe):
    inward, outward = tcp(), tcp()
    streams = "spectrum: {message_ms: 200}, audio: "
    spectrad.daemon(f"input: {{signal: demo}}\nstreams: {{{streams}}}\npublish: {{bind: [], connect: '{inward}'}}")
    runs = set()
    for _ in range(2):
        started_ns = time.monotonic_ns()
        proxy = subprocess.Popen([sys.executable, "-c", PROXY, inward, outward])
        spectrad.children.append(proxy)
        receive = subscribe(b"", address=outward)
        messages = [receive() for _ in range(6)]
        assert {name for name, _, _ in messages} == {"_status", "spectrum"}
        spectra = [header for name, header, _ in messages if name == "spectrum"]
        assert [header["shape"][0] for header in spectra] == [38] * len(spectra)
        # Nothing was kept through the outage: all ends after the proxy's start, but for the half second of slots.
        assert spectra[0]["mono_ns"] > started_ns - 0.75e9
        runs |= {header["run"] for header in spectra}
        proxy.kill()
        proxy.wait()
        time.sleep(1.5)
    assert len(runs) == 1


def test_an_uplink_carries_only_what_it_lists_and_no_status_of_local_visitors(spectrad, endpoint, context, subscribe):
    uplink = context.socket(zmq.SUB)
    uplink.rcvtimeo = 60000
    uplink.subscribe(b"")
    address = f"tcp://127.0.0.1:{uplink.bind_to_random_port('tcp://127.0.0.1')}"
    streams = "spectrum: , slow: {type: spectrum, average: 10, message_ms: 160}, audio: "
    publish = f"status_interval_s: 3600, connect: [{{address: '{address}', streams: [slow]}}]"
    spectrad.daemon(config(endpoint, streams, publish))
    while not uplink.recv().startswith(b"slow\n"):
        pass
    for _ in range(3):
        subscribe(b"")()
    for _ in range(5):
        name, header, _ = uplink.recv().split(b"\n", 2)
        assert (name, json.loads(header)["shape"][0]) == (b"slow", 3)


def test_a_second_daemon_cannot_take_a_live_path_but_takes_a_dead_ones(spectrad, endpoint, subscribe):
    first = spectrad.daemon(config(endpoint, "spectrum: "))
    run = subscribe(b"spectrum\n")()[1]["run"]
    assert "another spectrad is publishing there" in spectrad("run", first.config, status=1).stderr
    assert subscribe(b"spectrum\n")()[1]["run"] == run
    first.kill()
    spectrad.daemon(config(endpoint, "spectrum: "), "second")
    assert subscribe(b"spectrum\n")()[1]["run"] != run


@pytest.mark.parametrize("name", ["notes", "@notes"])
def test_no_file_is_unlinked_for_a_socket(spectrad, name):
    path = spectrad.config("precious", name)
    assert "that is a file" in spectrad("run", "--set", f"publish.bind=ipc://{name}", status=2).stderr
    assert path.read_text() == "precious"


def test_sigterm_cuts_short_the_wait_for_a_stalled_subscriber(spectrad, endpoint, subscribe):
    daemon = spectrad.daemon(
        "input: {signal: noise, pace: false, duration_s: 20, wait_for_subscriber: true}\n"
        f"streams: {{audio: }}\npublish: {{bind: '{endpoint}'}}"
    )
    status = subscribe(b"_status\n")
    status()
    stalled = subscribe(b"audio\n", rcvhwm=1)
    while status()[1]["state"] != "stopped":
        pass
    daemon.stop()
    assert stalled()
