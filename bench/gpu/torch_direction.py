"""The direction map in PyTorch."""

from collections.abc import Callable

import torch
from torch import Tensor

import tables
from array_works import Direction
from timing import Forms
from torch_laps import compiled, eager, graphed, on_gpu

CALLS = 8
# With 8 in a cycle of the highest bin, a cubic B-spline whose droop is undone is within 6e-4 of that bin's amplitude.
LAGS = 4096


def whitened(work: Direction) -> Callable[[], Tensor]:
    """[bins, microphones, windows]"""
    samples, window = on_gpu(work.inputs()["samples"]), on_gpu(tables.hann(work.fft_size))
    frames = samples.unfold(0, work.fft_size, work.hop)
    return lambda: torch.fft.rfft(frames * window)[..., 1:-1].sgn().permute(2, 1, 0).contiguous()


def by_beams(work: Direction) -> Callable[[], Tensor]:
    phases, count = whitened(work), work.microphones
    bins, _, windows = phases().shape
    radians = torch.from_numpy(work.leads().T.copy()).cuda() * (-2 * torch.pi / work.fft_size)
    steering = torch.stack([torch.exp(1j * index * radians).cfloat() for index in range(1, bins + 1)])

    def run() -> Tensor:
        beams = torch.view_as_real(phases().mT @ steering).flatten(0, 1)
        power = torch.linalg.vector_norm(beams, dim=0).square().sum(-1) / (bins * windows)
        return ((power - count) / (count * (count - 1)))[None]

    return run


def look_up(correlations: Tensor, lags: Tensor) -> Tensor:
    """The sum over pairs of [pairs, LAGS], each read at its own row of [pairs, directions]."""
    whole = lags.floor()
    t, first = lags - whole, whole.int() - 1
    u = 1 - t
    weights = [u ** 3, 4 - 3 * t * t * (1 + u), 4 - 3 * u * u * (1 + t), t ** 3]
    terms = [weight * correlations.gather(1, ((first + tap) & (LAGS - 1)).long()) for tap, weight in enumerate(weights)]
    return (terms[0] + terms[1] + terms[2] + terms[3]).sum(0, keepdim=True) / 6


def by_correlations(work: Direction) -> Callable[[], Tensor]:
    phases, leads = whitened(work), on_gpu(work.leads().T * LAGS / work.fft_size)
    bins, count, windows = phases().shape
    first, second = torch.triu_indices(count, count, 1).cuda()
    pairs, lags = first * count + second, (leads[second] - leads[first]).contiguous()
    droop = torch.sinc(torch.arange(1, bins + 1).cuda() / LAGS) ** 4
    scale = 1 / (droop * 2 * bins * windows * len(pairs))  # The inverse counts each bin twice.
    padded = phases().new_zeros(len(pairs), LAGS // 2 + 1)
    read = compiled(look_up)

    def run() -> Tensor:
        spectra = phases()
        torch.mul((spectra @ spectra.mH).flatten(1)[:, pairs].T, scale, out=padded[:, 1:bins + 1])
        return read(torch.fft.irfft(padded, norm="forward"), lags)

    return run


def forms(work: Direction) -> Forms:
    return {"torch beams": lambda: eager(by_beams(work), CALLS),
            "torch.compile correlations, CUDA graph": lambda: graphed(by_correlations(work), CALLS)}
