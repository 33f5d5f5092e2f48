"""Socket files that vanish or are replaced, what is fatal at start, and floods of connections."""

import fcntl
import os
import re
import resource
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
import spectrad as package
import zmq.auth
from conftest import TIMEOUT_S
from endpoint_rig import Witness, cpu_seconds
from monitor_rig import Monitor, eventually


def config(*bind, more="", source="signal: noise, channels: 1"):
    return f"input: {{{source}}}\nstreams: {{steady: {{type: spectrum}}, {more}}}\npublish:\n  bind: {list(bind)}\n"


def limited(soft, hard=None):
    """For `preexec_fn`."""
    return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard or soft))


def need_descriptors(count):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard < count:
        pytest.skip(f"this needs {count} open files, and the limit is {hard}")
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, count), hard))


def connect(stack, address, count):
    """So many connections that say nothing, for as long as the stack lasts."""
    need_descriptors(2 * count)
    scheme, rest = address.split("://")
    target = rest if scheme == "ipc" else ("127.0.0.1", int(rest.split(":")[1]))
    for _ in range(count):
        stack.enter_context(socket.socket(socket.AF_UNIX if scheme == "ipc" else socket.AF_INET)).connect(target)


@pytest.fixture
def path(spectrad):
    (spectrad.directory / "folder").mkdir()
    return spectrad.directory / "folder" / "s"


def is_locked(path):
    with suppress(FileNotFoundError), open(f"{path}.lock") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def test_a_deleted_socket_lock_or_folder_is_made_again_and_its_subscribers_stay(spectrad, context, path):
    spectrad.daemon(config(f"ipc://{path}"))
    witness = Witness(context, f"ipc://{path}")
    path.unlink()
    deleted_ns = time.monotonic_ns()
    assert Witness(context, f"ipc://{path}").next_of("steady")["mono_ns"] - deleted_ns < 5e9

    os.unlink(f"{path}.lock")
    eventually(lambda: is_locked(path))

    path.parent.rename(spectrad.directory / "gone")
    eventually(lambda: "its folder does not exist" in str(witness.troubles()))
    path.parent.mkdir()
    Witness(context, f"ipc://{path}")
    eventually(lambda: witness.troubles() == [])
    assert is_locked(path)
    witness.next_of("steady")


def test_what_takes_a_sockets_place_is_left_alone_and_waited_out(spectrad, context, endpoint, path):
    spectrad.daemon(config(endpoint, f"ipc://{path}"))
    witness = Witness(context, endpoint)
    spectrad.config("precious", "notes").replace(path)
    eventually(lambda: "that is a file" in str(witness.troubles()))
    assert path.read_text() == "precious"

    with socket.socket(socket.AF_UNIX) as other:
        other.bind(f"{path}.new")  # It does not listen yet.
        inode = os.stat(f"{path}.new").st_ino
        os.replace(f"{path}.new", path)
        eventually(lambda: "another program's socket is there" in str(witness.troubles()))
        assert path.stat().st_ino == inode
    Witness(context, f"ipc://{path}")


def test_messages_may_outgrow_a_queue_whose_folder_has_gone(spectrad, context, endpoint, path):
    daemon = spectrad.daemon(config(endpoint, f"ipc://{path}"))
    witness = Witness(context, endpoint)
    tap = spectrad.start("tap", f"ipc://{path}", stdout=subprocess.PIPE)
    tap.stdout.readline()
    tap.send_signal(signal.SIGSTOP)
    shutil.rmtree(path.parent)
    huge = "huge: {type: spectrum, fft_size: 65536, window_size: 1024, hop: 480}"
    daemon.reload(config(endpoint, f"ipc://{path}", more=huge) + "  queue_mb: 0\n")
    daemon.await_log("messages have grown")
    path.parent.mkdir()
    Witness(context, f"ipc://{path}")
    witness.next_of("steady")


def test_an_address_that_waiting_cannot_mend_is_fatal_at_start(spectrad):
    def refusal(address):
        path = spectrad.config(config(address) + "  allow_insecure: true\n")
        return spectrad("run", path, status=1).stderr

    assert "no IP address or interface" in refusal("tcp://127.0.0.300:5555")
    assert "Not a directory" in refusal("ipc://config.yaml/socket")
    with socket.socket(socket.AF_UNIX) as other:
        other.bind(f"\0{spectrad.directory}")
        assert "stop the program that holds it" in refusal(f"ipc://@{spectrad.directory}")


@pytest.mark.parametrize("transport", ["ipc", "tcp"])
def test_a_flood_of_connections_leaves_the_daemon_what_it_needs(spectrad, context, endpoint, tcp, path, card, noise,
                                                                transport):
    flooded = endpoint if transport == "ipc" else tcp()
    set_fault = card(noise)
    text = config(flooded, f"ipc://{path}", source="device: rig, channels: 3")
    daemon = spectrad.daemon(text, preexec_fn=limited(1024))
    witness = Witness(context, flooded)
    with ExitStack() as stack:
        connect(stack, flooded, 1100)
        eventually(lambda: f"{flooded} is turning new subscribers away" in str(witness.troubles()))
        began_s, began_cpu_s = time.monotonic(), cpu_seconds(daemon.process)

        daemon.reload(text.replace("streams: {", "streams: {spectrum: {fft_size: 8192}, "))
        shutil.rmtree(path.parent)
        set_fault("unplug")
        eventually(lambda: "its folder does not exist" in str(witness.troubles()))
        eventually(lambda: witness.next_of("_status")["state"] == "waiting_for_device")
        connect(stack, flooded, 100)  # For whatever the card and the endpoint have given back.
        set_fault("none")
        path.parent.mkdir()
        eventually(path.exists)
        eventually(lambda: witness.next_of("_status")["state"] == "running")
        witness.next_of("steady")
        assert cpu_seconds(daemon.process) - began_cpu_s < 0.8 * (time.monotonic() - began_s), "it spins"
    Witness(context, flooded)
    eventually(lambda: witness.troubles() == [])


