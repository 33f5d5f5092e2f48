"""What the daemon tells systemd and the log, its scheduling, and the reloads that need no witness."""

import os
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from service_rig import demo_config, device_config
from store_rig import status_where

pytest_plugins = ["service_rig"]


def test_systemd_is_told_each_step(spectrad, endpoint, card, noise, systemd):
    set_fault = card(noise, 16000)
    set_fault("busy")
    daemon = spectrad.daemon(device_config(endpoint))
    assert systemd.hear("STATUS=").startswith("STATUS=Waiting for the device: cannot open rig: Device or resource busy")
    assert systemd.hear("READY=1")
    set_fault("none")
    assert systemd.hear("STATUS=Running: 3 channels of s16_le at 16000 Hz on ").endswith("; nothing lost")
    set_fault("overrun")
    assert systemd.hear("STATUS=Running").endswith(" s lost")

    daemon.reload(device_config(endpoint, "mistake: 1"), "reload rejected")
    assert "\nMONOTONIC_USEC=" in systemd.hear("RELOADING=1")
    assert "reload rejected" in systemd.hear("STATUS=")
    assert systemd.hear("READY=1")
    daemon.process.terminate()
    assert systemd.hear("STOPPING=1")
    assert daemon.process.wait(60) == 0


def test_the_watchdog_is_fed_while_waiting_or_working_and_not_while_hung(spectrad, endpoint, card, noise, systemd):
    set_fault = card(noise, 16000)
    set_fault("unplug")
    spectrad.daemon(device_config(endpoint))
    for fault, status in [("unplug", "Waiting"), ("none", "Running"), ("stall", "Waiting"), ("none", "Running")]:
        set_fault(fault)
        assert systemd.hear(f"STATUS={status}")
        assert all(systemd.hear("WATCHDOG=1") for _ in range(5))
    set_fault("hang")
    assert any(systemd.hear("WATCHDOG=1", timeout_s=1) is None for _ in range(20))


def test_lines_carry_priorities_only_into_the_journal(spectrad, endpoint, card, noise):
    card(noise, 16000)("unplug")

    def lines(is_journal):
        log = spectrad.directory / "daemon.log"
        log.touch()
        stream = f"{log.stat().st_dev}:{log.stat().st_ino + (0 if is_journal else 1)}"
        daemon = spectrad.daemon(device_config(endpoint), env={**os.environ, "JOURNAL_STREAM": stream})
        daemon.reload(device_config(endpoint, "mistake: 1"), "reload rejected")
        daemon.stop()
        return daemon.log.splitlines()

    assert [line[:3] for line in lines(True)] == ["<6>", "<6>", "<4>", "<3>", "<3>"]
    assert not any(line.startswith("<") for line in lines(False))


def test_a_channel_that_falls_silent_shows_in_the_status_and_the_log(spectrad, endpoint, subscribe, card, noise):
    noise[8000:, 1] = 0
    noise[:, 2] = np.arange(len(noise)) % 4000 == 0  # One bit, four times a second, is not silence.
    card(noise, 16000)
    daemon = spectrad.daemon(device_config(endpoint))
    receive = subscribe(b"_status\n")
    status_where(receive, lambda status: status["input"]["silent_channels"] == [1])
    status_where(receive, lambda status: status["input"]["silent_channels"] == [])
    daemon.await_log("no channel is silent")
    assert "digitally silent channels: 1;" in daemon.log


def threads(daemon):
    tasks = Path(f"/proc/{daemon.process.pid}/task").iterdir()
    return {(task / "comm").read_text().strip(): int(task.name) for task in tasks}


def test_only_capture_is_real_time_where_that_is_allowed(spectrad, endpoint, subscribe, card, noise):
    probe = "import os; os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(7))"
    if subprocess.run([sys.executable, "-c", probe], capture_output=True).returncode != 0:
        pytest.skip("this user may not have real-time priority")
    card(noise, 16000)
    daemon = spectrad.daemon(device_config(endpoint, "scheduling: {priority: 7}"))
    subscribe(b"spectrum\n")()
    priorities = {name: os.sched_getparam(thread).sched_priority for name, thread in threads(daemon).items()}
    assert priorities.pop("capture") == 7 and set(priorities.values()) == {0}
    assert "normal priority" not in daemon.log


def test_refused_priority_is_one_warning(spectrad, endpoint, subscribe, card, noise):
    set_fault = card(noise, 16000)
    without_privilege = ["setpriv", "--bounding-set=-sys_nice"] if os.geteuid() == 0 else []
    if subprocess.run([*without_privilege, "true"]).returncode != 0:
        pytest.skip("root cannot give up its privilege here")
    daemon = spectrad.daemon(
        device_config(endpoint),
        launcher=without_privilege,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_RTPRIO, (0, 0)),
    )
    receive = subscribe(b"_status\n")
    set_fault("unplug")
    status_where(receive, lambda status: status["state"] == "waiting_for_device")
    set_fault("none")
    status_where(receive, lambda status: status["state"] == "running")
    assert daemon.log.count("capturing at normal priority") == 1


