"""Spectra in PyTorch and torchaudio."""

from collections.abc import Callable

import torch
import torchaudio
from torch import Tensor

from stream_works import Hop, Kaldi, Spectra
from timing import SPECTRA_CALLS, Forms
from torch_filters import Step, planar, resample_by_fft, resample_by_torchaudio
from torch_laps import compiled, eager, graphed, on_gpu


def windowed(samples: Tensor, window: Tensor, hop: int, fft_size: int, preemphasis: float) -> Tensor:
    frames = samples.unfold(0, len(window), hop).float()
    if preemphasis:
        frames = frames - frames.mean(-1, keepdim=True)
        frames = frames - preemphasis * torch.cat([frames[..., :1], frames[..., :-1]], -1)
    return torch.nn.functional.pad(frames * window, (0, fft_size - len(window))).contiguous()


def squared(parts: Tensor) -> Tensor:
    """It takes real and imaginary parts, since the compiler makes no code for complex numbers."""
    return parts[..., 0] ** 2 + parts[..., 1] ** 2


def logarithm(bands: Tensor, floor: float, factor: float) -> Tensor:
    return bands.clamp(min=floor).log() * factor


def by_compiling(work: Spectra) -> Step:
    window, filters, bins = on_gpu(work.window()), work.filters(), work.bins
    weights = None if filters is None else on_gpu(filters)
    frame, square, log = compiled(windowed), compiled(squared), compiled(logarithm)

    def run(samples: Tensor) -> Tensor:
        spectra = torch.fft.rfft(frame(samples, window, work.hop, work.fft_size, work.preemphasis))
        power = square(torch.view_as_real(spectra)[:, :, :bins])
        return power if weights is None else log(power @ weights, work.log_floor, float(work.log_factor))

    return run


def by_torchaudio(work: Spectra) -> Step:
    """Its MelSpectrogram is these same two steps, with filters that it works out in float32."""
    if isinstance(work, Kaldi):
        return lambda samples: torchaudio.compliance.kaldi.fbank(planar(samples))
    filters = work.filters()
    weights = None if filters is None else on_gpu(filters)
    spectrogram = torchaudio.transforms.Spectrogram(work.fft_size, hop_length=work.hop, center=False)
    spectrogram.window = on_gpu(work.window())

    def run(samples: Tensor) -> Tensor:
        power = spectrogram(planar(samples)).mT
        if weights is not None:
            power = logarithm(power[..., :-1] @ weights, work.log_floor, work.log_factor)
        return power.transpose(0, 1)

    return run


def resident(work: Spectra, transform: Step, resampler: Callable[[], Step]) -> Callable[[], Tensor]:
    samples = on_gpu(work.samples)
    if not work.is_resampled:
        return lambda: transform(samples)
    resample = resampler()
    return lambda: transform(resample(samples))


def round_trip(work: Hop, power: Step) -> Callable[[], Tensor]:
    samples = torch.from_numpy(work.samples).pin_memory()
    staged = samples.cuda()
    result = torch.empty(1, work.channels, work.bins).pin_memory()
    return lambda: result.copy_(power(staged.copy_(samples, non_blocking=True)), non_blocking=True)


def forms(work: Spectra) -> Forms:
    if isinstance(work, Hop):
        hop = work
        return {"torchaudio": lambda: eager(round_trip(hop, by_torchaudio(hop)), 1),
                "torch.compile, CUDA graph": lambda: graphed(round_trip(hop, by_compiling(hop)), 1)}
    return {"torchaudio": lambda: eager(resident(work, by_torchaudio(work), resample_by_torchaudio), SPECTRA_CALLS),
            "torch.compile": lambda: eager(resident(work, by_compiling(work), resample_by_fft), SPECTRA_CALLS)}
