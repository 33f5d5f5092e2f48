#pragma once

#include "dsp/ops/precision.hpp"

namespace spectrad {

/// Where finished frames go, as floats or as halves.
struct FrameValues {
    /// From here on a value rounds to infinity.
    static constexpr float too_large_for_half = 65520;

    void* data;
    int* has_overflowed;  ///< Null for floats. Otherwise it is set at a value that is too large.

    SPECTRAD_HOST_DEVICE bool is_half() const { return has_overflowed != nullptr; }
    SPECTRAD_HOST_DEVICE float* floats() const { return static_cast<float*>(data); }

    SPECTRAD_HOST_DEVICE void write(std::size_t index, float value) const {
        if (!is_half()) return store(floats()[index], value);
        store(static_cast<Half*>(data)[index], value);
        if (fabsf(value) >= too_large_for_half) *has_overflowed = 1;
    }
};

}  // namespace spectrad
