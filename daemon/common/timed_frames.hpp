#pragma once

#include <cmath>
#include <cstdint>

namespace spectrad {

/// When each sample near some point was captured.
struct Timing {
    std::int64_t sample = 0;
    std::int64_t mono_ns = 0;
    double ns_per_sample = 0;

    std::int64_t mono_ns_of(std::int64_t other) const {
        return mono_ns + std::llround(static_cast<double>(other - sample) * ns_per_sample);
    }

    /// For a sample of audio that has been resampled from `from_hz`.
    std::int64_t mono_ns_of(std::int64_t other, int from_hz, int to_hz) const {
        const std::int64_t whole = other / to_hz * from_hz;
        const double rest = static_cast<double>(other % to_hz * from_hz) / to_hz;
        return mono_ns + std::llround((static_cast<double>(whole - sample) + rest) * ns_per_sample);
    }

    std::int64_t sample_at(std::int64_t other_ns) const {
        return sample + std::llround(static_cast<double>(other_ns - mono_ns) / ns_per_sample);
    }
};

/// As many samples at another rate as last that long, rounded down. In two parts, as the product overflows in months.
inline std::int64_t at_rate(std::int64_t samples, int from_hz, int to_hz) {
    return samples / from_hz * to_hz + samples % from_hz * to_hz / from_hz;
}

/// What the pipeline hands to the publisher: consecutive frames of one stream, with their place in time.
struct TimedFrames {
    const float* data = nullptr;
    int count = 0;
    std::int64_t first_sample = 0;
    Timing timing;                ///< Of the input's samples,
    std::int64_t lost_total = 0;  ///< and counted in those.
    std::int64_t clipped_total = 0;
    const float* coverage = nullptr;  ///< Of each frame, for a stream that has it.
};

}  // namespace spectrad
