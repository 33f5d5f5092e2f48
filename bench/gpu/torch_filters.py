"""Resampling and the meter in PyTorch and torchaudio."""

from collections.abc import Callable

import numpy as np
import torch
import torchaudio
from torch import Tensor

import tables
from stream_works import Meter, Resample
from timing import SPECTRA_CALLS, Forms
from torch_laps import eager, graphed, on_gpu

Step = Callable[[Tensor], Tensor]


def planar(samples: Tensor) -> Tensor:
    return samples.T.to(torch.float32, memory_format=torch.contiguous_format)


def resample_by_torchaudio() -> Step:
    """With spectrad's filter. It centres an output on every third input."""
    resample = torchaudio.transforms.Resample(tables.RATE_HZ, tables.SPEECH_HZ, "sinc_interp_kaiser", 72 * 0.95, 0.95,
                                              tables.KAISER_BETA).cuda()
    resample.kernel.zero_()[..., resample.width - 213:][..., :432] = on_gpu(tables.resampling_taps())
    return lambda samples: resample(planar(samples))[:, 71:(len(samples) - 431) // 3 + 71].T


def resample_by_fft(gain: float = 1) -> Step:
    """Overlap-save. What the filter stops is dropped, which leaves every third sample."""
    size, hop = 3 * 2048, 3 * (2048 - 144)
    response = torch.fft.rfft(torch.from_numpy(tables.resampling_taps() * gain), size).conj_physical() / size
    weights = response[:size // 6 + 1].cfloat().cuda()

    def run(samples: Tensor) -> Tensor:
        outputs = (len(samples) - 431) // 3
        padded = samples.new_empty((samples.shape[1], -(-3 * outputs // hop) * hop + size - hop), dtype=torch.float32)
        padded[:, :len(samples)], padded[:, len(samples):] = samples.T, 0
        spectra = torch.fft.rfft(padded.unfold(1, size, hop))[..., :len(weights)] * weights
        return torch.fft.irfft(spectra, norm="forward")[..., :hop // 3].flatten(1)[:, :outputs].T

    return run


def resample_forms(work: Resample) -> Forms:
    samples = on_gpu(work.samples)
    by_torchaudio, by_fft = resample_by_torchaudio(), resample_by_fft(1 / 32768)
    return {"torchaudio": lambda: eager(lambda: by_torchaudio(samples).contiguous().div_(32768), SPECTRA_CALLS),
            "torch FFT, CUDA graph": lambda: graphed(lambda: by_fft(samples).contiguous(), SPECTRA_CALLS)}


def level_db(weighted: Tensor) -> Tensor:
    return 20 * torch.linalg.vector_norm(weighted, dim=1)[None].log10() + 10 * np.log10(2 / tables.RATE_HZ / 32768 ** 2)


def meter_forms(work: Meter) -> Forms:
    samples, sections = on_gpu(work.samples[-tables.RATE_HZ - work.settling:]), tables.a_sections()
    delays = np.exp(-2j * np.pi * np.fft.rfftfreq(len(samples), 1))
    response = np.prod([np.polyval(row[2::-1], delays) / np.polyval(row[:2:-1], delays) for row in sections], axis=0)
    weights, rows = torch.from_numpy(response / len(samples)).cfloat().cuda(), on_gpu(sections)

    def by_recursion() -> Tensor:
        audio = planar(samples)
        for row in rows:
            audio = torchaudio.functional.lfilter(audio, row[3:], row[:3], clamp=False)
        return level_db(audio[:, work.settling:])

    def by_fft() -> Tensor:
        return level_db(torch.fft.irfft(torch.fft.rfft(planar(samples)) * weights, norm="forward")[:, work.settling:])

    forms: Forms = {"torch FFT, CUDA graph": lambda: graphed(by_fft, 8)}
    if torch.cuda.current_stream() == torch.cuda.default_stream():  # It is the only one that lfilter launches on.
        forms["torchaudio lfilter"] = lambda: eager(by_recursion, 1)
    return forms
