#include "tools/monitor/encoding.hpp"

#include "daemon/common/clock.hpp"

namespace spectrad::monitor {

Json encode_layout(const Description& stream, const Thinner& thinner) {
    Json layout{{"stream", Json::parse(stream.text)}, {"edges", thinner.edges()}, {"y_edges", thinner.y_edges()}};
    const Axis& last = stream.axes.back();
    for (std::size_t band = 0; last.scale == "log" && band < stream.bins; ++band) {
        layout["band_names"].push_back(place_name(last, band));
    }
    return layout;
}

Json encode_event(const TimedEvent& event) {
    return {{"start_s", to_seconds(event.start_ns)},
            {"end_s", to_seconds(event.end_ns)},
            {"peak", event.peak},
            {"channel", event.channel},
            {"label", event.label},
            {"low_hz", event.low_hz},
            {"high_hz", event.high_hz},
            {"clip", event.clip}};
}

Json& EncodedColumns::add(const Column& column) {
    values.append(reinterpret_cast<const char*>(column.values.data()), column.values.size() * sizeof(float));
    Json& entry = header["columns"].emplace_back(Json{{"time_s", column.time_s},
                                                      {"duration_s", column.duration_s},
                                                      {"gap", column.follows_gap},
                                                      {"clipped", column.is_clipped},
                                                      {"peak", {column.peak_plane, column.peak_bin}}});
    if (const std::optional<ToldEvent>& event = column.event) {
        entry["event"] = encode_event(*event);
        entry["event"].update({{"id", event->id}, {"has_ended", event->has_ended}});
    }
    return entry;
}

}  // namespace spectrad::monitor
