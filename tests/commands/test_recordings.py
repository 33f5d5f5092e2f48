"""Files as recorders and other programs really leave them. file_tests has the same for every format of libsndfile."""

import re
import struct
import subprocess

import numpy as np
import pytest
import soundfile
from store_rig import chunk

AUDIO = "streams: {audio: }"
RATE_HZ = 48000
needs_mp3 = pytest.mark.skipif("MP3" not in soundfile.available_formats(), reason="this libsndfile has no MP3")


def sound(seconds):
    """A fifth of it is noise, which takes far more bits than the tone after it."""
    samples = 0.1 * np.sin(2 * np.pi * 500 * np.arange(seconds * RATE_HZ) / RATE_HZ)
    samples[: len(samples) // 5] = np.random.default_rng(1).normal(0, 0.1, len(samples) // 5)
    return samples


def encoded(spectrad, name, samples, subtype, rate_hz=RATE_HZ, **options):
    soundfile.write(spectrad.directory / name, samples, rate_hz, subtype, **options)
    return bytearray((spectrad.directory / name).read_bytes())


def read(spectrad, name, content):
    """The first channel, and the warnings."""
    (spectrad.directory / name).write_bytes(content)
    streams, log = spectrad.analyze(name, AUDIO)
    return streams["audio"][0][:, 0], re.findall("warning: (.*)", log)


def length_and_warnings(spectrad, name, content):
    samples, warnings = read(spectrad, name, content)
    return len(samples), warnings


def ffmpeg(content, *arguments):
    return subprocess.run(["ffmpeg", "-v", "error", "-i", "-", *arguments, "-"], input=content, capture_output=True,
                          check=True).stdout


@pytest.mark.parametrize(
    "options",
    ["wav", "wav -c:a pcm_s24le", "wav -rf64 always", "wav -c:a adpcm_ms", "w64", "aiff", "caf", "au", "flac",
     "ogg -c:a libvorbis", "ogg -c:a libopus", pytest.param("mp3 -q:a 4", marks=needs_mp3),
     pytest.param("mp3 -b:a 128k", marks=needs_mp3), pytest.param("mp2", marks=needs_mp3)],
)
def test_what_ffmpeg_wrote_to_a_pipe_is_read_whole(spectrad, options):
    """It could not go back to fill in any length."""
    content = ffmpeg(encoded(spectrad, "in.wav", sound(10), "PCM_16"), "-f", *options.split())
    length, warnings = length_and_warnings(spectrad, "take", content)
    assert 0 <= length - 10 * RATE_HZ <= 3 * 1152 and warnings == []  # An encoder's delay, and its last frame.


@needs_mp3
def test_an_mp3_after_padding_is_read_whole(spectrad):
    mp3 = encoded(spectrad, "a.mp3", sound(2), "MPEG_LAYER_III")
    assert length_and_warnings(spectrad, "a.mp3", bytes(500) + mp3) == (2 * RATE_HZ, [])


@needs_mp3
def test_an_mp3_stream_that_was_saved_from_its_middle_is_read_to_its_end(spectrad):
    mp3 = ffmpeg(encoded(spectrad, "in.wav", sound(10), "PCM_16"), "-f", "mp3", "-b:a", "128k")
    length, warnings = length_and_warnings(spectrad, "a.mp3", mp3[16001:])  # From its second second.
    assert length == pytest.approx(9 * RATE_HZ, abs=3 * 1152) and warnings == []


def test_chained_ogg_is_read_up_to_a_change_of_rate(spectrad):
    first, second = (encoded(spectrad, "a.ogg", sound(2), "VORBIS") for _ in range(2))
    other = encoded(spectrad, "a.ogg", sound(1), "VORBIS", rate_hz=16000)
    assert length_and_warnings(spectrad, "a.ogg", first + second) == (4 * RATE_HZ, [])
    length, (warning,) = length_and_warnings(spectrad, "a.ogg", first + other)
    assert length == 2 * RATE_HZ and re.search(f"{len(other)} bytes, or about 3 s, were NOT read.*split", warning)


def test_an_rf64_file_is_read_past_its_stale_header(spectrad):
    rf64 = encoded(spectrad, "a.wav", sound(3), "PCM_16", format="RF64")
    right = soundfile.read(spectrad.directory / "a.wav")[0]
    rf64[20:44] = struct.pack("<QQQ", 96096, 96000, 48000)
    samples, warnings = read(spectrad, "a.wav", rf64)
    assert np.array_equal(samples, right) and warnings == []


def test_a_wav_file_that_was_never_closed_draws_no_false_warning(spectrad):
    wav = encoded(spectrad, "a.wav", sound(1), "PCM_16")
    wav[4:8], wav[40:44] = struct.pack("<I", 8), bytes(4)
    assert length_and_warnings(spectrad, "a.wav", wav) == (RATE_HZ, [])


def test_an_unfinished_flac_file_is_read_up_to_its_unused_space(spectrad):
    flac = encoded(spectrad, "a.flac", sound(3), "PCM_16")
    flac[22:42] = bytes(20)
    assert length_and_warnings(spectrad, "a.flac", flac + bytes(200000)) == (3 * RATE_HZ, [])


def test_damage_in_a_flac_file_is_placed_within_a_block(spectrad):
    flac = encoded(spectrad, "a.flac", np.random.default_rng(1).normal(0, 0.1, 20 * RATE_HZ), "PCM_16")
    flac[len(flac) // 2] ^= 0xFF
    (spectrad.directory / "a.flac").write_bytes(flac)
    error = spectrad("analyze", "a.flac", "--out", "out", status=2).stderr
    assert 0 <= 10 * RATE_HZ - int(re.search(r"after sample (\d+)", error)[1]) <= 4096


def bat(spectrad, fields):
    """A call at 40 kHz, slowed ten times."""
    wav = encoded(spectrad, "bat.wav", 0.1 * np.sin(2 * np.pi * 4000 * np.arange(38400) / 38400), "PCM_16", 38400)
    wav += chunk(b"guan", f"GUANO|Version: 1.0\n{fields}\n".encode())
    wav[4:8] = struct.pack("<I", len(wav) - 8)
    (spectrad.directory / "bat.wav").write_bytes(wav)
    return "bat.wav"


@pytest.mark.parametrize(
    "fields, peak_hz", [("TE: 10\nSamplerate: 384000", 40000), ("TE:10.0\r", 40000), ("TE: 1", 4000)]
)
def test_time_expansion_is_undone(spectrad, fields, peak_hz):
    streams, log = spectrad.analyze(bat(spectrad, fields), "streams: {spectrum: {fft_size: 960}}")
    frames, description = streams["spectrum"]
    assert frames[0, 0].argmax() * description["rate_hz"] / 960 == peak_hz and "warning" not in log


@pytest.mark.parametrize("fields", ["TE: 2.5", "TE: ten", "TE: 10\nSamplerate: 38400"])
def test_time_expansion_that_makes_no_sense_is_refused(spectrad, fields):
    assert "GUANO `TE: " in spectrad("analyze", bat(spectrad, fields), "--out", "out", status=2).stderr


@pytest.mark.parametrize("key, right", [("rate_hz", 16000), ("channels", 3)])
def test_a_layout_that_is_asked_of_a_file_is_never_ignored(spectrad, take, key, right):
    error = spectrad("analyze", take, "--out", "out", "--set", f"input.{key}={right * 2}", status=2).stderr
    assert f"input.{key}: the file has {right}" in error
    spectrad("analyze", take, "--out", "out", "--set", f"input.{key}={right}")
