#pragma once

#include "dsp/ops/common.hpp"

namespace spectrad {

/// Correlations are read between their values through a quintic B-spline, plus this much of its second derivative. That
/// puts a null among the first images: with four values in a cycle of a bin, they are within 4e-4 of it.
constexpr float spline_sharpness = 0.0406F;

/// The factor by which that reading scales a bin of so many cycles for each value.
inline double spline_gain(double cycles) {
    const double angle = M_PI * cycles;
    return 120 * std::pow(std::sin(angle) / angle, 6) * (1 - spline_sharpness * 4 * angle * angle);
}

/// The coefficient of t^`power` in u^5 and its share of the second derivative, at u = t + `at`.
SPECTRAD_HOST_DEVICE constexpr double spline_term(int power, double at) {
    double fifth = 1;
    double third = 20.0 * spline_sharpness;
    for (int step = 0; step < 5; ++step) fifth *= step < power ? (5.0 - step) / (step + 1) : at;
    for (int step = 0; step < 3; ++step) third *= step < power ? (3.0 - step) / (step + 1) : at;
    return fifth + (power > 3 ? 0 : third);
}

/// The same in the weight of the value that lies `tap` + 1/2 − t after a lag.
SPECTRAD_HOST_DEVICE constexpr float spline_weight(int tap, int power) {
    const double edge = 2.5 - tap;
    return static_cast<float>(spline_term(power, edge) - (tap < 2 ? 6 * spline_term(power, edge - 1) : 0) +
                              (tap < 1 ? 15 * spline_term(power, edge - 2) : 0));
}

/// Two values that lie equally far from the middle have the same weights, but for the sign of the odd powers.
template <int tap>
SPECTRAD_HOST_DEVICE void add_taps(float square, float before, float after, float& even, float& odd) {
    // NOLINTNEXTLINE(*-avoid-c-arrays): a kernel cannot index a std::array.
    constexpr float weights[] = {spline_weight(tap, 0), spline_weight(tap, 1), spline_weight(tap, 2),
                                 spline_weight(tap, 3), spline_weight(tap, 4), spline_weight(tap, 5)};
    even += (after + before) * (weights[0] + square * (weights[2] + square * weights[4]));
    odd += (after - before) * (weights[1] + square * (weights[3] + square * weights[5]));
}

/// At `t` from the middle of six values.
template <typename Value>
SPECTRAD_HOST_DEVICE float read_spline(float t, Value value) {
    float even = 0;
    float odd = 0;
    add_taps<2>(t * t, value(0), value(5), even, odd);
    add_taps<1>(t * t, value(1), value(4), even, odd);
    add_taps<0>(t * t, value(2), value(3), even, odd);
    return even + t * odd;
}

}  // namespace spectrad
