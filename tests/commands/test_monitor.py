"""The routes, health and metrics of `spectrad monitor`, on real daemons and on scripted nodes."""

import http.client
import json
import re
import socket
from contextlib import closing

import numpy as np
import pytest
from conftest import ROOT, TIMEOUT_S
from monitor_rig import HOSTILE_NAME, Monitor, Script, eventually, proxy
from monitor_script import describe, raw_connection

pytest_plugins = ["monitor_script"]


def test_the_page_is_served_as_written_and_names_nothing_outside(monitor):
    types = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
    for path in (ROOT / "tools" / "monitor" / "page").iterdir():
        response = monitor.get("/" if path.name == "index.html" else f"/{path.name}")
        assert response.body == path.read_bytes()
        assert response.getheader("Content-Type").startswith(types[path.suffix])
        assert response.getheader("Content-Security-Policy").startswith("default-src 'self'")
        assert not re.search(rb"https?://(?!www\.w3\.org/2000/svg)|innerHTML", response.body)


def test_requests_that_it_does_not_serve(monitor, script):
    script(spectrum=describe("spectrum", 2, 9), vast=describe("spectrum", 64, 2**21 + 1))
    monitor.await_health(200)
    assert monitor.get("/../index.html").status == 404
    assert monitor.get("/metrics", method="POST").status == 405
    assert monitor.get("/", {"Range": "bytes=" + ",".join(["0-"] * 2000)}).body == monitor.get("/").body
    for status, query in [
        (404, {"node": "other"}),
        (404, {"stream": "other"}),
        (404, {"channel": 2}),
        (400, {"channel": -1}),
        (400, {"after": "9" * 30}),
        (422, {"stream": "vast"}),
        (200, {"after": 10**9}),
    ]:
        assert monitor.get("/api/frames", **{"node": "node", "stream": "spectrum", **query}).status == status
    with raw_connection(monitor, b"nonsense\r\n\r\n") as connection:
        assert connection.recv(12) in [b"", b"HTTP/1.1 400"]
    assert monitor.get("/metrics", {"Cookie": "a" * 32000}).status == 200
    with pytest.raises(ConnectionError):
        raw_connection(monitor, b"GET /" + b"a" * 2**26).close()


def test_one_connection_serves_many_requests_and_a_head_has_no_body(monitor):
    with closing(http.client.HTTPConnection("127.0.0.1", monitor.port, timeout=TIMEOUT_S)) as connection:
        for method, body in [("HEAD", b""), ("GET", monitor.get("/").body)] * 2:
            connection.request(method, "/")
            response = connection.getresponse()
            assert response.read() == body and not response.will_close


def test_on_loopback_it_answers_only_to_loopback_names(monitor):
    for host in ["localhost", f"LOCALHOST:{monitor.port}", "127.0.0.2:80", "[::1]", "[::1]:9000"]:
        assert monitor.get("/metrics", {"Host": host}).status == 200
    for host in ["rebound.example", "localhost.example:80", "127.0.0.1.example", "[::2]:80"]:
        assert {monitor.get(path, {"Host": host}).status for path in ["/", "/metrics", "/api/nodes"]} == {403}
    assert monitor.get("/api/nodes", {"Sec-Fetch-Site": "cross-site"}).status == 403
    assert monitor.get("/api/nodes", {"Sec-Fetch-Site": "same-origin"}).status == 200


@pytest.mark.parametrize(
    "arguments, complaint",
    [
        (["--listen", "8080"], "write 127.0.0.1:8080"),
        (["--listen", "127.0.0.1:65536"], "not an IP address and a port"),
        (["--listen", ""], "--listen"),
        (["http://127.0.0.1:1"], "write tcp://HOST:PORT"),
        (["ipc://socket", "--key", "absent"], "--server-key"),
        (["ipc://socket", "--key", "absent", "--server-key", "absent"], "spectrad keygen"),
    ],
)
def test_bad_usage(spectrad, arguments, complaint):
    assert complaint in spectrad("monitor", *arguments, status=2).stderr


def test_a_port_in_use_is_named(spectrad, endpoint, monitor):
    error = spectrad("monitor", endpoint, "--listen", f"localhost:{monitor.port}", status=1).stderr
    assert f"cannot listen on 127.0.0.1:{monitor.port}" in error and "--listen" in error


