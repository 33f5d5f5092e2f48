"""Addresses, interfaces and names that come and go, each test in a network namespace of its own."""

import shutil
import socket
import subprocess
import time

import pytest
import spectrad as package
import zmq
import zmq.auth
from conftest import TIMEOUT_S
from endpoint_rig import Witness, ip, is_outside, set_hosts
from monitor_rig import Monitor, eventually


def plug_in(four="10.9.0.1"):
    ip("link add net0 type veth peer name peer0", "link set net0 up", "link set peer0 up",
       f"address add {four}/24 dev net0", "address add fd09::1/64 dev net0 nodad")


def open_subscriber(context, **options):
    subscriber = context.socket(zmq.SUB)
    for option, value in {"linger": 0, "ipv6": 1, **options}.items():
        setattr(subscriber, option, value)
    subscriber.subscribe(b"")
    return subscriber


def await_messages(subscribers):
    """By address. All are polled in turn, since one that binds answers a new peer only then."""
    waiting = dict(subscribers)
    deadline = time.monotonic() + TIMEOUT_S
    while waiting := {address: each for address, each in waiting.items() if not each.poll(5)}:
        assert time.monotonic() < deadline, f"nothing came from {list(waiting)}"


class Site:
    """A daemon's endpoints of every kind, all of which depend on one interface or one folder."""

    def __init__(self, spectrad, context):
        self.context, self.folder = context, spectrad.directory / "folder"
        self.directory = spectrad.directory
        for name in ["first", "second", "peer"]:
            zmq.auth.create_certificates(spectrad.directory, name)

        def listening(port):
            hosts = [f"10.9.0.1:{port}", f"net0:{port + 1}", f"[fd09::1]:{port}"]
            return [*(f"tcp://{host}" for host in hosts), f"ipc://{self.folder}/{port}"]

        def dialled(port):
            return [f"tcp://10.9.0.1:{port}", f"tcp://[fd09::1]:{port}", f"ipc://{self.folder}/{port}",
                    f"ipc://@proxy-{port}"]

        self.bind = {False: listening(7010), True: listening(7020)}  # By whether they use CURVE.
        self.connect = {False: dialled(7030), True: dialled(7040)}
        self.gnuradio = listening(7050)
        self.addresses = [*self.bind[False], *self.bind[True], *self.connect[False], *self.connect[True],
                          *self.gnuradio]
        self.peers = {}

    def config(self, endpoint, key, fft_size):
        def entries(kind):
            return ", ".join(f"{{address: '{each}', curve: {str(curve).lower()}}}" for curve in kind
                             for each in kind[curve])

        radios = ", ".join(f"{{address: '{each}', stream: spectrum}}" for each in self.gnuradio)
        return (
            "input: {signal: noise, channels: 1, rate_hz: 8000}\n"
            f"streams: {{steady: {{type: spectrum}}, spectrum: {{fft_size: {fft_size}, hop: 800}}}}\n"
            f"publish:\n  bind: [{{address: '{endpoint}', curve: false}}, {entries(self.bind)}]\n"
            f"  connect: [{entries(self.connect)}]\n  gnuradio: [{radios}]\n  allow_insecure: true\n"
            f"  curve: {{key: {key}.key_secret, clients: [peer.key], proxy_key: peer.key}}\n"
        )

    def bring_back(self, key):
        """Returns once a new peer of each endpoint has had a message."""
        plug_in()
        self.folder.mkdir()
        public, secret = zmq.auth.load_certificate(self.directory / "peer.key_secret")
        server = zmq.auth.load_certificate(self.directory / f"{key}.key")[0]
        as_client = {"curve_publickey": public, "curve_secretkey": secret, "curve_serverkey": server}
        as_proxy = {"curve_server": 1, "curve_secretkey": secret}
        for address in self.addresses:
            options = as_client if address in self.bind[True] else as_proxy if address in self.connect[True] else {}
            peer = self.peers[address] = open_subscriber(self.context, **options)
            is_proxy = address in self.connect[False] + self.connect[True]
            (peer.bind if is_proxy else peer.connect)(address.replace("net0", "10.9.0.1"))
        await_messages(self.peers)

    def take_away(self):
        ip("link delete net0")
        shutil.move(self.folder, self.directory / f"gone-{time.monotonic_ns()}")
        for peer in self.peers.values():
            peer.close()


