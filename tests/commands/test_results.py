"""What results say of themselves: their source, their clipping, and the audio that they left out."""

import json
import os
import re

import numpy as np
import pytest
import soundfile

RATE_HZ = 8000
PAIR = "microphones: [[-0.05, 0, 0], [0.05, 0, 0]]"


def hiss(spectrad, seconds, name="take.wav"):
    return spectrad.recording(np.random.default_rng(1).uniform(-0.5, 0.5, (round(seconds * RATE_HZ), 2)), RATE_HZ, name)


# Each stream, and the second at which its last frame of 2.75 s ends.
TAILS = {
    "level": ("{interval_ms: 1000}", 2),
    "bands": ("{interval_ms: 1200, min_hz: 250}", 2.4),
    "direction": (f"{{interval_ms: 100, {PAIR}}}", 2.7),
    "resampled": ("{type: level, rate_hz: 11025, interval_ms: 2000}", 2),
    "averaged": ("{type: spectrum, fft_size: 800, hop: 400, average: 20}", 2.05),
    "long": ("{type: spectrum, fft_size: 16000, hop: 4000}", 2.5),
    "none": ("{type: level, interval_ms: 3000}", 0),
}
QUIET = {
    "whole": ("{type: level, interval_ms: 250, rate_hz: 11000}", 2.75),
    "nearly": ("{type: level, interval_ms: 549}", 2.745),
    "spectrum": ("{}", (1024 + 81 * 256) / RATE_HZ),
    "mel": ("{preset: whisper}", 2.75),
    "audio": ("{rate_hz: 11025}", 2.75),
}
STREAMS = "streams:\n" + "".join(f"  {name}: {keys}\n" for name, (keys, _) in {**TAILS, **QUIET}.items())


def tails_in(log):
    return {name: float(s) for name, s in re.findall(r"warning: (\w+).*(?:the last|so all) (\S+) s.*left out.*; ", log)}


def test_analyze_says_how_much_each_stream_left_out(spectrad):
    streams, log = spectrad.analyze(hiss(spectrad, 2.75), STREAMS)
    left = {name: 2.75 - end_s for name, (_, end_s) in {**TAILS, **QUIET}.items()}
    assert {name: description["left_out_s"] for name, (_, description) in streams.items()} == pytest.approx(left)
    assert tails_in(log) == pytest.approx({name: left[name] for name in TAILS})
    assert log.count("warning") == len(TAILS) and "NOT read" not in log


def test_run_says_so_at_the_end_of_a_file(spectrad, endpoint):
    config = f"input: {{file: {hiss(spectrad, 2.75)}, pace: false}}\npublish: {{bind: '{endpoint}'}}\n{STREAMS}"
    log = spectrad("run", spectrad.config(config)).stderr
    assert tails_in(log) == pytest.approx({name: 2.75 - end_s for name, (_, end_s) in TAILS.items()})


def test_a_result_names_its_source_and_counts_its_own_clipping(spectrad):
    samples = np.zeros((100, 2), np.int16)
    samples[:3, 1] = [32767, -32768, 32767]
    soundfile.write(spectrad.directory / "a.wav", samples, RATE_HZ)
    path = (spectrad.directory / "a.wav").rename(spectrad.directory / os.fsdecode(b'caf\xe9 "1".wav')).resolve()
    streams, _ = spectrad.analyze(path, "streams: {audio: , left: {type: audio, channels: [0]}}")
    assert (streams["audio"][1]["clipped"], streams["left"][1]["clipped"]) == (3, 0)
    for description in [streams["audio"][1], json.loads(spectrad("fft", path, "--json").stdout)]:
        assert description["source"] == 'caf\ufffd "1".wav'
        assert bytes.fromhex(description["source_path_hex"]) == os.fsencode(path)
        assert (description["source_bytes"], description["source_modified_ns"]) == (444, path.stat().st_mtime_ns)


def test_a_reused_folder_names_the_results_of_other_recordings(spectrad):
    def warnings(recording, stream):
        config = spectrad.config(f"streams: {{{stream}: {{type: audio}}}}")
        return re.findall("warning: (.*)", spectrad("analyze", recording, "--out", "out", "--config", config).stderr)

    out = spectrad.directory / "out"
    for folder in ["may", "june", "out"]:
        (spectrad.directory / folder).mkdir()
    may, june = hiss(spectrad, 0.1, "may/take.wav"), hiss(spectrad, 0.1, "june/take.wav")
    for name, text in [("mine", '{"v": 1}'), ("list", "[1]"), ("broken", "{")]:
        (out / f"{name}.json").write_text(text)
        (out / f"{name}.npy").touch()
    assert warnings(june, "first") == warnings(may, "first") == warnings(f"./june/../{may}", "second") == []

    (warning,) = warnings(june, "third")
    assert f"/{may}: first.npy, second.npy;" in warning
    released = {
        key: value for key, value in json.loads((out / "first.json").read_text()).items() if "source" not in key
    }
    (out / "first.json").write_text(json.dumps(released))
    hiss(spectrad, 0.2, june)
    changed, unknown = warnings(june, "second")
    assert "before it changed: third.npy;" in changed and "unknown recording: first.npy;" in unknown
    assert len(list(out.iterdir())) == 12
