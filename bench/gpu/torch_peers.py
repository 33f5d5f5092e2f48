"""Every work in PyTorch and torchaudio."""

from collections.abc import Callable
from typing import Any

import torch

import torch_arrays
import torch_convolution
import torch_direction
import torch_filters
import torch_spectra
from array_works import Beams, Camera, Direction
from convolution_works import Bank, Fir
from stream_works import Meter, Resample, Spectra
from timing import Forms
from works import Work

FORMS: dict[type, Callable[[Any], Forms]] = {
    Spectra: torch_spectra.forms,
    Resample: torch_filters.resample_forms,
    Meter: torch_filters.meter_forms,
    Fir: torch_convolution.fir_forms,
    Bank: torch_convolution.bank_forms,
    Direction: torch_direction.forms,
    Camera: torch_arrays.camera_forms,
    Beams: torch_arrays.beams_forms,
}


def forms(work: Work, stream: int) -> Forms:
    if not stream:
        torch.compiler.reset()  # It compiles a function for only so many sizes.
    torch.cuda.empty_cache()
    torch.cuda.set_stream(torch.cuda.ExternalStream(stream) if stream else torch.cuda.default_stream())
    return next(forms_of(work) for kind, forms_of in FORMS.items() if isinstance(work, kind))
