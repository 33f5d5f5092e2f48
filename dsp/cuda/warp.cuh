#pragma once

#include "dsp/ops/decode.hpp"

namespace spectrad {

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xFFFFFFFFU;

/// For a kernel's budget of registers. A TX2's shared memory holds so few blocks that it can spare them all they want.
__host__ __device__ constexpr int resident_blocks(int wanted) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
    return 1;
#else
    return wanted;
#endif
}

__device__ inline float sum_over_warp(float value) {
    for (int distance = warp_size / 2; distance > 0; distance /= 2) {
        value += __shfl_xor_sync(whole_warp, value, distance);
    }
    return value;
}

/// Silences invalid values, and returns the tally with them all counted. They are of samples `step` apart, and those
/// from `reach` on only repeat another.
template <int count>
__device__ __forceinline__ Tally admit_all(float (&values)[count], int step, int reach, float clip_level, Tally tally) {
    bool is_usual = true;
#pragma unroll
    for (const float value : values) is_usual &= fabsf(value) < clip_level;
    if (is_usual) {
#pragma unroll
        for (const float value : values) tally.peak = fmaxf(tally.peak, fabsf(value));
    } else {
#pragma unroll
        for (int at = 0; at < count; ++at) {
            if (at * step < reach) values[at] = tally.admit(values[at], clip_level);
        }
    }
    return tally;
}

/// Combines the tallies of the lanes that are a multiple of `spacing` apart, in each of them.
__device__ inline Tally sum_over_warp(Tally tally, int spacing = 1) {
    unsigned counts = tally.clipped | static_cast<unsigned>(tally.invalid) << 16U;
    for (int distance = warp_size / 2; distance >= spacing; distance /= 2) {
        tally.peak = fmaxf(tally.peak, __shfl_xor_sync(whole_warp, tally.peak, distance));
        counts += __shfl_xor_sync(whole_warp, counts, distance);
    }
    return {tally.peak, static_cast<std::uint16_t>(counts), static_cast<std::uint16_t>(counts >> 16U)};
}

}  // namespace spectrad
