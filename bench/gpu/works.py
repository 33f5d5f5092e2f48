"""What each contender must compute: the inputs, the answer in float64, and how near to it a result must come."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import numpy.typing as npt

import tables

Array = npt.NDArray[Any]


def kept_rows(rows: int) -> Array:
    """Those of a result that are checked, as in arrays.hpp."""
    kept = min(rows, 257)
    return np.arange(kept) * (rows - 1) // max(1, kept - 1)


def noise(*shape: int) -> Array:
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


class Work(ABC):
    # Relative L2. Summing 10^4 products in float32 errs by 3e-6, while TF32 errs by 3e-4 and must not pass.
    tolerance = 1e-5

    @abstractmethod
    def words(self) -> list[object]:
        """For the contender's command line."""

    @abstractmethod
    def inputs(self) -> dict[str, Array]:
        """By the names of the contender's files."""

    @abstractmethod
    def exact(self) -> Array:
        """The kept rows of the result."""

    def error(self, result: Array, exact: Array) -> float:
        return float(np.linalg.norm(result - exact) / np.linalg.norm(exact))


@dataclass
class Power(Work):
    """Interleaved 16-bit samples to unscaled power, [frames, channels, bins]."""

    channels: int
    fft_size: int
    frames: int
    tolerance = 2e-6  # A float32 transform errs by up to 5e-7, squaring doubles it, and a logarithm adds 3e-7.

    @property
    def hop(self) -> int:
        return self.fft_size // 4

    @property
    def bins(self) -> int:
        return self.fft_size // 2 + 1

    @cached_property
    def samples(self) -> Array:
        count = ((self.frames - 1) * self.hop + self.fft_size) * self.channels
        words = np.asarray(np.random.PCG64(1).random_raw(count // 4))  # Several times quicker than integers().
        return (words.view(np.int16) >> 1).reshape(-1, self.channels)

    def window(self) -> Array:
        return tables.hann(self.fft_size) / 32768

    def words(self) -> list[object]:
        return ["power", self.channels, self.fft_size, self.frames]

    def inputs(self) -> dict[str, Array]:
        return {"samples": self.samples}

    def exact(self) -> Array:
        frames = np.lib.stride_tricks.sliding_window_view(self.samples, self.fft_size, axis=0)[::self.hop]
        return np.asarray(np.abs(np.fft.rfft(frames[kept_rows(self.frames)] * self.window())) ** 2)


class Hop(Power):
    """The same, from host memory to host memory."""

    def words(self) -> list[object]:
        return ["hop", self.channels, self.fft_size]


class Mel(Power):
    """The same, to the log10 of 80 bands."""

    log_floor = 1e-10

    @property
    def bins(self) -> int:
        """No band has a share of Nyquist, and a matrix product is quicker without it."""
        return self.fft_size // 2

    def filters(self) -> Array:
        return tables.mel_filters(80, self.fft_size)[:self.bins]

    def words(self) -> list[object]:
        return ["mel", self.channels, self.fft_size, self.frames]

    def exact(self) -> Array:
        bands = super().exact() @ tables.mel_filters(80, self.fft_size)
        return np.asarray(np.log10(np.maximum(bands, self.log_floor)))


@dataclass
class Fir(Work):
    """Every input to every output, block by block from silence until every tap counts: [outputs, samples]."""

    channels: int
    taps: int
    block: int

    @property
    def blocks(self) -> int:
        return self.taps // self.block + 1

    def words(self) -> list[object]:
        return ["fir", self.channels, self.taps, self.block]

    def inputs(self) -> dict[str, Array]:
        return {"samples": noise(self.channels, self.blocks * self.block),
                "responses": noise(self.channels, self.channels, self.taps)}

    def exact(self) -> Array:
        length = self.blocks * self.block
        size = 3 * self.taps
        samples, responses = (np.fft.rfft(array.astype(np.float64), size) for array in self.inputs().values())
        return np.fft.irfft(np.einsum("if,oif->of", samples, responses), size)[kept_rows(self.channels), :length]


@dataclass
class Bank(Work):
    """A layer of a convolutional network, without padding: [batch, kernels, rows, columns]."""

    batch: int
    channels: int
    side: int
    kernels: int
    kernel_side: int

    @property
    def result_side(self) -> int:
        return self.side - self.kernel_side + 1

    def words(self) -> list[object]:
        return ["bank", self.batch, self.channels, self.side, self.kernels, self.kernel_side]

    def inputs(self) -> dict[str, Array]:
        return {"images": noise(self.batch, self.channels, self.side, self.side),
                "kernels": noise(self.kernels, self.channels, self.kernel_side, self.kernel_side)}

    def exact(self) -> Array:
        size = (self.side, self.side)
        images, kernels = (np.fft.rfft2(array.astype(np.float64), size) for array in self.inputs().values())
        sums = np.einsum("bcyx,kcyx->bkyx", images[kept_rows(self.batch)], kernels.conj())
        return np.fft.irfft2(sums, size)[..., :self.result_side, :self.result_side]


@dataclass
class Direction(Work):
    """One SRP-PHAT map, as docs/streams/direction.md defines it, of all bins between DC and Nyquist: [1, directions]"""

    microphones: int
    azimuths: int
    elevations: int
    fft_size = 1024
    hop = 512
    interval = 10240
    tolerance = 1e-3  # At any direction. Interpolating a correlation errs by up to 6e-4, and the peak is near 0.9.

    def leads(self) -> Array:
        return tables.sphere_leads(self.microphones, self.azimuths, self.elevations)

    def words(self) -> list[object]:
        return ["direction", self.microphones, self.azimuths, self.elevations]

    def inputs(self) -> dict[str, Array]:
        """A source, 14 dB above the microphones' own noise. Without one, a map of zeros would pass."""
        leads = self.leads()
        shifts = np.exp(2j * np.pi * np.outer(np.fft.rfftfreq(self.interval, 1), leads[len(leads) * 2 // 3]))
        heard = np.fft.irfft(np.fft.rfft(noise(self.interval, 1), axis=0) * shifts, axis=0)
        return {"samples": (4000 * heard + 800 * noise(self.interval, self.microphones)).astype(np.int16)}

    def exact(self) -> Array:
        """A beam's power is twice the sum over pairs, and 1 for each microphone."""
        frames = np.lib.stride_tricks.sliding_window_view(self.inputs()["samples"], self.fft_size, axis=0)[::self.hop]
        spectra = np.fft.rfft(frames * tables.hann(self.fft_size)).T[1:-1]
        step = np.exp(-2j * np.pi * self.leads() / self.fft_size)
        steering, power = np.ones_like(step), np.zeros((1, len(step)))
        for phases in np.ascontiguousarray(spectra / np.abs(spectra)):
            steering *= step
            power += np.mean(np.abs(steering @ phases) ** 2, axis=1) / len(spectra)
        return np.asarray((power - self.microphones) / (self.microphones * (self.microphones - 1)))

    def error(self, result: Array, exact: Array) -> float:
        return float(np.max(np.abs(result - exact)))
