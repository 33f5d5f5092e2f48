import json

import numpy as np
import pytest
import soundfile
from conftest import as_on_a_full_disk
from scipy.io import wavfile

# A float32 FFT errs by 1e-7 to 6e-7 of the signal at these lengths.
TOLERANCE = 1e-6


def transform(spectrad, path, *options, status=0):
    """The spectrum and its report."""
    result = spectrad("fft", path, "--out", "out/x.npy", "--json", *options, status=status)
    assert (spectrad.directory / "out/x.json").read_text() == result.stdout
    return np.load(spectrad.directory / "out/x.npy"), json.loads(result.stdout)


def assert_is_numpys(spectrum, audio):
    expected = np.fft.rfft(audio.T.astype(np.float64))
    assert (spectrum.dtype, spectrum.shape) == (np.complex64, expected.shape)
    assert all(np.linalg.norm(spectrum - expected, axis=1) <= TOLERANCE * np.linalg.norm(expected, axis=1))


def files(spectrad):
    return sorted(path.name for path in spectrad.directory.rglob("*"))


@pytest.mark.parametrize("backend", ["auto", "cpu"])
@pytest.mark.parametrize("samples, channels", [(1, 1), (2, 2), (3, 1), (4096, 5), (30045, 1), (65537, 2)])
def test_any_length_gives_numpys_spectrum(spectrad, samples, channels, backend):
    audio = np.random.default_rng(samples).integers(-20000, 20000, (samples, channels), dtype=np.int16)
    wavfile.write(spectrad.directory / "a.wav", 44100, audio)
    spectrum, report = transform(spectrad, "a.wav", "--backend", backend)
    assert_is_numpys(spectrum, audio / 32768)
    assert [report[key] for key in ["v", "samples", "channels", "rate_hz"]] == [1, samples, channels, 44100]
    assert (report["shape"], report["bin_hz"]) == (list(spectrum.shape), 44100 / samples)
    peaks = 1 + np.abs(spectrum[:, 1:]).argmax(axis=1) if samples > 1 else np.zeros(channels)
    assert report["peak_hz"] == list(peaks * 44100 / samples)
    assert report["passed"] and max(report["round_trip_error"], report["forward_error"]) <= 2 * TOLERANCE
    assert report["round_trip_error"] > 0 or samples < 4
    assert backend in ["auto", report["backend"]]


@pytest.mark.parametrize("name, subtype", [("a.wav", "PCM_U8"), ("a.flac", "PCM_24"), ("a.wav", "DOUBLE")])
def test_tones_are_found_above_an_offset_in_any_format(spectrad, name, subtype):
    tones = 0.5 + 0.1 * np.sin(2 * np.pi * np.outer(np.arange(8000) / 8000, [440, 3999]))
    soundfile.write(spectrad.directory / name, tones, 8000, subtype)
    spectrum, report = transform(spectrad, name)
    assert_is_numpys(spectrum, soundfile.read(spectrad.directory / name)[0])
    assert report["peak_hz"] == [440, 3999]


