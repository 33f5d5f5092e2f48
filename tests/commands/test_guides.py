"""The guides' jobs, from their example configs and their own command lines."""

import shlex
import shutil

import numpy as np
import pytest
import soundfile
from conftest import ROOT, blocks_of
from monitor_rig import Monitor, eventually
from store_rig import guano_of, seconds_of, table


def follow(spectrad, guide, *commands):
    """Runs those of its lines, on the test's own store."""
    lines = [
        shlex.split(line, comments=True)
        for text in blocks_of(ROOT / "docs" / "guides" / guide, "sh")
        for line in text.splitlines()
    ]
    chosen = [words[1:] for words in lines if words[:1] == ["spectrad"] and words[1] in commands]
    assert chosen
    own_paths = {"/var/lib/spectrad": "store", "/etc/spectrad/spectrad.yaml": "config.yaml"}
    for words in chosen:
        command, *arguments = (own_paths.get(word, word) for word in words)
        if command == "monitor":
            monitor = Monitor(spectrad, f"ipc://{spectrad.directory}/nobody", *arguments)
            assert b'"has_events":true' in monitor.get("/api/store/streams").body
        else:
            spectrad(command, *arguments, timeout=300)


def play(spectrad, endpoint, example, name, *settings):
    spectrad.config((ROOT / "config" / example).read_text())
    settings = [
        "input.device=",
        f"input.file={name}",
        "input.pace=false",
        "store.path=store",
        f"publish.bind={endpoint}",
        *settings,
    ]
    spectrad("run", "config.yaml", *(word for setting in settings for word in ("--set", setting)), timeout=300)


def test_the_noise_monitor_gives_quarter_hours_lden_and_an_alert_with_a_clip(spectrad, endpoint, broker):
    tone = np.sin(np.arange(20 * 48000) * np.pi / 24) * 1e-3  # 60 dB at 1 kHz,
    tone[480000:528000] *= 100  # and for a second 100 dB.
    soundfile.write(spectrad.directory / "street.flac", tone, 48000, "PCM_24")
    broker.start()
    play(
        spectrad, endpoint, "noise-monitor.yaml", "street.flac", f"mqtt.broker=mqtt://127.0.0.1:{broker.port}", "node=n"
    )
    (alert,) = eventually(lambda: broker.rows("spectrad/n/loud"))
    assert alert["peak"] == pytest.approx(100, abs=0.1)  # What a meter is held to, here and below.
    assert np.abs(soundfile.read(spectrad.directory / "store" / alert["clip"])[0]).max() == pytest.approx(0.1, rel=1e-4)

    for start in ["20250330_120000", "20250330_200000", "20250331_030000"]:
        (spectrad.directory / f"{start}.flac").symlink_to("street.flac")
    spectrad(
        "analyze", *sorted(spectrad.directory.glob("2025*")), "--store", "store", "--config", "config.yaml", timeout=300
    )
    follow(spectrad, "noise-monitor.md", "check", "export", "monitor")
    survey, thirds, lden = (
        table((spectrad.directory / f"{name}.csv").read_text())[0] for name in ["survey", "thirds", "lden"]
    )
    leq = 10 * np.log10((19 * 1e6 + 1e10) / 20)
    assert seconds_of(survey["end"]) - seconds_of(survey["start"]) == 900 and thirds["start"] == survey["start"]
    assert [float(survey[name]) for name in ["LAeq", "LAFmax", "LAF90"]] == pytest.approx([leq, 100, 60], abs=0.1)
    assert float(thirds["1000"]) == pytest.approx(leq, abs=0.1)
    assert float(lden["Lden"]) == pytest.approx(leq + 10 * np.log10((12 + 4 * 10**0.5 + 80) / 24), abs=0.1)


def test_the_wildlife_station_gives_clips_at_night_and_a_raven_table(spectrad, endpoint, monkeypatch):
    monkeypatch.setenv("TZ", "Europe/London")
    audio = np.random.default_rng(1).normal(0, 0.002, 4 * 384000)
    times = np.arange(1920) / 384000
    for start in range(384000, 576000, 38400):  # Five calls, each from 70 down to 45 kHz.
        audio[start:start + 1920] += 0.1 * np.hanning(1920) * np.sin(2 * np.pi * (70000 - 2.5e6 * times) * times)
    (spectrad.directory / "card").mkdir()
    for name in ["20250601_140000.WAV", "20250601_233000.WAV"]:
        soundfile.write(spectrad.directory / "card" / name, audio, 384000)
    always = "streams.passes.active={from: '00:00', to: '00:00'}"
    play(spectrad, endpoint, "wildlife-ultrasonic.yaml", "card/20250601_233000.WAV", always)
    follow(spectrad, "wildlife-station.md", "check", "analyze", "export", "monitor")
    for name, folder in [("passes.txt", "store"), ("card.txt", "survey")]:
        (row,) = table((spectrad.directory / name).read_text(), delimiter="\t")
        length_s = float(row["End Time (s)"]) - float(row["Begin Time (s)"])
        assert length_s == pytest.approx(0.405, abs=0.003)  # Two windows.
        assert 40000 < float(row["Low Freq (Hz)"]) < 52000 and 63000 < float(row["High Freq (Hz)"]) < 75000
        assert guano_of(spectrad.directory / folder / row["Clip"])["Samplerate"] == "384000"
    assert row["Start"].startswith("2025-06-01T23:30:01")
    assert float(row["File Offset (s)"]) == pytest.approx(1, abs=0.002)


def test_the_robots_ears_give_each_of_two_talkers_a_channel(spectrad, data):
    spectrad.config((ROOT / "config" / "robot-array.yaml").read_text())
    shutil.copy(data("talkers/a180e20_a225e35-150cm-1c866c00.wav"), spectrad.directory / "room.wav")
    follow(spectrad, "robot-ears.md", "check", "analyze")
    talkers, voices, speech = (np.load(spectrad.directory / f"room/{n}.npy") for n in ("talkers", "voices", "speech"))
    assert talkers[-1, :, 1] == pytest.approx([180, 225, 0], abs=10)
    assert list(voices.std(0) > 0.01) == [True, True, False] and speech.shape[1:] == (3, 80)
