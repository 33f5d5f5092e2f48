"""Frequency response files as makers and spreadsheets write them."""

import numpy as np
import pytest


@pytest.mark.parametrize("offset_db", [-205, 260])
def test_only_the_shape_of_a_response_counts(spectrad, offset_db):
    spectrad.config("".join(f"{hz},{db + offset_db}\n" for hz, db in [(10, -1), (1000, 0), (10000, -3)]), "far.csv")
    spectrad.config("10,-1\n1000,0\n10000,-3\n", "near.csv")
    tone = 0.1 * np.sin(2 * np.pi * 10000 * np.arange(480) / 48000)
    streams, _ = spectrad.analyze(
        spectrad.recording(np.outer(tone, [1, 1]), 48000),
        "input: {full_scale_db_spl: 220, frequency_response: [far.csv, near.csv]}\n"
        "streams: {spectrum: {fft_size: 480}}",
    )
    assert streams["spectrum"][0][0, :, 100] == pytest.approx(220 - 20 + 3, abs=1e-4)  # Some float32 steps at 200.


def with_response(spectrad, text):
    (spectrad.directory / "mic.txt").write_bytes(text.encode())
    return "input: {signal: sine, frequency_response: mic.txt}"


@pytest.mark.parametrize(
    "text, line",
    [(f"Hz,dB\n{cell},-2.5\n100,0\n1000,0\n", 2) for cell in ["n/a", "#N/A", "NaN", "", "-", "2O", "20Hz", "abc"]]
    + [
        ("n/a\t-205\n1000\t-204\n10000\t-207\n", 1),
        ("n/a n/a\n100 0\n1000 0\n", 1),
        ("20 -2.5dB\n\n100 0\n1000 0\n", 1),
        (";-2,5\n100;0\n1000;0\n", 1),
        ("20,5;n/a\n100;0,5\n1000;0\n", 1),
        ("20 0\noops 7\n1000 0\n", 2),
        ('"20","0"\n"100","n/a"\n"1000","0"\n', 2),
        ("20;0,5\n100;-2,5x\n1000;0\n", 2),
        ("20,0,5\n100,,45\n1000,0,5\n", 2),
        ("20\t0\t5\n100\t\t45\n1000\t0\t5\n", 2),
        ("20 0\n1000 0\nn/a -3\n", 3),
        ("20 0\r100 x\n1000 0\n2000 0\n", 2),
        ("10,-205\n1000,204\n10000,-207\n", 2),
    ],
)
def test_a_damaged_row_is_never_passed_over(spectrad, text, line):
    assert f"mic.txt:{line}: " in spectrad.refusal(with_response(spectrad, text))


@pytest.mark.parametrize(
    "title",
    [
        '"Sens Factor =-.6383dB, AGain =18dB, SERNO: 7000000"\n"Auto-generated 90-degree calibration file"',
        "*1000Hz\t-38.5\n",
        '"Transfer Function Mag - dB volts/volts (0.10 oct)"\n      "Hz"      "Data"',
        "* Measurement data measured by REW V5.20\n* Dated: 1 Mar 2024\n*\n* Freq(Hz), SPL(dB), Phase(degrees)",
        "Sensitivity -1.2\nSerial 12\nChannel 1\n1000Hz -38.5\n7001234\nModel: n/a",
        "Hz    dB\n----  ----\n,,\n; 5 6\n0 -inf",
    ],
)
def test_real_titles_are_passed_over(spectrad, title):
    tone = 0.1 * np.sin(2 * np.pi * 100 * np.arange(480) / 8000)
    config = with_response(spectrad, title + "\n100\t-2.5\n1000\t0\n") + "\nstreams: {spectrum: {fft_size: 480}}"
    frames, _ = spectrad.analyze(spectrad.recording(tone, 8000), config)[0]["spectrum"]
    assert frames[0, 0, 6] == pytest.approx(-20 + 2.5, abs=1e-4)  # A float32 FFT errs by a tenth of that.
