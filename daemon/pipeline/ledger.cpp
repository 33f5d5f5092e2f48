#include "daemon/pipeline/ledger.hpp"

#include <set>
#include <utility>

namespace spectrad {

void Ledger::follow(const GraphPlan& plan) {
    for (std::int64_t* samples :
         {&counters_.samples, &counters_.lost_samples, &lost_before_audio_, &lost_before_gap_}) {
        *samples = at_rate(*samples, rate_hz_, plan.input.rate_hz);
    }
    rate_hz_ = plan.input.rate_hz;
    channels_by_stream_.clear();
    for (const ResolvedStream& stream : plan.streams) {
        const std::set<int> distinct(stream.info.input_channels.begin(), stream.info.input_channels.end());
        channels_by_stream_.emplace_back(distinct.begin(), distinct.end());
    }
}

void Ledger::record_loss_until(std::int64_t sample) {
    if (sample == counters_.samples + counters_.lost_samples) return;
    counters_.lost_samples = sample - counters_.samples;
    if (std::exchange(has_input_ended_, false)) ++counters_.absences;
}

void Ledger::record(const Delivery& delivery) {
    record_loss_until(delivery.batch.first_sample);
    if (delivery.batch.is_computed() && lost_before_audio_ != counters_.lost_samples) {
        lost_before_gap_ = std::exchange(lost_before_audio_, counters_.lost_samples);
    }
    counters_.samples += delivery.batch.samples;
    counters_.overruns = delivery.batch.mishaps.overruns;
    counters_.clock_steps = delivery.batch.mishaps.clock_steps;
    counters_.suppressed_events += delivery.result.suppressed_events;
    counters_.saturated += delivery.result.saturated;
    has_input_ended_ = delivery.batch.ending.has_value();
    for (std::size_t channel = 0; channel < delivery.result.channels.size(); ++channel) {
        const ChannelStats& stats = delivery.result.channels[channel];
        clipped_by_channel_[channel] += stats.clipped;
        counters_.clipped += stats.clipped;
        counters_.invalid += stats.invalid;
    }
}

std::int64_t Ledger::clipped_for(std::size_t stream) const {
    std::int64_t clipped = 0;
    for (const int channel : channels_by_stream_[stream]) clipped += clipped_by_channel_[channel];
    return clipped;
}

TimedFrames Ledger::timed(const FrameBlock& frames, const Batch& batch, std::size_t stream) const {
    const std::int64_t lost = frames.predates_gap ? lost_before_gap_ : counters_.lost_samples;
    return {frames, batch.timing, batch.wall_ns, lost, clipped_for(stream)};
}

}  // namespace spectrad
