import os
import signal
import time
import warnings

import numpy as np
import pytest
import scipy.signal
import soundfile
from conftest import as_on_a_full_disk, relative_error
from scipy.io import wavfile

# A float32 FFT errs by 1e-7 to 5e-7 of the signal, and squaring adds half as much again.
TOLERANCE = 1e-6
AUDIO = "streams: {audio: }"
WINDOWS = {
    "hann": "hann",
    "hamming": "hamming",
    "blackman": "blackman",
    "blackman_harris": "blackmanharris",
    "flat_top": "flattop",
    "rectangular": "boxcar",
}


@pytest.mark.parametrize("window", WINDOWS)
def test_complex_frames_are_numpys(spectrad, take, noise, window):
    streams, _ = spectrad.analyze(
        take,
        f"streams: {{spectrum: {{fft_size: 501, window_size: 400, hop: 160, window: {window}, "
        "output: complex, scale: none}}",
    )
    frames, description = streams["spectrum"]
    weights = scipy.signal.get_window(WINDOWS[window], 400)
    windows = np.lib.stride_tricks.sliding_window_view(noise / 32768, 400, axis=0)[::160]
    assert frames.dtype == np.complex64
    assert relative_error(frames, np.fft.rfft(windows * weights, 501)) < TOLERANCE
    assert description["enbw_hz"] == pytest.approx(16000 * (weights**2).sum() / weights.sum() ** 2)


def test_an_averaged_density_is_welchs(spectrad, take, noise):
    streams, _ = spectrad.analyze(take, "streams: {spectrum: {hop: 512, output: power, scale: density, average: 61}}")
    frames, description = streams["spectrum"]
    hz, density = scipy.signal.welch(noise.T / 32768, 16000, nperseg=1024, detrend=False)
    assert relative_error(frames, density[np.newaxis]) < TOLERANCE
    assert description["bin_hz"] == hz[1]
    assert (description["rate_hz"], description["first_sample"]) == (16000, 0)
    assert (description["hop"], description["span"]) == (61 * 512, 60 * 512 + 1024)


def test_a_daemons_config_works_with_its_calibration(spectrad):
    tone = 0.1 * np.sin(2 * np.pi * 1000 * np.arange(4096) / 16000)
    wavfile.write(spectrad.directory / "tone.wav", 16000, tone.astype(np.float32))
    streams, _ = spectrad.analyze(
        "tone.wav",
        "input: {device: absent, rate_hz: 96000, channels: 8, full_scale_db_spl: 120}\n"
        "streams: {audio: {publish: false}, spectrum: {from: audio}}\n"
        "publish: {bind: 'tcp://*:1'}",
    )
    assert list(streams) == ["spectrum"]
    frames, description = streams["spectrum"]
    assert description["unit"] == "dB SPL"
    assert frames[:, 0, 64] == pytest.approx(100, abs=1e-4)  # A few float32 steps at 100.


@pytest.mark.parametrize(
    "name, subtype",
    [
        ("a.wav", "PCM_24"),
        ("a.wav", "PCM_32"),
        ("a.wav", "FLOAT"),
        ("a.wav", "DOUBLE"),
        ("a.flac", "PCM_16"),
        ("a.flac", "PCM_24"),
        ("a.aiff", "PCM_16"),
        ("a.rf64", "PCM_16"),
        ("Zoë's take.WAV", "PCM_16"),
    ],
)
def test_every_container_gives_the_same_samples(spectrad, noise, name, subtype):
    samples = noise if subtype.startswith("PCM") else noise / 32768
    soundfile.write(spectrad.directory / name, samples, 16000, subtype)
    streams, log = spectrad.analyze(name, AUDIO)
    assert np.array_equal(streams["audio"][0], noise / 32768)
    assert "warning" not in log


