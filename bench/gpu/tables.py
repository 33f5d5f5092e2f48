"""The works' constants, in float64, from their definitions."""

import numpy as np
import numpy.typing as npt

Table = npt.NDArray[np.float64]

RATE_HZ = 48000


def hann(size: int) -> Table:
    return np.hanning(size + 1)[:-1]


def mel_filters(bands: int, fft_size: int) -> Table:
    """Slaney's, from DC to Nyquist, each with an area of 1: [bins, bands]."""
    mels = np.linspace(0, 15 + 27 * np.log(RATE_HZ / 2000) / np.log(6.4), bands + 2)
    corners_hz = np.where(mels < 15, mels * 200 / 3, 1000 * 6.4 ** ((mels - 15) / 27))
    bins_hz = np.fft.rfftfreq(fft_size, 1 / RATE_HZ)
    triangles = [corners_hz[band:band + 3] for band in range(bands)]
    return np.stack([np.interp(bins_hz, hz, [0, 2 / (hz[2] - hz[0]), 0]) for hz in triangles], axis=1)


def unit_vectors(azimuth: Table, elevation: Table) -> Table:
    return np.stack([np.cos(elevation) * np.cos(azimuth), np.cos(elevation) * np.sin(azimuth), np.sin(elevation)], -1)


def sphere_leads(microphones: int, azimuths: int, elevations: int) -> Table:
    """How many samples early each microphone of stream_works.cpp hears each direction: [directions, microphones]."""
    index = np.arange(microphones)
    places_m = 0.2 * unit_vectors(index * np.pi * (3 - np.sqrt(5)), np.arcsin(1 - (2 * index + 1) / microphones))
    row, column = np.divmod(np.arange(elevations * azimuths), azimuths)
    towards = unit_vectors(2 * np.pi * column / azimuths, np.pi * ((row + 0.5) / elevations - 0.5))
    return np.asarray(towards @ places_m.T / 343 * RATE_HZ)
