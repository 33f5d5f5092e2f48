#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "daemon/reading/table.hpp"
#include "dsp/schema/stream_info.hpp"

namespace spectrad {

struct StampedEvent : Event {
    std::int64_t id = 0;  ///< Counts the events that have gone by one stream's name.
    std::string label{};
    std::string clip{};  ///< The path that it will have, if it has one.
};

inline TimedEvent timed(const StampedEvent& event) {
    return {event.start_ns, event.end_ns, event.channel, event.label,
            event.peak,     event.low_hz, event.high_hz, event.clip};
}

/// Consecutive frames of one stream, stamped once for every sink. Its fields are those of docs/wire-format.md.
struct Record {
    std::shared_ptr<const StreamInfo> stream;  ///< The same object for as long as the stream is unchanged.
    std::int64_t seq = 0;
    std::int64_t first_sample = 0;
    std::int64_t hop = 0;  ///< The stream's, unless that is on the clock.
    std::int64_t time_ns = 0;
    std::int64_t mono_ns = 0;
    std::int64_t lost_samples = 0;
    std::int64_t lost_total = 0;
    std::int64_t clipped_total = 0;
    int count = 0;
    const void* values = nullptr;  ///< Floats, or halves if the stream `is_half`.
    const Cell* cells = nullptr;   ///< [frames, columns]
    std::optional<StampedEvent> event{};

    std::size_t bytes() const { return stream->frame_bytes() * count; }
};

/// Where records go. One that can block belongs behind a QueuedSink.
class Sink {
public:
    virtual ~Sink() = default;

    /// The record's values and cells last only as long as the call.
    virtual void take(const Record& record) = 0;
};

}  // namespace spectrad
