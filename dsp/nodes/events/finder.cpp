#include "dsp/nodes/events/finder.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace spectrad {

EventFinder::EventFinder(const EventsSpec& spec, const BuildContext& context)
    : source_(context.plan.source->info),
      selection_(source_, spec.select),
      sign_(spec.rule == EventsSpec::Rule::below ? -1 : 1),
      min_samples_(std::llround(spec.min_ms * source_.rate_hz / 1000)),
      hold_samples_(std::llround(spec.hold_ms * source_.rate_hz / 1000)),
      max_samples_(std::llround(spec.max_s * source_.rate_hz)),
      // A class or a template is found in a whole window, and not at its middle.
      reach_(selection_.labels().empty() ? 0 : std::max<std::int64_t>(0, (source_.span - source_.hop) / 2)),
      indices_(context.host_array<int>(selection_.values())),
      limits_(context.host_array<float>(selection_.values())),
      schedule_(spec.active),
      watches_(context.host_array<Watch>(selection_.watches())),
      event_cost_(60.0 * source_.rate_hz / spec.max_per_minute) {
    if (spec.rule == EventsSpec::Rule::above_background) {
        background_.emplace(context, selection_.values(), DecibelScale::of(selection_.unit()).value(),
                            spec.background_s, spec.threshold);
        const std::int64_t frames = Background::settling_frames(source_, spec.background_s);
        first_frames_ = context.host_array<float>(frames * source_.frame_floats());
        first_moments_ = context.host_array<Moment>(frames);
    }
    if (context.processor.is_dry_run()) return;
    indices_ = selection_.indices();
    std::fill(limits_.begin(), limits_.end(), sign_ * static_cast<float>(spec.threshold));
    if (schedule_) scheduled_ = schedule_->state_at(0);  // Loads the time zone.
}

EventFinder::Moment EventFinder::moment_of(const HostBlock& in, int frame) const {
    const std::int64_t hop = in.hop(source_.hop);
    const std::int64_t first = in.first_sample + frame * hop + (source_.span - source_.hop) / 2;
    Moment moment{first, first + hop, {in.clock.unix_ns_of(first - reach_), in.clock.unix_ns_of(first + hop + reach_)}};
    if (source_.is_on_clock) {
        const auto cell = [&](const char* name) {
            return std::get<std::int64_t>(in.cells[source_.column(name).value()]);
        };
        moment.time = {cell("start_ns"), cell("end_ns")};
    }
    return moment;
}

bool EventFinder::is_active(std::int64_t unix_ns) {
    if (!schedule_) return true;
    if (unix_ns < scheduled_.span.start_ns || unix_ns >= scheduled_.span.end_ns)
        scheduled_ = schedule_->state_at(unix_ns);
    return scheduled_.is_on;
}

void EventFinder::process(const HostBlock& in, FrameOutput& out) {
    for (int index = 0; index < in.count; ++index) {
        const float* frame = in.data + index * source_.frame_floats();
        const Moment moment = moment_of(in, index);
        if (background_ && !background_->is_known()) {
            settle(frame, moment, out);
            continue;
        }
        judge(frame, moment, out);
        if (background_) background_->add(frame, indices_, limits_);
    }
}

void EventFinder::settle(const float* frame, const Moment& moment, FrameOutput& out) {
    const std::size_t floats = source_.frame_floats();
    std::copy_n(frame, floats, &first_frames_[held_ * floats]);
    first_moments_[held_++] = moment;
    background_->add(frame, indices_, limits_);
    if (!background_->is_known()) return;
    for (std::size_t index = 0; index < held_; ++index)
        judge(&first_frames_[index * floats], first_moments_[index], out);
}

void EventFinder::judge(const float* frame, const Moment& moment, FrameOutput& out) {
    const bool may_cross = is_active(moment.time.start_ns);
    for (int watch = 0; watch < selection_.watches(); ++watch) {
        watches_[watch].event.watch = watch;
        follow(watches_[watch], moment, frame, may_cross ? find_crossing(frame, watch) : Crossing{}, out);
    }
}

