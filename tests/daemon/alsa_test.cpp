// Through the real libasound, with the test card of tests/rigs.

#include <array>

#include "daemon/capture/devices.hpp"
#include "daemon/capture/open.hpp"
#include "daemon/pipeline/pipeline.hpp"
#include "tests/rigs/alsa_rig.hpp"
#include "tests/support/audio.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/errors.hpp"

namespace spectrad::test {
namespace {

reference::Audio quiet(int rate_hz, int channels) {
    return {rate_hz, channels, std::vector<double>(static_cast<std::size_t>(64) * channels)};
}

/// Reads until something other than audio happens.
ReadStatus next_trouble(Source& source) {
    std::vector<char> buffer(source.format().sample_bytes() * 4800);
    while (true) {
        if (const ReadStatus status = source.read(buffer.data(), 4800).status; status != ReadStatus::ok) return status;
    }
}

TEST(Alsa, DefaultsAreTheUsualOnesAndTheWidestFormat) {
    const AlsaRig rig{quiet(48000, 2), SampleFormat::s16_le, {"s24_3le s32_le float_le", "44100 96000", "1 8"}};
    const InputFormat format = open_device(AlsaRig::input())->format();
    EXPECT_EQ(format.rate_hz, 48000);
    EXPECT_EQ(format.channels, 2);
    EXPECT_EQ(format.format, SampleFormat::s32_le);
}

TEST(Alsa, WithoutTheUsualOnesItTakesTheNearest) {
    const AlsaRig rig{quiet(44100, 6), SampleFormat::s24_3le, {"s16_le u8", "16000 96000", "16"}};
    const InputFormat format = open_device(AlsaRig::input())->format();
    EXPECT_EQ(format.rate_hz, 44100);
    EXPECT_EQ(format.channels, 6);
    EXPECT_EQ(format.format, SampleFormat::s24_3le);
}

TEST(Alsa, OneChannelIsNearerToTwoThanEight) {
    const AlsaRig rig{quiet(16000, 8), SampleFormat::s16_le, {"", "", "1"}};
    EXPECT_EQ(open_device(AlsaRig::input())->format().channels, 1);
}

TEST(Alsa, WhatTheDeviceCannotDoIsRefusedWithWhatItOffers) {
    const AlsaRig rig{quiet(44100, 2), SampleFormat::s16_le, {"s24_3le", "16000 48000", "6"}};
    const auto refusal = [](const std::function<void(InputSettings&)>& change) {
        InputSettings input = AlsaRig::input();
        change(input);
        return input_error_of([&] { open_device(input); });
    };
    const std::string offer = ". It offers format: s24_3le, s16_le; rate_hz: 16000, 44100, 48000; channels: 2, 6";
    EXPECT_EQ(refusal([](auto& input) { input.rate_hz = 47999; }), "rig cannot capture 47999 Hz" + offer);
    EXPECT_EQ(refusal([](auto& input) { input.channels = 4; }), "rig cannot capture 4 channels" + offer);
    EXPECT_EQ(refusal([](auto& input) { input.format = SampleFormat::s32_le; }), "rig cannot capture s32_le" + offer);
}

TEST(Alsa, AlsasOwnResamplerIsNeverUsed) {
    const AlsaRig rig{quiet(44100, 2), SampleFormat::s16_le};
    InputSettings input = rig.add_pcm("converting", "type plug slave.pcm rig");
    input.rate_hz = 48000;
    EXPECT_TRUE(contains(input_error_of([&] { open_device(input); }), "rate_hz: 44100;"));
}

TEST(Alsa, ARateIsLockedOnlyIfItIsTheOnlyOne) {
    InputSettings input = AlsaRig::input();
    input.rate_hz = 48000;
    const AlsaRig locked{quiet(44100, 2), SampleFormat::s16_le};
    EXPECT_THROW(open_device(input), RateLocked);
    const AlsaRig lacking{quiet(44100, 2), SampleFormat::s16_le, {"", "16000"}};
    const std::string refusal = input_error_of([&] { open_device(input); });
    EXPECT_TRUE(contains(refusal, "cannot capture 48000 Hz"));
    EXPECT_FALSE(contains(refusal, "holding"));
}

TEST(Alsa, AConverterHidesNeitherTheCardsWidthNorItsRate) {
    const AlsaRig rig{quiet(44100, 2), SampleFormat::s16_le, {"", "", "", 0, Access::mapped}};
    for (const SampleFormat format : {SampleFormat::s32_le, SampleFormat::float_le, SampleFormat::s24_3le}) {
        InputSettings input = rig.add_pcm("converting", "type plug slave.pcm rig");
        input.format = format;
        EXPECT_EQ(open_device(input)->format().clip_level(), 32767.0F / 32768) << name_of(format);
    }
    const auto source =
        open_device(rig.add_pcm("resampling", "type rate converter linear slave { pcm rig rate 44100 }"));
    EXPECT_EQ(source->format().rate_hz, 48000);
    EXPECT_EQ(source->route()->innermost_rate_hz, 44100);
}

TEST(Alsa, ACardThatCannotBeReadNamesTheRemedy) {
    const AlsaRig rig{quiet(48000, 2), SampleFormat::s16_le, {"", "", "", 0, Access::mapped}};
    EXPECT_TRUE(contains(input_error_of([] { open_device(AlsaRig::input()); }), "plughw:"));
}

TEST(Alsa, IdsThatTheKernelNumberedCanSwap) {
    EXPECT_TRUE(can_swap_ids("Device", "Device_1"));
    EXPECT_TRUE(can_swap_ids("Device_A", "Device"));
    EXPECT_TRUE(can_swap_ids("ArrayUAC10Micro", "ArrayUAC10Mic_1"));
    EXPECT_FALSE(can_swap_ids("Mic_1", "Mic_2"));
    EXPECT_FALSE(can_swap_ids("Roof", "Roof_north"));
    EXPECT_FALSE(can_swap_ids("Microphone", "Mic_1"));
}

TEST(Alsa, AnAbsentDeviceIsNotAConfigError) {
    const AlsaRig rig{quiet(48000, 2), SampleFormat::s16_le};
    rig.set_fault(Fault::unplug);
    EXPECT_THROW(open_device(AlsaRig::input()), DeviceUnavailable);
}

TEST(Alsa, EachFaultIsToldApart) {
    const AlsaRig rig{quiet(48000, 2), SampleFormat::s16_le};
    const std::unique_ptr<Source> source = open_device(AlsaRig::input());
    std::array<char, 4> sample{};
    ASSERT_EQ(source->read(sample.data(), 1).status, ReadStatus::ok);  // That starts it.
    for (const Fault fault : {Fault::overrun, Fault::suspend}) {
        rig.set_fault(fault);
        EXPECT_EQ(next_trouble(*source), ReadStatus::overrun);
    }
    rig.set_fault(Fault::unplug);
    EXPECT_EQ(next_trouble(*source), ReadStatus::device_lost);
    EXPECT_TRUE(contains(source->trouble(), "No such device"));
}

TEST(Alsa, ADeviceThatDeliversNothingIsGivenUp) {
    const AlsaRig rig{quiet(48000, 2), SampleFormat::s16_le};
    rig.set_fault(Fault::stall);
    const std::unique_ptr<Source> source = open_device(AlsaRig::input());
    EXPECT_EQ(next_trouble(*source), ReadStatus::device_lost);
    EXPECT_TRUE(contains(source->trouble(), "delivered nothing"));
}

SUITE_ON_EVERY_BACKEND(AlsaCapture);

/// The first frames that the card gives with these settings.
Frames capture(Backend& backend, const reference::Audio& audio, const SpectrumSpec& spec, SampleFormat format,
               double period_ms, int batch_samples, unsigned short_reads_seed, Access access = Access::interleaved) {
    const AlsaRig rig{audio, format, {"", "", "", short_reads_seed, access}};
    InputSettings input = AlsaRig::input();
    input.period_ms = period_ms;
    const std::unique_ptr<Source> source = open_device(input);
    const GraphPlan plan = plan_of(audio, {{"s", spec}}, source->format().format);
    Pipeline pipeline{backend, plan_live(plan, batch_samples)};
    Frames frames;
    pipeline.run(*source, [&](const Delivery& delivery) {
        if (delivery.batch.first_sample >= audio.samples()) pipeline.stop();
        for (const auto& stream : delivery.result.streams) {
            add_frames(frames, plan.streams[0].info, stream);
        }
    });
    frames.erase(frames.upper_bound(audio.samples() - spec.window_size), frames.end());
    return frames;
}

TEST_P(AlsaCapture, FramesDoNotDependOnPeriodBatchShortReadsLayoutOrFormat) {
    const SpectrumSpec spec{400, 400, 160, Window::hann, Output::power};
    const Names<SampleFormat> formats = names(SampleFormat{});
    for (unsigned seed = 0; seed < 15; ++seed) {
        Dice dice{seed};
        const reference::Audio audio = reference::noise(4000, dice.roll(1, 9), 16, seed);
        const double period_ms = 0.5 + dice.roll(0, 299) / 10.0;
        const int batch_samples = dice.roll(30, 1529);
        const Frames frames =
            capture(backend(), audio, spec, formats[seed % formats.size()].second, period_ms, batch_samples,
                    seed % 3 == 0 ? 0 : seed, seed % 2 == 0 ? Access::interleaved : Access::non_interleaved);
        EXPECT_TRUE(matches_reference(frames, spec, audio, {{0, 4000}})) << "seed " << seed;
    }
}

TEST_P(AlsaCapture, TakesTheMostChannelsAllowed) {
    const SpectrumSpec spec{64, 64, 64, Window::hann, Output::power};
    reference::Audio audio = reference::noise(400, max_channels, 24, 1);
    audio.rate_hz = 8000;
    EXPECT_TRUE(
        matches_reference(capture(backend(), audio, spec, SampleFormat::s24_3le, 5, 80, 0), spec, audio, {{0, 400}}));
}

}  // namespace
}  // namespace spectrad::test
