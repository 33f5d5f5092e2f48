"""The built program, driven as its users drive it. NumPy, SciPy and pyzmq give the independent answers."""

import json
import os
import pty
import re
import resource
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile
import zmq

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SPECTRAD_BUILD", ROOT / "build"))
TIMEOUT_S = 60
FAULTS = ["none", "stall", "overrun", "suspend", "unplug", "busy", "errors", "pause", "hang"]  # Of rig_state.hpp.

# The checkout's Python package, for the tests and for the programs that they start.
sys.path.insert(0, str(ROOT / "clients" / "python"))
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [sys.path[0], os.environ.get("PYTHONPATH")]))


def relative_error(actual, expected):
    assert actual.shape == expected.shape
    return np.linalg.norm(actual - expected) / np.linalg.norm(expected)


def as_on_a_full_disk():
    """For `preexec_fn`: writing past 100 kB of any file fails."""
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100000, 100000))


def blocks_of(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def build_example(text, directory, standard, headers, library):
    """Compiles C++ from the docs against one of the built libraries, and gives the program's path."""
    sanitizers = os.environ.get("SPECTRAD_SANITIZE")
    flags = [f"-std={standard}", "-Wall", "-Wextra", "-Werror", *([f"-fsanitize={sanitizers}"] if sanitizers else [])]
    linking = ["-xnone", library, f"-Wl,-rpath,{library.parent}"]
    subprocess.run(["g++", *flags, f"-I{headers}", "-xc++", "-", *linking], input=text, text=True, cwd=directory,
                   check=True)
    return directory / "a.out"


class Daemon:
    """`spectrad run` on a config file of its own, with its log in another."""

    def __init__(self, spectrad, text, name, **options):
        self.config = spectrad.config(text, f"{name}.yaml")
        self.log_path = spectrad.directory / f"{name}.log"
        with self.log_path.open("w") as log:
            self.process = spectrad.start("run", self.config, stderr=log, **options)
        self.await_log("publishing")

    @property
    def log(self):
        return self.log_path.read_text()

    def await_log(self, text, times=1):
        deadline = time.monotonic() + TIMEOUT_S
        while self.log.count(text) < times:
            assert time.monotonic() < deadline and self.process.poll() is None, self.log
            time.sleep(0.01)

    def reload(self, text, outcome="reloaded: "):
        times = self.log.count(outcome) + 1
        self.config.write_text(text)
        self.process.send_signal(signal.SIGHUP)
        self.await_log(outcome, times)

    def stop(self):
        self.process.terminate()
        assert self.process.wait(TIMEOUT_S) == 0, self.log

    def kill(self):
        self.process.kill()
        self.process.wait()

    def figure(self, name):
        """A number from /proc/PID/status."""
        return int(Path(f"/proc/{self.process.pid}/status").read_text().split(f"{name}:")[1].split()[0])


class Spectrad:
    path = BUILD / "spectrad"

    def __init__(self, directory):
        self.directory = directory
        self.children = []

    def __call__(self, *arguments, status=0, timeout=TIMEOUT_S, **options):
        result = subprocess.run(
            [self.path, *map(str, arguments)],
            cwd=self.directory,
            capture_output=True,
            text=True,
            timeout=timeout,
            **options,
        )
        assert result.returncode == status, result.stdout + result.stderr
        return result

    def start(self, *arguments, launcher=(), **options):
        command = [*launcher, self.path, *map(str, arguments)]
        self.children.append(subprocess.Popen(command, cwd=self.directory, **options))
        return self.children[-1]

    def daemon(self, text, name="daemon", **options):
        return Daemon(self, text, name, **options)

    def on_terminal(self, *arguments):
        """Everything that the command writes to a terminal."""
        ours, theirs = pty.openpty()
        child = self.start(*arguments, stdout=theirs, stderr=theirs)
        os.close(theirs)
        output = b""
        with open(ours, "rb", buffering=0) as terminal:
            try:
                while chunk := terminal.read(65536):
                    output += chunk
            except OSError:  # How a terminal says that its other end has closed.
                pass
        assert child.wait(TIMEOUT_S) == 0, output
        return output.decode()

    def config(self, text, name="config.yaml"):
        (self.directory / name).write_text(text)
        return self.directory / name

    def recording(self, audio, rate_hz, name="take.wav"):
        """Writes samples in [-1, 1) as float32, and gives the file's name."""
        soundfile.write(self.directory / name, audio, rate_hz, "FLOAT")
        return name

    def refusal(self, text):
        """What `check` says of a config that it must refuse."""
        return self("check", self.config(text), status=2).stderr

    def analyze(self, audio, config="", **options):
        """Each stream's frames and description, and the log."""
        result = self("analyze", audio, "--out", "out", "--config", self.config(config), **options)
        streams = {
            path.stem: (np.load(path.with_suffix(".npy")), json.loads(path.read_text()))
            for path in (self.directory / "out").glob("*.json")
        }
        return streams, result.stderr


@pytest.fixture
def spectrad(monkeypatch):
    # Shorter than pytest's own directories, as a socket's path must be.
    with tempfile.TemporaryDirectory(prefix="spectrad-") as directory:
        monkeypatch.setenv("XDG_CACHE_HOME", f"{directory}/.cache")
        program = Spectrad(Path(directory))
        yield program
        for child in program.children:
            child.kill()
            child.wait()


@pytest.fixture
def endpoint(spectrad):
    return f"ipc://{spectrad.directory}/socket"


@pytest.fixture
def tcp():
    """Gives an address on a free loopback port."""

    def free_address():
        with socket.create_server(("127.0.0.1", 0)) as holder:
            return f"tcp://127.0.0.1:{holder.getsockname()[1]}"

    return free_address


@pytest.fixture
def context():
    context = zmq.Context()
    yield context
    context.destroy(linger=0)


@pytest.fixture
def subscribe(context, endpoint):
    """Subscribes to some prefixes, and returns a function that gives the next name, header and payload."""

    def connect(*prefixes, address=endpoint, **options):
        subscriber = context.socket(zmq.SUB)
        for option, value in {"rcvtimeo": TIMEOUT_S * 1000, **options}.items():
            setattr(subscriber, option, value)
        for prefix in prefixes:
            subscriber.subscribe(prefix)
        subscriber.connect(address)

        def receive():
            (message,) = subscriber.recv_multipart()
            name, header, payload = message.split(b"\n", 2)
            assert (len(message) - len(payload)) % 16 == 0
            return name.decode(), json.loads(header), payload

        return receive

    return connect


@pytest.fixture
def broker(spectrad):
    """A Mosquitto that is yet to be started."""
    from mqtt_rig import Broker  # Only here, as the other lanes' Pythons lack paho.

    made = Broker(spectrad)
    yield made
    made.close()


@pytest.fixture
def data():
    """Finds a file of outside audio, or skips the test."""

    def find(name):
        path = Path(os.environ.get("SPECTRAD_TEST_DATA", ROOT.parent / "shared" / "data")) / name
        if not path.exists():
            pytest.skip(f"{name} is not under SPECTRAD_TEST_DATA")
        return path.resolve()

    return find


@pytest.fixture
def card(spectrad, monkeypatch):
    """Makes the ALSA device `rig` play 16-bit samples in a loop (tests/rigs/alsa_plugin.cpp).

    Plugging in returns a function that sets its fault.
    """

    def set_fault(name):
        with open(spectrad.directory / "state", "r+b") as state:
            state.write(bytes([FAULTS.index(name)]))

    def plug_in(samples, rate_hz=48000):
        directory = spectrad.directory
        samples.astype("<i2").tofile(directory / "audio.new")
        (directory / "state.new").write_bytes(bytes(64))
        (directory / "alsa.new").write_text(
            f'pcm_type.rig.lib "{BUILD}/tests/libalsa_rig.so"\n'
            f'pcm.rig {{ type rig audio "{directory}/audio.raw" state "{directory}/state" formats "s16_le"\n'
            f'  rates "{rate_hz}" channels "{samples.shape[1]}" hint.description "A test card" }}\n'
        )
        for name in ["audio.raw", "alsa.conf", "state"]:  # Each whole and at once, as a daemon may be looking.
            (directory / name).with_suffix(".new").replace(directory / name)
        monkeypatch.setenv("ALSA_CONFIG_PATH", str(directory / "alsa.conf"))
        return set_fault

    return plug_in


@pytest.fixture
def spoil_fftw(monkeypatch):
    """Leaves the program only a CPU back end, with a fault of tests/rigs/fftw_fault.cpp."""

    def spoil(fault):
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
        monkeypatch.setenv("LD_PRELOAD", str(BUILD / "tests" / "libfftw_fault.so"))
        monkeypatch.setenv("ASAN_OPTIONS", "verify_asan_link_order=0", prepend=":")
        monkeypatch.setenv("SPECTRAD_FFTW_FAULT", fault)

    return spoil


@pytest.fixture
def noise():
    """Two seconds of three channels at 16 kHz, as 16-bit integers."""
    return np.random.default_rng(1).integers(-20000, 20000, (32000, 3), dtype=np.int16)


@pytest.fixture
def take(spectrad, noise):
    """The name of a 16-bit WAV file of that noise."""
    soundfile.write(spectrad.directory / "take.wav", noise, 16000)
    return "take.wav"
