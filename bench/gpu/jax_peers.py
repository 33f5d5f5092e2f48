"""Spectra in JAX."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

import tables
from stream_works import Hop, Spectra
from timing import SPECTRA_CALLS, Forms, Lap
from works import Work, kept_rows

jax.devices("gpu")  # Raises if there is none, where JAX would otherwise compute on the CPU.


def resample(samples: jax.Array) -> jax.Array:
    taps = tables.resampling_taps().astype(np.float32)[None, None]
    return jax.lax.conv(samples.T[:, None].astype(np.float32), taps, [3], "VALID", precision="highest")[:, 0].T


def spectra(work: Spectra) -> Lap:
    window, filters = work.window().astype(np.float32), work.filters()
    parts = -(-len(window) // work.hop)

    def transform(samples: jax.Array) -> jax.Array:
        samples = (resample(samples) if work.is_resampled else samples)[:work.length]
        hops = jnp.pad(samples, [(0, -work.length % work.hop), (0, 0)]).reshape(-1, work.hop, work.channels)
        frames = jnp.concatenate([hops[first:first + work.frames].mT for first in range(parts)], -1)[..., :len(window)]
        if work.preemphasis:
            frames = frames - frames.astype(np.float32).mean(-1, keepdims=True)
            frames -= work.preemphasis * jnp.concatenate([frames[..., :1], frames[..., :-1]], -1)
        bins = jnp.fft.rfft(frames * window, work.fft_size)[..., :work.bins]
        power = bins.real ** 2 + bins.imag ** 2
        if filters is None:
            return power
        bands = jnp.matmul(power, filters.astype(np.float32), precision="highest")
        return jnp.log(jnp.maximum(bands, work.log_floor)) * float(work.log_factor)

    compiled, samples = jax.jit(transform), jnp.asarray(work.samples)

    def run() -> jax.Array:
        for _ in range(SPECTRA_CALLS):
            result = compiled(samples)
        return result.block_until_ready()

    return Lap(run, SPECTRA_CALLS, np.asarray(run()[kept_rows(work.frames)]))


def forms(work: Work, stream: int) -> Forms:
    """JAX takes no stream but its own, so it cannot be confined."""
    if stream or not isinstance(work, Spectra) or isinstance(work, Hop):
        return {}
    return {"jax.jit": partial(spectra, work)}
