#pragma once

#include <cmath>
#include <cstdint>

namespace spectrad {

/// As many samples at another rate as last that long, rounded down. In two parts, as the product overflows in months.
inline std::int64_t at_rate(std::int64_t samples, int from_hz, int to_hz) {
    return samples / from_hz * to_hz + samples % from_hz * to_hz / from_hz;
}

/// A clock that moves by more than this has been set. NTP sets it only by 128 ms or more, and a device's timestamps are
/// corrected by 10 ms at most.
constexpr std::int64_t most_correction_ns = 50'000'000;

/// The Unix time of the samples in and near a batch. The next batch's may differ, as when the system's clock is set.
struct WallClock {
    double sample = 0;  ///< One that was captured at `unix_ns`.
    std::int64_t unix_ns = 0;
    double ns_per_sample = 1;

    std::int64_t unix_ns_of(std::int64_t other) const {
        return unix_ns + std::llround((static_cast<double>(other) - sample) * ns_per_sample);
    }
    /// The first sample at or after a time.
    std::int64_t sample_from(std::int64_t other_ns) const {
        const std::int64_t nearest = std::llround(sample + static_cast<double>(other_ns - unix_ns) / ns_per_sample);
        return unix_ns_of(nearest) < other_ns ? nearest + 1 : nearest;
    }
    /// For audio with so many samples for each of these.
    WallClock resampled(double ratio) const { return {sample * ratio, unix_ns, ns_per_sample / ratio}; }
};

}  // namespace spectrad
