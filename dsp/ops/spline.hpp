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

/// The spline between the middle two of six values, as a polynomial.
struct SplinePiece {
    float terms[6];  // NOLINT(*-avoid-c-arrays): a kernel cannot index a std::array.

    template <typename Value>
    SPECTRAD_HOST_DEVICE static SplinePiece of(Value value) {
        SplinePiece piece{};
        piece.add_taps<2>(value(0), value(5));
        piece.add_taps<1>(value(1), value(4));
        piece.add_taps<0>(value(2), value(3));
        return piece;
    }

    /// At `t` from the middle.
    SPECTRAD_HOST_DEVICE float at(float t) const {
        return terms[0] + t * (terms[1] + t * (terms[2] + t * (terms[3] + t * (terms[4] + t * terms[5]))));
    }

    /// Two values that lie equally far from the middle have the same weights, but for the sign of the odd powers.
    template <int tap>
    SPECTRAD_HOST_DEVICE void add_taps(float before, float after) {
        // NOLINTNEXTLINE(*-avoid-c-arrays)
        constexpr float weights[] = {spline_weight(tap, 0), spline_weight(tap, 1), spline_weight(tap, 2),
                                     spline_weight(tap, 3), spline_weight(tap, 4), spline_weight(tap, 5)};
        for (int power = 0; power < 6; ++power)
            terms[power] += weights[power] * (power % 2 == 0 ? after + before : after - before);
    }
};

}  // namespace spectrad
