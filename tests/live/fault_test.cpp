// A device that fails in every way, behind the real libasound. A witness checks each message that comes of it.

#include <cstdlib>

#include "daemon/capture/open.hpp"
#include "daemon/common/clock.hpp"
#include "daemon/pipeline/ledger.hpp"
#include "dsp/nodes/audio/audio.hpp"
#include "dsp/nodes/spectrum/spectrum.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/station.hpp"

namespace spectrad::test {
namespace {

SUITE_ON_EVERY_BACKEND(Faults);

std::ptrdiff_t count_lines(const std::string& log) {
    return std::count(log.begin(), log.end(), '\n');
}

TEST_P(Faults, AnOverrunASuspendAndAnUnplugAreEachOneGap) {
    Station station{GetParam()};
    station.recover();
    for (const Fault fault : {Fault::overrun, Fault::suspend}) {
        const int gaps = station.witness.gaps();
        station.card.set_fault(fault);
        station.listen_until([&] { return station.witness.gaps() > gaps; });
    }
    station.card.set_fault(Fault::unplug);
    station.await_state("waiting_for_device");
    EXPECT_TRUE(contains(station.witness.last(status_topic)["trouble"], "No such device"));
    station.recover();

    const Json counters = station.finish();
    EXPECT_EQ(station.witness.gaps(), 3);
    EXPECT_EQ(counters["overruns"], 2);
    EXPECT_EQ(counters["reopens"], 1);
    EXPECT_EQ(counters["lost_samples"], station.witness.lost());
    EXPECT_TRUE(contains(station.daemon.log(), "the device overran"));
    EXPECT_TRUE(contains(station.daemon.log(), "the input was away"));
}

TEST_P(Faults, ADeviceThatIsBusyAtBootIsWaitedForQuietly) {
    const std::int64_t started_ns = mono_now_ns();
    Station station{GetParam(), Fault::busy};
    const std::ptrdiff_t lines = count_lines(station.daemon.log());
    EXPECT_TRUE(contains(station.daemon.log(), "holds it"));
    station.listen_until([&] { return station.card.state().opens >= 5; });
    EXPECT_GT(mono_now_ns() - started_ns, 4 * 100 * ns_per_ms) << "it spins";
    EXPECT_EQ(count_lines(station.daemon.log()), lines);
    station.recover();
    EXPECT_EQ(station.finish()["lost_samples"], 0);
}

TEST_P(Faults, ADeviceThatStallsOrOnlyFailsIsReopenedWithoutSpinning) {
    for (const Fault fault : {Fault::stall, Fault::errors}) {
        Station station{GetParam()};
        station.recover();
        const std::int64_t looks = station.card.state().looks;
        const std::int64_t started_ns = mono_now_ns();
        station.card.set_fault(fault);
        station.await_state("waiting_for_device");
        // Spinning would be hundreds of looks in each millisecond.
        EXPECT_LT(station.card.state().looks - looks, 2 * (mono_now_ns() - started_ns) / ns_per_ms);
        station.recover();
        const Json counters = station.finish();
        EXPECT_EQ(station.witness.gaps(), 1);
        EXPECT_LE(counters["overruns"], 1);
        EXPECT_TRUE(contains(station.daemon.log(), "delivered nothing for 3 s"));
    }
}

TEST_P(Faults, AudioThatIsOnlyLateIsNoGapButAPauseThatTheDeviceHidesIs) {
    Station station{GetParam()};
    station.recover();
    for (const Fault fault : {Fault::stall, Fault::pause}) {
        station.card.set_fault(fault);
        const std::int64_t looks = station.card.state().looks;
        while (station.card.state().looks < looks + 10) sleep_ms(1);
        sleep_ms(30);
        station.recover();
        EXPECT_EQ(station.witness.gaps(), fault == Fault::pause ? 1 : 0);
    }
    station.finish();
}

TEST_P(Faults, AStallKeepsTheAudioThatCameBeforeIt) {
    const AlsaRig card{Witness::audio(), SampleFormat::s32_le};
    const std::unique_ptr<Source> source = open_device(AlsaRig::input());
    const GraphPlan plan = resolve(source->format(), {}, {{"audio", AudioSpec{}}}).plan;
    Pipeline pipeline{backend(), plan_live(plan, 4 * Witness::rate_hz / 10)};
    Ledger ledger{plan};
    pipeline.run(*source, [&](const Delivery& delivery) {
        ledger.record(delivery);
        if (delivery.batch.first_sample > 0) return;
        sleep_ms(50);  // Into the next batch.
        card.set_fault(Fault::stall);
    });
    EXPECT_GT(ledger.counters().samples, pipeline.plan().batch_samples);
    EXPECT_EQ(ledger.counters().lost_samples, 0);
}

TEST_P(Faults, AGapThatIsOpenAtTheEndIsCountedToo) {
    Station station{GetParam()};
    station.recover();
    station.card.set_fault(Fault::errors);
    station.await_state("waiting_for_device");
    EXPECT_GE(station.finish()["lost_samples"], 3 * Witness::rate_hz);
}

TEST_P(Faults, ADriverThatHangsCannotKeepTheDaemonFromEnding) {
    Station station{GetParam()};
    station.recover();
    station.card.set_fault(Fault::hang);
    for (std::int64_t looks = 0; std::exchange(looks, station.card.state().looks) != looks;) sleep_ms(300);
    EXPECT_EQ(station.daemon.terminate(), 1);
    EXPECT_TRUE(contains(station.daemon.log(), "did not stop within"));
}

TEST_P(Faults, OverloadIsDeclaredAndEndsWithItsCause) {
    Station station{GetParam()};
    station.recover();
    // An FFT for every sample, made longer until the back end cannot keep up. Emulated, that is far sooner.
    const bool on_gpu = GetParam().kind == BackendKind::cuda;
    for (int fft_size = on_gpu ? max_fft_size : 128; fft_size <= max_fft_size && station.witness.gaps() < 2;
         fft_size *= 4) {
        station.reload(
            "ballast: {type: spectrum, window_size: 2, hop: 1, max_hz: 0, channels: [0, 1, 0, 1], fft_size: " +
            std::to_string(fft_size) + "}");
        station.recover(1500);
    }
    station.listen_until([&] { return station.witness.gaps() >= 2; });
    station.reload({});
    station.recover(600);
    const int gaps = station.witness.gaps();
    station.recover(600);
    EXPECT_EQ(station.witness.gaps(), gaps);
    const Json counters = station.finish();
    EXPECT_EQ(counters["overruns"], 0);
    EXPECT_EQ(counters["lost_samples"].get<int>() % (Witness::rate_hz / 100), 0) << "only whole batches are shed";
    EXPECT_TRUE(contains(station.daemon.log(), "computing fell behind"));
}

using GpuFaults = EveryBackend;
SUITE_ON_GPU(GpuFaults, gpu_backends());

TEST_P(GpuFaults, AGpuThatHasFaultedEndsTheProcessWithAMessage) {
    const TempDirectory directory;
    setenv("SPECTRAD_CUDA_FAULT", directory.path("fault").c_str(), 1);
    setenv("LD_PRELOAD", (tests_directory() + "/libcuda_fault.so").c_str(), 1);
    Station station{GetParam()};
    unsetenv("LD_PRELOAD");
    station.recover();
    directory.write("fault", "");
    station.await_state("stopped");
    EXPECT_EQ(station.daemon.wait(), 1);
    EXPECT_TRUE(
        contains(station.daemon.log(), "only a new process can use it again: cannot compute a batch: an illegal"));
}

TEST_P(Faults, TimesStayTrueWithAClockThatIs200PpmOff) {
    Station station{GetParam()};
    station.card.state().drift_ppm = 200;
    station.recover(8000);  // At the nominal rate, times would now be 1.6 ms off.
    station.card.set_fault(Fault::unplug);
    sleep_ms(500);
    station.recover();
    station.finish();
    const double measured_hz = station.witness.last(status_topic)["input"]["measured_rate_hz"];
    EXPECT_NEAR(1e6 * (measured_hz / Witness::rate_hz - 1), 200, 20);  // 20 ppm is 0.16 ms in the time that it had.
}

TEST_P(Faults, AStormLeavesEverySampleTrueOrDeclaredLost) {
    const std::int64_t started_ns = mono_now_ns();
    Station station{GetParam()};
    station.recover();
    Dice dice{4};
    for (int fault = 0; fault < 260 && !HasFailure(); ++fault) station.strike(dice);
    const Json counters = station.finish();
    EXPECT_GE(station.witness.gaps(), 130);

    // Each reload is answered in the log. The rest is a burst on each subject, and then a trickle.
    const int answers = 2 * counters["reloads"].get<int>() + 2 * counters["rejected_reloads"].get<int>();
    const std::int64_t minutes = (mono_now_ns() - started_ns) / (60 * ns_per_s);
    EXPECT_LE(count_lines(station.daemon.log()) - answers, 25 + 2 * minutes) << station.daemon.log();
}

}  // namespace
}  // namespace spectrad::test
