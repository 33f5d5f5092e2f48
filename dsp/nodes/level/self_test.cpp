#include <fmt/core.h>

#include <cmath>

#include "dsp/nodes/bands/bands.hpp"
#include "dsp/nodes/level/level.hpp"
#include "dsp/reference/tones.hpp"

namespace spectrad {
namespace {

/// A tone must read right in `bands` and `level`.
SelfTest::Verdict check_levels(const SelfTest::Compute& compute) {
    constexpr double limit_db = 0.02;  // The weighting below is rounded to 0.005 dB.
    constexpr double hz = 251.189;     // The exact centre of the 250 Hz band.
    constexpr double a_weighting_db = -8.63;
    const Recording recording =
        compute(reference::play({{hz, 0.1}}, 8000, 24000),
                {{"bands", BandsSpec{3, Weighting::z, 250, 250, {1000}}}, {"level", LevelSpec{Weighting::a}}});
    const double band_db = recording[0].at(1);
    const double level_db = recording[1].at(1);
    return {
        std::abs(band_db + 20) <= limit_db && std::abs(level_db + 20 - a_weighting_db) <= limit_db,
        fmt::format(
            "250 Hz at -20 dBFS reads {:.2f} in its band, and {:.2f} for {:.2f} with A weighting; the limit is {} dB",
            band_db, level_db, a_weighting_db - 20, limit_db)};
}

}  // namespace

std::vector<SelfTest> LevelSpec::self_tests() {
    return {{"bands and level", check_levels}};
}

}  // namespace spectrad
