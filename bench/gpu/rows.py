"""The sizes that are measured, and what spectrad aims for at each."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Optional

from works import Bank, Direction, Fir, Hop, Mel, Power, Work


@dataclass(frozen=True)
class Row:
    name: str
    work: Work
    unit: str
    per_second: float  # The figure, for a call that takes a second.
    least_lead: Optional[float] = None  # Over the fastest peer.
    most_of_floor: Optional[float] = None
    peers: tuple[str, ...] = ("jax", "torch")


def spectra_row(name: str, kind: type[Power], channels: int, fft_size: int, least_lead: Optional[float]) -> Row:
    """2^19 spectra of 1024 points, or as many points in all."""
    work = kind(channels, fft_size, (1 << 29) // (fft_size * channels))
    peers = Row.peers if least_lead else ("jax",)
    return Row(name, work, "ns/spectrum", 1e9 / (work.frames * channels), least_lead, peers=peers)


def all_rows(sweep: bool) -> Iterator[Row]:
    for channels in [1, 8, 64]:
        yield spectra_row(f"power-{channels}", Power, channels, 1024, least_lead=3)
    for channels in [1, 8, 64]:
        yield spectra_row(f"mel-{channels}", Mel, channels, 1024, least_lead=4)
    yield Row("hop", Hop(8, 1024, 1), "us/hop", 1e6, most_of_floor=1.6)
    yield Row("fir", Fir(32, 16384, 256), "us/block", 1e6, most_of_floor=1.5)
    yield Row("bank-small", Bank(500, 1, 28, 50, 5), "us/batch", 1e6, least_lead=2)
    yield Row("bank-large", Bank(64, 8, 128, 32, 31), "us/batch", 1e6, least_lead=2)
    yield Row("direction", Direction(64, 128, 32), "us/map", 1e6, least_lead=3)
    if sweep:
        for channels in [2, 3, 4, 6, 16, 32, 80]:
            yield spectra_row(f"channels-{channels}", Power, channels, 1024, None)
        for fft_size in [256, 512, 2048, 4096, 8192, 16384]:
            yield spectra_row(f"size-{fft_size}", Power, 8, fft_size, None)
