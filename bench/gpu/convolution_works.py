"""The works of the FIR matrix and the banks."""

from dataclasses import dataclass

import numpy as np

from works import Array, Work, kept_rows, noise


@dataclass
class Fir(Work):
    """Every input to every output, block by block from silence until every tap counts: [outputs, samples]."""

    channels: int
    taps: int
    block: int

    @property
    def blocks(self) -> int:
        return self.taps // self.block + 1

    def words(self) -> list[object]:
        return ["fir", self.channels, self.taps, self.block]

    def inputs(self) -> dict[str, Array]:
        return {"samples": noise(self.channels, self.blocks * self.block),
                "responses": noise(self.channels, self.channels, self.taps)}

    def exact(self) -> Array:
        length = self.blocks * self.block
        size = 3 * self.taps
        samples, responses = (np.fft.rfft(array.astype(np.float64), size) for array in self.inputs().values())
        return np.fft.irfft(np.einsum("if,oif->of", samples, responses), size)[kept_rows(self.channels), :length]


@dataclass
class Bank(Work):
    """A layer of a convolutional network, without padding: [batch, kernels, rows, columns]."""

    batch: int
    channels: int
    side: int
    kernels: int
    kernel_side: int

    @property
    def result_side(self) -> int:
        return self.side - self.kernel_side + 1

    def words(self) -> list[object]:
        return ["bank", self.batch, self.channels, self.side, self.kernels, self.kernel_side]

    def inputs(self) -> dict[str, Array]:
        return {"images": noise(self.batch, self.channels, self.side, self.side),
                "kernels": noise(self.kernels, self.channels, self.kernel_side, self.kernel_side)}

    def exact(self) -> Array:
        size = (self.side, self.side)
        images, kernels = (np.fft.rfft2(array.astype(np.float64), size) for array in self.inputs().values())
        sums = np.einsum("bcyx,kcyx->bkyx", images[kept_rows(self.batch)], kernels.conj())
        return np.fft.irfft2(sums, size)[..., :self.result_side, :self.result_side]
