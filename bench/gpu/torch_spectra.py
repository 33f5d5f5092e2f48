"""Spectra in PyTorch."""

from collections.abc import Callable

import torch
from torch import Tensor

from timing import Forms, Lap
from torch_laps import compiled, eager, graphed, on_gpu
from works import Hop, Mel, Power

CALLS = 8

Step = Callable[[Tensor], Tensor]


def windowed(samples: Tensor, window: Tensor, hop: int) -> Tensor:
    return (samples.unfold(0, len(window), hop) * window).contiguous()


def squared(parts: Tensor) -> Tensor:
    """It takes real and imaginary parts, since the compiler makes no code for complex numbers."""
    return parts[..., 0] ** 2 + parts[..., 1] ** 2


def logarithm(bands: Tensor) -> Tensor:
    return bands.clamp(min=Mel.log_floor).log10()


def by_stft(work: Power) -> Step:
    window = on_gpu(work.window())

    def power(samples: Tensor) -> Tensor:
        planar = samples.T.to(torch.float32, memory_format=torch.contiguous_format)
        bins = torch.stft(planar, work.fft_size, work.hop, window=window, center=False, return_complex=True)
        return bins[:, :work.bins].abs().square_().permute(2, 0, 1)

    return power


def by_compiling(work: Power) -> Step:
    window, frame, square = on_gpu(work.window()), compiled(windowed), compiled(squared)

    def power(samples: Tensor) -> Tensor:
        bins = torch.fft.rfft(frame(samples, window, work.hop))
        return square(torch.view_as_real(bins)[:, :, :work.bins])

    return power


def resident(work: Power, power: Step, log: Step) -> Lap:
    samples = on_gpu(work.samples)
    if not isinstance(work, Mel):
        return eager(lambda: power(samples), CALLS)
    filters = on_gpu(work.filters())

    def log_mel() -> Tensor:
        spectra = power(samples)
        axis = 0 if spectra.is_contiguous() else 1  # In the order that it lies in, or it would be copied first.
        rows = spectra.transpose(0, axis)
        return log(rows.flatten(0, 1) @ filters).unflatten(0, rows.shape[:2]).transpose(0, axis)

    return eager(log_mel, CALLS)


def round_trip(work: Hop, power: Step) -> Callable[[], Tensor]:
    samples = torch.from_numpy(work.samples).pin_memory()
    staged = samples.cuda()
    result = torch.empty(1, work.channels, work.bins).pin_memory()
    return lambda: result.copy_(power(staged.copy_(samples, non_blocking=True)), non_blocking=True)


def forms(work: Power) -> Forms:
    if isinstance(work, Hop):
        hop = work
        return {"torch.stft": lambda: eager(round_trip(hop, by_stft(hop)), 1),
                "torch.compile, CUDA graph": lambda: graphed(round_trip(hop, by_compiling(hop)), 1)}
    return {"torch.stft": lambda: resident(work, by_stft(work), logarithm),
            "torch.compile": lambda: resident(work, by_compiling(work), compiled(logarithm))}
