#pragma once

#include <type_traits>

#include "dsp/ops/common.hpp"

namespace spectrad {

enum class SampleFormat { s16_le, s24_le, s24_3le, s32_le, float_le };

SPECTRAD_HOST_DEVICE constexpr int bytes_per_value(SampleFormat format) {
    if (format == SampleFormat::s16_le) return 2;
    return format == SampleFormat::s24_3le ? 3 : 4;
}

/// Calls `function` with the format as a compile-time constant, so that its loop holds no switch.
template <typename Function>
void with_format(SampleFormat format, Function function) {
    using F = SampleFormat;
    switch (format) {
        case F::s16_le: return function(std::integral_constant<F, F::s16_le>{});
        case F::s24_le: return function(std::integral_constant<F, F::s24_le>{});
        case F::s24_3le: return function(std::integral_constant<F, F::s24_3le>{});
        case F::s32_le: return function(std::integral_constant<F, F::s32_le>{});
        case F::float_le: return function(std::integral_constant<F, F::float_le>{});
    }
}

/// Value `index` of raw interleaved audio. Integers are scaled to [-1, 1).
template <SampleFormat format>
SPECTRAD_HOST_DEVICE float load_value(const void* raw, std::size_t index) {
    if (format == SampleFormat::float_le) return static_cast<const float*>(raw)[index];
    if (format == SampleFormat::s16_le) return static_cast<float>(static_cast<const std::int16_t*>(raw)[index]) / 32768;

    std::uint32_t left_justified = 0;
    if (format == SampleFormat::s24_3le) {
        const auto* bytes = static_cast<const std::uint8_t*>(raw) + 3 * index;
        left_justified =
            std::uint32_t{bytes[0]} << 8U | std::uint32_t{bytes[1]} << 16U | std::uint32_t{bytes[2]} << 24U;
    } else {
        // Drivers leave junk in the top byte of S24_LE.
        left_justified = static_cast<const std::uint32_t*>(raw)[index] << (format == SampleFormat::s24_le ? 8U : 0U);
    }
    const float value = static_cast<float>(static_cast<std::int32_t>(left_justified)) / 2147483648.0F;
    // The top 64 values of S32_LE round to 1.
    return format == SampleFormat::s32_le && value == 1.0F ? 1.0F - 1.0F / 16777216 : value;
}

/// False for NaN and beyond 2^32, which is the most that a 2^22-point power spectrum holds without overflow.
SPECTRAD_HOST_DEVICE inline bool is_audio(float value) {
    return fabsf(value) <= 4294967296.0F;
}

/// What decoding saw in one channel of one tile.
struct alignas(8) Tally {
    float peak;
    std::uint16_t clipped;
    std::uint16_t invalid;

    /// Counts a value and returns it, or silence in place of one that is not audio.
    SPECTRAD_HOST_DEVICE float admit(float value, float clip_level) {
        if (!is_audio(value)) {
            ++invalid;
            return 0.0F;
        }
        if (value >= clip_level || value <= -1.0F) ++clipped;
        peak = fabsf(value) > peak ? fabsf(value) : peak;
        return value;
    }
};

/// Tallies are kept per tile and summed by the host, because a TX2 has no atomics on memory that the CPU can see.
constexpr int tile_samples = 256;

/// Raw interleaved samples into the ring.
struct DecodeOp {
    const void* raw;
    SampleFormat format;
    int channels;
    int samples;
    float clip_level;  ///< The smallest positive value that counts as full scale.
    Ring ring;
    int position;    ///< Where the first sample goes.
    int history;     ///< Later batches read no more than so many of the latest samples.
    Tally* tallies;  ///< [tiles, channels]. A channel's samples may be counted in any of its tiles.
};

}  // namespace spectrad
