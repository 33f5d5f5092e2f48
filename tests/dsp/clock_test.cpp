// Intervals on the wall clock, in simulated time.

#include <cstdlib>
#include <ctime>

#include "dsp/nodes/bands/bands.hpp"
#include "dsp/nodes/level/level.hpp"
#include "dsp/nodes/meter/meter.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/dice.hpp"

namespace spectrad::test {
namespace {

SUITE_ON_EVERY_BACKEND(Clock);

constexpr std::int64_t second_ns = 1'000'000'000;
constexpr std::int64_t hour_ns = 3600 * second_ns;
constexpr std::int64_t spring_change_ns = 1'743'296'400 * second_ns;  // 30 March 2025, 01:00 UTC.
constexpr std::int64_t autumn_change_ns = 1'761'440'400 * second_ns;  // 26 October, likewise.
constexpr const char* berlin = "CET-1CEST,M3.5.0,M10.5.0/3";

class TimeZone {
public:
    explicit TimeZone(const char* rule) {
        setenv("TZ", rule, 1);
        tzset();
    }
    TimeZone(const TimeZone&) = delete;
    TimeZone& operator=(const TimeZone&) = delete;
    ~TimeZone() {
        unsetenv("TZ");
        tzset();
    }
};

/// Of the intervals of so many hours, from one that starts at an instant.
std::vector<double> hours_from(std::int64_t unix_ns, int hours, int count) {
    std::vector<double> lengths;
    for (; count > 0; --count) {
        const TimeSpan span = local_interval_at(unix_ns, hours * hour_ns);
        EXPECT_EQ(span.start_ns, unix_ns);
        EXPECT_EQ(local_interval_at(span.end_ns - 1, hours * hour_ns).start_ns, unix_ns);
        lengths.push_back(static_cast<double>(span.end_ns - std::exchange(unix_ns, span.end_ns)) / hour_ns);
    }
    return lengths;
}

TEST(LocalIntervals, FollowTheClockThroughDaysOf23And25Hours) {
    using Hours = std::vector<double>;
    const TimeZone zone{berlin};
    EXPECT_EQ(hours_from(spring_change_ns - 26 * hour_ns, 24, 3), (Hours{24, 23, 24}));
    EXPECT_EQ(hours_from(autumn_change_ns - 27 * hour_ns, 24, 3), (Hours{24, 25, 24}));
    EXPECT_EQ(hours_from(spring_change_ns - 2 * hour_ns, 8, 4), (Hours{7, 8, 8, 8}));
    EXPECT_EQ(hours_from(spring_change_ns - 2 * hour_ns, 2, 2), (Hours{3, 2}));
    EXPECT_EQ(hours_from(autumn_change_ns - 3 * hour_ns, 2, 3), (Hours{2, 1, 2}));
    EXPECT_EQ(hours_from(autumn_change_ns - 3 * hour_ns, 1, 25), Hours(25, 1));
}

TEST(LocalIntervals, BeginWithADayWhoseMidnightIsSkippedOrIsNotOnTheHour) {
    {
        const TimeZone santiago{"<-04>4<-03>,M9.1.6/24,M4.1.6/24"};
        constexpr std::int64_t eve_ns = 1'757'131'200 * second_ns;  // 6 September 2025.
        EXPECT_EQ(hours_from(eve_ns, 24, 3), (std::vector<double>{24, 23, 24}));
    }
    const TimeZone kathmandu{"<+0545>-5:45"};
    EXPECT_EQ(local_interval_at(0, hour_ns).start_ns, -hour_ns * 3 / 4);
}

struct ClockedFrame {
    FrameBlock block;
    float value;
    float coverage;
    bool is_clipped;
    TimeSpan time;
};

/// A card of 2 kHz that is 200 ppm fast, before a meter, a level and bands. It plays a tone of -20 dBFS.
class ClockedRun {
public:
    static constexpr int rate_hz = 2000;
    static constexpr double ns_per_sample = 1e9 / (rate_hz * 1.0002);
    static constexpr int batch_samples = 1500;

    ClockedRun(Backend& backend, double interval_ms, std::int64_t start_ns)
        : clock{0, start_ns, ns_per_sample},
          graph_(backend,
                 plan_with({rate_hz, 1, {}},
                           {{"meter", MeterSpec::of({"lzeq"}, {interval_ms, Align::clock})},
                            {"level", LevelSpec{Weighting::z, 100, 500, {interval_ms, Align::clock}}},
                            {"bands", BandsSpec{1, Weighting::z, 250, 250, {interval_ms, Align::clock}}}}),
                 batch_samples),
          slot_(backend.share(sizeof(float) * batch_samples)) {
        graph_.warm_up();
    }

    /// One of the samples may clip.
    void hear(int samples, std::optional<int> clipped = {}, bool is_last = false) {
        auto* values = static_cast<float*>(slot_->host());
        for (int index = 0; index < samples; ++index) {
            values[index] =
                index == clipped
                    ? 1
                    : static_cast<float>(0.1 * std::sin(M_PI / 4 * static_cast<double>((next_sample + index) % 8)));
        }
        graph_.submit(0, *slot_, std::exchange(next_sample, next_sample + samples), samples, is_last, clock);
        heard += samples;
        keep(graph_.collect(0));
    }

    void close(std::optional<std::int64_t> until) { keep(graph_.close(until, clock)); }

