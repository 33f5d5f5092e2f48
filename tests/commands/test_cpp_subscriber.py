"""The installed C++ subscriber against a live daemon. tests/clients has the cases that no daemon is needed for."""

import re
import subprocess

import pytest
from conftest import BUILD, ROOT, TIMEOUT_S, blocks_of, build_example

LIBRARY = BUILD / "clients" / "cpp" / "libspectrad-subscriber.so"


def test_the_example_finds_a_tone(spectrad, endpoint):
    (text,) = blocks_of(ROOT / "docs" / "cpp-subscriber.md", "cpp")
    program = build_example(text, spectrad.directory, "c++17", ROOT / "clients" / "cpp" / "include", LIBRARY)
    spectrad.daemon(f"input: {{signal: sine, frequency_hz: 3000, level_dbfs: -20}}\npublish: {{bind: '{endpoint}'}}")
    printed = subprocess.check_output([program, endpoint], text=True, timeout=TIMEOUT_S)
    levels = re.findall(r"^3000 Hz at (\S+) dBFS$", printed, re.M)
    assert [float(level) for level in levels] == pytest.approx([-20] * 10, abs=0.01), printed


def test_the_library_needs_only_zeromq_and_the_runtime():
    headers = subprocess.check_output(["readelf", "--dynamic", LIBRARY], text=True)
    needed = set(re.findall(r"\(NEEDED\).*\[lib([^.]+)\.", headers))
    assert needed - {"stdc++", "gcc_s", "c", "m", "pthread", "asan", "ubsan", "tsan"} == {"zmq"}


def test_it_dials_again_after_a_refused_key(spectrad, tcp):
    def config(client):
        curve = f"{{key: node.key_secret, clients: [{client}.key]}}"
        return f"input: {{signal: demo}}\npublish: {{bind: '{address}', curve: {curve}}}"

    address = tcp()
    for name in ["node", "alice", "bob"]:
        spectrad("keygen", "--out", name)
    daemon = spectrad.daemon(config("alice"))
    keys = ["--key", "bob.key_secret", "--server-key", "node.key"]
    tap = spectrad.start("tap", address, *keys, "--count", 1, stdout=subprocess.PIPE, text=True)
    daemon.await_log("is not in publish.curve.clients")
    daemon.reload(config("alice.key, bob"))
    assert "spectrum" in tap.communicate(timeout=TIMEOUT_S)[0]


def test_empty_key_paths_do_not_mean_no_encryption(spectrad, endpoint):
    assert "spectrad keygen" in spectrad("tap", endpoint, "--key", "", "--server-key", "", status=2).stderr
