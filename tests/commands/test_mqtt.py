"""MQTT, against a real broker."""

import json
import re
import signal
import socket
import subprocess
import time

import pytest
from monitor_rig import eventually
from store_rig import bursts, count, export, status_where, warnings_of

STREAMS = (
    "m: {type: meter, metrics: [LZeq, LZpeak], %s}, e: {type: events, from: m, select: {metric: LZeq}, below: 200, %s}"
)


@pytest.fixture
def config(endpoint, broker):

    def text(
        mqtt="",
        source="signal: noise",
        streams=STREAMS % ("interval_ms: 100", "max_s: 0.3, clip: {after_s: 0}"),
        address="mqtt://127.0.0.1",
    ):
        return (
            f"node: roof\ninput: {{{source}, full_scale_db_spl: 100}}\nstreams: {{{streams}, other: {{type: level}}}}\n"
            f"publish: {{bind: '{endpoint}', status_interval_s: 0.05}}\n"
            "store: {path: store, streams: [m, e, other], sync_s: 0.2}\n"
            f"mqtt: {{broker: '{address}:{broker.port}', streams: [m, e], {mqtt}}}\n"
        )

    return text


def as_csv(row):
    cells = {key: "" if value is None else value for key, value in row.items() if key not in ("id", "node", "stream")}
    return {key: value if isinstance(value, str) else f"{value:.8g}" for key, value in cells.items()}


def test_each_row_of_the_export_is_one_message(spectrad, config, broker):
    broker.start()
    spectrad.recording(bursts(2, [], channels=2), 8000)
    spectrad("run", spectrad.config(config(source="file: take.wav, pace: false")))
    eventually(lambda: broker.payloads("spectrad/roof/status") == ["online", "offline"])
    for stream in "me":
        rows = broker.rows(f"spectrad/roof/{stream}")
        assert [as_csv(row) for row in rows] == export(spectrad, stream) != []
        assert {(row["node"], row["stream"]) for row in rows} == {("roof", stream)}
        assert len({row["id"] for row in rows}) == len(rows)
    assert {message.qos for message in broker.messages} == {1}
    assert len({message.topic for message in broker.messages}) == 3
    assert broker.retained() == {"spectrad/roof/status": "offline"}


def test_every_row_arrives_in_order_after_six_hours_away_and_restarts_of_both_sides(spectrad, config, broker):
    streams = STREAMS % ("interval_ms: 2000", "max_s: 600")
    live = config(source="signal: noise, channels: 1", streams=STREAMS % ("interval_ms: 20", "max_s: 0.2"))
    broker.start()
    daemon = spectrad.daemon(live)
    eventually(lambda: len(broker.messages) > 20)
    broker.stop()
    daemon.await_log("rows wait in the store")
    daemon.kill()
    for _ in range(2):
        source = "signal: noise, channels: 1, rate_hz: 100, pace: false, duration_s: 10800"
        spectrad("run", spectrad.config(config(source=source, streams=streams) + "compute: {batch_ms: 10000}"))

    daemon = spectrad.daemon(live)
    broker.start()
    eventually(lambda: len(broker.messages) > 2000)
    daemon.kill()
    daemon = spectrad.daemon(live)
    eventually(lambda: len(broker.messages) > 6000)
    broker.stop()
    broker.start()
    eventually(lambda: count(spectrad, "store WHERE last_row - sent_row < 50"))
    daemon.stop()
    stored = count(spectrad, "frame_rows WHERE stream = (SELECT id FROM streams WHERE name = 'm')")
    stored += count(spectrad, "event_rows")
    assert stored > 10800

    def rows():
        return [
            json.loads(message.payload) for message in list(broker.messages) if not message.topic.endswith("status")
        ]

    eventually(lambda: len({row["id"] for row in rows()}) == stored)
    firsts = {}
    for row in rows():
        assert firsts.setdefault(row["id"], row) == row
    numbers = [int(key.split("-")[1]) for key in firsts]
    assert numbers == sorted(numbers) and len(rows()) < stored + 3000  # A kill repeats what sync_s holds.
    assert sorted(row["start"] for row in firsts.values() if row["stream"] == "m") == sorted(
        row["start"] for row in export(spectrad, "m")
    )


def test_the_will_says_that_a_node_has_died(spectrad, config, broker):
    broker.start()
    daemon = spectrad.daemon(config("prefix: site/a").replace("node: roof", "node: 'a/b+#%'"))
    topic = "site/a/a%2Fb%2B%23%25/status"
    eventually(lambda: broker.payloads(topic) == ["online"])
    daemon.process.kill()
    eventually(lambda: broker.payloads(topic) == ["online", "offline"])
    assert broker.retained() == {topic: "offline"}


def test_a_broker_that_says_nothing_is_tried_again_and_holds_up_nothing(spectrad, config, broker, subscribe):
    with socket.create_server(("127.0.0.1", broker.port)) as silent:
        silent.settimeout(60)
        daemon = spectrad.daemon(config())
        with silent.accept()[0], silent.accept()[0]:
            status = status_where(subscribe("_status"), lambda status: "does not answer" in warnings_of(status, "mqtt"))
            assert not status["mqtt"]["connected"] and status["mqtt"]["waiting_rows"] > 0 and status["store"]["writing"]
            daemon.stop()


