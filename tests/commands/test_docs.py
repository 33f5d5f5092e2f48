"""Runs the examples in the README, the docs and config/."""

import re
import shlex
import subprocess
import sys
from itertools import islice

import numpy as np
import pytest
import soundfile
from conftest import BUILD, ROOT, blocks_of, build_example
from monitor_rig import Monitor
from store_rig import sql

PAGES = [ROOT / "README.md", ROOT / "clients" / "python" / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
STREAM_PAGES = sorted((ROOT / "docs" / "streams").glob("*.md"))
GNURADIO = ROOT / "docs" / "gnuradio.md"  # test_flow_graph.py runs its example.
CONFIGS = sorted((ROOT / "config").glob("*.yaml"))
DEFAULT_ENDPOINT = "tcp://127.0.0.1:5555"


def name_of(path):
    return path.name


def blocks(language, pages=PAGES):
    return [
        pytest.param(text, id=f"{page.name}-{index}")
        for page in pages
        for index, text in enumerate(blocks_of(page, language))
        if "type: model" not in text  # test_models_live.py runs those.
    ]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def run_python(spectrad, endpoint, text):
    """An example must print something. One that uses the package may loop for ever, so ten lines of it are enough."""
    code = text.replace(DEFAULT_ENDPOINT, endpoint)
    if not re.search(r"^(import|from) .*\bspectrad\b", text, re.M):
        assert subprocess.check_output([sys.executable, "-c", code], cwd=spectrad.directory, timeout=120)
        return
    prelude = f"import signal, spectrad; signal.alarm(120); spectrad.subscribe.__defaults__ = ({endpoint!r},)\n"
    command = [sys.executable, "-u", "-c", prelude + "del signal, spectrad\n" + code]
    with subprocess.Popen(command, cwd=spectrad.directory, stdout=subprocess.PIPE) as child:
        lines = list(islice(child.stdout, 10))
        if len(lines) == 10:
            child.kill()
        else:
            assert lines and child.wait() == 0


@pytest.fixture
def files(spectrad, noise):
    """The files that the examples name."""
    soundfile.write(spectrad.directory / "take.flac", noise, 16000)
    for name in ["left", "right", "owl", "siren"]:
        soundfile.write(spectrad.directory / f"{name}.wav", noise[:9600, :2], 48000)
    (response,) = [text for text in blocks_of(ROOT / "docs" / "calibration.md", "text") if "Hz     dB" in text]
    for name in ["left", "right"]:
        (spectrad.directory / f"{name}.txt").write_text(response)
    spectrad.config("x,y,z\n0.04,0,0\n0,0.04,0\n-0.04,0,0\n0,-0.04,0\n", "square.csv")
    spectrad.config("input: {signal: demo, channels: 8}", "array.yaml")
    spectrad("analyze", "take.flac", "--out", "take")
    shelf = ["--store", "shelf", "--start-time", "2025-03-30T14:07:31", "--set", "streams.meter.align=clock"]
    spectrad("analyze", "take.flac", *shelf)
    for name in ["roof", "laptop", "proxy"]:
        spectrad("keygen", "--out", name)


@pytest.fixture
def files_and_daemon(spectrad, endpoint, files):
    """The daemon stands in for the default one."""
    streams = "streams: {spectrum: {}, speech: {type: mel}}"
    spectrad.start("run", spectrad.config(f"input: {{signal: demo}}\n{streams}\npublish: {{bind: '{endpoint}'}}"))


@pytest.mark.parametrize("path", CONFIGS, ids=name_of)
def test_example_configs_are_valid(spectrad, path):
    assert "The config is valid" in spectrad("check", path).stdout


@pytest.mark.parametrize("text", blocks("yaml"))
def test_yaml_blocks_are_valid(spectrad, files, text):
    if not re.search("^input:", text, re.M):
        text += "input: {device: default, channels: 8}\n"
    assert "The config is valid" in spectrad("check", spectrad.config(text)).stdout


@pytest.mark.parametrize("text", blocks("yaml", STREAM_PAGES))
def test_stream_examples_give_frames(spectrad, files, text):
    soundfile.write(spectrad.directory / "room.wav", np.random.default_rng(1).uniform(-0.5, 0.5, (192000, 4)), 48000)
    streams, _ = spectrad.analyze("room.wav", text)
    assert streams and all(len(frames) > 0 and np.isfinite(frames).all() for frames, _ in streams.values())


@pytest.mark.parametrize("text", blocks("python", [page for page in PAGES if page not in [*STREAM_PAGES, GNURADIO]]))
def test_python_blocks_run(spectrad, files_and_daemon, endpoint, text):
    run_python(spectrad, endpoint, text)


@pytest.mark.parametrize("page", [page for page in STREAM_PAGES if blocks_of(page, "python")], ids=name_of)
def test_python_blocks_read_the_streams_of_their_page(spectrad, endpoint, page):
    rest = f"input: {{signal: noise, channels: 4, wait_for_subscriber: true}}\npublish: {{bind: '{endpoint}'}}\n"
    spectrad.start("run", spectrad.config(blocks_of(page, "yaml")[0] + rest))
    for text in blocks_of(page, "python"):
        run_python(spectrad, endpoint, text)


@pytest.mark.parametrize("text", blocks("cpp", [ROOT / "docs" / "library.md"]))
def test_cpp_blocks_print_what_follows_them(tmp_path, text):
    program = build_example(text, tmp_path, "c++14", ROOT / "dsp" / "include", BUILD / "dsp" / "libspectrad.so")
    printed = subprocess.check_output([program], text=True, timeout=120)
    assert f"{text}```\n\n```text\n{printed}```" in (ROOT / "docs" / "library.md").read_text()


@pytest.mark.parametrize("text", blocks("sh", [ROOT / "docs" / "commands.md"]))
def test_command_lines_run(spectrad, files_and_daemon, endpoint, text):
    for line in text.replace(DEFAULT_ENDPOINT, endpoint).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        assert program == "spectrad"
        if arguments[0] == "run":
            arguments += ["--set", f"publish.bind={endpoint}-2", "--set", "input.duration_s=0.1"]
        if arguments[0] == "monitor":
            assert Monitor(spectrad, *arguments[1:-2], listen=arguments[-1].replace(":8080", ":0")).value("up") >= 0
        else:
            spectrad(*arguments)


def test_the_stores_query_gives_rows(spectrad, take):
    page = ROOT / "docs" / "store.md"
    config = spectrad.config(blocks_of(page, "yaml")[0])
    spectrad("analyze", take, "--store", "store", "--config", config, "--start-time", "2025-03-30T12:00Z")
    assert sql(spectrad, *blocks_of(page, "sql"))[0][0] == "2025-03-30T12:00:01.000Z"


def test_troubleshooting_quotes_messages_that_exist():
    folders = ["clients", "daemon", "dsp", "protocol", "tools"]
    sources = [path.read_text() for folder in folders for path in (ROOT / folder).rglob("*.?pp")]
    source = re.sub(r'"\s+"', "", "".join(sources))  # Long messages are split over lines.
    of_others = {"Device or resource busy", "No such device", "No such file or directory", "Watchdog timeout"}
    rows = re.findall(r"^\| (`.*?) \|", (ROOT / "docs" / "troubleshooting.md").read_text(), re.M)
    quotes = {quote for row in rows for quote in re.findall("`(.*?)`", row)}
    assert {quote for quote in quotes if quote not in source} == of_others


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), f"{name}#{anchor}"