def test_it_tells_systemd_when_it_is_ready(spectrad, endpoint, monkeypatch):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(spectrad.directory / "notify"))
        manager.settimeout(TIMEOUT_S)
        monkeypatch.setenv("NOTIFY_SOCKET", manager.getsockname())
        Monitor(spectrad, endpoint)
        assert b"READY=1" in manager.recv(4096)


def test_health_follows_a_device_and_its_daemon(spectrad, endpoint, monitor, card, noise):
    monitor.await_health(503, "no node has been heard")
    set_fault = card(noise)
    config = f"node: roof\ninput: {{device: rig}}\npublish: {{bind: '{endpoint}', status_interval_s: 0.2}}"
    daemon = spectrad.daemon(config)
    monitor.await_health(200)
    assert json.loads(monitor.get("/api/nodes", node="roof").body)["status"]["status_interval_s"] == 0.2

    set_fault("unplug")
    monitor.await_health(503, "roof: waiting_for_device: ")
    assert monitor.value("up") == 0 and not monitor.samples("input_peak_dbfs")
    set_fault("none")
    monitor.await_health(200)
    eventually(lambda: monitor.value("reopens_total", node="roof") >= 1)

    daemon.process.kill()
    monitor.await_health(503, "roof: silent")
    assert monitor.value("status_age_seconds") > 1 and monitor.value("state", state="silent") == 1
    daemon = spectrad.daemon(config)
    monitor.await_health(200)
    assert monitor.value("restarts_total") == 1
    daemon.process.terminate()
    monitor.await_health(503, "roof: stopped")


def test_health_fails_when_a_driver_hangs(spectrad, endpoint, monitor, card, noise):
    set_fault = card(noise)
    spectrad.daemon(f"node: roof\ninput: {{device: rig}}\npublish: {{bind: '{endpoint}'}}")
    monitor.await_health(200)
    set_fault("hang")
    monitor.await_health(503, "may have hung")


def test_two_daemons_of_one_name_are_reported_and_are_no_restarts(spectrad, endpoint):
    for name in "ab":
        publish = f"publish: {{bind: '{endpoint}{name}', status_interval_s: 0.3}}"
        spectrad.daemon(f"node: roof\ninput: {{signal: sine}}\n{publish}", name)
    monitor = Monitor(spectrad, f"{endpoint}a", f"{endpoint}b")
    eventually(lambda: "two daemons are named roof" in monitor.log)
    eventually(lambda: monitor.value("monitor_ignored_messages_total") > monitor.value("restarts_total") + 3)


def test_a_stream_that_the_endpoint_does_not_carry_is_not_offered(spectrad, endpoint, monitor):
    publish = f"publish: {{bind: [{{address: '{endpoint}', streams: level}}]}}"
    spectrad.daemon("input: {signal: sine}\nstreams: {spectrum: , level: }\n" + publish)
    monitor.await_health(200)
    assert [labels["stream"] for labels, _ in monitor.samples("stream_info")] == ["level"]


def test_each_node_is_judged_by_its_own_interval(monitor, script):
    node = script("slow")
    node.name = "quick"
    node.status(status_interval_s=0.3)
    monitor.await_health(503, "quick: silent")
    eventually(lambda: monitor.value("status_age_seconds", node="slow") > 5)
    assert monitor.value("up", node="slow") == 1


def test_several_endpoints_with_curve(spectrad):
    for name in ["roof", "laptop"]:
        spectrad("keygen", "--out", name)
    endpoints = [f"ipc://{spectrad.directory}/{name}" for name in "ab"]
    for name, endpoint in zip("ab", endpoints):
        publish = f"{{bind: '{endpoint}', curve: {{key: roof.key_secret, clients: [laptop.key]}}}}"
        spectrad.daemon(f"node: {name}\ninput: {{signal: sine}}\npublish: {publish}", name)
    monitor = Monitor(spectrad, *endpoints, "--key", "laptop.key_secret", "--server-key", "roof.key")
    monitor.await_health(200, "2 running")
    assert monitor.view("b", "spectrum").take(1)[0]["peak"][1] == round(1000 * 1024 / 48000)