EventFinder::Crossing EventFinder::find_crossing(const float* frame, int watch) const {
    const std::size_t count = indices_.size() / watches_.size();
    Crossing crossing;
    for (std::size_t value = watch * count; value < (watch + 1) * count; ++value) {
        const int index = indices_[value];
        if (!(sign_ * frame[index] > limits_[value])) continue;
        if (crossing.peak < 0 || sign_ * frame[index] > sign_ * frame[crossing.peak]) crossing.peak = index;
        const auto [low_hz, high_hz] = selection_.hz_of(index);
        crossing.low_hz = std::fmin(crossing.low_hz, low_hz);
        crossing.high_hz = std::fmax(crossing.high_hz, high_hz);
    }
    return crossing;
}

void EventFinder::follow(Watch& watch, const Moment& moment, const float* frame, const Crossing& crossing,
                         FrameOutput& out) {
    using Phase = Watch::Phase;
    Event& event = watch.event;
    const bool crosses = crossing.peak >= 0;
    // Frames that a gap took count as quiet ones.
    const std::int64_t quiet = (crosses ? moment.first_sample : moment.end_sample) - event.end_sample;
    if (quiet > 0 && (quiet >= hold_samples_ || watch.phase == Phase::rising)) end(watch, out);
    if (!crosses) return;

    const bool has_begun = watch.phase == Phase::open || watch.phase == Phase::suppressed;
    if (has_begun && moment.end_sample - event.first_sample > max_samples_) end(watch, out);
    if (watch.phase == Phase::quiet) {
        watch.phase = Phase::rising;
        event = {false, event.watch, moment.first_sample, 0, moment.time.start_ns, 0, -sign_ * INFINITY};
    }
    event.end_sample = moment.end_sample;
    event.end_ns = moment.time.end_ns;
    if (sign_ * frame[crossing.peak] > sign_ * event.peak) {
        event.peak = frame[crossing.peak];
        event.channel = selection_.channel_of(crossing.peak);
    }
    event.low_hz = std::fmin(event.low_hz, crossing.low_hz);
    event.high_hz = std::fmax(event.high_hz, crossing.high_hz);
    if (watch.phase == Phase::rising && (has_begun || event.end_sample - event.first_sample >= min_samples_)) {
        begin(watch, out);
    }
}

void EventFinder::begin(Watch& watch, FrameOutput& out) {
    const auto now = static_cast<double>(watch.event.end_sample);
    const double repaid_at = std::max(repaid_at_, now) + event_cost_;
    if (repaid_at - now > 60.0 * source_.rate_hz + 0.5) {
        watch.phase = Watch::Phase::suppressed;
        ++suppressed_;
        return out.count_suppressed();
    }
    repaid_at_ = repaid_at;
    watch.phase = Watch::Phase::open;
    watch.event.suppressed = std::exchange(suppressed_, 0);
    give(watch.event, out);
}

void EventFinder::end(Watch& watch, FrameOutput& out) const {
    if (std::exchange(watch.phase, Watch::Phase::quiet) != Watch::Phase::open) return;
    watch.event.has_ended = true;
    give(watch.event, out);
}

void EventFinder::give(Event event, FrameOutput& out) const {
    event.first_sample -= reach_;
    event.end_sample += reach_;
    // A clock that is set meanwhile must not stretch it, or end it before its start.
    const std::int64_t lasts_ns = at_rate(event.end_sample - event.first_sample, source_.rate_hz, 1'000'000'000);
    if (event.end_ns <= event.start_ns ||
        std::abs(event.end_ns - event.start_ns - lasts_ns) > most_correction_ns + lasts_ns / 100) {
        event.end_ns = event.start_ns + lasts_ns;
    }
    FrameBlock frame{{event.first_sample, 1}};
    frame.event = &event;
    *out.add(frame) = event.peak;
}

void EventFinder::close(FrameOutput& out) {
    for (Watch& watch : watches_) end(watch, out);
}

void EventFinder::finish(FrameOutput& out) {
    close(out);
    if (background_) background_->forget();
    repaid_at_ = -HUGE_VAL;
    suppressed_ = 0;
    held_ = 0;
}

}  // namespace spectrad
