"""The sizes that are measured, and what spectrad aims for at each."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Optional

from array_works import Beams, Camera, Direction
from convolution_works import Bank, Fir
from stream_works import Hop, Kaldi, Mel, Meter, Resample, Spectra, Travel, Whisper
from works import Work


@dataclass(frozen=True)
class Row:
    name: str
    work: Work
    unit: str
    per_second: float  # The figure, for a call that takes a second.
    least_leads: tuple[float, float] = (1, 1)  # Over the fastest peer: on the whole GPU, and confined.
    most_of_floor: Optional[float] = None  # On the whole GPU.
    peers: tuple[str, ...] = ("torch", "jax", "cupy")
    rival: Optional[str] = None  # An earlier row, whose figure stands for a peer's.
    fills_gpu: bool = True  # So confining must slow it.


def spectra_row(name: str, work: Spectra, leads: tuple[float, float] = (1, 1)) -> Row:
    return Row(name, work, "ns/spectrum", 1e9 / (work.frames * work.channels), leads)


def sized(kind: type[Spectra], channels: int, fft_size: int) -> Spectra:
    """2^19 spectra of 1024 points, or as many points in all."""
    return kind(channels, fft_size, (1 << 29) // (fft_size * channels))


def all_rows(sweep: bool) -> Iterator[Row]:
    for channels in [1, 8, 64] if sweep else [8]:
        yield spectra_row(f"power-{channels}", sized(Spectra, channels, 1024), (4, 2.5))
        yield spectra_row(f"mel-{channels}", sized(Mel, channels, 1024), (5, 3))
    for fft_size in [8192, 16384]:
        yield spectra_row(f"size-{fft_size}", sized(Spectra, 8, fft_size), (2, 1.5))
    for preset in Whisper, Kaldi:
        yield spectra_row(f"{preset.name}-16k", preset(16000, 1 << 19), (4, 3))
        yield spectra_row(f"{preset.name}-48k", preset(48000, 1 << 17), (4, 3))
    yield Row("resample", Resample(8, 1 << 20), "ps/output", 1e12 / (8 << 20))
    yield Row("meter", Meter(256), "us/second", 1e6)
    yield Row("hop", Hop(8, 1024, 1), "us/hop", 1e6, most_of_floor=1.5, fills_gpu=False)
    for bits, rival in (32, None), (16, "travel-32"):
        yield Row(f"travel-{bits}", Travel(8, 1024, 4096, bits), "ns/spectrum", 1e9 / (8 * 4096), (1.7, 1), peers=(),
                  rival=rival, fills_gpu=False)
    yield Row("fir", Fir(32, 16384, 256), "us/block", 1e6, (1.05, 1.3))
    yield Row("bank-small", Bank(500, 1, 28, 50, 5), "us/batch", 1e6, (1.2, 1.2))
    yield Row("bank-large", Bank(64, 8, 128, 32, 31), "us/batch", 1e6, (2, 2))
    yield Row("direction", Direction(64, 128, 32), "us/map", 1e6, (3, 3))
    yield Row("camera", Camera(64, 100), "us/image", 1e6, (3, 3))
    yield Row("beams", Beams(6, 4), "us/batch", 1e6, fills_gpu=False)
    if sweep:
        for channels in [2, 3, 6, 16, 80]:
            yield spectra_row(f"channels-{channels}", sized(Spectra, channels, 1024))
        for fft_size in [256, 512, 2048, 4096]:
            yield spectra_row(f"size-{fft_size}", sized(Spectra, 8, fft_size))
