"""The Python package against a running daemon."""

import asyncio
import contextlib
import json
import time
from itertools import islice

import numpy as np
import pytest
import zmq
from conftest import TIMEOUT_S
from spectrad import FormatError, Timeout, join, load, subscribe

STREAMS = """
streams:
  spectrum: {output: complex, min_hz: 500}
  bands: {interval_ms: 250}
  direction: {microphones: [[0.1, 0, 0], [0, 0.1, 0], [0, 0, 0]], azimuth_step_deg: 90, elevations_deg: [0, 45]}
  mel:
  match: {from: mel, templates: [clip.wav], max_shift_bins: 1}
"""


def config(endpoint, bands=20, node="roof", source="signal: sine"):
    """Statuses are so rare that the package has to ask for them."""
    return (f"node: {json.dumps(node, ensure_ascii=False)}\ninput: {{{source}}}\nstreams: {{mel: {{bands: {bands}}}}}\n"
            f"publish: {{bind: '{endpoint}', status_interval_s: 3600}}\n")


def first(subscription, test):
    deadline = time.monotonic() + TIMEOUT_S
    for frames in subscription:
        if test(frames):
            return frames
        assert time.monotonic() < deadline


def test_live_frames_equal_those_of_analyze_with_either_kind_of_loop(spectrad, endpoint, noise):
    take = spectrad.recording(noise / 32768, 16000)
    spectrad.recording(noise[8000:12000] / 32768, 16000, "clip.wav")
    spectrad.analyze(take, STREAMS)
    names = ["spectrum", "bands", "direction", "match"]
    began_ns = time.time_ns()

    def replay(name):
        source = f"input: {{file: {take}, pace: false, wait_for_subscriber: true}}\n"
        spectrad.start("run", spectrad.config(f"{STREAMS}{source}publish: {{bind: '{endpoint}-{name}'}}", name))
        return subscribe(name, f"{endpoint}-{name}", until_stopped=True, timeout_s=TIMEOUT_S)

    async def collect(name):
        return [frames async for frames in replay(name)]

    async def collect_at_once():
        return await asyncio.gather(*map(collect, names[1:]))

    clips = dict(zip(names, map(join, [replay(names[0]), *asyncio.run(collect_at_once())])))
    for name, live in clips.items():
        stored = load(spectrad.directory / "out" / name)
        assert np.allclose(live.values, stored.values, atol=1e-4) and live.times_s.tolist() == stored.times_s.tolist()
        assert (live.type, live.unit, live.breaks) == (name, stored.unit, [])
        assert began_ns < live.times_ns[-1] < time.time_ns() + 2e9
    assert clips["spectrum"].hz[[0, -1]].tolist() == [500, 8000] and 1000 in clips["bands"].hz
    direction, match = clips["direction"], clips["match"]
    assert (direction.azimuths_deg.tolist(), direction.elevations_deg.tolist()) == ([0, 90, 180, 270], [0, 45])
    assert len(direction.header["peak_strength"]) == len(direction)
    frame, _, shift = np.unravel_index(match.values.argmax(), match.values.shape)
    assert (match.templates, match.shifts[shift]) == (["clip.wav"], 0)
    assert match.times_s[frame] == pytest.approx(0.5 - 200 / 16000)


@pytest.mark.parametrize("newest", [False, True])
def test_axes_follow_a_reload_and_a_restart(spectrad, endpoint, caplog, newest):
    daemon = spectrad.daemon(config(endpoint))
    with subscribe("mel", endpoint, newest=newest, timeout_s=TIMEOUT_S) as stream:
        assert len(stream.receive().hz) == 20 and stream.statuses["roof"]["state"] == "running"
        daemon.reload(config(endpoint, 30))
        frames = first(stream, lambda frames: frames.values.shape[-1] == 30)
        assert (len(frames.hz), frames.reloaded, frames.restarted) == (30, True, False)
        daemon.kill()
        spectrad.daemon(config(endpoint, 40))
        frames = first(stream, lambda frames: frames.values.shape[-1] == 40)
        assert (len(frames.hz), frames.reloaded, frames.restarted, frames.missed) == (40, False, True, 0)
    assert "mel of roof: a reload changed" in caplog.text and "mel of roof: the daemon restarted" in caplog.text
    with pytest.raises(ValueError, match="closed"):
        stream.receive()


