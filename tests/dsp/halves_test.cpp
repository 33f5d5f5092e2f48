// Streams that are delivered as float16, whether their kernels write that or the host makes it.

#include <cmath>

#include "dsp/nodes/level/level.hpp"
#include "dsp/nodes/match/match.hpp"
#include "dsp/reference/filter.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/dice.hpp"

namespace spectrad::test {
namespace {

SUITE_ON_EVERY_BACKEND(HalfFrames);

/// To 11 significant bits, or to steps of 2^-24, by the rounding of doubles.
double nearest_half(double value) {
    const int exponent = std::max(std::ilogb(value), -14) - 10;
    return std::clamp(std::ldexp(std::nearbyint(std::ldexp(value, -exponent)), exponent), -65504.0, 65504.0);
}

/// The first stream, of the same batches in both forms. Returns how many values were too large.
std::int64_t expect_rounded(Backend& backend, const reference::Audio& audio, std::vector<StreamSpec> streams,
                            const std::vector<Piece>& pieces) {
    const GraphRun floats = run_graph(backend, plan_of(audio, streams), audio, pieces);
    streams[0].is_half = true;
    const GraphRun halves = run_graph(backend, plan_of(audio, streams), audio, pieces);
    Frames expected = floats.streams[0];
    std::int64_t too_large = 0;
    for (auto& [start, frame] : expected) {
        for (float& value : frame) {
            too_large += std::abs(value) >= 65520 ? 1 : 0;
            value = static_cast<float>(nearest_half(value));
        }
    }
    EXPECT_FALSE(expected.empty());
    EXPECT_EQ(halves.streams[0], expected);
    EXPECT_EQ(halves.saturated, too_large);
    EXPECT_EQ(halves.streams.back(), streams.size() > 1 ? floats.streams.back() : expected);
    return too_large;
}

TEST_P(HalfFrames, AreTheFloatsRoundedWhateverTheFramingBatchesAndGaps) {
    for (unsigned seed = 0; seed < 18; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice{seed};
        const int size = std::array{100, 400, 1024, 8192}.at(seed % 4);
        SpectrumSpec spectrum = dice.spectrum(size);
        if (seed % 3 == 0) spectrum.output = Output::db;
        MelSpec mel = dice.mel(size);
        mel.log = dice.choose<Logarithm>();
        const reference::Audio audio = reference::noise(10 * size + 3000, dice.roll(1, 5), 16, seed);
        expect_rounded(backend(), audio, {{"s", seed % 5 < 3 ? StreamKind{spectrum} : StreamKind{mel}}},
                       dice.pieces(audio.samples(), dice.roll(0, 1)));
    }
}

TEST_P(HalfFrames, SaturateAndAreCountedWhereTheyAreTooLarge) {
    reference::Audio audio = reference::noise(8000, 2, 16, 1);
    for (std::size_t index = 6000; index < 10000; index += 2) audio.values[index] = 0.9;
    const SpectrumSpec spec{1024, 1024, 256, Window::hann, Output::power, Scale::none};
    EXPECT_GT(expect_rounded(backend(), audio, {{"s", spec}}, even_pieces(0, 8000, 500)), 0);
}

TEST_P(HalfFrames, SuitAnyTypeAndLeaveTheirReadersTheFloats) {
    const reference::Audio audio = reference::noise(30000, 1, 16, 1);
    const std::vector<Piece> pieces = even_pieces(0, 30000, 4000);
    expect_rounded(backend(), audio, {{"s", LevelSpec{Weighting::a, 10, std::nullopt, {100}}}}, pieces);
    const MatchSpec match{Clips{std::vector<Clip>{reference::clip_of(audio, 0, 3000)}}};
    expect_rounded(backend(), audio, {{"s", SpectrumSpec{}}, {"m", match, "s"}}, pieces);
}

}  // namespace
}  // namespace spectrad::test
