#include "tools/monitor/history/period.hpp"

#include <algorithm>
#include <cmath>

#include "daemon/common/errors.hpp"
#include "daemon/common/time_text.hpp"
#include "daemon/store/summary_rows.hpp"

namespace spectrad::monitor {
namespace {

constexpr std::uint64_t most_columns = 1500;
/// So long a period is cut as finely as is asked, and read from its frames.
constexpr double longest_unsummarised_s = 300;
constexpr std::size_t most_frame_floats = 1 << 20;

TimeSpan span_in(const Request& request) {
    const TimeSpan span{time_of_flag("from", request.text("from")), time_of_flag("to", request.text("to"))};
    const double seconds = to_seconds(span.end_ns) - to_seconds(span.start_ns);
    if (seconds > 0 && seconds <= most_columns * to_seconds(storage::grains_ns.back())) return span;
    throw InputError("to must be after from, by a month at most.");
}

std::int64_t step_of(TimeSpan span, std::uint64_t columns, const Description& stream) {
    const double seconds = to_seconds(span.end_ns - span.start_ns);
    const double least_s = seconds / static_cast<double>(std::clamp<std::uint64_t>(columns, 1, most_columns));
    // An envelope stays too coarse to listen to.
    const double finest_s = stream.look == Description::Look::waveform ? std::max(0.02, 32 * stream.frame_s) : 0.001;
    if (seconds <= longest_unsummarised_s)
        return std::llround(finest_s * ns_per_s) * std::llround(std::ceil(least_s / finest_s - 1e-9));
    const auto is_enough = [&](std::int64_t grain_ns) { return to_seconds(grain_ns) >= least_s; };
    return *std::find_if(storage::grains_ns.begin(), storage::grains_ns.end() - 1, is_enough);
}

bool are_alike(const Description& one, const Description& other) {
    const auto essence = [](const Description& stream) {
        const Json fields = Json::parse(stream.text);
        return std::tuple{fields["axes"],   fields["frame_shape"], stream.unit,
                          stream.weighting, stream.is_complex,     stream.look};
    };
    return essence(one) == essence(other);
}

}  // namespace

Period::Period(storage::Reader& store, const Request& request)
    : store_(store),
      span_(span_in(request)),
      stream_id_(store.stream_id(request.text("stream"))),
      layout_(&layout_at(request.text("stream"),
                         request.text("at").empty() ? span_.end_ns : time_of_flag("at", request.text("at")))),
      step_ns_(step_of(span_, request.whole_number("columns").value_or(most_columns), layout_->description)),
      first_(storage::interval_of({span_.start_ns, span_.start_ns + step_ns_}, step_ns_)),
      last_(std::max(first_, storage::interval_of({span_.end_ns, span_.end_ns + step_ns_}, step_ns_) - 1)) {
    if (layout_->description.frame_floats() > most_frame_floats)
        throw InputError("A frame of this stream has over a million values, too many to show. Use `spectrad export`.");
    sort_layouts();
}

const storage::Layout& Period::layout_at(const std::string& name, std::int64_t at_ns) {
    at_ns = std::clamp(at_ns, span_.start_ns, span_.end_ns - 1);
    for (const std::string table : {"frame_rows", "event_rows"}) {
        const std::string sql =
            "SELECT description FROM " + table + " WHERE stream = ? AND start_ns BETWEEN ? AND ? ORDER BY start_ns ";
        auto id = store_.database().integer(sql + "DESC", stream_id_, span_.start_ns, at_ns);
        if (!id) id = store_.database().integer(sql, stream_id_, at_ns, span_.end_ns - 1);
        if (id) return store_.layout(*id);
    }
    // A frame that began before the span may last through it.
    const char* const before =
        "SELECT description FROM frame_rows WHERE stream = ? AND start_ns < ? ORDER BY start_ns DESC";
    auto id = store_.database().integer(before, stream_id_, at_ns);
    if (!id) id = store_.database().integer("SELECT max(id) FROM descriptions WHERE stream = ?", stream_id_);
    if (id) return store_.layout(*id);
    throw InputError("The store has no stream " + name + ".");
}

bool Period::is_summarised(const Description& stream) const {
    return std::count(storage::grains_ns.begin(), storage::grains_ns.end(), step_ns_) > 0 &&
           storage::is_summarised(stream.frame_s, stream.frame_floats(), step_ns_);
}

void Period::sort_layouts() {
    alike_ = {layout_};
    const char* const sql =
        "SELECT id, start_ns, end_ns FROM descriptions WHERE stream = ? AND frames > 0 AND end_ns > ? AND start_ns < ?";
    for (auto row = store_.database().query(sql, stream_id_, span_.start_ns - step_ns_, span_.end_ns + step_ns_);
         row.next();) {
        const storage::Layout& layout = store_.layout(row.integer(0));
        if (!are_alike(layout.description, layout_->description)) {
            other_layouts_ += "," + std::to_string(layout.id);
            continue;
        }
        if (&layout != layout_) alike_.push_back(&layout);
        if (is_summarised(layout.description)) continue;
        plain_frames_ = {std::min(plain_frames_.start_ns, row.integer(1)),
                         std::max(plain_frames_.end_ns, row.integer(2))};
    }
}

void Period::read(const Take& take) {
    std::vector<const storage::Layout*> summarised;
    std::vector<const storage::Layout*> plain;
    double longest_s = 0;
    for (const storage::Layout* layout : alike_) {
        (is_summarised(layout->description) ? summarised : plain).push_back(layout);
        longest_s = std::max(longest_s, 1.1 * layout->description.frame_s);  // A day may have 25 hours.
    }

    storage::Summary sum{layout_->description};
    std::int64_t next = first_;
    const auto finish_before = [&](std::int64_t interval) {
        for (; next < interval; ++next, sum.clear()) {
            for (const storage::Layout* layout : summarised)
                storage::read_summaries(store_.database(), layout->id, step_ns_, next, sum);
            if (!sum.is_empty()) take(sum.result(), /*is_inside=*/true);
        }
    };
    const auto add = [&](const storage::Layout& /*layout*/, const TimedFrame& frame, std::int64_t /*id*/) {
        const TimeSpan time{frame.start_ns, frame.end_ns};
        const std::int64_t interval = storage::interval_of(time, step_ns_);
        finish_before(std::min(interval, last_ + 1));
        if (interval >= first_ && interval <= last_)
            return sum.add_frame(time, frame.coverage, frame.is_clipped, frame.values);
        if (std::min(time.end_ns, span_.end_ns) - std::max(time.start_ns, span_.start_ns) < step_ns_) return;
        storage::Summary alone{layout_->description};
        alone.add_frame(time, frame.coverage, frame.is_clipped, frame.values);
        if (!alone.is_empty()) take(alone.result(), /*is_inside=*/false);
    };
    const TimeSpan starts{
        std::max<std::int64_t>(plain_frames_.start_ns, first_ * step_ns_ - std::llround(longest_s * ns_per_s)),
        std::min(plain_frames_.end_ns, (last_ + 1) * step_ns_)};
    if (starts.start_ns < starts.end_ns) store_.read_frames(stream(), starts, add, plain);
    finish_before(last_ + 1);
}

std::optional<TimeSpan> Period::other_frames(TimeSpan time) {
    const std::string rest =
        " FROM frame_rows WHERE stream = ? AND start_ns >= ? AND start_ns < ? AND description IN (0" + other_layouts_ +
        ") ORDER BY start_ns";
    const auto find = [&](const std::string& sql) {
        return store_.database().integer(sql, stream_id_, time.start_ns, time.end_ns);
    };
    const auto start_ns = find("SELECT start_ns" + rest);
    const auto end_ns = find("SELECT start_ns + length_ns" + rest + " DESC");
    return start_ns && end_ns ? std::make_optional(TimeSpan{*start_ns, *end_ns}) : std::nullopt;
}

Json Period::describe_gaps(const std::function<void(const storage::GapRow&)>& notice) {
    const auto length_ns = [](const storage::GapRow& gap) { return gap.time.end_ns - gap.time.start_ns; };
    const auto is_longer = [&](const auto& one, const auto& other) { return length_ns(one) > length_ns(other); };
    std::vector<storage::GapRow> longest;  // A heap, with the shortest of them on top.
    std::int64_t count = 0;
    double seconds = 0;
    store_.read_gaps(stream(), span_, [&](storage::GapRow gap) {
        gap.time = {std::max(gap.time.start_ns, span_.start_ns), std::min(gap.time.end_ns, span_.end_ns)};
        notice(gap);
        ++count;
        seconds += to_seconds(length_ns(gap));
        longest.push_back(std::move(gap));
        std::push_heap(longest.begin(), longest.end(), is_longer);
        if (longest.size() <= most_columns) return;
        std::pop_heap(longest.begin(), longest.end(), is_longer);
        longest.pop_back();
    });
    std::sort_heap(longest.begin(), longest.end(), is_longer);
    Json listed = Json::array();
    for (const storage::GapRow& gap : longest)
        listed.push_back({to_seconds(gap.time.start_ns), to_seconds(gap.time.end_ns), gap.cause});
    return {{"count", count}, {"seconds", seconds}, {"longest", listed}};
}

}  // namespace spectrad::monitor
