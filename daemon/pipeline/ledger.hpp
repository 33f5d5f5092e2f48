#pragma once

#include <cstdint>
#include <vector>

#include "daemon/pipeline/pipeline.hpp"

namespace spectrad {

/// Since the run began. `samples` and `lost_samples` add up to the number of the next sample.
struct Counters {
    std::int64_t samples = 0;
    std::int64_t lost_samples = 0;
    std::int64_t overruns = 0;
    std::int64_t clock_steps = 0;
    std::int64_t reopens = 0;
    std::int64_t absences = 0;  ///< Gaps in which the input was closed.
    std::int64_t clipped = 0;
    std::int64_t invalid = 0;
    std::int64_t saturated = 0;
    std::int64_t suppressed_events = 0;
};

/// Consecutive frames of one stream, with their place in time and what the input had suffered by then.
struct TimedFrames : FrameBlock {
    Timing timing;  ///< Of the input's samples.
    std::int64_t wall_ns = 0;
    std::int64_t lost_total = 0;  ///< In the input's samples.
    std::int64_t clipped_total = 0;
};

/// Accounts for every sample of a run, from the batches as they are delivered.
class Ledger {
public:
    Ledger() = default;
    explicit Ledger(const GraphPlan& plan) { follow(plan); }

    /// Deliveries are of this plan from now on. If its rate is another, the counts of samples are converted.
    void follow(const GraphPlan& plan);

    void record(const Delivery& delivery);
    void record_reopen() { ++counters_.reopens; }
    /// Whatever has not been delivered before this sample is lost.
    void record_loss_until(std::int64_t sample);

    const Counters& counters() const { return counters_; }
    /// The full-scale values on the input channels that feed a stream.
    std::int64_t clipped_for(std::size_t stream) const;

    /// Some of one stream's frames, from the delivery recorded last.
    TimedFrames timed(const FrameBlock& frames, const Batch& batch, std::size_t stream) const;

private:
    Counters counters_;
    std::int64_t lost_before_audio_ = 0;  ///< Before the latest audio,
    std::int64_t lost_before_gap_ = 0;    ///< and before the latest gap that audio has followed.
    int rate_hz_ = 1;
    bool has_input_ended_ = false;
    std::vector<std::int64_t> clipped_by_channel_ = std::vector<std::int64_t>(max_channels);
    std::vector<std::vector<int>> channels_by_stream_;  ///< Each input channel once.
};

}  // namespace spectrad