@pytest.mark.parametrize(
    "name",
    [
        "test-44100Hz-2ch-32bit-float-be.wav",
        "test-44100Hz-le-1ch-4bytes.wav",
        "test-44100Hz-le-1ch-4bytes-early-eof.wav",
        "test-8000Hz-le-2ch-1byteu.wav",
        "test-8000Hz-le-3ch-5S-24bit.wav",
    ],
)
def test_other_programs_wav_files_give_scipys_samples(spectrad, data, name):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        rate_hz, expected = wavfile.read(data("wav/" + name))
    if expected.dtype.kind == "u":
        expected = (expected - 128.0) / 128
    elif expected.dtype.kind == "i":
        expected = expected / 2.0**31
    streams, log = spectrad.analyze(data("wav/" + name), AUDIO)
    samples, description = streams["audio"]
    assert description["rate_hz"] == rate_hz
    assert np.array_equal(samples, expected.astype(np.float32).reshape(len(expected), -1))
    assert ("cut off" in log) == ("early-eof" in name)


def test_a_wav_file_that_ends_in_its_header_is_refused(spectrad, data):
    path = data("wav/test-44100Hz-le-1ch-4bytes-incomplete-chunk.wav")
    assert f"cannot read {path}: it is damaged" in spectrad("analyze", path, "--out", "out", status=2).stderr


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.aiff", "a.rf64", "a.w64"])
def test_a_cut_off_recording_gives_what_is_there_with_a_warning(spectrad, noise, name):
    path = spectrad.directory / name
    soundfile.write(path, noise, 16000)
    os.truncate(path, path.stat().st_size * 2 // 3)
    streams, log = spectrad.analyze(name, AUDIO)
    samples = streams["audio"][0]
    assert len(samples) > len(noise) / 2
    assert np.array_equal(samples, noise[: len(samples)] / 32768)
    assert "cut off" in log


def test_a_cut_off_wav_is_noticed_behind_a_long_header(spectrad):
    path = spectrad.directory / "a.wav"
    soundfile.write(path, np.zeros((100, 128)), 16000, "FLOAT")  # With a peak for each channel.
    os.truncate(path, 20000)
    assert "cut off" in spectrad.analyze(path, AUDIO)[1]


@pytest.mark.parametrize("declared", [0, 8000])
def test_audio_beyond_a_stale_wav_header_is_not_dropped_in_silence(spectrad, take, declared):
    path = spectrad.directory / take
    stale = bytearray(path.read_bytes())
    stale[4:8] = (36 + 6 * declared).to_bytes(4, "little")
    stale[40:44] = (6 * declared).to_bytes(4, "little")
    path.write_bytes(stale)
    assert f"covers only {declared} samples" in spectrad.analyze(take, AUDIO)[1]


@pytest.mark.parametrize(
    "name, tag", [("a.wav", b"LIST\4\0\0\0INFO"), ("a.wav", b"TAG" + bytes(125)), ("a.flac", b"TAG" + bytes(125))]
)
def test_tags_after_the_audio_change_nothing(spectrad, noise, name, tag):
    path = spectrad.directory / name
    soundfile.write(path, noise, 16000)
    path.write_bytes(path.read_bytes() + tag)
    streams, log = spectrad.analyze(name, AUDIO)
    assert np.array_equal(streams["audio"][0], noise / 32768)
    assert "warning" not in log


def test_a_pipe_is_refused_rather_than_waited_for(spectrad):
    os.mkfifo(spectrad.directory / "pipe")
    assert "it is a pipe" in spectrad("analyze", "pipe", "--out", "out", status=2).stderr


@pytest.mark.parametrize("place", [0.3, 0.6, 0.95])
def test_a_damaged_flac_never_gives_wrong_samples_or_silence_about_it(spectrad, noise, place):
    path = spectrad.directory / "a.flac"
    soundfile.write(path, noise, 16000)
    damaged = bytearray(path.read_bytes())
    damaged[int(len(damaged) * place)] ^= 0xFF
    path.write_bytes(damaged)
    assert "damaged" in spectrad("analyze", path, "--out", "out", status=2).stderr


@pytest.mark.parametrize("value", [np.nan, np.inf, -1e30])
def test_a_float_that_is_not_audio_is_named_and_earlier_results_survive(spectrad, take, value):
    spectrad.analyze(take)
    before = {path.name: path.read_bytes() for path in (spectrad.directory / "out").iterdir()}
    samples = np.zeros((300000, 2), np.float32)
    samples[299000, 1] = value
    wavfile.write(spectrad.directory / "bad.wav", 48000, samples)
    assert "sample 299000 of channel 1" in spectrad("analyze", "bad.wav", "--out", "out", status=2).stderr
    assert {path.name: path.read_bytes() for path in (spectrad.directory / "out").iterdir()} == before


@pytest.mark.parametrize(
    "name, message", [("absent.wav", "No such file"), (".", "it is a directory"), ("config.yaml", "not audio")]
)
def test_an_unreadable_file_is_explained(spectrad, name, message):
    spectrad.config("input:\n")
    assert message in spectrad("analyze", name, "--out", "out", status=2).stderr
    assert not (spectrad.directory / "out").exists()


@pytest.mark.parametrize("channels, rate_hz, limit", [(257, 8000, "limit is 256"), (1, 1536001, "limit is 1536000")])
def test_a_file_past_a_limit_is_refused(spectrad, channels, rate_hz, limit):
    wavfile.write(spectrad.directory / "a.wav", rate_hz, np.zeros((10, channels), np.int16))
    assert limit in spectrad("analyze", "a.wav", "--out", "out", status=2).stderr


@pytest.mark.parametrize("samples", [0, 1023])
def test_a_file_shorter_than_a_frame_gives_none_and_says_so(spectrad, noise, samples):
    wavfile.write(spectrad.directory / "short.wav", 16000, noise[:samples])
    streams, log = spectrad.analyze("short.wav")
    assert streams["spectrum"][0].shape == (0, 3, 513)
    assert "has no frames" in log


def test_a_full_disk_leaves_nothing_behind(spectrad, take):
    result = spectrad("analyze", take, "--out", "new/out", status=1, preexec_fn=as_on_a_full_disk)
    assert "cannot write new/out/spectrum.npy" in result.stderr
    assert not (spectrad.directory / "new").exists()


def test_a_directory_that_cannot_be_made_leaves_none_of_its_parents(spectrad, take):
    assert "cannot make the directory" in spectrad("analyze", take, "--out", "new/" + "x" * 300, status=2).stderr
    assert not (spectrad.directory / "new").exists()


def test_an_interrupt_leaves_nothing_behind(spectrad, take):
    hours_of_work = "streams: {spectrum: {fft_size: 1048576, window_size: 16, hop: 1, max_hz: 1000}}"
    child = spectrad.start("analyze", take, "--out", "out", "--config", spectrad.config(hours_of_work))
    while not list(spectrad.directory.glob("out/.*")):
        assert child.poll() is None
        time.sleep(0.01)
    child.send_signal(signal.SIGINT)
    assert child.wait(120) == 1
    assert not (spectrad.directory / "out").exists()


@pytest.mark.skipif(bool(os.environ.get("SPECTRAD_SANITIZE")), reason="a sanitizer holds on to freed memory")
def test_memory_does_not_grow_with_the_file(spectrad):
    def peak_mb(seconds):
        wavfile.write(spectrad.directory / "a.wav", 48000, np.ones(48000 * seconds, np.int16))
        child = spectrad.start("analyze", "a.wav", "--out", "out")
        peak = 0
        while child.poll() is None:
            with open(f"/proc/{child.pid}/status") as status:
                peak = max([peak] + [int(line.split()[1]) for line in status if line.startswith("VmHWM")])
            time.sleep(0.001)
        assert child.returncode == 0
        return peak / 1024

    # The longer file is 23 MB larger, and its result 92 MB.
    assert peak_mb(300) < peak_mb(60) + 8


def test_progress_is_shown_only_on_a_terminal(spectrad, take):
    assert "real time" in spectrad.on_terminal("analyze", take, "--out", "out")
    assert "real time" not in spectrad("analyze", take, "--out", "out").stderr
