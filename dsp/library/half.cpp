#include <algorithm>
#include <cmath>
#include <limits>

#include "dsp/ops/halves.hpp"
#include "spectrad/numbers.hpp"

namespace spectrad {
namespace {

constexpr unsigned sign_bit = 0x8000;
constexpr int fraction_bits = 10;
constexpr int least_exponent = -14;

// Within one power of two, magnitudes are whole numbers of a step, and the next power's bits follow on from them.
float magnitude_of(unsigned bits) {
    if (bits > half_infinity_bits) return std::numeric_limits<float>::quiet_NaN();
    if (bits == half_infinity_bits) return std::numeric_limits<float>::infinity();
    const unsigned octave = std::max(bits >> fraction_bits, 1U) - 1;
    const auto steps = static_cast<float>(bits - (octave << fraction_bits));
    return std::ldexp(steps, static_cast<int>(octave) + least_exponent - fraction_bits);
}

}  // namespace

Half::Half(float value) : bits(half_bits_of(value)) {}

Half::operator float() const {
    return (bits & sign_bit) != 0 ? -magnitude_of(bits - sign_bit) : magnitude_of(bits);
}

}  // namespace spectrad
