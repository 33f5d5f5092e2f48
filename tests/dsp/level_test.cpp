#include "dsp/nodes/level/level.hpp"

#include "dsp/nodes/bands/bands.hpp"
#include "dsp/nodes/spectrum/spectrum.hpp"
#include "dsp/reference/fft.hpp"
#include "dsp/reference/tones.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/standards.hpp"

namespace spectrad::test {
namespace {

SUITE_ON_EVERY_BACKEND(Levels);

/// What is promised for a calibrated sine.
constexpr double sine_tolerance_db = 0.05;

/// The second interval, whose span lies wholly within three of them.
std::vector<float> steady_frame(Backend& backend, const std::vector<double>& tones_hz, int rate_hz,
                                const StreamKind& kind) {
    return std::next(frames_of(backend, tone_on_each_channel(tones_hz, rate_hz, 3 * rate_hz), {"s", kind}).begin())
        ->second;
}

TEST_P(Levels, WeightingsMeetClassOne) {
    const std::vector<double> tones_hz = weighting_tones_hz();
    const std::vector<double> upper = standard_column("iec_61672_1_2013_class1_limits.csv", 1);
    const std::vector<double> lower = standard_column("iec_61672_1_2013_class1_limits.csv", 2);
    if (tones_hz.empty() || upper.empty()) GTEST_SKIP() << "standards/ is not under SPECTRAD_TEST_DATA";

    for (const auto& [weighting, column] : {std::pair{Weighting::a, 2}, {Weighting::c, 3}, {Weighting::z, 4}}) {
        const std::vector<double> goals = standard_column("iec_61672_1_2013.csv", column);
        const std::vector<float> levels = steady_frame(backend(), tones_hz, 48000, LevelSpec{weighting});
        for (std::size_t tone = 0; tone < tones_hz.size(); ++tone) {
            SCOPED_TRACE(std::string{name_of(weighting)} + " at " + std::to_string(tones_hz[tone]));
            EXPECT_LE(levels.at(tone) - goals[tone], upper.at(tone));
            EXPECT_GE(levels.at(tone) - goals[tone], lower.at(tone));
            // The table is rounded to 0.1 dB, and a second holds no whole number of cycles.
            if (tones_hz[tone] > 15) {
                EXPECT_NEAR(levels.at(tone), goals[tone], 0.1);
            }
        }
    }
}

/// Holds one band to the mask, on both sides. Its lowest band sets a stream's window, so each band is put to the test
/// as the lowest.
void expect_class_one(Backend& backend, int fraction, double center_hz, int rate_hz) {
    const std::string table = "iec_61260_1_2014_limits.csv";
    const std::vector<double> exponents = standard_column(table, 0);
    const std::vector<double> least = standard_column(table, 2);
    const std::vector<double> most = standard_column(table, 3);
    const double octave = std::pow(10, 0.3);
    std::vector<double> tones_hz;
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < exponents.size(); ++row) {
        const double ratio = 1 + (std::pow(octave, 0.5 / fraction) - 1) / (std::sqrt(octave) - 1) *
                                     (std::pow(octave, exponents[row]) - 1);
        for (const double hz : {center_hz * ratio, center_hz / ratio}) {
            if (hz >= rate_hz / 2.0) continue;
            tones_hz.push_back(hz);
            rows.push_back(row);
        }
    }
    const std::vector<float> levels =
        steady_frame(backend, tones_hz, rate_hz, BandsSpec{fraction, Weighting::z, center_hz, center_hz});
    ASSERT_EQ(levels.size(), tones_hz.size());
    EXPECT_NEAR(levels[0], 0, sine_tolerance_db) << center_hz;
    for (std::size_t tone = 0; tone < tones_hz.size(); ++tone) {
        EXPECT_GE(-levels[tone], least[rows[tone]]) << tones_hz[tone] << " Hz in the band of " << center_hz;
        EXPECT_LE(-levels[tone], most[rows[tone]]) << tones_hz[tone] << " Hz in the band of " << center_hz;
    }
}

TEST_P(Levels, EveryOctaveAndThirdMeetsClassOneInALargeSweep) {
    if (!data_file("standards/iec_61260_1_2014_limits.csv")) {
        GTEST_SKIP() << "standards/ is not under SPECTRAD_TEST_DATA";
    }
    for (int number = -16; number <= 13; ++number) {
        const double center_hz = 1000 * std::pow(10, number / 10.0);
        const int rate_hz = number < -6 ? 8000 : 48000;
        expect_class_one(backend(), 3, center_hz, rate_hz);
        if (number % 3 == 0) expect_class_one(backend(), 1, center_hz, rate_hz);
    }
}

TEST_P(Levels, ACalibratedSineReadsRightInItsBandAndBandsSumToTheLevel) {
    const reference::Audio audio = tone_on_each_channel({1000, 1122, 333}, 16000, 32000);
    const std::vector<double> full_scale{94, 120.5, 60};
    for (const int fraction : {1, 3, 6, 12}) {
        const GraphPlan plan =
            plan_of(audio, {{"bands", BandsSpec{fraction, Weighting::z, 250, 20000, {500}}}, {"level", LevelSpec{}}},
                    SampleFormat::float_le, full_scale);
        const GraphRun run = run_graph(backend(), plan, audio, even_pieces(0, 32000, 160));
        const std::vector<float>& bands = std::next(run.streams[0].begin())->second;
        const std::size_t count = plan.streams[0].info.axes.back().values.size();
        for (std::size_t channel = 0; channel < full_scale.size(); ++channel) {
            double power = 0;
            for (std::size_t band = 0; band < count; ++band) {
                power += std::pow(10, bands.at(channel * count + band) / 10);
            }
            EXPECT_NEAR(10 * std::log10(power), full_scale[channel], sine_tolerance_db) << fraction;
            EXPECT_NEAR(run.streams[1].begin()->second.at(channel), full_scale[channel], sine_tolerance_db);
        }
    }
}

TEST_P(Levels, ShortIntervalsReadWhatEachFilterGivesOfTheWholeRecording) {
    constexpr int samples = 1 << 14;
    const reference::Audio audio{16000, 1, reference::noise(samples, 1, 24, 1).values};
    const reference::Values spectrum = reference::fft({audio.values.begin(), audio.values.end()});
    // Low bands are measured on every so many samples, of which the second interval holds no whole number.
    for (const int hop : {320, 403}) {
        const GraphPlan plan = plan_of(audio, {{"s", BandsSpec{3, Weighting::z, 100, 6300, {hop / 16.0}}}});
        const Frames frames = run_graph(backend(), plan, audio, even_pieces(0, samples, 500)).streams[0];
        const StreamInfo& info = plan.streams[0].info;
        for (int band = 0; band < info.axes.back().size; ++band) {
            const Band filter = octave_band(3, info.axes.back().at(band));
            reference::Values kept(samples);
            for (int bin = 0; bin < samples / 2; ++bin)
                kept[bin] = std::conj(spectrum[bin]) * filter.gain(16000.0 * bin / samples);
            const reference::Values envelope = reference::fft(kept);
            for (auto frame = frames.lower_bound(0); frame->first + info.span < samples; ++frame) {
                const auto first = envelope.begin() + frame->first - info.first_sample;
                double energy = 0;
                for (auto value = first; value != first + hop; ++value) energy += std::norm(*value * (2.0 / samples));
                // An envelope is summed at twice its bandwidth or more, and so errs a little at an interval's ends.
                EXPECT_NEAR(frame->second[band], 10 * std::log10(energy / hop), 0.15) << hop << ", band " << band;
            }
        }
    }
}

TEST_P(Levels, AClickReadsTheSameWhereverItFalls) {
    constexpr int hop = 8000;
    constexpr int channels = 8;
    const std::array<int, channels> places{0, 1, 1234, 1999, 2000, 4000, 6001, hop - 1};
    reference::Audio audio{hop, channels, std::vector<double>(places.size() * 5 * hop)};
    for (int channel = 0; channel < channels; ++channel) {
        audio.values[(2 * hop + places[channel]) * channels + channel] = 1;
    }

    // A band rings into the interval next door, so the energy of all intervals is summed.
    for (const StreamKind& kind : {StreamKind{BandsSpec{}}, StreamKind{LevelSpec{Weighting::a}}}) {
        const Frames frames = frames_of(backend(), audio, {"s", kind});
        std::vector<double> energy(frames.begin()->second.size());
        for (const auto& frame : frames) {
            for (std::size_t index = 0; index < energy.size(); ++index) {
                energy[index] += std::pow(10, frame.second[index] / 10);
            }
        }
        const std::size_t bands = energy.size() / channels;
        for (std::size_t index = bands; index < energy.size(); ++index) {
            EXPECT_NEAR(10 * std::log10(energy[index] / energy[index - bands]), 0, 0.01) << index;
        }
    }
    // Unweighted, a click stays in its own interval. The 10 Hz that are filtered out are 0.01 dB of its energy.
    const Frames frames = frames_of(backend(), audio, {"s", LevelSpec{}});
    for (const float level : std::next(frames.begin(), 2)->second) EXPECT_NEAR(level, 10 * std::log10(2.0 / hop), 0.02);
}

TEST_P(Levels, DcNeverCountsEvenAtAGapOrAnEnd) {
    reference::Audio audio = reference::play({{500, 1e-3}}, 8000, 40000);
    for (double& value : audio.values) value += 0.5;
    const GraphPlan plan = plan_of(audio, {{"s", LevelSpec{}}}, SampleFormat::float_le);
    const Frames frames = run_graph(backend(), plan, audio, {{0, 12000}, {12040, 11000}, {27000, 13000}}).streams[0];
    EXPECT_EQ(frames.size(), 5U);
    for (const auto& [start, frame] : frames) EXPECT_NEAR(frame[0], -60, sine_tolerance_db) << start;
}

TEST_P(Levels, AnIntervalThatLostSamplesIsMeasuredOnThoseThatItHas) {
    const reference::Audio audio = reference::play({{1000, 0.1}}, 8000, 40000);
    const GraphPlan plan =
        plan_of(audio, {{"s", LevelSpec{Weighting::z, 10, std::nullopt, {500}}}}, SampleFormat::float_le);
    const std::vector<Piece> pieces = even_pieces({{0, 5000}, {6000, 8000}, {23000, 5000}, {32000, 8000}}, 300);
    const GraphRun run = run_graph(backend(), plan, audio, pieces);

    std::map<std::int64_t, float> coverage;
    for (const auto& [start, frame] : run.streams[0]) {
        coverage[(start - plan.streams[0].info.first_sample) / 4000] = run.coverage.at(start);
        EXPECT_NEAR(frame[0], -20, sine_tolerance_db) << start;
    }
    const std::map<std::int64_t, float> expected{{0, 1},    {1, 0.75}, {2, 1}, {3, 0.5},
                                                 {5, 0.25}, {6, 1},    {8, 1}, {9, 1}};
    EXPECT_EQ(coverage, expected);
}

TEST_P(Levels, CoverageCountsEverySampleOnceWhateverTheGaps) {
    for (unsigned seed = 0; seed < 10; ++seed) {
        Dice dice{seed};
        const int hop = 8 * dice.roll(5, 400);
        const reference::Audio audio{8000, 1, reference::noise(round_up(12000, hop), 1, 24, seed).values};
        std::vector<Piece> pieces = dice.pieces(audio.samples() - 1, 8);
        pieces.push_back({audio.samples() - 1, 1});
        const GraphPlan plan = plan_of(audio, {{"s", LevelSpec{Weighting::a, 10, std::nullopt, {hop / 8.0}}}});
        std::map<std::int64_t, long> expected;
        for (const Piece& piece : pieces) {
            for (int sample = 0; sample < piece.samples; ++sample) ++expected[(piece.first_sample + sample) / hop];
        }
        std::map<std::int64_t, long> heard;
        for (const auto& [start, share] : run_graph(backend(), plan, audio, pieces).coverage) {
            heard[(start - plan.streams[0].info.first_sample) / hop] = std::lround(static_cast<double>(share) * hop);
        }
        EXPECT_EQ(heard, expected) << "seed " << seed;
    }
}

TEST_P(Levels, AMicrophonesResponseIsUndone) {
    const reference::Audio audio = tone_on_each_channel({1000, 2000, 2000}, 16000, 48000);
    const Response rising{{{1000, 5}, {4000, 11}}};
    const std::vector<StreamSpec> streams{{"level", LevelSpec{}},
                                          {"spectrum", SpectrumSpec{8, 8, 16000, Window::rectangular}}};
    std::vector<Calibration> calibrations(3);
    calibrations[0].response = calibrations[1].response = rising;
    calibrations[2].response = Response{{{50, 1}}};
    const GraphPlan plan = plan_with(audio, streams, calibrations);
    const GraphRun run = run_graph(backend(), plan, audio, even_pieces(0, 48000, 480));
    const std::vector<float>& levels = std::next(run.streams[0].begin())->second;
    const std::vector<double> expected{0, -3, 0};
    for (std::size_t channel = 0; channel < expected.size(); ++channel) {
        EXPECT_NEAR(levels[channel], expected[channel], 0.01);
    }
    EXPECT_NEAR(run.streams[1].at(0).at(5 + 1), -3, 0.01);
    EXPECT_NEAR(run.streams[1].at(0).at(10 + 1), 0, 0.01);
}

}  // namespace
}  // namespace spectrad::test
