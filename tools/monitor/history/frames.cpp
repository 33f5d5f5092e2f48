#include <algorithm>

#include "daemon/common/errors.hpp"
#include "tools/monitor/encoding.hpp"
#include "tools/monitor/history/answers.hpp"
#include "tools/monitor/history/period.hpp"

namespace spectrad::monitor {
namespace {

/// The clock's corrections move frames about by less.
constexpr std::int64_t jitter_ns = 20 * ns_per_ms;

class Drawing {
public:
    Drawing(Period& period, std::optional<std::size_t> plane, bool is_highest)
        : period_(period),
          stream_(period.layout().description),
          is_highest_(is_highest),
          thinner_(stream_, plane),
          whole_(stream_),
          drawn_until_ns_(period.span().start_ns) {}

    void add(storage::Summary::Part part) {
        whole_.add(part);
        // A hole that is too short to draw counts against the column after it.
        const bool follows_hole = note_hole_before(part.time.start_ns);
        if (!follows_hole && !ends_ns_.empty()) part.time.start_ns = std::min(part.time.start_ns, drawn_until_ns_);
        Column column = column_of(part);
        column.follows_gap = follows_hole;
        if (stream_.look == Description::Look::image)
            column.values = {*std::max_element(column.values.begin(), column.values.end())};
        const double lost_ns = static_cast<double>(part.time.end_ns - part.time.start_ns) - part.heard_ns;
        Json& entry = answer_.add(column);
        entry["heard_s"] = part.heard_ns / ns_per_s;
        entry["partial"] = lost_ns > jitter_ns + part.heard_ns / 1000;
        ends_ns_.push_back(drawn_until_ns_ = std::max(drawn_until_ns_, part.time.end_ns));
    }

    std::string finish() {
        note_hole_before(period_.span().end_ns);
        Json gaps = period_.describe_gaps([this](TimeSpan gap) { mark_if_short(gap); });
        if (!whole_.is_empty()) {
            const storage::Summary::Part all = whole_.result();
            answer_.add(column_of(all))["heard_s"] = all.heard_ns / ns_per_s;
        }
        Json ways = Json::array();
        for (const CombineRule& rule : whole_.rules()) ways.push_back(name_of(rule.way));
        answer_.header.update({{"layout", encode_layout(stream_, thinner_)},
                               {"width", stream_.look == Description::Look::image ? 1 : thinner_.width()},
                               {"step_s", to_seconds(period_.step_ns())},
                               {"ways", std::move(ways)},
                               {"holes", std::move(holes_)},
                               {"gaps", std::move(gaps)}});
        return answer_.text();
    }

private:
    Column column_of(const storage::Summary::Part& part) {
        const bool is_envelope = stream_.look == Description::Look::waveform;
        Column column = is_envelope ? thinner_.thin({part.combined, part.highest})
                                    : thinner_.thin({is_highest_ ? part.highest : part.combined});
        column.time_s = to_seconds(part.time.start_ns);
        column.duration_s = to_seconds(part.time.end_ns - part.time.start_ns);
        column.is_clipped = part.is_clipped;
        return column;
    }

    bool note_hole_before(std::int64_t end_ns) {
        if (end_ns - drawn_until_ns_ < std::max(period_.step_ns(), jitter_ns)) return false;
        holes_.push_back(
            {to_seconds(drawn_until_ns_), to_seconds(end_ns), period_.has_other_frames({drawn_until_ns_, end_ns})});
        return true;
    }

    /// However little was lost, and the page hatches a longer gap.
    void mark_if_short(TimeSpan gap) {
        const auto column = std::lower_bound(ends_ns_.begin(), ends_ns_.end(), gap.start_ns);
        if (gap.end_ns - gap.start_ns >= period_.step_ns() || column == ends_ns_.end()) return;
        answer_.header["columns"][column - ends_ns_.begin()]["partial"] = true;
    }

    Period& period_;
    const Description& stream_;
    bool is_highest_;
    Thinner thinner_;
    storage::Summary whole_;
    std::int64_t drawn_until_ns_;
    std::vector<std::int64_t> ends_ns_;  ///< Of each column.
    Json holes_ = Json::array();         ///< The start and end of each, and whether it has frames of another layout.
    EncodedColumns answer_;
};

}  // namespace

Response draw_frames(storage::Reader& store, const Request& request) {
    Period period{store, request};
    const Description& stream = period.layout().description;
    if (stream.has_events) throw InputError(period.stream() + " held events at that time, and no frames.");
    Drawing drawing{period, request.whole_number("channel"), request.text("values") == "highest"};
    period.read([&](const storage::Summary::Part& part) { drawing.add(part); });
    return {200, drawing.finish(), "application/octet-stream"};
}

}  // namespace spectrad::monitor
