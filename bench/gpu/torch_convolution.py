"""The FIR matrix and the banks in PyTorch. Filter spectra are made beforehand, and hold the inverse's scale."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from convolution_works import Bank, Fir
from timing import Forms, Lap
from torch_laps import eager, graphed, on_gpu

BANK_CALLS = 8


def partitioned(work: Fir) -> Callable[[], Tensor]:
    """Overlap-save, a block at a time. The delay line is as long as the run, so nothing in it has to move."""
    samples, responses = map(on_gpu, work.inputs().values())
    size, depth = 2 * work.block, work.taps // work.block
    parts = torch.fft.rfft(responses.unflatten(-1, (depth, work.block)).flip(2), size, norm="forward")
    weights = parts.permute(3, 0, 2, 1).flatten(2).contiguous()  # [bins, outputs, partitions * inputs]
    windows = torch.nn.functional.pad(samples, (work.block, 0)).unfold(1, size, work.block)
    line = weights.new_zeros(work.block + 1, depth - 1 + work.blocks, work.channels)
    result = samples.new_empty(work.channels, work.blocks, work.block)

    def run() -> Tensor:
        for block in range(work.blocks):
            line[:, block + depth - 1] = torch.fft.rfft(windows[:, block]).T
            sums = torch.bmm(weights, line[:, block:block + depth].flatten(1)[..., None])[..., 0]
            result[:, block] = torch.fft.irfft(sums.T, norm="forward")[:, work.block:]
        return result.flatten(1)

    return run


def fir_forms(work: Fir) -> Forms:
    return {"torch": lambda: eager(partitioned(work), 1, work.blocks),
            "torch, CUDA graph": lambda: graphed(partitioned(work), 1, work.blocks)}


def through_fft(work: Bank, side: int) -> Lap:
    """No result that is kept wraps round, so the transform need be no larger than an image."""
    images, kernels = map(on_gpu, work.inputs().values())
    size, kept = (side, side), work.result_side
    weights = torch.fft.rfft2(kernels, size, norm="forward").conj_physical().contiguous()

    def run() -> Tensor:
        sums = torch.einsum("bcyx,kcyx->bkyx", torch.fft.rfft2(images, size), weights)
        return torch.fft.irfft2(sums, size, norm="forward")[..., :kept, :kept].contiguous()

    return graphed(run, BANK_CALLS)


def bank_forms(work: Bank) -> Forms:
    sides = sorted({work.side, 1 << (work.side - 1).bit_length()})
    forms: Forms = {f"torch FFT of {side}, CUDA graph": partial(through_fft, work, side) for side in sides}
    forms["cuDNN"] = lambda: eager(partial(torch.conv2d, *map(on_gpu, work.inputs().values())), BANK_CALLS)
    return forms
