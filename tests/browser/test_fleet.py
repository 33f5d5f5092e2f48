"""Prometheus's own checks, and 50 real daemons behind a proxy."""

import json
import subprocess
from pathlib import Path

from tests.commands.monitor_rig import EVERY_TYPE, HOSTILE_NAME, eventually, proxy, write_scene

HERE = Path(__file__).resolve().parent


def check_metrics(promtool, monitor):
    subprocess.run([promtool, "check", "metrics"], input=monitor.get("/metrics").body, check=True)


def test_promtool_accepts_the_metrics_of_every_type(spectrad, endpoint, monitor, promtool):
    check_metrics(promtool, monitor)
    write_scene(spectrad)
    spectrad.daemon(f"node: {json.dumps(HOSTILE_NAME)}\n{EVERY_TYPE}publish: {{bind: '{endpoint}'}}")
    for name in ["level_decibels", "band_level_decibels", "direction_strength", "match_max_score"]:
        eventually(lambda: monitor.samples(name, node=HOSTILE_NAME))
    check_metrics(promtool, monitor)


def test_each_alert_fires_for_its_own_fault(promtool):
    subprocess.run([promtool, "check", "rules", HERE / "../../packaging/prometheus-alerts.yml"], check=True)
    subprocess.run([promtool, "test", "rules", HERE / "alerts_test.yml"], check=True)


def test_promtool_accepts_the_manuals_config(promtool, tmp_path):
    manual = (HERE / "../../docs/monitor.md").read_text()
    config = manual.split("```yml\n")[1].split("```")[0]
    (tmp_path / "config.yml").write_text(config.replace("/usr/share/spectrad", str(HERE / "../../packaging")))
    subprocess.run([promtool, "check", "config", tmp_path / "config.yml"], check=True)


def test_one_monitor_follows_50_daemons(spectrad, endpoint, monitor, promtool, page):
    front = f"ipc://{spectrad.directory}/front"
    config = """
node: node-{0:02}
input: {{signal: sine, rate_hz: 8000, channels: 1, frequency_hz: {1}, level_dbfs: -{0}, period_ms: 100}}
compute: {{backend: cpu, batch_ms: 100}}
streams: {{spectrum: {{fft_size: 800}}, level: }}
publish: {{bind: [], connect: ['{2}']}}
"""
    with proxy(front, endpoint):
        daemons = [spectrad.daemon(config.format(n, 1000 + 10 * n, front), f"node-{n}") for n in range(1, 51)]
        monitor.await_health(200, "50 running")
        expected = {f"node-{n:02}": -n for n in range(1, 51)}
        eventually(lambda: {at["node"]: round(db) for at, db in monitor.samples("level_decibels")} == expected)
        check_metrics(promtool, monitor)

        page.open(monitor.url)
        page.choose("#node", "node-37")
        page.await_text("#headline", "Peak 1370 Hz, −37.0 dBFS")
        daemons[22].process.kill()
        monitor.await_health(503, "node-23: silent")
        page.await_text("#fleet-count", "49 of 50 running")
        assert page.text("#fleet strong") == "node-23"
        page.keep_picture("fleet")
