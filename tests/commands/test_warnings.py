"""The `warnings` of `_status`, of any kind, as `tap`, the monitor and the Python package show them."""

import subprocess

import numpy as np
import spectrad as package
from conftest import TIMEOUT_S
from monitor_rig import HOSTILE_NAME, Script, eventually
from monitor_script import describe

pytest_plugins = ["monitor_script"]

WARNINGS = [
    {"kind": "endpoint", "message": "first"},
    {"kind": "endpoint", "message": "second\n\x1b[2J"},
    {"kind": HOSTILE_NAME, "message": "third", "more": 1},
]


def test_the_monitor_counts_each_kind_while_it_stands(monitor, script):
    node = script()  # With no such field.
    monitor.await_health(200)
    assert monitor.samples("warnings") == []
    node.status(warnings=WARNINGS)
    assert monitor.value("warnings", node="node", kind="endpoint") == 2
    assert monitor.value("warnings", kind=HOSTILE_NAME) == 1
    assert monitor.get("/healthz").status == 200
    for fields in [{"warnings": []}, {"warnings": WARNINGS, "state": "stopped"}]:
        node.status(warnings=WARNINGS)
        monitor.value("warnings", kind="endpoint")
        node.status(**fields)
        eventually(lambda: monitor.samples("warnings") == [])

    too_many = [{"kind": str(index)} for index in range(65)]
    for warnings in ["text", [None], [{"kind": 1}], too_many]:
        node.status(warnings=warnings)
    eventually(lambda: monitor.value("monitor_ignored_messages_total") == 4)


def test_tap_logs_each_when_it_begins_and_lists_them_in_a_status(spectrad, context, endpoint):
    node = Script(context, endpoint, level=describe("level", 1))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    tap = spectrad.start("tap", endpoint, "--count", 1, **pipes)
    for warnings in [WARNINGS[:1], WARNINGS[:1], WARNINGS[:2], "text", [None], WARNINGS[:1]]:
        node.status(warnings=warnings)
    node.send("level", np.zeros((1, 1)))
    log = tap.communicate(timeout=TIMEOUT_S)[1]
    assert log.count("node: endpoint: first") == 2 and log.count(r"node: endpoint: second\x0a\x1b[2J") == 1

    eventually(lambda: not node.wanted())
    tap = spectrad.start("tap", endpoint, "--stream", "_status", "--count", 1, **pipes)
    node.status(warnings=WARNINGS[:2])
    line = tap.communicate(timeout=TIMEOUT_S)[0]
    assert line.endswith("  warning, endpoint: first  warning, endpoint: second\\x0a\\x1b[2J\n")


def test_the_python_package_gives_them_in_its_statuses(spectrad, endpoint):
    away = f"ipc://{spectrad.directory}/away/socket"
    spectrad.daemon(f"node: roof\ninput: {{signal: demo}}\npublish: {{bind: ['{endpoint}', '{away}']}}")
    with package.subscribe("spectrum", endpoint, timeout_s=TIMEOUT_S) as subscription:
        subscription.receive()
        (warning,) = subscription.statuses["roof"]["warnings"]
    assert warning["kind"] == "endpoint" and away in warning["message"]