def test_a_broker_that_freezes_is_left_and_a_reload_may_add_or_remove_mqtt(spectrad, config, broker):
    broker.start()
    daemon = spectrad.daemon(config().split("mqtt:")[0])
    eventually(lambda: count(spectrad, "frame_rows") > 3)
    daemon.reload(config())
    assert as_csv(eventually(lambda: broker.rows("spectrad/roof/m"))[0]) == export(spectrad, "m")[0]
    broker.process.send_signal(signal.SIGSTOP)
    daemon.await_log("rows wait in the store")
    broker.process.send_signal(signal.SIGCONT)
    daemon.await_log("the mqtt warning no longer holds")
    daemon.reload(config().split("mqtt:")[0])
    time.sleep(0.3)
    eventually(lambda: broker.retained() == {"spectrad/roof/status": "offline"})


@pytest.mark.parametrize("name, authority, password, complaint", [
    ("localhost", "server", "sésame 1", None), ("elsewhere", "server", "sésame 1", "verif"),
    ("localhost", "stranger", "sésame 1", "verif"), ("localhost", "server", "sésame 2", "not authorised"),
])
def test_tls_checks_the_brokers_certificate_and_name_and_no_password_is_shown(
    spectrad, config, broker, name, authority, password, complaint
):
    for stem in ["server", "stranger"]:
        command = (
            f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN={name}"
            f" -addext subjectAltName=DNS:{name} -keyout {stem}.key -out {stem}.pem"
        )
        subprocess.run(command.split(), cwd=spectrad.directory, check=True, capture_output=True)
    subprocess.run(["mosquitto_passwd", "-U", spectrad.config("ann:sésame 1\n", "users")], check=True)
    (spectrad.directory / "secret").write_text(f"\ufeff{password}\r\n")
    broker.start("certfile server.pem\nkeyfile server.key\npassword_file users")
    daemon = spectrad.daemon(
        config(f"ca_file: {authority}.pem, username: ann, password_file: secret", address="mqtts://localhost")
    )
    if complaint:
        daemon.await_log("cannot send to")
        assert complaint in daemon.log and not broker.messages
    else:
        eventually(lambda: broker.rows("spectrad/roof/m"))
    assert "sésame" not in daemon.log + spectrad("check", daemon.config).stdout


def test_home_assistant_is_told_of_each_sensor_and_of_those_that_go(spectrad, config, broker):
    broker.start()
    text = config("home_assistant: true").replace("node: roof", "node: Roof.1")
    daemon = spectrad.daemon(text)
    row = eventually(lambda: broker.rows("spectrad/Roof.1/m"))[0]
    sensors = {
        topic: json.loads(text) for topic, text in broker.retained().items() if topic.startswith("homeassistant")
    }
    assert len({sensor["unique_id"] for sensor in sensors.values()}) == 5
    assert all(re.fullmatch(r"homeassistant/sensor/[\w-]+/[\w-]+/config", topic, re.A) for topic in sensors)
    (sensor,) = [sensor for sensor in sensors.values() if sensor["name"] == "m LZeq channel 1"]
    assert sensor["value_template"] == '{% if value_json.channel == 1 %}{{ value_json["LZeq"] }}{% endif %}'
    assert "LZeq" in row
    assert (sensor["state_topic"], sensor["availability_topic"]) == ("spectrad/Roof.1/m", "spectrad/Roof.1/status")
    assert (sensor["device_class"], sensor["unit_of_measurement"]) == ("sound_pressure", "dB")
    assert sensor["device"]["name"] == "Roof.1"
    daemon.reload(text.replace("LZeq, LZpeak", "LZeq"))
    eventually(lambda: len(broker.retained()) == 3 + 1)


@pytest.mark.parametrize("keys, complaint", [
    ("broker: 'mqtt://192.0.2.1'", "allow_insecure"), ("broker: 'mqtts://ann:sesame@example.org'", "password_file"),
    ("password: sesame", "did you mean password_file"), ("broker: 'http://localhost'", "mqtt://HOST:PORT"),
    ("broker: 'mqtt://localhost:0'", "mqtt://HOST:PORT"), ("prefix: a/#", "without + or #"),
    ("username: ann, password_file: sesame", "cannot read that file"), ("ca_file: config.yaml", "mqtts://"),
    ("streams: [spectrum]", "not one of store.streams"), ("streams: [audio]", "never leaves by MQTT"),
])
def test_a_mistake_is_named(spectrad, keys, complaint):
    text = "input: {signal: noise}\nstreams: {level: {}, audio: {}, spectrum: {}}\n"
    mqtt = f"mqtt: {{{keys}{', streams: [level]' * ('streams' not in keys)}}}\n"
    refusal = spectrad.refusal(text + mqtt + "store: {streams: [level, audio]}")
    assert complaint in refusal and "sesame" not in refusal
    assert "add a `store` section" in spectrad.refusal(text + mqtt)


def test_rows_that_go_before_a_broker_is_first_reached_are_warned_of(spectrad, config):
    spectrad.daemon(config().replace("sync_s", "keep_days: 0.00001, sync_s")).await_log("before the broker had taken")


def test_a_message_that_the_broker_refuses_is_named(spectrad, config, broker):
    broker.start("allow_anonymous true\nmax_packet_size 2000")
    daemon = spectrad.daemon(config(streams="m: {type: spectrum, hop: 4800}, e: {type: level}"))
    daemon.await_log("bytes on spectrad/roof/m; raise its limit")
    daemon.reload(daemon.config.read_text().replace("streams: [m, e], ", "streams: [e], "))
    eventually(lambda: broker.rows("spectrad/roof/e"))
