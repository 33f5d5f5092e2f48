#include <algorithm>
#include <utility>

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

    void add(const storage::Summary::Part& part, bool is_inside) {
        // The whole is of what lies inside, unless nothing does.
        if (is_inside && !std::exchange(has_inside_, true)) whole_.clear();
        if (is_inside == has_inside_) whole_.add(part);
        Column column = column_of(part);
        column.follows_gap = note_hole_before(part.time.start_ns);
        if (stream_.look == Description::Look::image)
            column.values = {*std::max_element(column.values.begin(), column.values.end())};
        // A hole that is too short to draw counts against the column after it.
        const bool is_joined = !column.follows_gap && !times_.empty();
        const std::int64_t start_ns = is_joined ? std::min(part.time.start_ns, drawn_until_ns_) : part.time.start_ns;
        const double lost_ns = static_cast<double>(part.time.end_ns - start_ns) - part.heard_ns;
        Json& entry = answer_.add(column);
        entry["heard_s"] = part.heard_ns / ns_per_s;
        entry["partial"] = lost_ns > jitter_ns + part.heard_ns / 1000;
        drawn_until_ns_ = std::max(drawn_until_ns_, part.time.end_ns);
        times_.push_back({start_ns, drawn_until_ns_});
    }

    std::string finish() {
        note_hole_before(period_.span().end_ns);
        Json gaps = period_.describe_gaps([this](const storage::GapRow& gap) { mark_if_short(gap.time); });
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
                               {"others", std::move(others_)},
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
        holes_.push_back({to_seconds(drawn_until_ns_), to_seconds(end_ns)});
        if (const auto other = period_.other_frames({drawn_until_ns_, end_ns}))
            others_.push_back({to_seconds(other->start_ns), to_seconds(other->end_ns)});
        return true;
    }

    /// However little was lost. The page hatches a longer gap.
    void mark_if_short(TimeSpan gap) {
        const auto column = std::partition_point(times_.begin(), times_.end(),
                                                 [&](TimeSpan time) { return time.end_ns + jitter_ns < gap.start_ns; });
        if (gap.end_ns - gap.start_ns >= period_.step_ns() || column == times_.end()) return;
        if (column->start_ns <= gap.end_ns + jitter_ns)
            answer_.header["columns"][column - times_.begin()]["partial"] = true;
    }

    Period& period_;
    const Description& stream_;
    bool is_highest_;
    Thinner thinner_;
    storage::Summary whole_;
    std::int64_t drawn_until_ns_;
    bool has_inside_ = false;
    std::vector<TimeSpan> times_;  ///< Of each column.
    Json holes_ = Json::array();
    Json others_ = Json::array();  ///< Where those have frames of another layout.
    EncodedColumns answer_;
};

}  // namespace

Response draw_frames(storage::Reader& store, const Request& request) {
    Period period{store, request};
    const Description& stream = period.layout().description;
    if (stream.has_events) throw InputError(period.stream() + " held events at that time, and no frames.");
    Drawing drawing{period, request.whole_number("channel"), request.text("values") == "highest"};
    period.read([&](const storage::Summary::Part& part, bool is_inside) { drawing.add(part, is_inside); });
    return {200, drawing.finish(), "application/octet-stream"};
}

}  // namespace spectrad::monitor
