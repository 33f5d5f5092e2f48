"""A stand-in for systemd, and the configs that go with it. PYTEST_DONT_REWRITE, since tests also import it."""

import socket
import time

import pytest


class Systemd:
    """The socket that a service notifies, with a watchdog of 0.2 s."""

    def __init__(self, directory):
        self.socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.socket.bind(str(directory / "notify"))
        self.environment = {"NOTIFY_SOCKET": str(directory / "notify"), "WATCHDOG_USEC": "200000"}

    def hear(self, beginning, timeout_s=60):
        """Passes over notifications until one that begins so. None if nothing at all comes for that long."""
        self.socket.settimeout(timeout_s)
        deadline = time.monotonic() + 60
        try:
            while not (text := self.socket.recv(4096).decode()).startswith(beginning):
                assert time.monotonic() < deadline, f"no {beginning}"
        except TimeoutError:
            return None
        return text


@pytest.fixture
def systemd(spectrad, monkeypatch):
    manager = Systemd(spectrad.directory)
    for name, value in manager.environment.items():
        monkeypatch.setenv(name, value)
    with manager.socket:
        yield manager


def device_config(endpoint, more=""):
    return f"input: {{device: rig}}\npublish: {{bind: '{endpoint}', status_interval_s: 0.1}}\n{more}"


def demo_config(endpoint, more=""):
    return f"input: {{signal: demo}}\npublish: {{bind: '{endpoint}'}}\n{more}"
