#pragma once

#include <cmath>
#include <cstddef>
#include <string>

#include "daemon/reading/description.hpp"
#include "dsp/schema/decibels.hpp"
#include "dsp/schema/stream_info.hpp"

namespace spectrad {

/// How one of a frame's values is combined over time.
struct CombineRule {
    Combine way = Combine::none;
    DecibelScale scale{};
    std::string unit;

    bool adds_energy() const { return way == Combine::mean || way == Combine::sum; }

    double energy_of(double value) const {
        if (scale.is_logarithm) return std::exp(value * scale.factor * (M_LN10 / 10));
        return value < 0 ? NAN : value * (scale.factor == 20 ? value : 1);
    }
    double value_of(double energy) const {
        if (scale.is_logarithm) return std::log(energy) / (scale.factor * (M_LN10 / 10));
        return scale.factor == 20 ? std::sqrt(energy) : energy;
    }
};

CombineRule combine_rule(const Description& stream, std::size_t index);

}  // namespace spectrad
