"""A board that is not ours: its card is locked or off its rate, its GPU is late, and it runs several daemons."""

import os
import resource
import socket
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD
from service_rig import demo_config, device_config
from store_rig import status_where

pytest_plugins = ["service_rig"]


def test_a_card_that_is_locked_to_another_rate_is_waited_for(spectrad, endpoint, subscribe, card, noise):
    card(noise, 44100)
    spectrad.daemon(device_config(endpoint).replace("rig", "rig, rate_hz: 16000"))
    receive = subscribe(b"_status\n")
    assert "cannot capture 16000 Hz; another program" in receive()[1]["trouble"]
    card(noise, 16000)
    assert status_where(receive, lambda status: status["state"] == "running")["streams"]["spectrum"]["revision"] == 0


def test_only_a_service_waits_for_good(spectrad, endpoint, subscribe, card, noise, systemd):
    card(noise, 16000)
    service = spectrad.daemon(device_config(endpoint).replace("rig", "rig, rate_hz: 48000"))
    by_hand = {name: value for name, value in os.environ.items() if name != "NOTIFY_SOCKET"}
    config = spectrad.config(device_config(endpoint + "-2").replace("rig", "rig, rate_hz: 48000"))
    systemd.socket.close()  # Or it would fill up.
    assert "offers format: s16_le; rate_hz: 16000; channels: 3" in spectrad("run", config, status=2, env=by_hand).stderr
    config = spectrad.config(device_config(endpoint + "-2").replace("rig", "rig, channels: 8"))
    assert "Waiting" not in spectrad("run", config, status=2, env=by_hand).stderr

    card(noise, 48000)
    status_where(subscribe(b"_status\n"), lambda status: status["state"] == "running")
    assert service.process.poll() is None


def test_a_rate_that_is_off_is_told(spectrad, endpoint, subscribe, card, noise):
    set_fault = card(noise, 16000)
    set_fault("unplug")
    with open(spectrad.directory / "state", "r+b") as state:
        state.seek(16)  # RigState::drift_ppm.
        state.write(np.int64(-1000).tobytes())
    daemon = spectrad.daemon(device_config(endpoint))
    set_fault("none")
    (warning,) = status_where(subscribe(b"_status\n"), lambda status: status["warnings"])["warnings"]
    assert warning["kind"] == "rate" and "ppm low" in warning["message"]
    # The clock takes a second or so of the eight to learn the rate.
    assert int(warning["message"].split()[4]) == pytest.approx(1000, abs=100)
    daemon.await_log(warning["message"])


def test_a_converted_card_counts_the_same_clipping(spectrad, endpoint, subscribe, card):
    card(np.tile([[32767, 32766]], (60 * 16000, 1)), 16000)  # Mapped, the card has a seam where it loops.
    with open(spectrad.directory / "alsa.conf", "a") as config:
        config.write('pcm.rig.access "0"\npcm.wide { type plug slave.pcm rig }\n')
    spectrad.daemon(device_config(endpoint).replace("rig", "wide"))
    status = status_where(subscribe(b"_status\n"), lambda status: status["counters"]["samples"] > 0)
    assert status["input"]["format"] == "s32_le"
    assert status["counters"]["clipped"] == status["counters"]["samples"]


@pytest.mark.parametrize("is_wanted", [True, False])
def test_memory_is_locked_through_a_reload(spectrad, endpoint, subscribe, card, noise, is_wanted):
    if os.environ.get("SPECTRAD_SANITIZE"):
        pytest.skip("a sanitizer ignores mlockall")
    if os.geteuid() != 0 and resource.getrlimit(resource.RLIMIT_MEMLOCK)[0] != resource.RLIM_INFINITY:
        pytest.skip("this user may not lock memory")
    card(noise, 16000)
    more = f"scheduling: {{lock_memory: {is_wanted}}}\n"
    daemon = spectrad.daemon(device_config(endpoint, more))
    subscribe(b"spectrum\n")()
    assert (daemon.figure("VmLck") > 0) == is_wanted
    daemon.reload(device_config(endpoint, more + "streams: {audio: }"))
    assert (daemon.figure("VmLck") > 0) == is_wanted


