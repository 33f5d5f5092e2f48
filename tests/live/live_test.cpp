// The whole product: the test card, libasound, the built program, ZeroMQ and a subscriber.

#include <iostream>

#include "tests/rigs/alsa_rig.hpp"
#include "tests/support/audio.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/process.hpp"

namespace spectrad::test {
namespace {

SUITE_ON_EVERY_BACKEND(Live);

/// Plays audio through a daemon, and checks every frame against the reference.
void check_spectra(const BackendChoice& backend, const reference::Audio& audio, SampleFormat format) {
    const AlsaRig rig{audio, format};
    rig.set_fault(Fault::unplug);  // Until the subscriber is there.
    RunningDaemon daemon{backend, rig.input_yaml() + "streams: {spectrum: {output: power}}"};
    daemon.await_state("waiting_for_device");
    rig.set_fault(Fault::none);
    const Json status = daemon.await_state("running").fields;
    EXPECT_EQ(status["backend"], name_of(backend.kind));
    EXPECT_EQ(status["memory"], backend.memory_name());
    EXPECT_EQ(status["kernels"], backend.kernels_name());
    EXPECT_EQ(status["fused_streams"].empty(), !backend.fuses());
    EXPECT_EQ(status["input"]["rate_hz"], audio.rate_hz);

    const SpectrumSpec spec{1024, 1024, 256, Window::hann, Output::power};
    const StreamInfo stream = plan_of(audio, {{"spectrum", spec}}).streams[0].info;
    const std::int64_t last_start = audio.samples() - spec.window_size;
    Frames frames;
    for (int seq = 0; frames.empty() || frames.rbegin()->first < last_start;) {
        const ParsedMessage message = daemon.receive();
        if (!message.is_data()) continue;
        ASSERT_EQ(message.fields["seq"], seq++);
        add_frames(frames, stream, {message.fields["first_sample"], message.fields["shape"][0]}, message.values.data());
    }
    EXPECT_EQ(daemon.terminate(), 0) << daemon.log();
    EXPECT_EQ(daemon.await_state("stopped").fields["counters"]["lost_samples"], 0);

    frames.erase(frames.upper_bound(last_start), frames.end());
    const testing::AssertionResult result =
        matches_reference(frames, spec, audio, {{0, static_cast<int>(audio.samples())}});
    EXPECT_TRUE(result);
    std::cout << result.message() << "\n";
}

TEST_P(Live, EveryFrameOfSpeechMatchesTheReference) {
    const std::optional<std::string> speech = data_file("whisper/jfk.wav");
    if (!speech) GTEST_SKIP() << "whisper/jfk.wav is not under SPECTRAD_TEST_DATA";
    check_spectra(GetParam(), load_audio(*speech), SampleFormat::s16_le);
}

TEST_P(Live, EveryFrameOfAnArrayMatchesTheReference) {
    reference::Audio audio = reference::noise(8000, 3, 24, 1);
    audio.rate_hz = 16000;
    check_spectra(GetParam(), audio, SampleFormat::s24_le);
}

TEST_P(Live, ADeviceThatIsLateAndNotAsAssumedIsFollowed) {
    const AlsaRig rig{reference::noise(480, 12, 16, 1), SampleFormat::s16_le};
    rig.set_fault(Fault::unplug);
    RunningDaemon daemon{GetParam(), "input: {device: rig}"};
    const Json waiting = daemon.await_state("waiting_for_device").fields;
    rig.set_fault(Fault::none);
    const Json running = daemon.await_state("running").fields;
    EXPECT_EQ(running["run"], waiting["run"]);
    EXPECT_EQ(waiting["streams"]["spectrum"]["channels"], 2);
    EXPECT_EQ(running["streams"]["spectrum"]["channels"], 12);
    ParsedMessage message = daemon.receive();
    while (!message.is_data()) message = daemon.receive();
    EXPECT_EQ(message.fields["shape"][1], 12);
}

}  // namespace
}  // namespace spectrad::test
