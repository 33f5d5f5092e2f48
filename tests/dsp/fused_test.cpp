// The sizes that the fused kernel has, in all the ways that it cuts its work. Other back ends take the same tests.

#include <cmath>

#include "dsp/nodes/mel/mel.hpp"
#include "dsp/nodes/spectrum/spectrum.hpp"
#include "dsp/reference/fft.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/dice.hpp"

namespace spectrad::test {
namespace {

TEST(Gpu, RunsItsFormOfEveryTest) {
    if (!find_gpu().found) GTEST_SKIP() << find_gpu().why_not;
    EXPECT_GE(gpu_backends().size(), 4U);
}

SUITE_ON_EVERY_BACKEND(FusedSizes);

constexpr std::array<int, 8> fused_sizes{256, 400, 512, 1024, 2048, 4096, 8192, 16384};

/// In a cycle of nine, so that a size is not tied to the choices that a test makes by the seed modulo 2 or 4.
int fused_size_for(unsigned seed) {
    return fused_sizes.at(seed % 9 % fused_sizes.size());
}

SpectrumSpec powers(int fft_size, int hop) {
    return {fft_size, fft_size, hop, Window::hann, Output::power};
}

TEST_P(FusedSizes, MatchTheReferenceAtAnyChannelCountInAnyFormat) {
    Dice dice{1};
    for (const int size : fused_sizes) {
        for (const int channels : {1, 2, 3, 8, 13, 36}) {
            const reference::Audio audio = reference::noise(size * (2 + 8 / channels), channels, 16, channels);
            const SpectrumSpec spec = powers(size, size / 4);
            const auto format = dice.choose<SampleFormat>();
            const std::vector<Piece> pieces = even_pieces(0, audio.samples(), dice.roll(size / 4, 3 * size));
            const GraphRun run = run_graph(backend(), plan_of(audio, {{"s", spec}}, format), audio, pieces);
            EXPECT_TRUE(matches_reference(run.streams[0], spec, audio, pieces))
                << size << " x " << channels << " of " << name_of(format);
        }
    }
}

TEST_P(FusedSizes, MatchTheReferenceWhateverTheFramingBatchesAndGaps) {
    for (unsigned seed = 0; seed < 60; ++seed) {
        Dice dice{seed};
        SpectrumSpec spec = dice.spectrum(fused_size_for(seed));
        spec.average = seed % 4 == 0 ? 2 : 1;
        if (seed % 4 == 1) spec.output = Output::complex;
        if (seed % 3 == 0) spec.min_hz = dice.roll(0, 5000);
        if (seed % 6 == 0) spec.max_hz = dice.roll(9000, 24000);
        const reference::Audio audio = reference::noise(10 * spec.fft_size + 1000, dice.roll(1, 5), 16, seed);
        const std::vector<int> channels = seed % 7 == 0 ? dice.channels(audio.channels) : std::vector<int>{};
        const std::vector<Piece> pieces = dice.pieces(audio.samples(), dice.roll(0, 1));
        const GraphPlan plan = plan_of(audio, {{"s", spec, "input", channels}}, dice.choose<SampleFormat>());
        EXPECT_TRUE(matches_reference(run_graph(backend(), plan, audio, pieces).streams[0], spec,
                                      channels.empty() ? audio : pick(audio, channels), pieces))
            << "seed " << seed;
    }
}

TEST_P(FusedSizes, TakeLongBatchesWithHopsFromOneSampleToManyWindows) {
    for (const auto& [hop, samples] : {std::pair{1, 1200}, {7, 5000}, {64, 70000}, {256, 70000}, {9001, 200000}}) {
        const reference::Audio audio = reference::noise(samples, 2, 16, hop);
        const std::vector<Piece> pieces = even_pieces(0, samples, samples / 2 + 1);
        const GraphRun run = run_graph(backend(), plan_of(audio, {{"s", powers(256, hop)}}), audio, pieces);
        EXPECT_TRUE(matches_reference(run.streams[0], powers(256, hop), audio, pieces)) << "hop " << hop;
    }
}

TEST_P(FusedSizes, FollowTheMelRecipe) {
    for (unsigned seed = 0; seed < 60; ++seed) {
        Dice dice{seed};
        const MelSpec spec = dice.mel(fused_size_for(seed));
        const int samples = dice.roll(spec.fft_size / 2, 6 * spec.fft_size);
        const reference::Audio audio = reference::noise(samples, dice.roll(1, 9), 24, seed);
        const GraphRun run = run_graph(backend(), plan_of(audio, {{"mel", spec}}), audio, dice.pieces(samples, 0));
        EXPECT_TRUE(matches_reference(run.streams[0], spec, audio)) << "seed " << seed;
    }
}

TEST_P(FusedSizes, CountEachClippedAndInvalidSampleOnceAndReadTheInvalidAsSilence) {
    for (unsigned seed = 0; seed < 20; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice{seed};
        const SpectrumSpec spec = powers(fused_size_for(seed), dice.roll(200, 3000));
        reference::Audio clean = reference::noise(12000 + spec.fft_size, dice.roll(1, 6), 24, seed);
        for (double& value : clean.values) value /= 2;
        reference::Audio audio = clean;
        std::vector<ChannelStats> due(audio.channels);
        for (std::size_t index = dice.roll(0, 9); index < audio.values.size(); index += dice.roll(1, 900)) {
            const bool is_invalid = dice.flip();
            clean.values[index] = is_invalid ? 0 : -dice.roll(4, 8) / 4.0;
            audio.values[index] = is_invalid ? NAN : clean.values[index];
            ChannelStats& stats = due[index % audio.channels];
            ++(is_invalid ? stats.invalid : stats.clipped);
            stats.peak = std::max(stats.peak, static_cast<float>(-clean.values[index]));
        }

        const std::vector<Piece> pieces = even_pieces(0, audio.samples(), dice.roll(100, 12000));
        const GraphRun run = run_graph(backend(), plan_of(audio, {{"s", spec}}, SampleFormat::float_le), audio, pieces);
        EXPECT_TRUE(matches_reference(run.streams[0], spec, clean, pieces));
        for (int channel = 0; channel < audio.channels; ++channel) {
            EXPECT_EQ(run.channels[channel].clipped, due[channel].clipped);
            EXPECT_EQ(run.channels[channel].invalid, due[channel].invalid);
            EXPECT_EQ(run.channels[channel].peak, due[channel].peak);
        }
    }
}

TEST_P(FusedSizes, KeepAQuietChannelsDigitsBesideALoudOne) {
    reference::Audio audio = reference::noise(3000, 2, 24, 1);
    for (std::size_t index = 1; index < audio.values.size(); index += 2) audio.values[index] *= 0x1p-20;
    Frames quiet = frames_of(backend(), audio, {"s", powers(1024, 256)});
    for (auto& [start, frame] : quiet) frame.erase(frame.begin(), frame.begin() + 513);
    EXPECT_TRUE(matches_reference(quiet, powers(1024, 256), pick(audio, {1}), {{0, 3000}}));
}

TEST_P(FusedSizes, LeaveAReloadTheSamplesBeforeIt) {
    for (const int batch_samples : {100, 5000}) {
        const reference::Audio audio = reference::noise(15000, 2, 24, 1);
        const SpectrumSpec longer = powers(2048, 100);
        const Frames frames = run_with_reload(backend(), plan_of(audio, {{"s", powers(512, 128)}}),
                                              plan_of(audio, {{"s", longer}}), audio, batch_samples, 10000)
                                  .at("s");
        EXPECT_TRUE(matches_reference(frames, longer, audio, {{10000 - 511, 5000 + 511}})) << batch_samples;
    }
}

using FusedKernels = EveryBackend;
SUITE_ON_GPU(FusedKernels, gpu_backends({Kernels::fused}));

TEST_P(FusedKernels, AgreeWithCufft) {
    const std::unique_ptr<Backend> cufft = open_backend({BackendKind::cuda, GetParam().memory, {}, Kernels::cufft});
    for (const int size : fused_sizes) {
        if (!backend().processor().fuses(size)) continue;  // The largest, as on a TX2.
        constexpr int samples = 1 << 16;
        const reference::Audio audio = reference::noise(samples, 64, 16, size);
        const GraphPlan plan = plan_of(audio, {{"s", powers(size, size / 4)}}, SampleFormat::s16_le);
        const auto values = [&](Backend& way) {
            return values_in(run_graph(way, plan, audio, {{0, samples}}).streams[0], {0, samples});
        };
        const std::vector<float> expected = values(*cufft);
        const double error = reference::relative_error(values(backend()), {expected.begin(), expected.end()});
        EXPECT_LE(error, float_tolerance) << size;
        EXPECT_GT(error, 0) << "the same kernels ran twice";
    }
}

}  // namespace
}  // namespace spectrad::test
