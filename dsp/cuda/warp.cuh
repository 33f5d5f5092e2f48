#pragma once

#include "dsp/ops/decode.hpp"

namespace spectrad {

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xFFFFFFFFU;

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
