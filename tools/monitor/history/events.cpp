#include <algorithm>
#include <map>
#include <set>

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

}  // namespace

Response list_events(storage::Reader& store, const Request& request) {
    Period period{store, request};
    const EventFilter filter{request};
    const bool is_by_peak = request.text("order") == "peak";
    std::vector<int> counts(period.last_interval() - period.first_interval() + 1);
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
        ++counts[std::clamp(interval, period.first_interval(), period.last_interval()) - period.first_interval()];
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
                     {"gaps", period.describe_gaps([](TimeSpan /*gap*/) {})}}),
            "application/json"};
}

}  // namespace spectrad::monitor
