#include <iostream>

#include "tests/rigs/alsa_rig.hpp"
#include "tests/support/audio.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/process.hpp"

namespace spectrad::test {
namespace {

SUITE_ON_EVERY_BACKEND(Load);

/// Runs the default stream from the test card to a subscriber, expects no loss, and gives the daemon's peak in MB.
double run_without_loss(const BackendChoice& backend, int channels, int rate_hz, int seconds) {
    reference::Audio audio = reference::noise(rate_hz / 100, channels, 32, 1);
    audio.rate_hz = rate_hz;
    const AlsaRig rig{audio, SampleFormat::s32_le};
    rig.set_fault(Fault::unplug);
    RunningDaemon daemon{backend, rig.input_yaml()};
    daemon.await_state("waiting_for_device");
    rig.set_fault(Fault::none);

    Json status;
    for (std::int64_t next_sample = 0; next_sample < std::int64_t{seconds} * rate_hz;) {
        const ParsedMessage message = daemon.receive();
        if (!message.is_data()) {
            status = message.fields;
            continue;
        }
        const std::int64_t first_sample = message.fields["first_sample"];
        EXPECT_EQ(first_sample, next_sample) << daemon.log();
        EXPECT_EQ(message.fields["shape"][1], channels);
        next_sample = first_sample + 256 * message.fields["shape"][0].get<std::int64_t>();
    }
    const double resident_mb = daemon.figure("VmHWM") * 1024 / 1e6;
    std::cout << "load " << status["load"] << ", latency_ms " << status["latency_ms"] << ", " << resident_mb << " MB\n";
    EXPECT_EQ(daemon.terminate(), 0);
    EXPECT_EQ(daemon.await_state("stopped").fields["counters"]["lost_samples"], 0);
    return resident_mb;
}

TEST_P(Load, EightChannelsFitInLittleMemory) {
    if (GetParam().kind == BackendKind::cuda && find_gpu().gpu.runtime_version < 12020) {
        GTEST_SKIP() << "before 12.2, CUDA loads all of cuFFT's kernels at start-up";
    }
    EXPECT_LE(run_without_loss(GetParam(), 8, 48000, 2), GetParam().kind == BackendKind::cpu ? 40 : 250);
}

TEST_P(Load, SixtyFourChannelsAt192kHzLoseNothingForAMinute) {
    if (std::getenv("SPECTRAD_TEST_LOAD") == nullptr) GTEST_SKIP() << "needs an idle machine; run `.ci/run load`";
    run_without_loss(GetParam(), 64, 192000, 60);
}

}  // namespace
}  // namespace spectrad::test
