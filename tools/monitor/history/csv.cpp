#include <algorithm>

#include "tools/export/formats.hpp"
#include "tools/monitor/history/answers.hpp"
#include "tools/monitor/history/event_filter.hpp"
#include "tools/monitor/history/period.hpp"

namespace spectrad::monitor {
namespace {

/// A title says so where it stands for the highest of what has no mean, such as a percentile.
Table table_of_columns(const Period& period, bool is_highest) {
    const Description& stream = period.layout().description;
    Table table{stream};
    table.extras.clear();
    const bool are_combined = 1.5 * stream.frame_s < to_seconds(period.step_ns());
    const bool is_grouped = stream.is_complex || stream.look == Description::Look::sources;
    for (std::size_t index = 0; are_combined && !is_grouped && index < table.titles.size(); ++index) {
        const Combine way = combine_rule(stream, index).way;
        if (way != Combine::highest && (is_highest || way == Combine::none)) table.titles[index] += "_highest";
    }
    if (stream.look == Description::Look::waveform) table.titles = {"lowest", "highest"};
    return table;
}

void write_columns(Period& period, bool is_highest, TextOutput& out) {
    const Table table = table_of_columns(period, is_highest);
    out.add(frame_titles(table.titles, {}));
    FrameCsv rows{table};
    const bool is_envelope = period.layout().description.look == Description::Look::waveform;
    std::vector<float> envelope;
    period.read([&](const storage::Summary::Part& part, bool /*is_inside*/) {
        envelope.clear();
        for (std::size_t channel = 0; is_envelope && channel < table.channels.size(); ++channel)
            envelope.insert(envelope.end(), {part.combined[channel], part.highest[channel]});
        const float* values = is_highest ? part.highest : part.combined;
        const double coverage = part.heard_ns / static_cast<double>(part.time.end_ns - part.time.start_ns);
        rows.append({part.time.start_ns, part.time.end_ns, static_cast<float>(std::min(coverage, 1.0)), part.is_clipped,
                     is_envelope ? envelope.data() : values},
                    out.text);
        out.tend();
    });
}

void write_passing(storage::Reader& store, const Period& period, const EventFilter& filter, TextOutput& out) {
    const auto feed = [&](const storage::Reader::OnEvent& take) {
        store.read_events(period.stream(), period.span(), [&](const auto& layout, const auto& event, auto id) {
            if (filter.passes(event)) take(layout, event, id);
        });
    };
    write_events(feed, out);
}

void write_stored(storage::Reader& store, const Period& period, TextOutput& out) {
    const std::vector<const storage::Layout*>& layouts = period.alike_layouts();
    const auto play = [&](const FrameFeed::Take& take) {
        store.read_frames(
            period.stream(), period.span(),
            [&](const auto& layout, const auto& frame, auto /*id*/) { take(layout, frame); }, layouts);
    };
    write_frames({layouts, play}, out);
}

}  // namespace

Response send_csv(const std::shared_ptr<storage::Reader>& store, const Request& request, bool serves_audio) {
    const auto period = std::make_shared<Period>(*store, request);
    const EventFilter filter{request};
    const bool has_all_rows = request.text("rows") == "all";
    const bool is_highest = request.text("values") == "highest";
    const Description& stream = period->layout().description;
    // A complex column may be a single frame.
    if (!serves_audio && (has_all_rows ? is_audible(stream) : stream.is_complex)) return {403, audio_refusal};

    Response response{200, "", "text/csv; charset=utf-8"};
    response.stream = [store, period, filter, has_all_rows, is_highest](const Response::Send& send) {
        TextOutput out{send};
        if (period->layout().description.has_events) {
            write_passing(*store, *period, filter, out);
        } else if (has_all_rows) {
            write_stored(*store, *period, out);
        } else {
            write_columns(*period, is_highest, out);
        }
        out.finish();
    };
    return response;
}

}  // namespace spectrad::monitor
