"""The works' constants, in float64, from their definitions."""

import numpy as np
import numpy.typing as npt

Table = npt.NDArray[np.float64]

RATE_HZ = 48000
SPEECH_HZ = 16000
SOUND_M_S = 343


def hann(size: int) -> Table:
    return np.hanning(size + 1)[:-1]


def slaney_filters(bands: int, fft_size: int, rate_hz: int) -> Table:
    """From DC to Nyquist, each with an area of 1: [bins, bands]."""
    mels = np.linspace(0, 15 + 27 * np.log(rate_hz / 2000) / np.log(6.4), bands + 2)
    corners_hz = np.where(mels < 15, mels * 200 / 3, 1000 * 6.4 ** ((mels - 15) / 27))
    bins_hz = np.fft.rfftfreq(fft_size, 1 / rate_hz)
    triangles = [corners_hz[band:band + 3] for band in range(bands)]
    return np.stack([np.interp(bins_hz, hz, [0, 2 / (hz[2] - hz[0]), 0]) for hz in triangles], axis=1)


def kaldi_filters(bands: int, fft_size: int) -> Table:
    """From 20 Hz, straight in mel, each with a peak of 1: [bins, bands]."""
    corners = np.linspace(np.log1p(20 / 700), np.log1p(SPEECH_HZ / 2 / 700), bands + 2)
    bins = np.log1p(np.fft.rfftfreq(fft_size, 1 / SPEECH_HZ) / 700)
    return np.stack([np.interp(bins, corners[band:band + 3], [0, 1, 0]) for band in range(bands)], axis=1)


KAISER_BETA = 0.1102 * (110 - 8.7)


def resampling_taps() -> Table:
    """From 48 to 16 kHz. Output n is their product with the inputs from 3n - 215 on."""
    taps = np.kaiser(433, KAISER_BETA) * np.sinc(0.95 / 3 * np.arange(-216, 217))
    taps = np.append(taps[1:-1], 0)
    return np.asarray(taps / taps.sum())


A_POLES_HZ = np.array([20.598997, 20.598997, 107.65265, 737.86223, 12194.217, 12194.217])


def a_weighting(hz: Table) -> Table:
    """Of IEC 61672-1, as an amplitude that is 1 at 1 kHz."""
    def gain(at: Table) -> Table:
        return np.asarray(at ** 4 / np.prod(np.hypot(at[:, None], A_POLES_HZ), axis=1))

    return gain(hz) / gain(np.array([1000.0]))


def a_sections() -> Table:
    """The same by the bilinear transform, as rows of b0, b1, b2, 1, a1, a2."""
    poles = (RATE_HZ - np.pi * A_POLES_HZ) / (RATE_HZ + np.pi * A_POLES_HZ)
    zeros = [[1, 1], [1, 1], [-1, -1]]
    sections = np.array([[*np.poly(above), *np.poly(below)] for above, below in zip(zeros, poles.reshape(3, 2))])
    z = np.exp(2j * np.pi * 1000 / RATE_HZ)
    sections[0, :3] /= abs(np.prod([np.polyval(row[:3], z) / np.polyval(row[3:], z) for row in sections]))
    return sections


def unit_vectors(azimuth: Table, elevation: Table) -> Table:
    return np.stack([np.cos(elevation) * np.cos(azimuth), np.cos(elevation) * np.sin(azimuth), np.sin(elevation)], -1)


def sphere_m(microphones: int) -> Table:
    """As in array_works.cpp, like the next."""
    index = np.arange(microphones)
    return 0.2 * unit_vectors(index * np.pi * (3 - np.sqrt(5)), np.arcsin(1 - (2 * index + 1) / microphones))


def circle_m(microphones: int) -> Table:
    return 0.05 * unit_vectors(2 * np.pi * np.arange(microphones) / microphones, np.zeros(microphones))


def sphere_leads(microphones: int, azimuths: int, elevations: int) -> Table:
    """How many samples early each microphone hears each direction: [directions, microphones]."""
    row, column = np.divmod(np.arange(elevations * azimuths), azimuths)
    towards = unit_vectors(2 * np.pi * column / azimuths, np.pi * ((row + 0.5) / elevations - 0.5))
    return np.asarray(towards @ sphere_m(microphones).T / SOUND_M_S * RATE_HZ)
