#include "daemon/capture/sample_clock.hpp"

#include <algorithm>
#include <cmath>

#include "daemon/common/clock.hpp"

namespace spectrad {
namespace {

constexpr double squared(double value) {
    return value * value;
}

/// USB moves its pointer once a millisecond.
constexpr double jitter_variance = squared(0.3e-3);
constexpr double crystal_variance = squared(500e-6);
/// Per second: temperature, and NTP slewing CLOCK_MONOTONIC.
constexpr double wander_variance = squared(0.3e-6);

/// An error past this is not jitter. The filter would take a step for a change of rate, and ring for minutes.
constexpr double outlier_s = 2e-3;
/// Outliers that agree for this long, in audio and in number, are a step.
constexpr double step_duration_s = 0.1;
constexpr int step_count = 8;
/// A step this late is lost audio, and so is a single jump as large as the second figure. A smaller one may be only a
/// driver whose position moves once a period.
constexpr double lost_after_step_s = 10e-3;
constexpr double lost_at_once_s = 200e-3;

}  // namespace

SampleClock::SampleClock(int rate_hz)
    : nominal_ns_per_sample_(static_cast<double>(ns_per_s) / rate_hz),
      timing_{0, 0, nominal_ns_per_sample_},
      covariance_{jitter_variance, 0, crystal_variance} {}

void SampleClock::anchor(std::int64_t sample, std::int64_t mono_ns) {
    const double elapsed_s = to_seconds(timing_.mono_ns_of(sample) - timing_.mono_ns);
    covariance_ = {jitter_variance, 0, std::min(crystal_variance, covariance_.rate + elapsed_s * wander_variance)};
    timing_ = {sample, mono_ns, timing_.ns_per_sample};
    outliers_ = latecomers_ = {};
    recent_errors_s_ = {};
}

Continuity SampleClock::observe(std::int64_t sample, std::int64_t mono_ns) {
    const double error_s = to_seconds(mono_ns - timing_.mono_ns_of(sample));
    // At a very low rate, placing a sample on the grid is an error of its own.
    const double sample_s = timing_.ns_per_sample / ns_per_s;
    // A loss comes at once, where a wrong rate creeps. The last read before a pause is late itself, so two are kept.
    const double jump_s = error_s - std::max(0.0, std::min(recent_errors_s_[0], recent_errors_s_[1])) - sample_s;
    if (jump_s >= lost_after_step_s) {
        const bool is_lost = extend(latecomers_, sample, error_s) || jump_s >= lost_at_once_s;
        return is_lost ? Continuity::broken : Continuity::doubtful;
    }
    latecomers_ = {};
    recent_errors_s_ = {error_s, recent_errors_s_[0]};
    if (std::abs(error_s) <= outlier_s + sample_s) {
        outliers_ = {};
        steps_in_a_row_ = 0;
        filter(sample, error_s);
        return Continuity::whole;
    }
    if (!extend(outliers_, sample, error_s)) return Continuity::whole;
    step(sample);
    return Continuity::stepped;
}

void SampleClock::step(std::int64_t sample) {
    const double step_s = outliers_.least_error_s;
    const auto samples_since_step = static_cast<double>(sample - timing_.sample);
    const std::array<double, 2> errors_s{recent_errors_s_[0] - step_s, recent_errors_s_[1] - step_s};
    covariance_.rate = crystal_variance;
    anchor(sample, timing_.mono_ns_of(sample) + std::llround(step_s * ns_per_s));
    recent_errors_s_ = errors_s;
    // One step after another is a rate that is too far off for the filter to get hold of.
    if (++steps_in_a_row_ % 3 == 0) {
        timing_.ns_per_sample = std::clamp(timing_.ns_per_sample + step_s * ns_per_s / samples_since_step,
                                           timing_.ns_per_sample / 2, timing_.ns_per_sample * 2);
    }
}

void SampleClock::filter(std::int64_t sample, double error_s) {
    const double predicted_ns = remainder_ns_ + static_cast<double>(sample - timing_.sample) * timing_.ns_per_sample;
    const double elapsed_s = predicted_ns / ns_per_s;
    const Covariance prior{covariance_.time + elapsed_s * (2 * covariance_.cross + elapsed_s * covariance_.rate),
                           covariance_.cross + elapsed_s * covariance_.rate,
                           covariance_.rate + elapsed_s * wander_variance};
    const double time_gain = prior.time / (prior.time + jitter_variance);
    const double rate_gain = prior.cross / (prior.time + jitter_variance);
    covariance_ = {prior.time * (1 - time_gain), prior.cross * (1 - time_gain), prior.rate - rate_gain * prior.cross};

    const double advance_ns = predicted_ns + time_gain * error_s * ns_per_s;
    remainder_ns_ = advance_ns - std::round(advance_ns);
    timing_ = {sample, timing_.mono_ns + std::llround(advance_ns),
               timing_.ns_per_sample + rate_gain * error_s * nominal_ns_per_sample_};
}

bool SampleClock::extend(Streak& streak, std::int64_t sample, double error_s) const {
    if (error_s * streak.least_error_s <= 0) streak = {0, sample, error_s};
    if (std::abs(error_s) < std::abs(streak.least_error_s)) streak.least_error_s = error_s;
    const double duration_s = static_cast<double>(sample - streak.first_sample) * timing_.ns_per_sample / ns_per_s;
    return ++streak.count >= step_count && duration_s >= step_duration_s;
}

}  // namespace spectrad