def test_newest_skips_what_came_meanwhile_without_a_warning(spectrad, endpoint, caplog):
    spectrad.daemon(config(endpoint))
    every = subscribe("mel", endpoint, timeout_s=TIMEOUT_S)
    newest = subscribe("mel", endpoint, timeout_s=TIMEOUT_S, newest=True)
    before = newest.receive().header["seq"]
    first(every, lambda frames: frames.header["seq"] > before + 30)
    frames = newest.receive()
    assert frames.missed == frames.header["seq"] - before - 1 > 10 and len(frames.hz) == 20
    assert "missed" in frames.breaks[0] and "missed" not in caplog.text


def test_a_gap_is_reported(spectrad, endpoint, card, noise, caplog):
    set_fault = card(noise, 16000)
    spectrad.daemon(config(endpoint, source="device: rig"))
    stream = subscribe("mel", endpoint, timeout_s=TIMEOUT_S)
    stream.receive()
    set_fault("overrun")
    frames = first(stream, lambda frames: frames.lost_samples)
    assert frames.lost_samples == frames.header["lost_samples"] and "a gap of" in repr(frames)
    assert "a gap of" in caplog.text


def test_a_node_is_chosen_by_its_whole_name(spectrad, endpoint, context):
    nodes = ['é "1" \\', 'é "1" \\ 2']
    relay_in, relay_out = context.socket(zmq.SUB), context.socket(zmq.PUB)
    relay_in.subscribe(b"")
    relay_out.bind(endpoint)
    for index, node in enumerate(nodes):
        spectrad.daemon(config(f"{endpoint}{index}", 20 + index, node).replace("3600", "0.1"), str(index))
        relay_in.connect(f"{endpoint}{index}")
    one, both = subscribe("mel", endpoint, node=nodes[0], timeout_s=0), subscribe("mel", endpoint, timeout_s=0)
    heard = {one: [], both: []}
    while len(set(heard[both])) < 2 or len(heard[one]) < 30:
        assert relay_in.poll(TIMEOUT_S * 1000) and len(heard[both]) < 5000
        relay_out.send(relay_in.recv())
        for stream in heard:
            with contextlib.suppress(Timeout):
                frames = stream.receive()
                heard[stream].append((frames.node, len(frames.hz)))
    assert set(heard[one]) == {(nodes[0], 20)} and set(heard[both]) == {(nodes[0], 20), (nodes[1], 21)}


def timeout_once_heard(stream):
    deadline = time.monotonic() + TIMEOUT_S
    while True:
        with pytest.raises(Timeout) as caught:
            stream.receive()
        if stream.statuses or time.monotonic() > deadline:
            return str(caught.value)


def test_a_timeout_says_why(spectrad, endpoint, card, noise, caplog):
    stream = subscribe("mel", endpoint, timeout_s=0.05)
    with pytest.raises(TimeoutError, match="no frames of `mel` from ipc:.* in 0.05 s: nothing answered"):
        stream.receive()
    with pytest.raises(Timeout, match="nothing answered"):
        asyncio.run(stream.receive_async())
    card(noise, 16000)("unplug")
    spectrad.daemon(config(endpoint, source="device: rig"))
    assert "roof is waiting for device" in timeout_once_heard(stream)
    assert "publishes `me`; choose from: mel" in timeout_once_heard(subscribe("me", endpoint, timeout_s=0.05))
    assert caplog.text.count("choose from: mel") == 1


def test_a_cancelled_wait_loses_nothing(spectrad, endpoint):
    async def read():
        stream = subscribe("mel", endpoint, timeout_s=TIMEOUT_S)
        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(stream.receive_async(), 0.05)
        spectrad.daemon(config(endpoint, source="signal: sine, wait_for_subscriber: true"))
        return [(await stream.receive_async()).header["seq"] for _ in range(5)]

    assert asyncio.run(read()) == [0, 1, 2, 3, 4]


