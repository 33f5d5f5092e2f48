#pragma once

#include "dsp/ops/common.hpp"

namespace spectrad {

constexpr int half_infinity_bits = 0x7C00;

/// Of the nearest half, with ties to even. It has no branch, so a loop of it is vectorised.
inline std::uint16_t half_bits_of(float value) {
    constexpr int float_bits_per_step = 1 << 13;
    constexpr int least_normal = 0x38800000;  // 2^-14
    constexpr int too_large = 0x477FF000;     // 65520
    constexpr int float_infinity = 0x7F800000;
    const int magnitude = bits_of(value) & 0x7FFFFFFF;
    const int within = magnitude < too_large ? magnitude : too_large;
    const int tie = within / float_bits_per_step % 2;
    const int normal = (within - least_normal + float_bits_per_step / 2 - 1 + tie) / float_bits_per_step + 0x400;
    // Floats from a half on lie as far apart as the least halves do, so adding one rounds as is wanted.
    const int subnormal = bits_of(std::fabs(value) + 0.5F) - bits_of(0.5F);
    const int bits = (magnitude < least_normal ? subnormal : normal) + (magnitude > float_infinity ? 0x200 : 0);
    return static_cast<std::uint16_t>(bits | (bits_of(value) < 0 ? 0x8000 : 0));
}

}  // namespace spectrad