def test_speech_passes_in_plain_words_and_writes_nothing_unasked(spectrad, data, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    text = spectrad("fft", data("whisper/jfk.wav")).stdout
    assert "1 channel of 176000 samples at 16000 Hz (11 s)" in text and "back end    cpu (" in text
    assert text.splitlines()[-1].startswith("PASSED: the CPU's FFT of this file is right")
    assert files(spectrad) == []


def test_silence_has_no_error_and_no_peak(spectrad):
    wavfile.write(spectrad.directory / "a.wav", 8000, np.zeros((1009, 2), np.int16))
    spectrum, report = transform(spectrad, "a.wav")
    assert not spectrum.any()
    assert [report[key] for key in ["round_trip_error", "forward_error", "peak_hz", "passed"]] == [0, 0, [0, 0], True]


def test_the_verdict_does_not_depend_on_the_level(spectrad, noise):
    audio = (noise * [1e5, 1e-30, 1e-45]).astype(np.float32)  # The last is denormal.
    wavfile.write(spectrad.directory / "a.wav", 16000, audio)
    spectrum, report = transform(spectrad, "a.wav")
    assert_is_numpys(spectrum[:2], audio[:, :2])
    assert report["round_trip_error"] <= TOLERANCE


@pytest.mark.parametrize(
    "fault, wrong, right",
    [("forward", "forward_error", "round_trip_error"), ("inverse", "round_trip_error", "forward_error")],
)
def test_a_faulty_transform_fails(spectrad, noise, spoil_fftw, fault, wrong, right):
    take = spectrad.recording(noise[:4001] / 32768, 16000)  # Odd, so that it goes to FFTW's own real transform.
    spoil_fftw(fault)
    _, report = transform(spectrad, take, status=1)
    assert not report["passed"] and report[right] <= TOLERANCE and report[wrong] > report["tolerance"]
    assert "FAILED: the CPU's FFT of this file is wrong" in spectrad("fft", take, status=1).stdout


def test_cuda_never_falls_back(spectrad, take, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "CUDA back end cannot run" in spectrad("fft", take, "--backend", "CUDA", status=1).stderr


def test_a_cut_off_file_is_used_with_a_warning(spectrad, take, noise):
    path = spectrad.directory / take
    path.write_bytes(path.read_bytes()[: 44 + 6 * 1001])
    assert_is_numpys(transform(spectrad, take)[0], noise[:1001] / 32768)
    assert "cut off" in spectrad("fft", take).stderr


@pytest.mark.parametrize(
    "samples, message", [([], "has no samples"), ([0, np.nan], "sample 1 of channel 0"), (None, "No such file")]
)
def test_bad_input_is_explained_and_leaves_nothing(spectrad, samples, message):
    if samples is not None:
        wavfile.write(spectrad.directory / "a.wav", 8000, np.array(samples, np.float32))
    assert message in spectrad("fft", "a.wav", "--out", "new/x.npy", status=2).stderr
    assert not (spectrad.directory / "new").exists()


@pytest.mark.parametrize(
    "declared, message",
    [(2**31, "it has 2147483648 samples, and the limit is 1073741824"), (10**6, "its 1000000"), (0, "at least")],
)
def test_a_file_that_is_too_long_is_refused_by_its_header_or_while_it_is_read(spectrad, noise, declared, message):
    path = spectrad.directory / "a.flac"
    soundfile.write(path, noise, 16000)
    flac = bytearray(path.read_bytes())
    flac[22:26] = declared.to_bytes(4, "big")  # The length in STREAMINFO, where 0 is unknown.
    path.write_bytes(flac)
    error = spectrad("fft", path, "--max-memory-mb", 1, status=2).stderr
    assert message in error and "the limit is" in error


@pytest.mark.parametrize("name", ["x.npy", "x.json"])
def test_the_input_is_never_overwritten(spectrad, take, name):
    path = (spectrad.directory / take).rename(spectrad.directory / name)
    audio = path.read_bytes()
    assert "it is the input" in spectrad("fft", path, "--out", "new/../x.npy", status=2).stderr
    assert (files(spectrad), path.read_bytes()) == ([name], audio)


@pytest.mark.parametrize("out, message", [("x.json", ".npy file"), ("", ".npy file"), ("take.wav/x.npy", "cannot")])
def test_a_bad_output_name_is_refused(spectrad, take, out, message):
    assert message in spectrad("fft", take, "--out", out, status=2).stderr
    assert files(spectrad) == [take]


def test_a_full_disk_leaves_earlier_results_as_they_were(spectrad, take):
    (spectrad.directory / "x.npy").write_text("earlier")
    assert "cannot write" in spectrad("fft", take, "--out", "x.npy", status=1, preexec_fn=as_on_a_full_disk).stderr
    assert (files(spectrad), (spectrad.directory / "x.npy").read_text()) == ([take, "x.npy"], "earlier")
