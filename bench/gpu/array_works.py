"""The works of microphone arrays."""

from dataclasses import dataclass

import numpy as np

import tables
from works import Array, Work, frames_of, kept_rows, noise, pcm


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
        frames = frames_of(self.inputs()["samples"], self.fft_size, self.hop)
        spectra = np.fft.rfft(frames * tables.hann(self.fft_size)).T[1:-1]
        step = np.exp(-2j * np.pi * self.leads() / self.fft_size)
        steering, power = np.ones_like(step), np.zeros((1, len(step)))
        for phases in np.ascontiguousarray(spectra / np.abs(spectra)):
            steering *= step
            power += np.mean(np.abs(steering @ phases) ** 2, axis=1) / len(spectra)
        return np.asarray((power - self.microphones) / (self.microphones * (self.microphones - 1)))

    def error(self, result: Array, exact: Array) -> float:
        return float(np.max(np.abs(result - exact)))


@dataclass
class Camera(Work):
    """One image of the octave at 4 kHz, on a square metre a metre away, as in docs/streams/camera.md: [1, points]"""

    microphones: int
    side: int
    fft_size = 512
    hop = 256
    windows = 5
    bins = slice(30, 61)

    def words(self) -> list[object]:
        return ["camera", self.microphones, self.side]

    def inputs(self) -> dict[str, Array]:
        return {"samples": pcm((self.windows + 1) * self.hop, self.microphones)}

    def weights(self) -> Array:
        """[bins, microphones, points]. They hold each bin's share of the band, and the scale of a level."""
        y, x = np.divmod(np.arange(self.side ** 2), self.side)
        points_m = np.stack([x / (self.side - 1) - 0.5, y / (self.side - 1) - 0.5, np.ones(len(x))], -1)
        places_m = tables.sphere_m(self.microphones)
        ranges_m = np.linalg.norm(points_m - places_m[:, None], axis=-1)
        heard = np.linalg.norm(points_m - places_m.mean(0), axis=-1) / ranges_m
        bin_hz = tables.RATE_HZ / self.fft_size
        bins = np.arange(self.bins.start, self.bins.stop)[:, None, None]
        shares = np.minimum(5657 / bin_hz, bins + 0.5) - np.maximum(2828 / bin_hz, bins - 0.5)
        scale = np.sqrt(4 * shares / (np.sum(tables.hann(self.fft_size) ** 2) * self.fft_size * self.windows)) / 32768
        phases = np.exp(2j * np.pi * bins * bin_hz * ranges_m / tables.SOUND_M_S)
        return np.asarray(scale * heard / np.sum(heard ** 2, axis=0) * phases)

    def exact(self) -> Array:
        frames = frames_of(self.inputs()["samples"], self.fft_size, self.hop)
        snapshots = np.fft.rfft(frames * tables.hann(self.fft_size))[..., self.bins].transpose(2, 0, 1)
        return np.asarray(10 * np.log10(np.sum(np.abs(snapshots @ self.weights()) ** 2, axis=(0, 1)))[None])


@dataclass
class Beams(Work):
    """96 ms of superdirective beams at 16 kHz, each with a new aim: [samples, beams]"""

    microphones: int
    beams: int
    fft_size = 1024
    hop = 256
    batch = 1536
    most_noise_gain = 31.6
    tolerance = 1e-3  # A covariance has a condition number of 6,000, which multiplies float32's rounding.

    def words(self) -> list[object]:
        return ["beams", self.microphones, self.beams]

    def inputs(self) -> dict[str, Array]:
        """The sixth batch is steered by the sources' second frame."""
        return {"samples": pcm(6 * self.batch, self.microphones)}

    def samples(self) -> Array:
        """Those of the last batch's frames."""
        return self.inputs()["samples"][self.hop - self.fft_size - self.batch:]

    def directions(self) -> Array:
        return tables.unit_vectors(np.radians(1 + 360 // self.beams * np.arange(self.beams)), np.zeros(self.beams))

    def radians(self) -> Array:
        """[bins, microphones, 3]: its product with a direction is the phase of a wave from there."""
        bins_hz = np.fft.rfftfreq(self.fft_size, 1 / tables.SPEECH_HZ)
        return np.asarray(2 * np.pi * bins_hz[:, None, None] * tables.circle_m(self.microphones) / tables.SOUND_M_S)

    def inverse_covariances(self) -> Array:
        """Of diffuse noise, the microphones' own, and errors of gain, as in dsp/nodes/beam/beam_former.cpp."""
        radians, same = self.radians(), np.eye(self.microphones)
        diffuse = np.sinc(np.linalg.norm(radians[:, :, None] - radians[:, None], axis=-1) / np.pi)
        slopes = np.linalg.qr(tables.circle_m(self.microphones)[:, :2])[0]
        return np.linalg.inv(diffuse + 0.001 * same + 0.008 * (same - slopes @ slopes.T))

    def passed_bins(self) -> Array:
        return np.concatenate([[0, 0], np.ones(self.fft_size // 2 - 2), [0]])

    def exact(self) -> Array:
        aims = np.exp(1j * self.radians() @ self.directions().T)
        weights = self.inverse_covariances() @ aims
        weights /= np.sum(aims.conj() * weights, axis=1, keepdims=True)
        mean, gains = 1 / self.microphones, np.sum(np.abs(weights) ** 2, axis=1, keepdims=True)
        kept = np.sqrt((self.most_noise_gain - mean) / (np.maximum(gains, self.most_noise_gain) - mean))
        weights = kept * weights + (1 - kept) * mean * aims
        window = tables.hann(self.fft_size)
        spectra = np.fft.rfft(frames_of(self.samples() / 32768, self.fft_size, self.hop) * window) * self.passed_bins()
        audio = np.zeros((self.batch + self.fft_size, self.beams))
        for index, frame in enumerate(np.fft.irfft(np.einsum("fmk,kmb->fbk", spectra, weights.conj())) * window / 1.5):
            audio[index * self.hop:][:self.fft_size] += frame.T
        return audio[kept_rows(self.batch)]

    def error(self, result: Array, exact: Array) -> float:
        """The first half overlaps the batch before, which had other aims."""
        return super().error(result[len(exact) // 2 + 1:], exact[len(exact) // 2 + 1:])