def test_every_kind_of_endpoint_goes_away_and_comes_back(request, spectrad, endpoint, context):
    if is_outside(request):
        return
    site = Site(spectrad, context)
    daemon = spectrad.daemon(site.config(endpoint, "first", 256))
    witness = Witness(context, endpoint)

    def await_all_away():
        eventually(lambda: len(witness.troubles()) == len(site.addresses), TIMEOUT_S)
        assert all(any(address in trouble for trouble in witness.troubles()) for address in site.addresses)

    def bring_back(key):
        site.bring_back(key)
        eventually(lambda: witness.troubles() == [], TIMEOUT_S)

    await_all_away()
    bring_back("first")

    site.take_away()
    await_all_away()
    bring_back("first")

    site.take_away()
    daemon.reload(site.config(endpoint, "first", 65536))  # Queues of another size.
    daemon.reload(site.config(endpoint, "second", 65536))
    await_all_away()
    bring_back("second")

    witness.next_of("steady")
    assert max(daemon.log.count(address) for address in site.addresses) <= 13, daemon.log
    daemon.stop()


def test_a_renumbered_interface_is_bound_again(request, spectrad, context):
    if is_outside(request):
        return
    plug_in()
    daemon = spectrad.daemon(
        "input: {signal: demo}\nstreams: {steady: {type: spectrum}}\n"
        "publish: {bind: ['tcp://net0:7000', 'tcp://*:7001'], allow_insecure: true}"
    )
    witness = Witness(context, "tcp://127.0.0.1:7001")
    ip("address delete 10.9.0.1/24 dev net0", "address add 10.8.0.1/24 dev net0")
    renumbered_ns = time.monotonic_ns()
    moved = Witness(context, "tcp://10.8.0.1:7000")
    assert moved.next_of("steady")["mono_ns"] - renumbered_ns < 5e9

    # The old address is let go, and a port that is taken meanwhile is waited for.
    ip("address add 10.9.0.1/24 dev peer0")
    with socket.create_server(("10.9.0.1", 7000)):
        ip("address delete 10.8.0.1/24 dev net0", "address add 10.9.0.1/24 dev net0")
        eventually(lambda: "stop the program that holds it" in str(witness.troubles()))
    Witness(context, "tcp://10.9.0.1:7000")
    assert daemon.process.poll() is None


def test_a_late_card_with_other_channels_finds_its_address_gone(request, spectrad, context, card, noise):
    if is_outside(request):
        return
    plug_in()
    set_fault = card(noise)
    set_fault("unplug")
    daemon = spectrad.daemon(
        "input: {device: rig}\nstreams: {steady: {type: spectrum, fft_size: 8192}}\n"
        "publish: {bind: 'tcp://10.9.0.1:7000', allow_insecure: true}"
    )
    ip("link delete net0")
    set_fault("none")
    daemon.await_log("is delivering audio")
    daemon.await_log("does not have that address")
    plug_in()
    assert Witness(context, "tcp://10.9.0.1:7000").next_of("steady")["shape"][1] == 3


# A name, and the only address on which its peer listens.
NAMES = {"six": "[::1]", "both-on-four": "127.0.0.1", "both-on-six": "[::1]", "localhost": "127.0.0.1"}


@pytest.mark.parametrize("has_ipv6", [True, False], ids=["with IPv6", "without"])
def test_a_name_is_reached_by_whichever_family_answers(request, spectrad, context, has_ipv6):
    if is_outside(request):
        return
    both = "localhost both-on-four both-on-six"
    set_hosts(spectrad.directory, f"::1 six {both}\n127.0.0.1 {both}\n")
    if not has_ipv6:
        ip("address delete ::1/128 dev lo")
    names = {name: host for name, host in NAMES.items() if has_ipv6 or "[" not in host}
    ports = {name: 7000 + index for index, name in enumerate(names)}
    named = [f"tcp://{name}:{port}" for name, port in ports.items()]

    # These start first, so that each family has failed before one can succeed.
    taps = [spectrad.start("tap", each, "--count", 1, stdout=subprocess.DEVNULL) for each in named]
    monitor = Monitor(spectrad, named[0])
    bind = [f"tcp://{names[name]}:{port}" for name, port in ports.items()]
    connect = [f"tcp://{name}:{port + 100}" for name, port in ports.items()]
    spectrad.daemon(f"input: {{signal: demo}}\npublish: {{bind: {bind}, connect: {connect}, allow_insecure: true}}")
    proxies = {name: open_subscriber(context, ipv6=int("[" in names[name])) for name in names}
    for name, proxy in proxies.items():
        proxy.bind(f"tcp://{names[name]}:{ports[name] + 100}")

    for each in named:
        with package.subscribe("spectrum", each, newest=each == named[0], timeout_s=TIMEOUT_S) as subscription:
            assert subscription.receive().name == "spectrum"
    await_messages(proxies)
    monitor.await_health(200)
    assert [tap.wait(TIMEOUT_S) for tap in taps] == [0] * len(taps)