def test_a_bad_message_is_an_error_that_can_be_passed_over_and_leaving_unsubscribes(endpoint, context):
    publisher = context.socket(zmq.XPUB)
    publisher.rcvtimeo = TIMEOUT_S * 1000
    publisher.bind(endpoint)
    stream = subscribe("mel", endpoint, timeout_s=TIMEOUT_S)
    assert {publisher.recv(), publisher.recv()} == {b"\1_status\n", b"\1mel\n"}
    publisher.send(b"mel\nnonsense\n")
    publisher.send(b'mel\n{"v":2}\n')
    for cause in ["JSON is damaged", "version 2"]:
        with pytest.raises(FormatError, match=cause):
            stream.receive()
    del stream
    assert {publisher.recv(), publisher.recv()} == {b"\0_status\n", b"\0mel\n"}


def test_a_refused_subscriber_gets_in_once_its_key_is_listed(spectrad, tcp, monkeypatch):
    monkeypatch.chdir(spectrad.directory)
    monkeypatch.setattr("spectrad.subscription.REDIAL_S", 1)
    for name in ["roof", "laptop"]:
        spectrad("keygen", "--out", name)
    address = tcp()
    text = config(address).replace("publish: {", "publish: {curve: {key: roof.key_secret, clients: [roof.key]}, ")
    daemon = spectrad.daemon(text)
    keys = {"key": "laptop.key_secret", "server_key": "roof.key"}
    streams = [subscribe("mel", address, newest=newest, timeout_s=TIMEOUT_S, **keys) for newest in [False, True]]
    daemon.await_log("refused")
    daemon.reload(text.replace("[roof.key]", "[roof.key, laptop.key]"))
    assert [stream.receive().name for stream in streams] == ["mel", "mel"]


def test_a_stream_that_the_endpoint_does_not_carry_is_named_as_the_cause(spectrad, endpoint):
    spectrad.daemon(f"input: {{signal: sine}}\npublish: {{bind: [{{address: '{endpoint}', streams: []}}]}}")
    stream = subscribe("spectrum", endpoint, timeout_s=0.1, queue_messages=1)
    assert "not sent to this endpoint" in timeout_once_heard(stream)


def test_curve_admits_the_listed_key_only(spectrad, tcp, monkeypatch):
    monkeypatch.chdir(spectrad.directory)
    for name in ["roof", "laptop", "stranger"]:
        spectrad("keygen", "--out", name)
    address = tcp()
    curve = "publish: {curve: {key: roof.key_secret, clients: [laptop.key]}, "
    daemon = spectrad.daemon(config(address).replace("publish: {", curve))
    stranger = subscribe("mel", address, key="stranger.key_secret", server_key="roof.key", timeout_s=0.05)
    for newest in [False, True]:
        keys = {"key": spectrad.directory / "laptop.key_secret", "server_key": "roof.key"}
        stream = subscribe("mel", address, newest=newest, timeout_s=TIMEOUT_S, **keys)
        assert [len(frames.hz) for frames in islice(stream, 2)] == [20, 20]
    daemon.await_log("refused")
    with pytest.raises(Timeout, match="keys if it uses CURVE"):
        stranger.receive()

    spectrad.config('curve\n    public-key = "short"\n', "cut.key")
    for key, server_key, cause in [
        ("laptop.key_secret", None, "needs two files"),
        ("laptop.key", "roof.key", "laptop.key holds no secret key"),
        ("laptop.key_secret", "cut.key", "cut.key is damaged"),
        ("daemon.yaml", "roof.key", "daemon.yaml is damaged, or not a key file"),
        ("absent", "roof.key", "does not exist"),
    ]:
        with pytest.raises((ValueError, FileNotFoundError), match=cause):
            subscribe("mel", address, key=key, server_key=server_key)


def test_bad_arguments_are_refused(endpoint):
    with pytest.raises(ValueError, match="not a stream's name"):
        subscribe(endpoint, endpoint)
    with pytest.raises(ValueError, match="write tcp://HOST:PORT"):
        subscribe("mel", "5555")
    with pytest.raises(ValueError, match="give 0 or more"):
        subscribe("mel", endpoint, timeout_s=-1)
