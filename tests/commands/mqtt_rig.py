"""A real Mosquitto on a free loopback port, and a subscriber that it remembers."""

import getpass
import json
import shutil
import socket
import subprocess

import paho.mqtt.client as paho
import pytest
from monitor_rig import eventually

MOSQUITTO = shutil.which("mosquitto") or shutil.which("mosquitto", path="/usr/sbin")


class Broker:
    """`port` has the test's settings. The subscriber has a port of its own, which is open to all."""

    def __init__(self, spectrad):
        if not MOSQUITTO:
            pytest.skip("needs the package mosquitto")
        self.spectrad = spectrad
        self.messages = []
        self.client = None
        with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
            self.port, self.own_port = one.getsockname()[1], other.getsockname()[1]

    def start(self, settings="allow_anonymous true"):
        config = self.spectrad.config(
            f"per_listener_settings true\nuser {getpass.getuser()}\nmax_queued_messages 0\nlog_dest none\n"
            f"persistence true\npersistence_location {self.spectrad.directory}/\n"
            f"listener {self.port} 127.0.0.1\n{settings}\nlistener {self.own_port} 127.0.0.1\nallow_anonymous true\n",
            "mosquitto.conf")
        self.process = subprocess.Popen([MOSQUITTO, "-c", config], cwd=self.spectrad.directory)
        self.spectrad.children.append(self.process)
        eventually(self._subscribe)
        return self

    def stop(self):
        self.process.terminate()
        self.process.wait()
        self.close()

    def close(self):
        if self.client:
            self.client.disconnect()
            self.client.loop_stop()

    def _subscribe(self):
        subscribed = []
        client = paho.Client("witness", clean_session=False)
        client.on_message = lambda _, __, message: self.messages.append(message)
        client.on_subscribe = lambda *_: subscribed.append(True)
        try:
            client.connect("127.0.0.1", self.own_port)
        except ConnectionRefusedError:
            return False
        self.client = client
        client.subscribe("#", qos=1)
        client.loop_start()
        return eventually(lambda: subscribed)

    def payloads(self, topic):
        return [message.payload.decode() for message in list(self.messages) if message.topic == topic]

    def rows(self, topic):
        return [json.loads(text) for text in self.payloads(topic)]

    def retained(self):
        """What a subscriber that comes now is given."""
        self.messages.clear()
        self.client.subscribe("#", qos=1)
        self.client.publish("end", qos=1)
        eventually(lambda: self.payloads("end"))
        return {message.topic: message.payload.decode() for message in list(self.messages) if message.retain}
