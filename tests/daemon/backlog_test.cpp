// A simulated sound server that hides what it loses and rushes what it kept, read by the real capture loop.

#include <gtest/gtest.h>

#include <numeric>

#include "daemon/pipeline/ledger.hpp"
#include "daemon/service/rate_watch.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/dice.hpp"

namespace spectrad::test {
namespace {

constexpr int rate_hz = 8000;
constexpr std::int64_t epoch_ns = 1000 * ns_per_s;

struct Habits {
    double ppm = 0;
    double jitter_ms = 0;         ///< A period arrives up to so late.
    double rush = 100;            ///< How many times faster than real time a backlog comes.
    double first_backlog_s = 0;   ///< Waiting at the first read.
    double queue_s = 0;           ///< What it keeps through a pause.
    bool comes_in_lumps = false;  ///< A backlog does, of up to half a second.
    int period = rate_hz / 200;
    int block = 1;       ///< It takes audio in blocks of its own, and cuts periods out of them.
    double halt_ms = 0;  ///< Now and then, between two of them.
    int pause_every_s = 0;
    int slip_every_ms = 0;
    double slip_ms = 0;
};

/// Runs on a clock of its own, so minutes take milliseconds. Each sample's value is its true index.
class Server final : public Source {
public:
    Server(const Habits& habits, double seconds, unsigned seed)
        : habits_(habits), dice_(seed), end_s_(seconds), now_s_(habits.first_backlog_s) {}

    InputFormat format() const override { return {rate_hz, 1, SampleFormat::float_le}; }
    bool is_live() const override { return false; }

    /// When a sample was captured.
    double true_s(std::int64_t index) const { return static_cast<double>(index) / true_rate_hz(); }
    double true_rate_hz() const { return rate_hz * (1 + 1e-6 * habits_.ppm); }
    double paused_s() const { return paused_s_; }
    int pauses() const { return pauses_; }

    Read read(void* into, int max_samples) noexcept override {
        if (now_s_ >= end_s_) return {ReadStatus::end_of_input};
        if (waiting_ == 0) receive();
        const int samples = std::min(max_samples, waiting_);
        const std::int64_t now_ns = epoch_ns + std::llround(now_s_ * ns_per_s);
        const Read read{ReadStatus::ok, samples, now_ns - std::llround(true_s(waiting_) * ns_per_s), now_ns,
                        at_rate(habits_.period, rate_hz, ns_per_s) - 5 * ns_per_ms};
        for (int index = 0; index < samples; ++index) static_cast<float*>(into)[index] = static_cast<float>(next_++);
        waiting_ -= samples;
        return read;
    }

private:
    void receive() {
        const int period = habits_.period;
        const bool has_caught_up = now_s_ - true_s(next_) < 0.05;
        if (habits_.pause_every_s > 0 && has_caught_up && now_s_ > resumed_s_ + habits_.pause_every_s &&
            now_s_ + 30 < end_s_) {
            pause(dice_.flip() ? dice_.roll(1000, 10000) : dice_.roll(20, 1000));
        }
        if (habits_.slip_every_ms > 0 && dice_.roll(1, habits_.slip_every_ms / 5) == 1) {
            next_ += std::llround(habits_.slip_ms * rate_hz / 1000);
        }
        const double jitter_s = habits_.jitter_ms / 1000 * std::pow(dice_.roll(0, 1000) / 1000.0, 4);
        const bool is_behind = now_s_ - true_s(next_) > 0.6;
        waiting_ = is_behind && habits_.comes_in_lumps ? period * dice_.roll(1, 100) : period;
        if (is_behind && dice_.roll(0, 9) == 0) now_s_ += habits_.halt_ms / 1000;
        const std::int64_t block_end = divide_up<std::int64_t>(next_ + waiting_, habits_.block) * habits_.block;
        now_s_ = std::max(now_s_ + true_s(waiting_) / habits_.rush, true_s(block_end) + jitter_s);
    }

    void pause(int ms) {
        now_s_ += ms / 1000.0;
        resumed_s_ = now_s_;
        paused_s_ += ms / 1000.0;
        ++pauses_;
        next_ = std::max<std::int64_t>(next_, std::llround((now_s_ - habits_.queue_s) * true_rate_hz()));
    }

