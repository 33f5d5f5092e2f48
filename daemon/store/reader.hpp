#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "daemon/store/database.hpp"
#include "daemon/store/rows.hpp"

namespace spectrad::storage {

/// A stream as it was for a time.
struct Layout {
    Layout(std::string stream_name, Description stream, std::int64_t row = 0)
        : name(std::move(stream_name)), description(std::move(stream)), table(description), id(row) {}

    std::string name;
    Description description;
    Table table;
    std::int64_t id;  ///< Of its description.
};

struct StoredEvent : TimedEvent {
    ClipFacts clip_facts;
    std::string recording;  ///< Its path, unless the daemon heard it.
    TimeSpan heard;         ///< Of the recording or the run.
};

struct StreamSummary {
    std::string name;
    const Layout* latest;
    TimeSpan time;  ///< Only if it has frames, or events.
    std::int64_t frames;
    std::int64_t bytes;
};

constexpr TimeSpan all_time{INT64_MIN, INT64_MAX};

/// Reads a store, which may be written meanwhile. It reads a page of rows at a time, and holds nothing of the database
/// while it hands those on. For one thread.
class Reader {
public:
    /// These are given each row's id too.
    using OnFrame = std::function<void(const Layout&, const TimedFrame&, std::int64_t id)>;
    using OnEvent = std::function<void(const Layout&, const StoredEvent&, std::int64_t id)>;

    /// Throws InputError if that is no store of this release.
    explicit Reader(std::string folder);

    const std::string& folder() const { return folder_; }
    Database& database() { return *database_; }

    /// By name.
    std::vector<StreamSummary> streams();

    /// A span selects the frames or events that start in it. They come in the order of their starts.
    std::vector<const Layout*> layouts(const std::string& stream, TimeSpan span);
    /// Of some of its layouts, or of all if none is given.
    void read_frames(const std::string& stream, TimeSpan span, const OnFrame& take,
                     const std::vector<const Layout*>& layouts = {});
    /// Events that are under way are left out.
    void read_events(const std::string& stream, TimeSpan span, const OnEvent& take);
    /// Says whether there is one of that id.
    bool read_event(std::int64_t id, const OnEvent& take);
    /// Those that reach into the span, of all streams if none is named.
    void read_gaps(const std::string& stream, TimeSpan span, const std::function<void(const GapRow&)>& take);

    /// The frames, and then the finished events, of some streams whose ids are above `after` and up to `last`.
    void read_rows(const std::vector<std::string>& streams, std::int64_t after, std::int64_t last,
                   const OnFrame& take_frame, const OnEvent& take_event);

    const Layout& layout(std::int64_t description);
    /// 0 if it has none of that name.
    std::int64_t stream_id(const std::string& name);

private:
    /// Each of these reads what a query gives, and says where it ended: the last row's start and id.
    std::optional<std::pair<std::int64_t, std::int64_t>> pass_frames(Database::Rows rows, const OnFrame& take);
    std::optional<std::pair<std::int64_t, std::int64_t>> pass_events(Database::Rows rows, const OnEvent& take);

    std::string folder_;
    std::unique_ptr<Database> database_;
    std::map<std::int64_t, Layout> layouts_;
};

}  // namespace spectrad::storage
