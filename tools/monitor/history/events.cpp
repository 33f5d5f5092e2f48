#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "daemon/common/text.hpp"
#include "daemon/store/folder.hpp"
#include "tools/monitor/encoding.hpp"
#include "tools/monitor/history/answers.hpp"
#include "tools/monitor/history/event_filter.hpp"
#include "tools/monitor/history/period.hpp"

namespace spectrad::monitor {
namespace {

constexpr std::size_t page_events = 10;

/// Only what a filter needs, which is several times quicker to read than whole events.
template <typename Take>
void skim_events(storage::Reader& store, const Period& period, const Take& take) {
    const char* const sql =
        "SELECT id, start_ns, end_ns, channel, label, peak FROM event_rows "
        "WHERE stream = ? AND start_ns >= ? AND start_ns < ? AND is_open <= ?";
    for (auto row = store.database().query(sql, store.stream_id(period.stream()), period.span().start_ns,
                                           period.span().end_ns, !storage::has_writer(store.folder()));
         row.next();) {
        take(row.integer(0), TimedEvent{row.integer(1), row.integer(2), static_cast<int>(row.integer(3)), row.text(4),
                                        static_cast<float>(row.real(5))});
    }
}

/// For how long there was audio in each of a period's intervals. Without that, no event would read as quiet.
class Hearing {
public:
    /// Takes the runs and the recordings, less any part whose rows have been removed.
    Hearing(storage::Database& database, const Period& period) : period_(period), heard_ns_(period.intervals()) {
        const char* const sql =
            "SELECT CASE WHEN after_row >= removed_row THEN start_ns ELSE max(start_ns, ifnull(oldest_ns, end_ns)) "
            "END, "
            "end_ns FROM sources, store, (SELECT min(start_ns) AS oldest_ns FROM ("
            "SELECT start_ns FROM frame_rows WHERE id = (SELECT min(id) FROM frame_rows) UNION ALL "
            "SELECT start_ns FROM event_rows WHERE id = (SELECT min(id) FROM event_rows))) "
            "WHERE end_ns > ? AND start_ns < ? AND (after_row >= removed_row OR sources.last_row > removed_row) ORDER "
            "BY 1";
        std::int64_t until_ns = INT64_MIN;
        for (auto row = database.query(sql, period.span().start_ns, period.span().end_ns); row.next();) {
            add({std::max(until_ns, row.integer(0)), row.integer(1)}, 1);
            until_ns = std::max(until_ns, row.integer(1));
        }
    }

    void take(const storage::GapRow& gap) {
        if (gap.cause != "stopped") add(gap.time, -1);  // That lies between two runs.
    }

    Json seconds() const {
        Json all = Json::array();
        for (const std::int64_t each : heard_ns_) all.push_back(to_seconds(std::max<std::int64_t>(each, 0)));
        return all;
    }

private:
    void add(TimeSpan time, int sign) {
        const std::int64_t step_ns = period_.step_ns();
        const std::int64_t origin_ns = period_.first_interval() * step_ns;
        const std::int64_t end_ns = std::min(time.end_ns - origin_ns, period_.intervals() * step_ns);
        for (std::int64_t at_ns = std::max<std::int64_t>(time.start_ns - origin_ns, 0); at_ns < end_ns;) {
            const std::int64_t index = at_ns / step_ns;
            const std::int64_t next_ns = std::min(end_ns, (index + 1) * step_ns);
            heard_ns_[index] += sign * (next_ns - std::exchange(at_ns, next_ns));
        }
    }

    const Period& period_;
    std::vector<std::int64_t> heard_ns_;
};

}  // namespace

Response list_events(storage::Reader& store, const Request& request) {
    Period period{store, request};
    const EventFilter filter{request};
    const bool is_by_peak = request.text("order") == "peak";
    std::vector<int> counts(period.intervals());
    std::map<std::string, int> labels;
    std::set<int> channels;
    std::vector<std::pair<double, std::int64_t>> ranks;  // With their ids.
    std::size_t all = 0;
    skim_events(store, period, [&](std::int64_t id, const TimedEvent& event) {
        ++all;
        ++labels[event.label];
        channels.insert(event.channel);
        if (!filter.passes(event)) return;
        const std::int64_t interval = storage::interval_of({event.start_ns, event.start_ns}, period.step_ns());
        ++counts[std::clamp<std::int64_t>(interval - period.first_interval(), 0, period.intervals() - 1)];
        ranks.emplace_back(is_by_peak ? event.peak : to_seconds(event.start_ns), id);
    });
    labels.erase("");

    const std::size_t pages = std::max<std::size_t>(1, (ranks.size() + page_events - 1) / page_events);
    const std::size_t page = std::clamp<std::size_t>(request.whole_number("page").value_or(1), 1, pages);
    const std::size_t end = std::min(ranks.size(), page * page_events);
    // Many an event would otherwise pass through a heap, as they come in rising order.
    std::reverse(ranks.begin(), ranks.end());
    std::partial_sort(ranks.begin(), ranks.begin() + static_cast<std::ptrdiff_t>(end), ranks.end(), std::greater<>{});
    Json events = Json::array();
    for (std::size_t rank = (page - 1) * page_events; rank < end; ++rank) {
        store.read_event(ranks[rank].second, [&](const storage::Layout& layout, const auto& event, std::int64_t id) {
            Json& entry = events.emplace_back(encode_event(event));
            entry.update({{"id", id}, {"unit", with_weighting(layout.description.unit, layout.description.weighting)}});
        });
    }
    Hearing hearing{store.database(), period};
    const Json gaps = period.describe_gaps([&](const storage::GapRow& gap) { hearing.take(gap); });
    return {200,
            to_text({{"all", all},
                     {"passed", ranks.size()},
                     {"page", page},
                     {"pages", pages},
                     {"events", events},
                     {"labels", labels},
                     {"channels", channels},
                     {"counts", counts},
                     {"step_s", to_seconds(period.step_ns())},
                     {"heard_s", hearing.seconds()},
                     {"gaps", gaps}}),
            "application/json"};
}

}  // namespace spectrad::monitor