@pytest.mark.parametrize("absent", [[], [1023]])
def test_it_keeps_to_the_processors_given_and_warns_of_absent_ones(spectrad, endpoint, subscribe, absent):
    cpu = max(os.sched_getaffinity(0))
    daemon = spectrad.daemon(demo_config(endpoint, f"scheduling: {{cpus: {[cpu, *absent]}}}"))
    subscribe(b"spectrum\n")()
    for name in ["capture", "compute", "log", "signals", "spectrad"]:
        assert os.sched_getaffinity(threads(daemon)[name]) == {cpu}
    assert ("cannot run on all of processors" in daemon.log) == bool(absent)


@pytest.mark.parametrize(
    "change, key",
    [
        ("node: other", "node"),
        ("compute: {batch_ms: 20}", "compute.batch_ms"),
        ("compute: {backend: cpu}", "compute.backend"),
        ("compute: {kernels: fused}", "compute.kernels"),
        ("scheduling: {priority: 1}", "scheduling.priority"),
        ("", "publish.bind"),
    ],
)
def test_what_needs_a_restart_says_so_and_nothing_applies(spectrad, endpoint, subscribe, change, key):
    daemon = spectrad.daemon(demo_config(endpoint))
    address = endpoint + ("" if change else "-2")
    daemon.reload(demo_config(address, f"streams: {{audio: }}\n{change}"), "rejected")
    assert f": {key}: changing this needs a restart" in daemon.log
    assert list(subscribe(b"_status\n")()[1]["streams"]) == ["spectrum"]


def test_old_and_new_streams_together_must_fit_the_memory_limit(spectrad, endpoint):
    def config(hop):
        streams = f"streams: {{spectrum: {{fft_size: 262144, hop: {hop}}}}}"
        return demo_config(endpoint, f"compute: {{max_memory_mb: 26}}\n{streams}")

    daemon = spectrad.daemon(config(48000))
    daemon.reload(config(48000))
    spectrad("check", spectrad.config(config(96000)))
    daemon.reload(config(96000), "reload rejected")
    assert "the old and the new streams together need" in daemon.log


def test_a_reload_keeps_gathered_frames_and_follows_an_endpoints_list(spectrad, endpoint, subscribe):
    def config(streams, listed):
        return (
            f"input: {{signal: demo}}\nstreams: {{spectrum: {{message_ms: 320}}, {streams}}}\n"
            f"publish: {{bind: [{{address: '{endpoint}', streams: [{listed}]}}]}}"
        )

    daemon = spectrad.daemon(config("", "spectrum"))
    spectra, audio = subscribe(b"spectrum\n"), subscribe(b"audio\n")
    headers = [spectra()[1]]
    daemon.reload(config("audio: ", "spectrum, audio"))
    assert audio()[1]["seq"] == 0
    headers += [spectra()[1] for _ in range(3)]
    assert [header["shape"][0] for header in headers] == [60] * 4
    assert np.diff([header["first_sample"] for header in headers]).tolist() == [60 * 256] * 3


def test_another_rate_counts_on_from_the_start_of_the_run(spectrad, endpoint, subscribe):
    def config(rate_hz):
        return f"input: {{signal: sine, rate_hz: {rate_hz}}}\nstreams: {{audio: }}\npublish: {{bind: '{endpoint}'}}"

    daemon = spectrad.daemon(config(48000))
    receive = subscribe(b"audio\n")
    before = receive()[1]
    daemon.reload(config(16000))
    while (after := receive()[1])["rate_hz"] == 48000:
        before = after
    assert (after["revision"], after["seq"], after["run"]) == (1, before["seq"] + 1, before["run"])
    assert after["first_sample"] == (before["first_sample"] + before["shape"][0]) // 3 + after["lost_samples"]
    # Both count from one moment, within a sample or two of rounding.
    starts_s = [header["mono_ns"] / 1e9 - header["first_sample"] / header["rate_hz"] for header in (before, after)]
    assert starts_s[1] == pytest.approx(starts_s[0], abs=2 / 16000)


def test_a_device_that_returns_as_another_is_followed_if_the_config_allows(spectrad, endpoint, subscribe, card, noise):
    set_fault = card(noise, 16000)
    config = device_config(endpoint, "streams: {spectrum: , second: {type: audio, channels: [1]}}")
    daemon = spectrad.daemon(config.replace("rig", "rig, rate_hz: 16000"))
    receive = subscribe(b"_status\n")
    status_where(receive, lambda status: status["counters"]["samples"] > 0)
    set_fault("unplug")
    status_where(receive, lambda status: status["state"] == "waiting_for_device")

    card(noise, 8000)
    status_where(receive, lambda status: "cannot capture 16000 Hz" in status["trouble"])
    daemon.reload(config.replace("rig", "rig, rate_hz: 1600"), "reload rejected")
    card(noise[:, :1], 16000)
    status_where(receive, lambda status: "has no channel 1" in status["trouble"])
    card(noise[:, :2], 16000)
    status = status_where(receive, lambda status: status["state"] == "running")
    assert (status["input"]["channels"], status["streams"]["spectrum"]["revision"]) == (2, 1)
    assert daemon.process.poll() is None