    WallClock clock;
    std::int64_t next_sample = 0;
    std::int64_t heard = 0;
    std::array<std::vector<ClockedFrame>, 3> streams;

private:
    void keep(const BatchResult& result) {
        for (std::size_t stream = 0; stream < streams.size(); ++stream) {
            for (const FrameBlock& block : result.streams[stream]) {
                EXPECT_EQ(block.count, 1);
                const auto whole = [&](int column) { return std::get<std::int64_t>(block.cells[column]); };
                streams.at(stream).push_back(
                    {block, block.data[0], std::get<float>(block.cells[0]), whole(1) == 1, {whole(2), whole(3)}});
            }
        }
    }

    Graph graph_;
    std::unique_ptr<SharedBuffer> slot_;
};

TEST_P(Clock, CoverageAddsUpThroughDriftOverrunsStepsAndSummerTime) {
    const TimeZone zone{berlin};
    constexpr std::int64_t length_ns = 10 * second_ns;
    ClockedRun run{backend(), 10000, spring_change_ns - 303 * second_ns};
    Dice dice{1};
    int mishaps = 0;
    for (int batch = 0; batch < 1600; ++batch) {
        run.clock.unix_ns += dice.roll(-50000, 50000);
        const int fate = dice.roll(0, 200);
        if (fate == 0) run.clock.unix_ns += dice.roll(-40, 40) * second_ns * 7 / 10;
        if (fate == 1) run.next_sample += dice.roll(1, 60000);
        if (fate == 2) run.next_sample += 10;
        mishaps += fate < 3 ? 1 : 0;
        run.hear(dice.roll(1, ClockedRun::batch_samples));
    }
    run.hear(0, {}, /*is_last=*/true);
    ASSERT_GT(mishaps, 15);
    for (const std::vector<ClockedFrame>& frames : run.streams) {
        ASSERT_EQ(frames.size(), run.streams[0].size());
        std::int64_t samples = 0;
        double by_clock = 0;
        int whole = 0;
        for (const ClockedFrame& frame : frames) {
            EXPECT_EQ(frame.time.start_ns % length_ns, 0);
            EXPECT_EQ(frame.time.end_ns - frame.time.start_ns, length_ns);
            samples += std::llround(frame.coverage * static_cast<double>(frame.block.own_hop));
            by_clock += frame.coverage * static_cast<double>(length_ns) / ClockedRun::ns_per_sample;
            whole += frame.coverage == 1 ? 1 : 0;
            if (frame.coverage > 0.05) {
                EXPECT_NEAR(frame.value, -20, 0.05);  // What a gap's edges take out of a band.
            }
        }
        EXPECT_EQ(samples, run.heard);
        // Each end is rounded.
        EXPECT_NEAR(by_clock, static_cast<double>(run.heard), static_cast<double>(frames.size()));
        EXPECT_GT(whole, 30);
    }
}

TEST_P(Clock, EachIntervalStartsAtTheFirstSampleOnItsTimeAndSaysIfItClipped) {
    ClockedRun run{backend(), 1000, 5 * second_ns / 2};
    const std::int64_t boundary = run.clock.sample_from(40 * second_ns);
    const std::int64_t later = run.clock.sample_from(50 * second_ns);
    while (run.next_sample < 60 * std::int64_t{ClockedRun::rate_hz}) {
        const std::int64_t clipped = run.next_sample < boundary ? boundary - 1 : later;
        run.hear(700, static_cast<int>(clipped - run.next_sample));
    }
    run.close(std::nullopt);
    for (const std::vector<ClockedFrame>& frames : run.streams) {
        ASSERT_EQ(frames.size(), 61U);
        const std::int64_t look_ahead = run.clock.sample_from(2 * second_ns) - frames[0].block.first_sample;
        for (std::size_t index = 0; index < frames.size(); ++index) {
            const ClockedFrame& frame = frames[index];
            const auto second = static_cast<std::int64_t>(index) + 2;
            EXPECT_EQ(frame.time.start_ns, second * second_ns);
            EXPECT_EQ(frame.block.first_sample + look_ahead, run.clock.sample_from(frame.time.start_ns));
            EXPECT_EQ(frame.coverage == 1, index > 0 && index < 60);
            EXPECT_EQ(frame.is_clipped, second == 39 || second == 50) << second;
        }
    }
}

TEST_P(Clock, AnIntervalEndsWhileTheDeviceIsAwayAndOutlastsAShortAbsence) {
    ClockedRun run{backend(), 10000, 0};
    run.hear(1000);
    run.close(9000);
    run.next_sample = 11000;
    run.hear(1000);
    run.close(19000);
    EXPECT_TRUE(run.streams[0].empty() && run.streams[1].empty());
    run.close(21000);
    run.close(std::nullopt);
    for (const std::vector<ClockedFrame>& frames : run.streams) {
        ASSERT_EQ(frames.size(), 1U);
        EXPECT_NEAR(frames[0].coverage, 0.1, 1e-4);  // The card's 200 ppm, and a sample at each end.
        EXPECT_NEAR(frames[0].value, -20, 0.05);
    }
}

TEST_P(Clock, AClockThatKeepsBeingSetLosesNoSample) {
    ClockedRun run{backend(), 100, 0};
    for (int batch = 0; batch < 200; ++batch) {
        run.clock.unix_ns += batch % 3 == 0 ? 50 * 365 * (24 * hour_ns) / 200 : -second_ns;
        run.hear(batch % 50 == 49 ? ClockedRun::batch_samples : 7, {}, batch == 199);
    }
    for (const std::vector<ClockedFrame>& frames : run.streams) {
        std::int64_t samples = 0;
        for (const ClockedFrame& frame : frames)
            samples += std::llround(frame.coverage * static_cast<double>(frame.block.own_hop));
        EXPECT_EQ(samples, run.heard);
    }
}

}  // namespace
}  // namespace spectrad::test
