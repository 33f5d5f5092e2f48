#include <cmath>

#include "dsp/nodes/audio/audio.hpp"
#include "tests/support/audio.hpp"
#include "tests/support/backends.hpp"

namespace spectrad::test {
namespace {

SUITE_ON_EVERY_BACKEND(Decoding);

GraphRun decode(Backend& backend, const reference::Audio& audio, SampleFormat format, int batch_samples = 300) {
    return run_graph(backend, plan_of(audio, {{"audio", AudioSpec{}}}, format), audio,
                     even_pieces(0, audio.samples(), batch_samples));
}

std::vector<double> samples_of(const GraphRun& run) {
    const std::vector<float> values = values_in(run.streams[0]);
    return {values.begin(), values.end()};
}

TEST_P(Decoding, EveryFormatIsExactAtAnyChannelCount) {
    for (const auto& [name, format] : names(SampleFormat{})) {
        for (const int channels : {1, 3, 8, 13, 256}) {
            const reference::Audio audio =
                reference::noise(700, channels, format == SampleFormat::s16_le ? 16 : 24, channels);
            EXPECT_TRUE(samples_of(decode(backend(), audio, format)) == audio.values) << name << " x " << channels;
        }
    }
}

TEST_P(Decoding, BothEndsOfEveryFormatCountAsClipping) {
    for (const auto& [name, format] : names(SampleFormat{})) {
        const double step = format == SampleFormat::s16_le ? 0x1p-15 : 0x1p-23;
        const double top = format == SampleFormat::float_le ? 1 : 1 - step;
        reference::Audio audio{48000, 3, {}};
        for (int repeat = 0; repeat < 400; ++repeat) {
            audio.values.insert(audio.values.end(), {top, top - step, -1, 0, step - 1, -1});
        }
        const std::vector<ChannelStats> stats = decode(backend(), audio, format).channels;
        EXPECT_EQ(stats[0].clipped, 400) << name;
        EXPECT_EQ(stats[1].clipped, 0) << name;
        EXPECT_EQ(stats[2].clipped, 800) << name;
        EXPECT_EQ(stats[0].peak, top) << name;
        EXPECT_EQ(stats[1].peak, 1 - step) << name;
    }
}

TEST_P(Decoding, TheLargest32BitValueStaysBelowOne) {
    EXPECT_EQ(samples_of(decode(backend(), {48000, 1, {1 - 0x1p-31}}, SampleFormat::s32_le)),
              std::vector<double>{1 - 0x1p-24});
}

TEST_P(Decoding, FloatsThatAreNotAudioAreCountedAndReadAsSilence) {
    const GraphRun run = decode(backend(), {48000, 2, {NAN, 0.5, HUGE_VAL, 2, -1e30, 0.25}}, SampleFormat::float_le);
    EXPECT_EQ(samples_of(run), (std::vector<double>{0, 0.5, 0, 2, 0, 0.25}));
    EXPECT_EQ(run.channels[0].invalid, 3);
    EXPECT_EQ(run.channels[1].invalid, 0);
}

TEST(ClipLevel, FollowsANarrowConverterInAWideFormat) {
    EXPECT_EQ((InputFormat{48000, 1, SampleFormat::s32_le, 16}.clip_level()), 32767.0F / 32768);
}

}  // namespace
}  // namespace spectrad::test
