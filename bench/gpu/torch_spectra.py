"""Spectra in PyTorch."""

from collections.abc import Callable

import torch
from torch import Tensor

from timing import Forms, Lap
from torch_laps import compiled, eager, graphed, on_gpu
from works import Hop, Mel, Power

CALLS = 8


def windowed(samples: Tensor, window: Tensor, hop: int) -> Tensor:
    return (samples.unfold(0, len(window), hop) * window).contiguous()


def squared(parts: Tensor) -> Tensor:
    """It takes real and imaginary parts, since the compiler makes no code for complex numbers."""
    return parts[..., 0] ** 2 + parts[..., 1] ** 2


def by_stft(work: Power) -> Callable[[Tensor], Tensor]:
    window = on_gpu(work.window())

    def power(samples: Tensor) -> Tensor:
        planar = samples.T.to(torch.float32, memory_format=torch.contiguous_format)
        bins = torch.stft(planar, work.fft_size, work.hop, window=window, center=False, return_complex=True)
        return bins.abs().square_().permute(2, 0, 1)

    return power


def by_compiling(work: Power) -> Callable[[Tensor], Tensor]:
    window, frame, square = on_gpu(work.window()), compiled(windowed), compiled(squared)
    return lambda samples: square(torch.view_as_real(torch.fft.rfft(frame(samples, window, work.hop))))


def resident(work: Power, power: Callable[[Tensor], Tensor]) -> Lap:
    samples = on_gpu(work.samples)
    if not isinstance(work, Mel):
        return eager(lambda: power(samples), CALLS)
    filters, log_floor = on_gpu(work.filters()), work.log_floor

    def log_mel() -> Tensor:
        spectra = power(samples)
        is_planar = not spectra.is_contiguous()  # In the order that it lies in, or the product would copy it first.
        bands = (spectra.transpose(0, 1) @ filters).transpose(0, 1) if is_planar else spectra @ filters
        return bands.clamp_(min=log_floor).log10_()

    return eager(log_mel, CALLS)


def round_trip(work: Hop, power: Callable[[Tensor], Tensor]) -> Callable[[], Tensor]:
    samples = torch.from_numpy(work.samples).pin_memory()
    staged = samples.cuda()
    result = torch.empty(1, work.channels, work.fft_size // 2 + 1).pin_memory()
    return lambda: result.copy_(power(staged.copy_(samples, non_blocking=True)), non_blocking=True)


def forms(work: Power) -> Forms:
    if isinstance(work, Hop):
        hop = work
        return {"torch.stft": lambda: eager(round_trip(hop, by_stft(hop)), 1),
                "torch.compile, CUDA graph": lambda: graphed(round_trip(hop, by_compiling(hop)), 1)}
    return {"torch.stft": lambda: resident(work, by_stft(work)),
            "torch.compile": lambda: resident(work, by_compiling(work))}
