"""What fails the monitor's health check besides a node that is down: twins, unheard endpoints, and a bad input."""

import json

import numpy as np
import pytest
from monitor_rig import Monitor, Script, eventually
from monitor_script import describe

pytest_plugins = ["monitor_script"]


def test_an_input_of_zeros_or_one_that_clips_fails_only_where_that_is_asked(monitor, script):
    node = script("roof")
    for fields, words in [
        ({"peaks_dbfs": [-200, -200], "silent_channels": [0, 1]}, "roof: only zeros on the input\n"),
        ({"peaks_dbfs": [-0.1, -200], "silent_channels": [1]}, "roof: only zeros on channel 1\n"),
        ({"peaks_dbfs": [-0.1, -30]}, "ok: 1 running\n"),
        ({"peaks_dbfs": [0, -3, 0]}, "roof: clipping on channels 0, 2\n"),
        ({"peaks_dbfs": [-3, -3]}, "roof: clipping on channel 0\n"),  # It stands, so that a slow poller hears of it.
    ]:
        node.status(input=fields)
        eventually(lambda: monitor.get("/healthz", input=1).body.decode() == words)
        assert monitor.get("/healthz", input=1).status == (200 if "ok" in words else 503)
        assert monitor.get("/healthz").status == monitor.get("/healthz", input=0).status == 200


def test_an_endpoint_that_was_never_heard_fails_it(spectrad, endpoint, context):
    monitor = Monitor(spectrad, endpoint + "a", endpoint + "b", endpoint + "a")
    first = Script(context, endpoint + "a", "first")
    first.status()
    eventually(lambda: monitor.get("/healthz").body.decode() == f"{endpoint}b: never heard\n")
    assert monitor.get("/healthz").status == 503
    assert monitor.samples("monitor_unheard_endpoint") == [({"endpoint": endpoint + "b"}, 1)]
    second = Script(context, endpoint + "b", "second")
    second.status()
    monitor.await_health(200, "2 running")


@pytest.mark.parametrize("victim", [0, 1])
def test_twins_fail_it_until_one_is_renamed_and_are_never_mixed(spectrad, endpoint, context, victim):
    addresses = [endpoint + "a", endpoint + "b"]
    monitor = Monitor(spectrad, *addresses)
    twins = [Script(context, address, "roof", spectrum=describe("spectrum", 1, 9, hop=960)) for address in addresses]
    twins[1].run = "other"
    twins[0].status()
    monitor.value("up")
    twins[1].status()
    monitor.await_health(503, f"one at {addresses[0]} is running, and one at {addresses[1]} is running")
    assert [monitor.value(name) for name in ["up", "twins", "restarts_total"]] == [0, 1, 0]
    view = monitor.view("roof", "spectrum")
    for _ in range(10):
        for value, twin in enumerate(twins):
            twin.send("spectrum", np.full((1, 1, 9), value))
    assert {column["values"][0] for column in view.take(10)} == {0}

    twins[victim].status(status_interval_s=0)
    monitor.await_health(503, f"{addresses[victim]} is silent")
    twins[1 - victim].status()
    monitor.await_health(503, f"{addresses[1 - victim]} is running, and one at {addresses[victim]} is silent")
    twins[victim].status(state="stopped")
    monitor.await_health(503, f"{addresses[victim]} is stopped")
    twins[victim].name, twins[victim].run = "shed", "renamed"
    twins[victim].status()
    monitor.await_health(200, "2 running")


def test_twins_behind_one_endpoint_fail_it(monitor, script):
    node = script("roof")
    for node.run in ["other", "first"]:
        node.status()
    monitor.await_health(503, "two daemons have this name")


def test_one_daemon_through_two_endpoints_is_no_twin_though_it_restarts(spectrad, endpoint, context):
    monitor = Monitor(spectrad, endpoint + "a", endpoint + "b")
    ways = [Script(context, endpoint + name, "roof") for name in "ab"]
    for count, (run, way) in enumerate([("first", 0), ("first", 1), ("second", 1), ("second", 0)]):
        ways[way].run = run
        ways[way].status(counters={"overruns": count})
        eventually(lambda: monitor.value("twins") == 1 if count == 2 else monitor.value("overruns_total") == count)
    assert monitor.get("/healthz").status == 200 and monitor.value("restarts_total") == 1


def test_a_rejected_reload_is_told_until_one_is_applied(spectrad, endpoint, monitor):
    def troubles():
        nodes = json.loads(monitor.get("/api/nodes").body)["nodes"]
        return [each["words"] for node in nodes for each in node["troubles"]]

    config = f"input: {{signal: sine}}\npublish: {{bind: '{endpoint}'}}\n"
    daemon = spectrad.daemon(config)
    daemon.reload(config + "streems:", outcome="reload rejected")
    eventually(lambda: troubles() == ["its last reload was rejected; its log says why"])
    assert monitor.get("/healthz", input=1).status == 200
    daemon.reload(config + "streams: {level: }")
    eventually(lambda: troubles() == [])
