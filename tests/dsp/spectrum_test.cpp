#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/support/audio.hpp"
#include "tests/support/backends.hpp"

namespace spectrad::test {
namespace {

SUITE_ON_EVERY_BACKEND(Spectrum);

Frames analyse(Backend& backend, const SpectrumSpec& spec, const reference::Audio& audio, int batch_samples = 480,
               const std::vector<double>& full_scale_db_spl = {}) {
    const GraphPlan plan = plan_of(audio, {{"spectrum", spec}}, SampleFormat::float_le, full_scale_db_spl);
    return run_graph(backend, plan, audio, even_pieces(0, audio.samples(), batch_samples)).streams[0];
}

testing::AssertionResult is_right(Backend& backend, const SpectrumSpec& spec, const reference::Audio& audio,
                                  int batch_samples = 480) {
    return matches_reference(analyse(backend, spec, audio, batch_samples), spec, audio,
                             {{0, static_cast<int>(audio.samples())}});
}

TEST_P(Spectrum, EveryWindowOutputAndScaleMatchesTheReference) {
    const reference::Audio audio = reference::noise(1500, 2, 24, 1);
    for (const auto& window : names(Window{})) {
        for (const auto& scale : names(Scale{})) {
            for (const auto& output : names(Output{})) {
                // dB is averaged, since a logarithm magnifies the rounding of a bin that happens to be nearly empty.
                const SpectrumSpec spec{
                    256, 200, 90, window.second, output.second, scale.second, output.second == Output::db ? 4 : 1};
                EXPECT_TRUE(is_right(backend(), spec, audio))
                    << window.first << " " << scale.first << " " << output.first;
            }
        }
    }
}

TEST_P(Spectrum, SmallOddAndPrimeSizesMatchTheReference) {
    for (const int size : {2, 3, 4, 5, 7, 63, 127, 131, 400, 1009, 4096, 30045, 65537}) {
        const SpectrumSpec spec{size, size, size / 2, Window::hamming, Output::power};
        EXPECT_TRUE(is_right(backend(), spec, reference::noise(2 * size + 100, 3, 24, size))) << size;
    }
}

TEST_P(Spectrum, TheLargestSizeMatchesTheReference) {
    const SpectrumSpec spec{max_fft_size, max_fft_size, max_fft_size, Window::hann, Output::power};
    EXPECT_TRUE(is_right(backend(), spec, reference::noise(max_fft_size, 1, 24, 1), 48000));
}

TEST_P(Spectrum, TheLargestPrimeSizeFindsItsTone) {
    // The float64 reference would need gigabytes here. A tone on a bin has a known spectrum: three bins under Hann.
    constexpr int size = 4194301;
    constexpr int bin = 1234567;
    const SpectrumSpec spec{size, size, size, Window::hann, Output::magnitude};
    std::vector<float> frame = analyse(backend(), spec, sine(size, 48000.0 * bin / size, 0.5), 48000).at(0);
    frame[bin - 1] -= 0.25F;
    frame[bin] -= 0.5F;
    frame[bin + 1] -= 0.25F;
    const double norm = std::sqrt(0.5 * 0.5 + 2 * 0.25 * 0.25);
    EXPECT_LT(std::sqrt(std::inner_product(frame.begin(), frame.end(), frame.begin(), 0.0)) / norm, float_tolerance);
}

TEST_P(Spectrum, OneSampleWindowsAndHopsBeyondTheWindowWork) {
    const reference::Audio audio = reference::noise(5000, 2, 24, 2);
    EXPECT_TRUE(is_right(backend(), {8, 1, 1, Window::hann, Output::power}, audio));
    EXPECT_TRUE(is_right(backend(), {128, 128, 1100, Window::hann, Output::power}, audio));
}

TEST_P(Spectrum, ABatchOfManyChunksMatchesTheReference) {
    // 36 MB of frames, which is more than any back end transforms at once, with groups that straddle the chunks.
    const SpectrumSpec spec{4096, 64, 1, Window::hann, Output::power, Scale::amplitude, 7};
    EXPECT_TRUE(is_right(backend(), spec, reference::noise(2300, 1, 24, 3), 2300));
}

TEST_P(Spectrum, TheRangeIncludesBinsOnItsEdges) {
    const SpectrumSpec spec{480, 480, 240, Window::hann, Output::complex, Scale::amplitude, 1, AverageMode::mean,
                            300, 1000};
    const reference::Audio audio = reference::noise(2000, 2, 24, 4);
    const StreamInfo info = plan_of(audio, {{"spectrum", spec}}).streams[0].info;
    EXPECT_EQ(info.frame_shape(), (std::vector<int>{2, 8}));
    EXPECT_EQ(info.axes.back().first, 300);
    EXPECT_TRUE(is_right(backend(), spec, audio));
}

TEST_P(Spectrum, FlatTopReadsTheLevelOfAToneBetweenBins) {
    const std::vector<float> frame =
        analyse(backend(), {1024, 1024, 256, Window::flat_top}, sine(1024, 997.3, 0.1)).at(0);
    EXPECT_NEAR(*std::max_element(frame.begin(), frame.end()), -20, 0.02);  // Twice the window's scalloping loss.
}

TEST_P(Spectrum, SilenceReadsTheFloor) {
    const std::vector<float> frame = analyse(backend(), {}, sine(1024, 0, 0)).at(0);
    for (const float level : frame) ASSERT_NEAR(level, -200, 1e-4);  // A few float32 steps at 200.
}

TEST_P(Spectrum, CalibrationTurnsOnlyScaledDecibelsIntoSoundPressure) {
    const reference::Audio audio = pick(sine(1024, 1500, 0.1), {0, 0});
    const auto at_tone = [&](Output output, Scale scale, int channel) {
        return analyse(backend(), {1024, 1024, 256, Window::hann, output, scale}, audio, 480, {120, 94})
            .at(0)[channel * 513 + 32];
    };
    constexpr double rounding_db = 1e-4;  // A few float32 steps at 100.
    EXPECT_NEAR(at_tone(Output::db, Scale::amplitude, 0), 100, rounding_db);
    EXPECT_NEAR(at_tone(Output::db, Scale::amplitude, 1), 74, rounding_db);
    EXPECT_NEAR(at_tone(Output::db, Scale::none, 0), 20 * std::log10(0.1 * 256), rounding_db);
    EXPECT_NEAR(at_tone(Output::magnitude, Scale::amplitude, 0), 0.1, 0.1 * float_tolerance);
}

TEST_P(Spectrum, ACalibratedDensitySumsToTheLevel) {
    const SpectrumSpec spec{1024, 1024, 256, Window::hann, Output::db, Scale::density};
    const std::vector<float> frame = analyse(backend(), spec, sine(1024, 1500, 0.1), 480, {120}).at(0);
    double sum = 0;
    for (const float level : frame) sum += std::pow(10, level / 10) * 48000 / 1024;
    EXPECT_NEAR(10 * std::log10(sum), 100, 1e-4);  // A few float32 steps at 100.
}

TEST_P(Spectrum, ALongAverageKeepsItsDigits) {
    // A float32 sum of these 50,000 equal terms would be off in its fourth digit.
    const reference::Audio audio{48000, 1, std::vector<double>(50001, 0.3F)};
    EXPECT_TRUE(
        is_right(backend(), {2, 2, 1, Window::rectangular, Output::power, Scale::amplitude, 50000}, audio, 9000));
}

}  // namespace
}  // namespace spectrad::test
