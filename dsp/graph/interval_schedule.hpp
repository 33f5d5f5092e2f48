#pragma once

#include <cstdint>
#include <optional>

#include "dsp/graph/frame_output.hpp"
#include "dsp/schema/local_time.hpp"
#include "dsp/schema/wall_clock.hpp"

namespace spectrad {

enum class Align { start, clock };

inline Names<Align> names(Align /*tag*/) {
    return {{"start", Align::start}, {"clock", Align::clock}};
}

/// A stream's `interval_ms` and `align`.
struct Intervals {
    double ms = 1000;
    Align align = Align::start;

    bool operator==(const Intervals& other) const { return has_same_members(*this, other); }
    std::int64_t ns() const { return std::llround(ms * 1e6); }
};

/// Of a stream that has a frame for each interval that was heard at all, made of so many more samples on either side.
/// It has the timing and the columns.
StreamInfo describe_intervals(const Intervals& intervals, const AudioInfo& audio, int look_ahead);

/// One that is over.
struct Interval {
    std::int64_t first_sample = 0;  ///< These two take in what was not heard.
    std::int64_t samples = 0;
    std::int64_t heard = 0;
    std::int64_t heard_until = 0;
    TimeSpan time{};  ///< If it is on the clock.
};

/// Puts each sample that is heard into exactly one interval, whatever the clock does, and makes the intervals' frames.
class IntervalSchedule {
public:
    struct Part {
        std::int64_t end_sample;
        std::optional<Interval> closed;  ///< It is over once these samples are in.
    };

    IntervalSchedule(const Intervals& intervals, const StreamInfo& info);

    /// Forgets the interval under way.
    void restart();
    /// A gap ends at this sample.
    void resume(std::int64_t first_sample) { resumed_at_ = first_sample; }

    /// Takes those of the samples that are in one interval; call again with the rest. If a gap or a step of the clock
    /// has ended the one under way, it first takes none.
    Part take(std::int64_t first_sample, std::int64_t end_sample, const WallClock& clock);

    /// Closes the interval under way, unless audio that goes on at this sample would be in it.
    std::optional<Interval> leave(std::optional<std::int64_t> next_sample, const WallClock& clock);

    /// Room for an interval's values. It fills in the cells.
    float* add_frame(FrameOutput& out, const Interval& interval) const;

private:
    WallClock within_reason(WallClock clock) const;
    /// How far this clock has been set from the last, or 0 for a mere correction.
    std::int64_t step_ns(std::int64_t sample, const WallClock& clock) const;
    Interval begin(std::int64_t sample, const WallClock& clock) const;
    /// The first sample that is not in it.
    std::int64_t end_of(const Interval& interval, const WallClock& clock) const;
    Interval close(bool is_cut);

    std::int64_t length_ns_;
    bool is_on_clock_;
    std::int64_t hop_;
    std::int64_t look_ahead_;
    double nominal_ns_per_sample_;
    std::optional<Interval> open_;
    bool is_stepped_ = false;  ///< The clock has jumped within it.
    std::optional<Interval> last_;
    WallClock clock_;  ///< Of the latest samples.
    std::optional<std::int64_t> resumed_at_;
};

}  // namespace spectrad
