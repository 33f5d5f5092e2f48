#pragma once

// What goes into a store.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "daemon/reading/table.hpp"
#include "dsp/schema/local_time.hpp"

namespace spectrad::storage {

struct Stream {
    std::string name;
    std::string description;  ///< In JSON.
};

/// A run of the daemon, or a recording.
struct Source {
    std::string token;
    std::string node;
    std::optional<std::string> path{};  ///< These two are a recording's.
    std::optional<std::string> stamp{};
    std::optional<TimeSpan> heard{};

    enum class State { open, whole, failed };
    State state = State::open;
};

/// One frame, or up to a second of audio.
struct FrameRow {
    std::shared_ptr<const Stream> stream;
    TimeSpan time;
    int count;
    float coverage;
    bool is_clipped;
    std::optional<std::string> extras;
    std::string data;
};

struct ClipFacts {
    std::int64_t start_ns = 0;
    std::int64_t length_ns = 0;
    std::int64_t gap_ns = 0;
    int channel = 0;
    std::int64_t bytes = 0;
};

/// It replaces any open row of the same event.
struct EventRow {
    std::shared_ptr<const Stream> stream;
    std::int64_t number;
    bool is_open;
    TimedEvent event;
    std::int64_t suppressed;
    bool awaits_clip = false;  ///< It is open, but has ended.
    ClipFacts clip{};
    /// Gives its clip's file its name in a folder, and says whether it could.
    std::function<bool(const std::string& folder)> place_clip{};
};

struct GapRow {
    std::optional<std::string> stream;  ///< Empty for all.
    TimeSpan time;
    std::string cause;
};

/// A stream is being stored, though it may never have a row.
struct StreamRow {
    std::shared_ptr<const Stream> stream;
};

using Row = std::variant<FrameRow, EventRow, GapRow, StreamRow>;

inline bool ends_event(const Row& row) {
    const auto* event = std::get_if<EventRow>(&row);
    return event != nullptr && !event->is_open;
}

/// The next rows of one source.
struct Changes {
    Source source;
    std::vector<Row> rows{};
};

}  // namespace spectrad::storage
