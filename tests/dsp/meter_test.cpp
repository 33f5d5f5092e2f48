#include "dsp/graph/sizing.hpp"
#include "dsp/reference/tones.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/meters.hpp"

namespace spectrad::test {
namespace {

SUITE_ON_EVERY_BACKEND(Meters);

reference::Audio with_offset(reference::Audio audio, double offset) {
    for (double& value : audio.values) value += offset;
    return audio;
}

TEST_P(Meters, AFullScaleSineReadsZeroAndItsPeakIsFoundBetweenSamples) {
    // At a quarter of the rate and this phase, every sample is 3 dB below the peak.
    for (const double hz : {997.0, 12000.0, 19001.0}) {
        const MeterSpec spec = MeterSpec::of({"lzeq", "lze", "lzpeak", "lzfmax", "lzsmin", "lzf50"}, {2000});
        const std::vector<float> levels =
            measure(backend(), reference::play({{hz, 1, M_PI / 4}}, 48000, 96000), spec).at(0);
        const std::vector<double> right{0, 3.0103, 3.0103, 0, 0, 0};
        // The interpolator's ripple, and Fast's own at 997 Hz.
        for (std::size_t index = 0; index < right.size(); ++index)
            EXPECT_NEAR(levels[index], right[index], 0.03) << hz << ", " << index;
    }
}

TEST_P(Meters, NoStartOffsetGapOrReloadMakesAFalseExtreme) {
    constexpr int rate_hz = 16000;
    constexpr int samples = 8 * rate_hz;
    // Hum is the hardest case: A weighting takes 30 dB off it, and nothing off the click of a sudden start.
    const reference::Audio audio =
        with_offset(side_by_side({reference::play({{50, 0.3, 1}}, rate_hz, samples),
                                  reference::play({{3150, 0.01, 1.5}}, rate_hz, samples),
                                  reference::play({{100, 0.2}, {1000, 0.02, 2}}, rate_hz, samples)}),
                    0.4);
    std::vector<std::string> names;
    for (const std::string weighting : {"la", "lc", "lz"}) {
        for (const char* ending : {"eq", "peak", "fmax", "fmin", "f10", "f90", "smax", "smin"})
            names.push_back(weighting + ending);
    }
    const MeterSpec spec = MeterSpec::of(names);
    const GraphPlan plan = plan_with(audio, {{"meter", spec}});
    const std::vector<float> steady = measure(backend(), audio, spec).back();
    const auto expect_steady = [&](const Frames& frames) {
        ASSERT_GE(frames.size(), 5U);
        for (const auto& [first, levels] : frames) {
            // Fast ripples by 0.06 dB either way at 50 Hz, and a mean of its first 40 ms by as much again.
            for (std::size_t index = 0; index < levels.size(); ++index) {
                EXPECT_NEAR(levels[index], steady[index], 0.15)
                    << names[index % names.size()] << " of " << index / names.size() << " from " << first;
            }
        }
    };
    for (unsigned seed = 0; seed < 3; ++seed)
        expect_steady(
            run_graph(backend(), plan, audio, Dice{seed}.pieces(samples, 2 * static_cast<int>(seed) + 2)).streams[0]);
    expect_steady(run_with_reload(backend(), plan_with(audio, {{"meter", MeterSpec::of({"laeq"})}}), plan, audio, 333,
                                  333 * std::int64_t{110})["meter"]);
}

TEST_P(Meters, ABangAtTheVeryStartCountsAndIsNotTakenForThePast) {
    reference::Audio early{48000, 1, std::vector<double>(96000)};
    reference::Audio late = early;
    const reference::Audio bang = reference::play({{2000, 0.5}}, 48000, 240);
    std::copy(bang.values.begin(), bang.values.end(), early.values.begin() + 100);
    std::copy(bang.values.begin(), bang.values.end(), late.values.begin() + 60000);
    const std::vector<float> levels =
        measure(backend(), side_by_side({early, late}), MeterSpec::of({"lae", "lcpeak", "lafmax", "lasmax"}, {2000}))
            .at(0);
    for (int metric = 0; metric < 4; ++metric)
        EXPECT_NEAR(levels[metric], levels[4 + metric], 0.05) << metric;  // Ticks fall differently.
}

TEST_P(Meters, NothingReadsBeforeItHappensAndAFrameComesAsItsIntervalEnds) {
    reference::Audio audio{48000, 1, std::vector<double>(24000)};
    audio.values[12000] = 1;
    const MeterSpec spec = MeterSpec::of({"lzeq", "lcpeak", "lafmax", "laf1"}, {125});
    const Readings readings = measure(backend(), audio, spec);
    EXPECT_EQ(readings[1], std::vector<float>(4, -200));
    EXPECT_NEAR(readings[2][0], 10 * std::log10(2.0 / 6000), 0.01);

    Graph graph{backend(), plan_with(audio, {{"meter", spec}}), 6000};
    const std::unique_ptr<SharedBuffer> slot = backend().share(sizeof(float) * 6000);
    graph.submit(0, *slot, 0, 6000);
    EXPECT_EQ(graph.collect(0).streams[0].size(), 1U);
}

TEST_P(Meters, PercentilesAreTheLevelsExceededForThatShareOfTheTime) {
    reference::Audio audio = reference::play({{1000, 1}}, 8000, 8000 * 40);
    const std::array<double, 4> levels_db{-12.3, -25.7, -41.2, -58.9};
    for (std::size_t sample = 0; sample < audio.values.size(); ++sample)
        audio.values[sample] *= std::pow(10, levels_db.at(sample / 80000) / 20);
    const std::vector<float> found =
        measure(backend(), audio, MeterSpec::of({"laf10", "laf37.5", "lcf65", "lzf95"}, {40000})).at(0);
    for (std::size_t index = 0; index < 4; ++index) EXPECT_NEAR(found[index], levels_db.at(index), 1.0 / 16);  // A bin.
}

TEST_P(Meters, LinearMetricsAreThoseOfTheSamplesLessTheirMean) {
    reference::Audio audio = reference::noise(30000, 256, 12, 1);
    audio.values.resize(std::size_t{256} * 5000);
    for (double& value : audio.values) value = static_cast<float>(0.7 + 1e-3 * std::pow(value, 5));
    const Readings readings = measure(backend(), audio, MeterSpec::of({"rms", "peak", "crest", "kurtosis"}, {50}),
                                      std::vector<Calibration>(256, Calibration::of_microphone(100)));
    ASSERT_EQ(readings.size(), 3U);
    for (const int channel : {0, 100, 255}) {
        for (int interval = 0; interval < 3; ++interval) {
            const std::vector<double> values =
                pick(part_of(audio, {2400 * std::int64_t{interval}, interval < 2 ? 2400 : 200}), {channel}).values;
            const auto count = static_cast<double>(values.size());
            const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
            double variance = 0;
            double fourth = 0;
            double peak = 0;
            for (const double value : values) {
                variance += std::pow(value - mean, 2) / count;
                fourth += std::pow(value - mean, 4) / count;
                peak = std::max(peak, std::abs(value - mean));
            }
            const double pascals = 2 * M_SQRT2;
            const std::array<double, 4> right{pascals * std::sqrt(variance), pascals * peak, peak / std::sqrt(variance),
                                              fourth / variance / variance};
            for (int metric = 0; metric < 4; ++metric)
                EXPECT_NEAR(readings[interval][4 * channel + metric] / right.at(metric), 1, float_tolerance);
        }
    }
}

TEST_P(Meters, SilenceReadsTheFloorAndNoNan) {
    const reference::Audio audio{8000, 1, std::vector<double>(8000, 0.25)};
    EXPECT_EQ(
        measure(backend(), audio, MeterSpec::of({"laeq", "lzpeak", "lzsmin", "lcf90", "rms", "crest", "kurtosis"})),
        (Readings{{-200, -200, -200, -200, 0, 0, 0}}));
}

TEST_P(Meters, EachChannelsResponseIsUndone) {
    const std::vector<double> tones_hz{25, 63, 400, 5000, 11000, 18000};
    std::vector<reference::Audio> tones;
    std::vector<Calibration> calibrations;
    for (const double hz : tones_hz) {
        Calibration& calibration = calibrations.emplace_back(Calibration::of_microphone(120));
        const double tilt = hz < 1000 ? 1 : 2;
        calibration.response = Response{{{15, -6}, {100, -0.5}, {1000, 0}, {8000, 2 * tilt}, {20000, -3}}};
        tones.push_back(
            with_offset(reference::play({{hz, 0.1 / calibration.response.correction_at(hz), 1}}, 48000, 96000), 0.1));
    }
    const Readings readings = measure(backend(), side_by_side(tones), MeterSpec::of({"lzeq", "lzpeak"}), calibrations);
    ASSERT_EQ(readings.size(), 2U);
    for (const std::vector<float>& levels : readings) {
        // As for any calibrated sine, but a start can lift a peak at 25 Hz a little.
        for (std::size_t index = 0; index < levels.size(); ++index)
            EXPECT_NEAR(levels[index], index % 2 == 0 ? 100 : 103.01, index == 1 ? 0.3 : 0.05) << index;
    }
}

TEST(Meter, ADayTakesNoMoreMemoryThanASecond) {
    const auto bytes = [](double ms) {
        return graph_bytes(plan_with({48000, 8, {}}, {{"meter", MeterSpec::of({"laeq", "laf90", "lcpeak"}, {ms})}}),
                           480);
    };
    EXPECT_LE(bytes(86400000), bytes(1000));
}

TEST(Meter, NamesAreReadInAnyCaseAndSpeltAsUsual) {
    for (const auto& [word, name] :
         {std::pair{"lae", "LAE"}, {"lcpeak", "LCpeak"}, {"lzs05", "LZS5"}, {"laf99.9", "LAF99.9"}, {"peak", "peak"}}) {
        EXPECT_EQ(parse_metric(word).value().name, name);
    }
    for (const char* word :
         {"", "l", "la", "laf", "laf0", "laf100", "laf1e1", "laf1.2.3", "laf-5", "lafeq", "lbeq", "lamax"}) {
        EXPECT_FALSE(parse_metric(word)) << word;
    }
    for (const auto& [word, name] : {std::pair{"leq", "LAeq?"}, {"l90", "LAF90?"}, {"lcmax", "LCFmax?"}}) {
        EXPECT_NE(advise_on_metric(word).find(name), std::string::npos) << word;
    }
}

}  // namespace
}  // namespace spectrad::test
