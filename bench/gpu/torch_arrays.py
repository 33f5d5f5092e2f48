"""The camera and following beams in PyTorch. All that does not change from call to call is made beforehand."""

from collections.abc import Callable

import torch
from torch import Tensor

import tables
from array_works import Beams, Camera
from timing import Forms
from torch_laps import compiled, graphed, on_gpu

CALLS = 32


def image_db(parts: Tensor) -> Tensor:
    return 10 * parts.square().sum((0, 1, 3))[None].log10()


def focused(work: Camera) -> Callable[[], Tensor]:
    frames = on_gpu(work.inputs()["samples"]).unfold(0, work.fft_size, work.hop)
    window, weights = on_gpu(tables.hann(work.fft_size)), torch.from_numpy(work.weights()).cfloat().cuda()
    finish = compiled(image_db)

    def run() -> Tensor:
        snapshots = torch.fft.rfft(frames * window)[..., work.bins].permute(2, 0, 1).contiguous()
        return finish(torch.view_as_real(snapshots @ weights))

    return run


def camera_forms(work: Camera) -> Forms:
    return {"torch.compile, CUDA graph": lambda: graphed(focused(work), CALLS)}


def beam_spectra(spectra: Tensor, radians: Tensor, directions: Tensor, inverses: Tensor, passed: Tensor) -> Tensor:
    """From [frames, microphones, bins, 2] to [frames, beams, bins, 2], in products that the compiler can join."""
    phases = (radians[:, None] * directions[:, None]).sum(-1)  # [bins, beams, microphones]
    aims = torch.stack([phases.cos(), phases.sin()], -1)
    weights = (inverses[:, None, :, :, None] * aims[:, :, None]).sum(-2)
    weights = weights / (weights * aims).sum((-2, -1), keepdim=True)
    mean, gains = 1 / radians.shape[1], weights.square().sum((-2, -1), keepdim=True)
    kept = ((Beams.most_noise_gain - mean) / (gains.clamp(min=Beams.most_noise_gain) - mean)).sqrt()
    a, b = (kept * weights + (1 - kept) * mean * aims).permute(3, 1, 2, 0) * passed
    x, y = spectra[:, None].unbind(-1)
    return torch.stack([(a * x + b * y).sum(2), (a * y - b * x).sum(2)], -1)


def overlapped(frames: Tensor, window: Tensor, tails: Tensor) -> Tensor:
    """[samples, beams]: the hops that these frames complete, and then what they add to the next."""
    parts = (frames * window).unflatten(-1, (4, -1)).permute(2, 0, 3, 1)
    sums = torch.nn.functional.pad(tails, (0, 0, 0, 0, 0, len(frames)))
    for index in range(4):
        sums = sums + torch.nn.functional.pad(parts[index].contiguous(), (0, 0, 0, 0, index, 3 - index))
    return sums.flatten(0, 1)


def following(work: Beams) -> Callable[[], Tensor]:
    """Like a live program, it is given the aims from the host, and keeps the overlap of its input and its output."""
    samples, window = on_gpu(work.samples()), tables.hann(work.fft_size)
    frames, history = samples.unfold(0, work.fft_size, work.hop), samples[work.batch:].clone()
    analysis, synthesis = on_gpu(window / 32768), on_gpu(window / 1.5 / work.fft_size)
    radians, inverses = on_gpu(work.radians()), on_gpu(work.inverse_covariances())
    directions = on_gpu(work.directions())
    passed, tails = on_gpu(work.passed_bins()), analysis.new_zeros(3, work.hop, work.beams)
    form, overlap, aims = compiled(beam_spectra), compiled(overlapped), directions.cpu().pin_memory()

    def run() -> Tensor:
        directions.copy_(aims, non_blocking=True)
        spectra = form(torch.view_as_real(torch.fft.rfft(frames * analysis)), radians, directions, inverses, passed)
        audio = overlap(torch.fft.irfft(torch.view_as_complex(spectra), norm="forward"), synthesis, tails)
        history.copy_(samples[work.batch:])
        tails.copy_(audio[work.batch:].view_as(tails))
        return audio[:work.batch]

    return run


def beams_forms(work: Beams) -> Forms:
    return {"torch.compile, CUDA graph": lambda: graphed(following(work), CALLS)}
