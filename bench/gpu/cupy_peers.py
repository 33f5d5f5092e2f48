"""Spectra, resampling and the meter in CuPy."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import cupy
import cupyx.scipy.signal
import numpy as np

import tables
from stream_works import Hop, Meter, Resample, Spectra
from timing import SPECTRA_CALLS, Forms, Lap
from works import Work, kept_rows

cupy.cuda.runtime.getDeviceCount()  # Raises if there is no GPU.

squared = cupy.ElementwiseKernel("complex64 value", "float32 power", "power = norm(value)", "squared")
logarithm = cupy.ElementwiseKernel("float32 band, float32 least, float32 factor", "float32 level",
                                   "level = factor * logf(fmaxf(band, least))", "logarithm")

Call = Callable[[], cupy.ndarray]
AnyWork = TypeVar("AnyWork", bound=Work)


def lap_of(set_up: Callable[[AnyWork], Call], work: AnyWork) -> Lap:
    call, stream = set_up(work), cupy.cuda.get_current_stream()

    def run() -> cupy.ndarray:
        for _ in range(SPECTRA_CALLS):
            result = call()
        stream.synchronize()
        return result

    rows = run()
    return Lap(run, SPECTRA_CALLS, rows[kept_rows(len(rows))].get())


def resampler(gain: float = 1) -> Callable[[cupy.ndarray], cupy.ndarray]:
    taps = cupy.asarray(np.append(0, tables.resampling_taps()[::-1]) * gain, np.float32)
    return lambda samples: cupyx.scipy.signal.upfirdn(taps, samples.astype(np.float32), 1, 3, axis=0)[144:]


def spectra(work: Spectra) -> Call:
    samples, window, resample = cupy.asarray(work.samples), cupy.asarray(work.window(), np.float32), resampler()
    filters, bins = work.filters(), work.bins
    weights = None if filters is None else cupy.asarray(filters, np.float32)

    def run() -> cupy.ndarray:
        audio = resample(samples) if work.is_resampled else samples
        step, across = audio.strides
        frames = cupy.lib.stride_tricks.as_strided(audio, (work.frames, work.channels, len(window)),
                                                   (work.hop * step, across, step))
        if work.preemphasis:
            frames = frames - frames.mean(-1, np.float32, keepdims=True)
            frames -= np.float32(work.preemphasis) * cupy.concatenate([frames[..., :1], frames[..., :-1]], -1)
        power = squared(cupy.fft.rfft(frames * window, work.fft_size)[..., :bins])
        if weights is None:
            return power
        bands = logarithm(power.reshape(-1, bins) @ weights, np.float32(work.log_floor), np.float32(work.log_factor))
        return bands.reshape(work.frames, work.channels, -1)

    return run


def resampled(work: Resample) -> Call:
    samples, resample = cupy.asarray(work.samples), resampler(1 / 32768)
    return lambda: resample(samples)[:work.outputs]


def levels(work: Meter) -> Call:
    samples = cupy.asarray(work.samples[-tables.RATE_HZ - work.settling:])
    sections = cupy.asarray(tables.a_sections(), np.float32)

    def run() -> cupy.ndarray:
        weighted = cupyx.scipy.signal.sosfilt(sections, samples.T.astype(np.float32, "C"))[:, work.settling:]
        return 10 * cupy.log10(2 / 32768 ** 2 * (weighted ** 2).mean(1))[None]

    return run


def forms(work: Work, stream: int) -> Forms:
    cupy.get_default_memory_pool().free_all_blocks()
    cupy.fft.config.get_plan_cache().clear()
    (cupy.cuda.ExternalStream(stream) if stream else cupy.cuda.Stream.null).use()
    if isinstance(work, Resample):
        return {"cupy upfirdn": partial(lap_of, resampled, work)}
    if isinstance(work, Meter):
        return {"cupy sosfilt": partial(lap_of, levels, work)}
    if isinstance(work, Spectra) and not isinstance(work, Hop):
        return {"cupy": partial(lap_of, spectra, work)}
    return {}
