"""Spectra in JAX."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from timing import Forms, Lap
from works import Hop, Mel, Power, Work, kept_rows

CALLS = 8

jax.devices("gpu")  # Raises if there is none, where JAX would otherwise compute on the CPU.


def spectra(work: Power) -> Lap:
    def transform(samples: jax.Array) -> jax.Array:
        hops = samples.reshape(-1, work.hop, work.channels).transpose(0, 2, 1)
        frames = jnp.concatenate([hops[first:first + work.frames] for first in range(work.fft_size // work.hop)], -1)
        bins = jnp.fft.rfft(frames * work.window().astype(np.float32))[..., :work.bins]
        power = bins.real ** 2 + bins.imag ** 2
        if not isinstance(work, Mel):
            return power
        bands = jnp.matmul(power, work.filters().astype(np.float32), precision="highest")
        return jnp.log10(jnp.maximum(bands, work.log_floor))

    compiled, samples = jax.jit(transform), jnp.asarray(work.samples)

    def run() -> jax.Array:
        for _ in range(CALLS):
            result = compiled(samples)
        return result.block_until_ready()

    return Lap(run, CALLS, np.asarray(run()[kept_rows(work.frames)]))


def forms(work: Work) -> Forms:
    if not isinstance(work, Power) or isinstance(work, Hop):
        return {}
    return {"jax.jit": partial(spectra, work)}
