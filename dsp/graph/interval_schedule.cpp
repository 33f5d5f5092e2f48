#include "dsp/graph/interval_schedule.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace spectrad {

StreamInfo describe_intervals(const Intervals& intervals, const AudioInfo& audio, int look_ahead) {
    StreamInfo info;
    info.is_on_clock = intervals.align == Align::clock;
    info.columns = {coverage_column(), {"clipped", std::int64_t{0}}};
    if (info.is_on_clock)
        info.columns.insert(info.columns.end(), {{"start_ns", std::int64_t{0}}, {"end_ns", std::int64_t{0}}});
    info.basis = Basis::interval;
    info.first_sample = -look_ahead;
    info.hop = audio.samples_in(intervals.ms);
    info.span = info.hop + 2 * std::int64_t{look_ahead};
    info.end_padding = look_ahead + info.hop - 1;
    info.extra_frames = 3;  // A gap and the end each close an interval early; and one for rounding.
    return info;
}

IntervalSchedule::IntervalSchedule(const Intervals& intervals, const StreamInfo& info)
    : length_ns_(intervals.ns()),
      is_on_clock_(info.is_on_clock),
      hop_(info.hop),
      look_ahead_(-info.first_sample),
      nominal_ns_per_sample_(1e9 / info.rate_hz) {
    if (is_on_clock_) local_interval_at(0, length_ns_);  // Loads the time zone.
}

void IntervalSchedule::restart() {
    open_ = last_ = std::nullopt;
    resumed_at_.reset();
}

/// A batch then never holds more intervals than its frames have room for.
WallClock IntervalSchedule::within_reason(WallClock clock) const {
    clock.ns_per_sample = std::min(clock.ns_per_sample, 1.5 * nominal_ns_per_sample_);
    return clock;
}

std::int64_t IntervalSchedule::step_ns(std::int64_t sample, const WallClock& clock) const {
    const std::int64_t step = clock.unix_ns_of(sample) - clock_.unix_ns_of(sample);
    return is_on_clock_ && std::abs(step) > most_correction_ns ? step : 0;
}

Interval IntervalSchedule::begin(std::int64_t sample, const WallClock& clock) const {
    if (!is_on_clock_) return {sample / hop_ * hop_, hop_};
    const bool goes_on = last_ && step_ns(sample, clock) == 0;
    std::int64_t now_ns = clock.unix_ns_of(sample);
    // A correction may have put this sample just before the end of the last interval.
    if (goes_on && now_ns > last_->time.end_ns - most_correction_ns) now_ns = std::max(now_ns, last_->time.end_ns);
    const TimeSpan time = local_interval_at(now_ns, length_ns_);
    const bool is_next = goes_on && time.start_ns == last_->time.end_ns;
    const std::int64_t first = is_next ? last_->first_sample + last_->samples : clock.sample_from(time.start_ns);
    return {std::min(first, sample), 0, 0, sample, time};
}

std::int64_t IntervalSchedule::end_of(const Interval& interval, const WallClock& clock) const {
    return is_on_clock_ ? clock.sample_from(interval.time.end_ns) : interval.first_sample + hop_;
}

Interval IntervalSchedule::close(bool is_cut) {
    Interval interval = std::exchange(open_, std::nullopt).value();
    if (is_on_clock_) {
        const auto ns = static_cast<double>(interval.time.end_ns - interval.time.start_ns);
        const std::int64_t by_clock = is_cut || is_stepped_ ? std::llround(ns / clock_.ns_per_sample) : 0;
        interval.samples = std::max(interval.heard_until - interval.first_sample, by_clock);
    }
    is_stepped_ = false;
    last_ = interval;
    return interval;
}

std::optional<Interval> IntervalSchedule::leave(std::optional<std::int64_t> next_sample, const WallClock& clock) {
    if (!open_) return std::nullopt;
    if (!next_sample) return close(/*is_cut=*/true);
    const WallClock now = within_reason(clock);
    const std::int64_t step = step_ns(*next_sample, now);
    const std::int64_t end = end_of(*open_, now);
    // A clock that is set back passes the same times again, and those are another interval's.
    if (*next_sample < end && step >= 0) return std::nullopt;
    return close(/*is_cut=*/step != 0 || *next_sample != open_->heard_until);
}

IntervalSchedule::Part IntervalSchedule::take(std::int64_t first_sample, std::int64_t end_sample,
                                              const WallClock& clock) {
    if (const std::optional<Interval> left = leave(first_sample, clock)) return {first_sample, left};
    const WallClock now = within_reason(clock);
    is_stepped_ = open_ && (is_stepped_ || step_ns(first_sample, now) != 0);
    if (!open_) open_ = begin(first_sample, now);
    clock_ = now;
    const std::int64_t boundary = end_of(*open_, now);
    const std::int64_t end = std::clamp(boundary, first_sample + 1, end_sample);
    open_->heard += end - first_sample;
    open_->heard_until = end;
    return {end, end < boundary ? std::nullopt : std::make_optional(close(/*is_cut=*/false))};
}

float* IntervalSchedule::add_frame(FrameOutput& out, const Interval& interval) const {
    FrameBlock frame{{interval.first_sample - look_ahead_, 1}};
    frame.predates_gap = resumed_at_ && interval.heard_until <= *resumed_at_;
    frame.own_hop = is_on_clock_ ? interval.samples : 0;
    frame.heard_until = interval.heard_until;
    float* values = out.add(frame);
    Cell* cells = out.last_cells();
    cells[0] = static_cast<float>(static_cast<double>(interval.heard) / static_cast<double>(interval.samples));
    if (is_on_clock_) {
        cells[2] = interval.time.start_ns;
        cells[3] = interval.time.end_ns;
    }
    return values;
}

}  // namespace spectrad
