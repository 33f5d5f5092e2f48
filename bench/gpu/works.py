"""What each contender must compute: the inputs, the answer in float64, and how near to it a result must come."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]


def kept_rows(rows: int) -> Array:
    """Those of a result that are checked, as in arrays.hpp."""
    kept = min(rows, 257)
    return np.arange(kept) * (rows - 1) // max(1, kept - 1)


def noise(*shape: int) -> Array:
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def pcm(samples: int, channels: int) -> Array:
    """16-bit noise."""
    words = np.asarray(np.random.PCG64(1).random_raw(samples * channels // 4 + 1))  # Quicker than integers().
    return (words.view(np.int16)[:samples * channels] >> 1).reshape(-1, channels)


def frames_of(samples: Array, size: int, hop: int) -> Array:
    """[frames, channels, size]"""
    return np.lib.stride_tricks.sliding_window_view(samples, size, axis=0)[::hop]


class Work(ABC):
    # Relative L2. Summing 10^4 products in float32 errs by 3e-6, while TF32 errs by 3e-4 and must not pass.
    tolerance = 1e-5

    @property
    def dtype(self) -> str:
        """Of the contender's result."""
        return "<f4"

    @abstractmethod
    def words(self) -> list[object]:
        """For the contender's command line."""

    @abstractmethod
    def inputs(self) -> dict[str, Array]:
        """By the names of the contender's files."""

    @abstractmethod
    def exact(self) -> Array:
        """The kept rows of the result."""

    def error(self, result: Array, exact: Array) -> float:
        return float(np.linalg.norm(result - exact) / np.linalg.norm(exact))
