"""Every work in PyTorch."""

import torch

import torch_convolution
import torch_direction
import torch_spectra
from timing import Forms
from works import Bank, Direction, Fir, Power, Work


def forms(work: Work) -> Forms:
    torch.compiler.reset()  # It compiles a function for only so many sizes.
    torch.cuda.empty_cache()
    if isinstance(work, Power):
        return torch_spectra.forms(work)
    if isinstance(work, Fir):
        return torch_convolution.fir_forms(work)
    if isinstance(work, Bank):
        return torch_convolution.bank_forms(work)
    assert isinstance(work, Direction)
    return torch_direction.forms(work)
