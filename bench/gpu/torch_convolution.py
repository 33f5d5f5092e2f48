"""The FIR matrix and the banks in PyTorch. Filter spectra are made beforehand, and hold the inverse's scale."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from timing import Forms, Lap
from torch_laps import compiled, eager, graphed, on_gpu
from works import Bank, Fir

BANK_CALLS = 8

Product = Callable[[Tensor, Tensor], Tensor]


def sum_of_products(left: Tensor, right: Tensor, axis: int) -> Tensor:
    """It takes real and imaginary parts, since the compiler makes no code for complex numbers."""
    (a, b), (c, d) = left.unbind(-1), right.unbind(-1)
    return torch.stack([(a * c - b * d).sum(axis), (a * d + b * c).sum(axis)], -1)


def compiled_product(left: Tensor, right: Tensor, axis: int) -> Tensor:
    return torch.view_as_complex(compiled(sum_of_products)(torch.view_as_real(left), torch.view_as_real(right), axis))


def partitioned(work: Fir, product: Product) -> Callable[[], Tensor]:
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
            sums = product(weights, line[:, block:block + depth].flatten(1))
            result[:, block] = torch.fft.irfft(sums.T, norm="forward")[:, work.block:]
        return result.flatten(1)

    return run


def fir_forms(work: Fir) -> Forms:
    def by_bmm(weights: Tensor, line: Tensor) -> Tensor:
        return torch.bmm(weights, line[..., None])[..., 0]

    def by_compiling(weights: Tensor, line: Tensor) -> Tensor:
        return compiled_product(weights, line[:, None], 2)

    return {"torch bmm": lambda: eager(partitioned(work, by_bmm), 1, work.blocks),
            "torch bmm, CUDA graph": lambda: graphed(partitioned(work, by_bmm), 1, work.blocks),
            "torch.compile, CUDA graph": lambda: graphed(partitioned(work, by_compiling), 1, work.blocks)}


def through_fft(work: Bank, side: int, product: Product) -> Callable[[], Tensor]:
    """No result that is kept wraps round, so the transform need be no larger than an image."""
    images, kernels = map(on_gpu, work.inputs().values())
    size, kept = (side, side), work.result_side
    weights = torch.fft.rfft2(kernels, size, norm="forward").conj_physical().contiguous()

    def run() -> Tensor:
        sums = product(torch.fft.rfft2(images, size), weights)
        return torch.fft.irfft2(sums, size, norm="forward")[..., :kept, :kept].contiguous()

    return run


def bank_forms(work: Bank) -> Forms:
    def by_compiling(images: Tensor, weights: Tensor) -> Tensor:
        return compiled_product(images[:, None], weights, 2)

    def form(side: int, product: Product) -> Lap:
        return graphed(through_fft(work, side, product), BANK_CALLS)

    products: dict[str, Product] = {"einsum": partial(torch.einsum, "bcyx,kcyx->bkyx"), "compiled": by_compiling}
    sides = sorted({work.side, 1 << (work.side - 1).bit_length()})
    forms: Forms = {f"torch FFT of {side}, {name}, CUDA graph": partial(form, side, product)
                    for side in sides for name, product in products.items()}
    forms["cuDNN"] = lambda: eager(partial(torch.conv2d, *map(on_gpu, work.inputs().values())), BANK_CALLS)
    return forms