    Habits habits_;
    Dice dice_;
    double end_s_;
    double now_s_;
    double resumed_s_ = 0;
    double paused_s_ = 0;
    int pauses_ = 0;
    std::int64_t next_ = 0;
    int waiting_ = 0;
};

/// The worst that was delivered.
struct Outcome {
    double time_error_s = 0;
    double count_error_s = 0;
    double rate_error = 0;
    double heard_s = 0;
    double lost_s = 0;
    std::optional<std::string> rate_warning;
};

/// The capture loop has this thread, and a slot for every batch.
Outcome capture(Server& server, int batch_samples) {
    const std::unique_ptr<Backend> backend = make_cpu_backend();
    const PipelinePlan plan{{server.format(), {}}, batch_samples, max_slots};
    SlotRing slots;
    slots.resize(plan.slots, make_slots(*backend, plan.slots, plan.slot_bytes()));
    CaptureLoop loop{plan, slots, Timeline{rate_hz, [] { return std::int64_t{0}; }}};
    loop.run(server, std::atomic<bool>{false});

    Outcome outcome;
    RateWatch watch{rate_hz};
    std::optional<double> began_s;
    std::int64_t next_sample = 0;
    for (const Slot* slot = &slots.take(); !slot->batch.ending; slot = &slots.take()) {
        const Batch& batch = slot->batch;
        const double true_s = server.true_s(std::llround(*static_cast<const float*>(slot->buffer->host())));
        if (!began_s) began_s = true_s;
        const auto note = [](double& worst, double error) { worst = std::max(worst, std::abs(error)); };
        note(outcome.time_error_s, to_seconds(batch.timing.mono_ns_of(batch.first_sample) - epoch_ns) - true_s);
        note(outcome.count_error_s, server.true_s(batch.first_sample) - (true_s - *began_s));
        note(outcome.rate_error, ns_per_s / batch.timing.ns_per_sample / server.true_rate_hz() - 1);
        EXPECT_GE(batch.first_sample, next_sample);
        outcome.heard_s += server.true_s(batch.samples);
        outcome.lost_s += server.true_s(batch.first_sample - next_sample);
        next_sample = batch.first_sample + batch.samples;
        watch.record(batch);
    }
    outcome.rate_warning = watch.warning();
    return outcome;
}

using Backlogs = CpuOnly;

TEST_F(Backlogs, TimesCountsAndRateStayTrueThroughBacklogsJitterAndSlips) {
    std::vector<unsigned> seeds(60);
    std::iota(seeds.begin(), seeds.end(), 0);
    seeds.push_back(421);  // A pause that begins just as a backlog ends.
    for (const unsigned seed : seeds) {
        SCOPED_TRACE(seed);
        Dice dice{seed};
        Habits habits;
        habits.ppm = dice.roll(-200, 200);
        habits.jitter_ms = dice.roll(0, 30);
        habits.rush = 1.5 * std::pow(2, dice.roll(0, 10));
        habits.first_backlog_s = dice.flip() ? 0 : dice.roll(1, 5);
        habits.queue_s = std::array<double, 3>{0, 2, 20}.at(dice.roll(0, 2));
        habits.comes_in_lumps = habits.rush > 10 && dice.flip();
        habits.pause_every_s = dice.roll(1, 10);
        habits.slip_every_ms = dice.flip() ? 0 : 10000;
        habits.slip_ms = dice.roll(1, 8);
        Server server{habits, 90, seed};
        const Outcome outcome = capture(server, dice.roll(400, 4000));

        // A sample is never older than it seems by more than jitter, a slip, the 10 ms that are let pass, and what
        // an error in the rate makes of the longest backlog, with all that is added to it while it comes.
        const double longest_s = 2 * 10 * habits.rush / (habits.rush - 1);
        EXPECT_LT(outcome.time_error_s, 0.05 + outcome.rate_error * longest_s);
        // Slips are not declared, and add up to 0.15 s; the rest is each gap's share of the above.
        EXPECT_LT(outcome.count_error_s, 0.3);
        EXPECT_LT(outcome.rate_error, 0.005);
        // Nothing is given up but pauses, the time that their backlogs take to come, and 0.2 s of doubt for each.
        const double away_s = (server.paused_s() + habits.first_backlog_s) * habits.rush / (habits.rush - 1);
        EXPECT_GT(outcome.heard_s, 90 - away_s - 0.2 * (server.pauses() + 2));
    }
}

TEST_F(Backlogs, OneThatHaltsMayBeMistakenAtFirstButIsNotCountedTwice) {
    for (unsigned seed = 40; seed < 60; ++seed) {
        Habits habits;
        habits.queue_s = 20;
        habits.comes_in_lumps = true;
        habits.halt_ms = 150;
        habits.pause_every_s = 3;
        Server server{habits, 90, seed};
        const Outcome outcome = capture(server, 800);
        EXPECT_LT(std::abs(outcome.heard_s + outcome.lost_s - 90), 1) << seed;
        EXPECT_LT(outcome.rate_error, 0.005) << seed;
    }
}

TEST_F(Backlogs, JitterAloneLosesNothingAndWarnsOfNothing) {
    for (unsigned seed = 0; seed < 20; ++seed) {
        Habits habits;
        habits.ppm = 100;
        habits.jitter_ms = 1.5 * seed;  // With more, most periods are 10 ms late, which is what a loss looks like.
        Server server{habits, 60, seed};
        const Outcome outcome = capture(server, 800);
        EXPECT_EQ(outcome.lost_s, 0) << seed;
        EXPECT_EQ(outcome.rate_warning, std::nullopt) << seed;
    }
}

TEST_F(Backlogs, PeriodsThatBeatAgainstTheServersBlocksLoseNothingAndMisleadNoRate) {
    for (unsigned seed = 0; seed < 40; ++seed) {
        Dice dice{seed};
        Habits habits;
        habits.ppm = dice.roll(-100, 100);
        habits.period = dice.roll(rate_hz / 200, rate_hz / 5);
        habits.block = dice.roll(std::max(1, habits.period - dice.roll(1, habits.period)), habits.period);
        Server server{habits, 60, seed};
        const Outcome outcome = capture(server, 800);
        EXPECT_EQ(outcome.lost_s, 0) << seed;
        EXPECT_GT(outcome.heard_s, 59) << seed;
        EXPECT_LT(outcome.rate_error, 0.005) << seed;
    }
}

TEST_F(Backlogs, AudioThatNeverProvesFreshIsStillCounted) {
    Habits habits;
    habits.slip_every_ms = 5;
    habits.slip_ms = 300;
    Server server{habits, 60, 1};
    const Outcome outcome = capture(server, 800);
    EXPECT_GT(outcome.heard_s + outcome.lost_s, 55);  // A few trials go uncounted at each end.
}

TEST_F(Backlogs, ASourceThatReallyRunsFastIsHeardInTheEnd) {
    Habits habits;
    habits.ppm = 1e6;
    Server server{habits, 60, 1};
    const Outcome outcome = capture(server, 800);
    EXPECT_GT(outcome.heard_s, 49);  // It looks like a backlog until it has gained 10 s.
    EXPECT_EQ(outcome.lost_s, 0);
}

TEST_F(Backlogs, ARateThatIsOffIsToldWhateverItsCause) {
    const auto warning = [](double ppm, int slip_every_ms, double slip_ms) {
        Habits habits;
        habits.ppm = ppm;
        habits.jitter_ms = 0.5;
        habits.slip_every_ms = slip_every_ms;
        habits.slip_ms = slip_ms;
        Server server{habits, 40, 1};
        return capture(server, 800).rate_warning.value_or("none");
    };
    EXPECT_EQ(warning(-230, 0, 0), "none");
    EXPECT_EQ(warning(0, 40000, 9), "none");
    EXPECT_NE(warning(350, 0, 0).find("ppm high"), std::string::npos);
    EXPECT_NE(warning(-350, 0, 0).find("ppm low"), std::string::npos);
    EXPECT_NE(warning(0, 1000, 1).find("ppm low"), std::string::npos);  // USB packets.
    EXPECT_NE(warning(0, 2000, 6).find("ppm low"), std::string::npos);
}

}  // namespace
}  // namespace spectrad::test