def test_those_who_keep_coming_back_are_turned_away_cheaply(spectrad, context, endpoint):
    daemon = spectrad.daemon(config(endpoint), preexec_fn=limited(1024))
    witness = Witness(context, endpoint)

    def cost_s(is_refused):
        began_s = cpu_seconds(daemon.process)
        for _ in range(2000):
            with socket.socket(socket.AF_UNIX) as visitor:
                visitor.connect(endpoint.split("://")[1])
                assert (visitor.recv(1) == b"") == is_refused
        return cpu_seconds(daemon.process) - began_s

    descriptors = len(os.listdir(f"/proc/{daemon.process.pid}/fd"))
    admitting_s = cost_s(is_refused=False)
    with ExitStack() as stack:
        eventually(lambda: len(os.listdir(f"/proc/{daemon.process.pid}/fd")) <= descriptors)
        connect(stack, endpoint, 1100)
        eventually(witness.troubles)
        assert cost_s(is_refused=True) < 2 * admitting_s + 0.1


@pytest.mark.skipif(bool(os.environ.get("SPECTRAD_SANITIZE")), reason="a sanitizer needs descriptors of its own")
def test_a_limit_that_is_lowered_below_what_is_open_is_survived(spectrad, context, endpoint):
    daemon = spectrad.daemon(config(endpoint))
    witness = Witness(context, endpoint)
    usual = resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (8, usual[1]))
    with ExitStack() as stack:
        connect(stack, endpoint, 5)
        eventually(lambda: "turning new subscribers away" in str(witness.troubles()))
    resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, usual)
    Witness(context, endpoint)


def many_endpoints(spectrad, count):
    zmq.auth.create_certificates(spectrad.directory, f"node{count}")
    addresses = [f"ipc://{spectrad.directory}/{index}" for index in range(3 * count)]
    radios = [{"address": address, "stream": "steady"} for address in addresses[2 * count:]]
    keys = f"{{key: node{count}.key_secret, clients: [node{count}.key], proxy_key: node{count}.key}}"
    proxies = addresses[count:2 * count]
    return config(*addresses[:count]) + f"  connect: {proxies}\n  gnuradio: {radios}\n  curve: {keys}"


def test_endpoints_start_under_the_limit_that_check_asks_for(spectrad):
    need_descriptors(4096)
    text = many_endpoints(spectrad, 64)
    for command in ["check", "run"]:
        refusal = spectrad(command, spectrad.config(text), status=2, preexec_fn=limited(1024)).stderr
        assert "raise `ulimit -Hn`" in refusal
    needed = int(re.search(r"192 endpoints need (\d+) open files", refusal)[1])
    spectrad("check", spectrad.config(text), preexec_fn=limited(1024, needed))
    daemon = spectrad.daemon(text, preexec_fn=limited(1024, needed))
    with zmq.Context() as context, context.socket(zmq.SUB) as radio:
        radio.subscribe(b"")
        radio.connect(f"ipc://{spectrad.directory}/191")
        assert radio.poll(TIMEOUT_S * 1000), daemon.log
    daemon.stop()


def test_a_flood_of_connections_leaves_the_monitor_able_to_reach_a_daemon(spectrad, endpoint):
    monitor = Monitor(spectrad, endpoint)
    resource.prlimit(monitor.process.pid, resource.RLIMIT_NOFILE, (100, 100))
    with ExitStack() as stack:
        connect(stack, f"tcp://127.0.0.1:{monitor.port}", 300)
        monitor.await_health(503)
        eventually(lambda: len(os.listdir(f"/proc/{monitor.process.pid}/fd")) <= 100 - 16, timeout_s=20)
        spectrad.daemon(config(endpoint))
        monitor.await_health(200)


def test_the_python_package_gives_a_dead_link_a_minute_at_most(spectrad, tcp):
    address = tcp()
    spectrad.daemon(config(address))

    def patience_s(descriptor):
        """What the kernel will wait on that connection, if it is the one to the daemon."""
        with suppress(OSError), socket.fromfd(int(descriptor.name), socket.AF_INET, socket.SOCK_STREAM) as link:
            if link.getpeername() == ("127.0.0.1", int(address.rsplit(":")[-1])):
                options = [socket.TCP_KEEPIDLE, socket.TCP_KEEPINTVL]
                idle_s, interval_s = (link.getsockopt(socket.IPPROTO_TCP, option) for option in options)
                assert link.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
                return idle_s + 9 * interval_s  # Linux sends nine probes.

    with package.subscribe("steady", address, timeout_s=TIMEOUT_S) as subscription:
        subscription.receive()
        assert list(filter(None, map(patience_s, list(Path("/proc/self/fd").iterdir())))) == [55]
