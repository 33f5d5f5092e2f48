#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace spectrad {

inline float half_value(std::uint16_t bits) {
    const int exponent = bits >> 10U & 31;
    const int fraction = bits & 1023;
    float magnitude = fraction == 0 ? INFINITY : NAN;
    if (exponent < 31) magnitude = static_cast<float>(fraction + (exponent > 0 ? 1024 : 0)) * 0x1p-24F;
    if (exponent > 1) magnitude *= static_cast<float>(1 << (exponent - 1));
    return bits >> 15U != 0 ? -magnitude : magnitude;
}

/// Of a payload of whole float32 or float16 values.
inline void append_values(std::vector<float>& values, std::string_view payload, bool is_half) {
    const std::size_t first = values.size();
    values.resize(first + payload.size() / (is_half ? 2 : sizeof(float)));
    if (!is_half) std::memcpy(values.data() + first, payload.data(), payload.size());
    for (std::size_t index = 0; is_half && first + index < values.size(); ++index) {
        std::uint16_t bits = 0;
        std::memcpy(&bits, &payload[2 * index], sizeof bits);
        values[first + index] = half_value(bits);
    }
}

}  // namespace spectrad
