"""The works of spectra, speech features, resampling and meters. Each starts from interleaved 16-bit samples."""

from dataclasses import dataclass
from functools import cached_property
from typing import Optional

import numpy as np

import tables
from works import Array, Work, frames_of, kept_rows, pcm


@dataclass
class Spectra(Work):
    """To unscaled power, [frames, channels, bins]. With filters, to the logarithm of their bands."""

    channels: int
    fft_size: int
    frames: int
    tolerance = 2e-6  # A float32 transform errs by up to 5e-7, squaring doubles it, and a logarithm adds 3e-7.
    name = "power"
    log_floor = 1e-10
    log_factor = 1 / np.log(10)
    preemphasis = 0.0  # If it has any, each frame's mean is taken off first.
    is_resampled = False

    @property
    def hop(self) -> int:
        return self.fft_size // 4

    @property
    def bins(self) -> int:
        """No band has a share of Nyquist, and a matrix product is quicker without it."""
        return self.fft_size // 2 + (self.filters() is None)

    @property
    def length(self) -> int:
        return (self.frames - 1) * self.hop + len(self.window())

    @cached_property
    def samples(self) -> Array:
        return pcm(self.length, self.channels)

    def window(self) -> Array:
        return tables.hann(self.fft_size) / 32768

    def filters(self) -> Optional[Array]:
        return None

    def words(self) -> list[object]:
        return [self.name, self.channels, self.fft_size, self.frames]

    def inputs(self) -> dict[str, Array]:
        return {"samples": self.samples}

    def kept_frames(self) -> Array:
        return np.asarray(frames_of(self.samples, len(self.window()), self.hop)[kept_rows(self.frames)], np.float64)

    def exact(self) -> Array:
        frames, filters = self.kept_frames(), self.filters()
        if self.preemphasis:
            frames -= frames.mean(-1, keepdims=True)
            frames -= self.preemphasis * np.concatenate([frames[..., :1], frames[..., :-1]], -1)
        power = np.abs(np.fft.rfft(frames * self.window(), self.fft_size)[..., :self.bins]) ** 2
        if filters is None:
            return np.asarray(power)
        return np.asarray(self.log_factor * np.log(np.maximum(power @ filters, self.log_floor)))


class Hop(Spectra):
    """From host memory to host memory."""

    def words(self) -> list[object]:
        return ["hop", self.channels, self.fft_size]


@dataclass
class Travel(Spectra):
    """The same in large batches, and in dB, as floats of so many bits."""

    bits: int
    tolerance = 2.0 ** -11  # The rounding of float16.

    @property
    def dtype(self) -> str:
        return f"<f{self.bits // 8}"

    def words(self) -> list[object]:
        return ["travel", self.channels, self.fft_size, self.frames, self.bits]

    def exact(self) -> Array:
        return np.asarray(10 * np.log10(super().exact()))


class Mel(Spectra):
    name = "mel"

    def filters(self) -> Array:
        return tables.slaney_filters(80, self.fft_size, tables.RATE_HZ)[:-1]


def resampled(samples: Array) -> Array:
    """Along the last axis."""
    taps = tables.resampling_taps()
    return np.asarray(np.lib.stride_tricks.sliding_window_view(samples, len(taps), axis=-1)[..., ::3, :] @ taps)


class Preset(Spectra):
    """A speech model's front end, on one channel at 16 kHz or at 48. Its samples start where a frame needs them to."""

    first = 0  # Where in the input a frame starts that lies clear of the start.

    def __init__(self, rate_hz: int, fft_size: int, frames: int) -> None:
        super().__init__(1, fft_size, frames)
        self.rate_hz, self.is_resampled = rate_hz, rate_hz != tables.SPEECH_HZ

    @property
    def hop(self) -> int:
        return 160

    @cached_property
    def samples(self) -> Array:
        return pcm(3 * self.length + 431 if self.is_resampled else self.length, 1)

    def words(self) -> list[object]:
        return [self.name, self.rate_hz, self.frames]

    def inputs(self) -> dict[str, Array]:
        before = 3 * self.first - 215 if self.is_resampled else self.first
        return {"samples": np.concatenate([pcm(before, 1), self.samples])}

    def kept_frames(self) -> Array:
        if not self.is_resampled:
            return super().kept_frames()
        return resampled(frames_of(self.samples, 3 * 400 + 431, 3 * self.hop)[kept_rows(self.frames)].astype(float))


class Whisper(Preset):
    name = "whisper"
    first = 440

    def __init__(self, rate_hz: int, frames: int) -> None:
        super().__init__(rate_hz, 400, frames)

    def filters(self) -> Array:
        return tables.slaney_filters(80, self.fft_size, tables.SPEECH_HZ)[:-1]


class Kaldi(Preset):
    name = "kaldi"
    first = 480
    log_floor = 2.0 ** -23
    log_factor = 1.0
    preemphasis = 0.97

    def __init__(self, rate_hz: int, frames: int) -> None:
        super().__init__(rate_hz, 512, frames)

    def window(self) -> Array:
        return np.hanning(400) ** 0.85

    def filters(self) -> Array:
        return tables.kaldi_filters(23, self.fft_size)[:-1]


@dataclass
class Resample(Work):
    """From 48 to 16 kHz, with spectrad's filter: [outputs, channels]"""

    channels: int
    outputs: int

    @cached_property
    def samples(self) -> Array:
        return pcm(3 * self.outputs + 431, self.channels)

    def words(self) -> list[object]:
        return ["resample", self.channels, self.outputs]

    def inputs(self) -> dict[str, Array]:
        return {"samples": np.concatenate([pcm(3 * 100 - 215, self.channels), self.samples])}

    def exact(self) -> Array:
        return resampled(frames_of(self.samples, 432, 3)[kept_rows(self.outputs)] / 32768)[..., 0]


@dataclass
class Meter(Work):
    """The LAeq of a second, through a causal filter that has heard the second before: [1, channels]"""

    channels: int
    settling = 6000  # So many earlier samples leave the filter's state right to float32's rounding.
    tolerance = 0.1  # In dB. Each contender has a digital form of its own, and they agree so far below 4 kHz.

    @cached_property
    def samples(self) -> Array:
        """Noise up to 4 kHz, twice over."""
        spectra = np.fft.rfft(pcm(tables.RATE_HZ, self.channels), axis=0)[:4000]
        return np.tile(np.fft.irfft(spectra, tables.RATE_HZ, axis=0).astype(np.int16), (2, 1))

    def words(self) -> list[object]:
        return ["meter", self.channels]

    def inputs(self) -> dict[str, Array]:
        return {"samples": self.samples}

    def exact(self) -> Array:
        spectra = np.fft.rfft(self.samples[:tables.RATE_HZ] / 32768, axis=0, norm="forward")
        gains = tables.a_weighting(np.arange(len(spectra), dtype=np.float64))
        return np.asarray(10 * np.log10(4 * gains ** 2 @ np.abs(spectra) ** 2)[None])

    def error(self, result: Array, exact: Array) -> float:
        return float(np.max(np.abs(result - exact)))
