#pragma once

// One complex FFT of a power of two, shared by a whole block. It is for latency, not for throughput.

#include "dsp/cuda/small_fft.cuh"
#include "dsp/ops/decode.hpp"

namespace spectrad {

constexpr int wide_threads = tile_samples;

/// Three arrays of as many points in shared memory.
struct WideBuffers {
    Complex* data;
    Complex* spare;
    Complex* roots;  ///< Element span + k, for a power of two above k, is exp(−πi·k/span).
};

__device__ inline void fill_roots(Complex* roots, int points) {
    for (int index = threadIdx.x + 1; index < points; index += wide_threads) {
        const int span = 1 << (31 - __clz(index));
        sincospif(__fdividef(span - index, span), &roots[index].im, &roots[index].re);
    }
}

/// Of `data`, by Stockham's method in radix 4, after one pass in radix 2 if the size needs it.
__device__ inline void transform_in_block(WideBuffers& buffers, int points) {
    const auto swap = [&] {
        __syncthreads();
        buffers = {buffers.spare, buffers.data, buffers.roots};
    };
    int span = __ffs(points) % 2 == 0 ? 2 : 1;
    if (span == 2) {
#pragma unroll 1
        for (int index = threadIdx.x; index < points / 2; index += wide_threads) {
            small_fft<2>(buffers.data + index, points / 2, buffers.spare + 2 * index, 1);
        }
        swap();
    }
    for (; span < points; span *= 4, swap()) {
#pragma unroll 1
        for (int index = threadIdx.x; index < points / 4; index += wide_threads) {
            const int k = index & (span - 1);
            const Complex* in = buffers.data + index;
            const Complex once = buffers.roots[2 * span + k];
            const Complex twice = buffers.roots[span + k];
            const Complex turned[] = {in[0], in[points / 4] * once, in[points / 2] * twice,
                                      in[points / 4 * 3] * (once * twice)};
            Complex out[4];
            small_fft<4>(turned, 1, out, 1);
#pragma unroll
            for (int at = 0; at < 4; ++at) buffers.spare[4 * index - 3 * k + at * span] = out[at];
        }
    }
}

}  // namespace spectrad
