#include "daemon/pipeline/timeline.hpp"

#include <gtest/gtest.h>

#include <random>

namespace spectrad::test {
namespace {

/// A converter whose crystal is off, and wanders by 5 ppm with the warmth of the day.
class Converter {
public:
    explicit Converter(double ppm) : ppm_(ppm) {}

    double now_ns() const { return now_ns_; }

    void run_for(std::int64_t samples) {
        const double ppm = ppm_ + 5 * std::sin(2 * M_PI * now_ns_ / (86400.0 * ns_per_s));
        now_ns_ += static_cast<double>(samples) * ns_per_s / (48000 * (1 + 1e-6 * ppm));
    }

    /// Its timestamp jitters by 0.4 ms either way, as USB's do.
    Read read(int samples) {
        const std::int64_t stamp_ns = std::llround(now_ns_) + static_cast<std::int64_t>(random_() % 800000) - 400000;
        run_for(samples);
        return {ReadStatus::ok, samples, stamp_ns};
    }

private:
    double ppm_;
    double now_ns_ = 1e12;
    std::minstd_rand random_{1};
};

TEST(Timeline, StaysWithinAMillisecondForAWeek) {
    for (const double ppm : {200, -200}) {
        Converter converter{ppm};
        Timeline timeline{48000};
        double worst_ns = 0;
        for (int quarter_s = 1; quarter_s <= 4 * 7 * 86400; ++quarter_s) {
            ASSERT_TRUE(timeline.place(converter.read(12000)));
            const std::int64_t believed_ns = timeline.timing().mono_ns_of(timeline.next_sample());
            worst_ns = std::max(worst_ns, std::abs(static_cast<double>(believed_ns) - converter.now_ns()));
            if (quarter_s % (4 * 3600) != 0) continue;

            // A minute away in each hour, which the nominal rate would get wrong by 12 ms.
            const std::int64_t before = timeline.next_sample();
            const std::int64_t minute = std::int64_t{60} * 48000;
            timeline.interrupt(ReadStatus::device_lost);
            converter.run_for(minute);
            ASSERT_TRUE(timeline.place(converter.read(1)));
            ASSERT_LE(std::abs(timeline.next_sample() - 1 - before - minute), 48);
        }
        EXPECT_LT(worst_ns, ns_per_ms);
        EXPECT_GT(timeline.next_sample(), std::int64_t{1} << 34);
    }
}

TEST(Timeline, AGapIncludesTheTimeThatTheSystemSlept) {
    static std::int64_t asleep_ns = 0;
    asleep_ns = 5 * ns_per_s;  // Before the run.
    Timeline timeline{1000, [] { return asleep_ns; }};
    ASSERT_TRUE(timeline.place({ReadStatus::ok, 100, 0}));
    timeline.interrupt(ReadStatus::overrun);
    asleep_ns += 3600 * ns_per_s;
    ASSERT_TRUE(timeline.place({ReadStatus::ok, 100, ns_per_s}));
    EXPECT_EQ(timeline.next_sample(), 3601100);
    EXPECT_EQ(timeline.timing().mono_ns_of(3601100), 1100 * ns_per_ms);
}

TEST(Timeline, AnotherRateCountsOnFromTheSameMoment) {
    Timeline first{48000};
    ASSERT_TRUE(first.place({ReadStatus::ok, 48000, 7 * ns_per_s}));
    first.interrupt(ReadStatus::overrun);
    Timeline second = first.continued_at(16000);
    ASSERT_TRUE(second.place({ReadStatus::ok, 10, 9 * ns_per_s}));
    EXPECT_EQ(second.next_sample(), 32010);
    EXPECT_EQ(second.mishaps().overruns, 1);
    // Ten years at the highest rate.
    EXPECT_EQ(at_rate(std::int64_t{315360000} * 1536000, 1536000, 44100), std::int64_t{315360000} * 44100);
}

}  // namespace
}  // namespace spectrad::test