def test_an_instance_has_its_own_node_and_socket_unless_it_names_them(spectrad):
    def resolved(text, name="roof"):
        return spectrad("check", spectrad.config(f"input: {{signal: demo}}\n{text}"), "--instance", name).stdout

    for text in ["", "publish:", "publish: {bind: }", "publish: {queue_mb: 8}"]:
        assert f"node: {socket.gethostname()}-roof\n" in resolved(text)
        assert "ipc:///run/spectrad/roof.sock" in resolved(text) and "5555" not in resolved(text)
    named = resolved("node: attic\npublish: {bind: 'tcp://127.0.0.1:5556'}")
    assert "node: attic\n" in named and "roof" not in named
    config = spectrad.config("input: {signal: demo}")
    for name in ["../roof", "a b", "", "x" * 65]:
        assert "--instance" in spectrad("check", config, "--instance", name, status=2).stderr


def test_a_socket_that_root_left_behind_does_not_keep_the_service_down(spectrad, endpoint, subscribe):
    if os.geteuid() != 0:
        pytest.skip("only root can be two users")
    spectrad.daemon(demo_config(endpoint), preexec_fn=lambda: os.umask(0o022)).kill()
    os.chown(spectrad.directory, 65534, 65534)
    # As the service's user, but for being able to read the build wherever that is.
    launcher = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "--inh-caps=+dac_read_search",
                "--ambient-caps=+dac_read_search"]
    spectrad.daemon(demo_config(endpoint), "service", launcher=launcher)
    assert subscribe(b"_status\n")()[1]["state"] == "running"


@pytest.fixture
def jetson(spectrad, monkeypatch):
    """A launcher under which the machine has a Jetson's device tree, and no GPU."""
    script = ("mount -t tmpfs none /sys/firmware && mkdir -p /sys/firmware/devicetree/base && "
              r"printf 'nvidia,quill\0nvidia,tegra186\0' >/sys/firmware/devicetree/base/compatible && "
              'exec "$@"')
    launcher = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"]
    if subprocess.run([*launcher, "true"], capture_output=True).returncode != 0:
        pytest.skip("this user may not make a mount namespace")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    return launcher


@pytest.fixture
def late_gpu(spectrad, monkeypatch):
    """The file that, while it exists, makes CUDA find no driver (tests/rigs/cuda_fault.cpp)."""
    if b"libcudart" not in subprocess.check_output(["ldd", spectrad.path]):
        pytest.skip("this build has no CUDA")
    monkeypatch.setenv("LD_PRELOAD", str(BUILD / "tests" / "libcuda_fault.so"))
    monkeypatch.setenv("SPECTRAD_CUDA_ABSENT", str(spectrad.directory / "absent"))
    (spectrad.directory / "absent").touch()
    return spectrad.directory / "absent"


def test_a_jetson_that_falls_back_to_the_cpu_says_so_for_as_long_as_it_does(spectrad, endpoint, subscribe, jetson):
    daemon = spectrad.daemon(demo_config(endpoint, "compute: {gpu_wait_s: 0.2}"), launcher=jetson)
    status = subscribe(b"_status\n")()[1]
    assert status["backend"] == "cpu" and [each["kind"] for each in status["warnings"]] == ["backend"]
    assert "warning: computing on the CPU, and NOT on this Jetson's GPU" in daemon.log

    chosen = spectrad.daemon(demo_config(endpoint + "-2", "compute: {backend: cpu}"), "chosen", launcher=jetson)
    assert subscribe(b"_status\n", address=endpoint + "-2")()[1]["warnings"] == [] and "GPU" not in chosen.log


@pytest.mark.parametrize("is_stopped", [False, True])
def test_a_jetson_waits_until_its_gpu_comes_or_it_is_stopped(spectrad, endpoint, jetson, late_gpu, is_stopped):
    config = spectrad.config(demo_config(endpoint, "compute: {gpu_wait_s: 3600}"))
    daemon = spectrad.start("run", config, launcher=jetson, stderr=subprocess.PIPE, text=True)
    assert "the GPU is not ready; waiting up to 3600 s" in daemon.stderr.readline()
    assert not Path(endpoint[len("ipc://"):]).exists()
    if is_stopped:
        daemon.terminate()
        assert daemon.wait(60) == 0
    else:
        late_gpu.unlink()
        assert any("back end:" in line for line in daemon.stderr)