def test_it_subscribes_only_to_what_it_needs(monitor, script):
    node = script(audio=describe("audio", 2), spectrum=describe("spectrum", 2, 513), level=describe("level", 2))
    eventually(lambda: node.wanted() == {"_status", "level"})
    view = monitor.view("node", "spectrum")
    eventually(lambda: view.poll() == [] and node.wanted() == {"_status", "level", "spectrum"})
    eventually(lambda: node.wanted() == {"_status", "level"})
    del node.streams["level"]
    node.status()
    eventually(lambda: node.wanted() and set(+node.topics) == {b"_status\n"})


def test_stream_metrics_count_losses_and_keep_a_brief_peak(monitor, script):
    node = script(level=describe("level", 1))
    node.send("level", np.array([[-60], [-3], [-60]]))
    node.seq += 2
    node.send("level", np.array([[-50]]), lost=24000)
    eventually(lambda: monitor.value("stream_messages_total") == 2)
    names = ["level_decibels", "level_max_decibels", "stream_missed_messages_total", "stream_lost_seconds_total"]
    assert [monitor.value(name, node="node", stream="level") for name in names] == [-50, -3, 2, 0.5]
    eventually(lambda: not monitor.samples("level_decibels"))  # The stream has stopped, though the node has not.


def test_nodes_are_limited_and_the_dead_make_room(monitor, script):
    node = script("dead")
    node.status(status_interval_s=0)
    for index in range(1001):
        node.name = f"node-{index}"
        node.status()
    eventually(lambda: monitor.value("monitor_ignored_messages_total") == 1)
    monitor.await_health(200, "1000 running")
    assert "split the fleet" in monitor.log


def test_messages_that_are_not_a_daemons_are_counted_and_ignored(monitor, script):
    node = script(level=describe("level", 2))
    node.socket.send(b"_status\nnot JSON\n")
    for fields in [{"state": 1}, {"streams": {"level": 1}}, {"streams": {"level": describe("level", 0)}}]:
        node.status(**fields)
    node.send("level", np.zeros((1, 1)))  # Not the shape that the status gives.
    node.send("level", np.array([[np.nan, -20]]))
    assert monitor.value("level_decibels") == -20
    assert monitor.value("monitor_ignored_messages_total") == 4 and monitor.value("stream_messages_total") == 1


@pytest.mark.parametrize("name", [HOSTILE_NAME, 'a"} 1\nspectrad_up{node="b'], ids=["markup", "line break"])
def test_a_hostile_name_stays_text(monitor, script, name):
    node = script(name, level=describe("level", 1, hop=960))
    view = monitor.view(name, "level")
    # The view and the metrics each subscribe in their own time.
    eventually(lambda: node.send("level", np.array([[-7]])) or (view.poll() and monitor.samples("level_decibels")))
    assert monitor.samples("up") == [({"node": name}, 1)] and monitor.value("level_decibels", node=name) == -7
    assert [node["name"] for node in json.loads(monitor.get("/api/nodes").body)["nodes"]] == [name]
    node.status(state="stopped")
    monitor.await_health(503, "stopped")
    health = monitor.get("/healthz")
    assert health.body.count(b"\n") == 1 and health.getheader("Content-Type").startswith("text/plain")


def test_50_nodes_through_a_proxy(spectrad, endpoint, context, monitor):
    front = f"ipc://{spectrad.directory}/front"
    streams = {"level": describe("level", 1), "spectrum": describe("spectrum", 1, 9, hop=960)}
    with proxy(front, endpoint):
        nodes = [Script(context, front, f"node-{index}", dials=True, **streams) for index in range(50)]
        for index, node in enumerate(nodes):
            node.status(counters={"overruns": index})
        monitor.await_health(200, "50 running")
        assert monitor.samples("overruns_total") == sorted(
            [({"node": node.name}, index) for index, node in enumerate(nodes)], key=lambda sample: sample[0]["node"]
        )

        def has_every_level():
            for index, node in enumerate(nodes):
                node.send("level", np.array([[-index]]))
            levels = {labels["node"]: value for labels, value in monitor.samples("level_decibels")}
            return levels == {node.name: -index for index, node in enumerate(nodes)}

        eventually(has_every_level)
        view = monitor.view("node-1", "spectrum")
        nodes[1].send("spectrum", np.ones((1, 1, 9)))
        assert view.take(1) and [node.name for node in nodes if "spectrum" in node.wanted()] == ["node-1"]
        nodes[7].status(state="waiting_for_device", trouble="unplugged")
        monitor.await_health(503, "node-7: waiting_for_device: unplugged")
