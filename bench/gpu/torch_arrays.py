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


def beam_weights(radians: Tensor, directions: Tensor, inverses: Tensor, passed: Tensor) -> Tensor:
    """[2, beams, microphones, bins]: the real parts and the imaginary, in products that the compiler can join."""
    phases = (radians[:, None] * directions[:, None]).sum(-1)  # [bins, beams, microphones]
    aims = (phases[..., None] - torch.pi / 2 * torch.arange(2, device=phases.device)).cos()
    weights = (inverses[:, None, :, :, None] * aims[:, :, None]).sum(-2)
    weights = weights / (weights * aims).sum((-2, -1), keepdim=True)
    mean, gains = 1 / radians.shape[1], weights.square().sum((-2, -1), keepdim=True)
    kept = ((Beams.most_noise_gain - mean) / (gains.clamp(min=Beams.most_noise_gain) - mean)).sqrt()
    return (kept * weights + (1 - kept) * mean * aims).permute(3, 1, 2, 0) * passed


def beam_spectra(spectra: Tensor, weights: Tensor) -> Tensor:
    """From [frames, microphones, bins, 2] to [frames, beams, bins, 2]. As one function, these two are miscompiled."""
    (a, b), (x, y) = weights, spectra[:, None].unbind(-1)
    is_real = torch.arange(2, device=spectra.device) == 0
    return torch.where(is_real, (a * x + b * y)[..., None], (a * y - b * x)[..., None]).sum(2)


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
    weigh, form, overlap = compiled(beam_weights), compiled(beam_spectra), compiled(overlapped)
    aims = directions.cpu().pin_memory()

    def run() -> Tensor:
        directions.copy_(aims, non_blocking=True)
        weights = weigh(radians, directions, inverses, passed)
        spectra = form(torch.view_as_real(torch.fft.rfft(frames * analysis)), weights)
        audio = overlap(torch.fft.irfft(torch.view_as_complex(spectra), norm="forward"), synthesis, tails)
        history.copy_(samples[work.batch:])
        tails.copy_(audio[work.batch:].view_as(tails))
        return audio[:work.batch]

    return run


def beams_forms(work: Beams) -> Forms:
    return {"torch.compile, CUDA graph": lambda: graphed(following(work), CALLS)}
