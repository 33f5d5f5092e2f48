// `kernels: auto` in the built program, on a real GPU.

#include <cstdlib>

#include "tests/support/audio.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/live_spectra.hpp"
#include "tests/support/station.hpp"

namespace spectrad::test {
namespace {

/// Each test has a cache of its own.
class AutoKernels : public testing::TestWithParam<BackendChoice> {
protected:
    void SetUp() override { setenv("XDG_CACHE_HOME", directory.path("cache").c_str(), 1); }

    void TearDown() override {
        for (const char* name : {"XDG_CACHE_HOME", "LD_PRELOAD", "SPECTRAD_CUDA_FAULT"}) unsetenv(name);
    }

    /// The kernels that a daemon starts with, and its log.
    std::pair<std::string, std::string> start() const {
        RunningDaemon daemon{choice, config};
        const std::string kernels = daemon.await_state("running").fields["kernels"];
        return {kernels, daemon.log()};
    }

    const TempDirectory directory;
    const BackendChoice choice{GetParam().kind, GetParam().memory, auto_kernels};
    const std::string config = "input: {signal: noise, channels: 8}";
};

std::vector<BackendChoice> mapped_backend() {
    std::vector<BackendChoice> choices = gpu_backends();
    choices.resize(std::min<std::size_t>(choices.size(), 1));
    return choices;
}

SUITE_ON_GPU(AutoKernels, mapped_backend());

TEST_P(AutoKernels, SpeechIsRightWithWhatWasMeasured) {
    const std::optional<std::string> speech = data_file("whisper/jfk.wav");
    if (!speech) GTEST_SKIP() << "whisper/jfk.wav is not under SPECTRAD_TEST_DATA";
    const std::string log = check_live_spectra(choice, load_audio(*speech), SampleFormat::s16_le);
    EXPECT_TRUE(contains(log, "us with fused"));
    std::cout << log;
}

TEST_P(AutoKernels, TheVerdictIsLoggedAndRemembered) {
    const auto [kernels, log] = start();
    EXPECT_TRUE(contains(log, "they agree"));
    EXPECT_FALSE(contains(log, "remembered"));
    const auto [later_kernels, later_log] = start();
    EXPECT_EQ(later_kernels, kernels);
    EXPECT_TRUE(contains(later_log, "remembered in " + directory.path("cache")));
    std::cout << log;
}

TEST_P(AutoKernels, WithoutACacheFusedIsNotRisked) {
    setenv("XDG_CACHE_HOME", directory.write("file", "").c_str(), 1);
    const auto [kernels, log] = start();
    EXPECT_EQ(kernels, "cufft");
    EXPECT_TRUE(contains(log, "fused is not tried"));
}

TEST_P(AutoKernels, AFaultWhileFusedRunsIsNotRepeated) {
    setenv("SPECTRAD_CUDA_FAULT", directory.path("fault").c_str(), 1);
    setenv("LD_PRELOAD", (tests_directory() + "/libcuda_fault.so").c_str(), 1);
    RunningDaemon daemon{choice, config};
    unsetenv("LD_PRELOAD");
    if (daemon.await_state("running").fields["kernels"] != "fused") GTEST_SKIP() << "fused is no faster on this GPU";
    directory.write("fault", "");
    EXPECT_EQ(daemon.wait(), 1);
    EXPECT_TRUE(contains(daemon.log(), "the next start will use cufft"));
    const auto [kernels, log] = start();
    EXPECT_EQ(kernels, "cufft");
    EXPECT_TRUE(contains(log, "the GPU once failed"));
}

TEST_P(AutoKernels, AStormLeavesEverySampleTrueOrDeclaredLost) {
    Station station{choice};
    station.recover();
    // Another input settles the kernels anew, now with a stream of a size that the fused kernel has.
    station.reload("extra: " + Witness::spectrum_yaml(1024), 4);
    station.recover();
    Dice dice{6};
    for (int fault = 0; fault < 260 && !HasFailure(); ++fault) station.strike(dice);
    station.finish();
    EXPECT_GE(station.witness.gaps(), 100);
    EXPECT_TRUE(contains(station.daemon.log(), "us with fused"));
}

}  // namespace
}  // namespace spectrad::test
