#include "daemon/service/meter.hpp"

#include <algorithm>

#include "daemon/common/clock.hpp"

namespace spectrad {
namespace {

constexpr std::int64_t max_latencies = 4096;

}  // namespace

void Meter::record(const Delivery& delivery) {
    const Batch& batch = delivery.batch;
    if (batch.samples == 0) return;
    current_.latencies_ms.resize(std::min(current_.batches + 1, max_latencies));
    current_.latencies_ms[current_.batches++ % max_latencies] = 1000 * to_seconds(mono_now_ns() - batch.read_ns);
    current_.audio_ns += std::llround(batch.samples * batch.timing.ns_per_sample);
    // Time spent queued behind the other lane has been counted once already.
    current_.busy_ns += delivery.computed_ns - std::max(delivery.submitted_ns, last_computed_ns_);
    current_.busy_ns += delivery.result.background_ns;
    last_computed_ns_ = delivery.computed_ns;
    measured_rate_hz_ = ns_per_s / batch.timing.ns_per_sample;

    const std::vector<ChannelStats>& channels = delivery.result.channels;
    current_.peaks.resize(channels.size());
    for (std::size_t channel = 0; channel < channels.size(); ++channel) {
        current_.peaks[channel] = std::max(current_.peaks[channel], channels[channel].peak);
    }
}

}  // namespace spectrad
