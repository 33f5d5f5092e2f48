#include "tools/monitor/overview.hpp"

#include <fmt/format.h>

#include <cmath>

#include "daemon/common/clock.hpp"
#include "daemon/common/text.hpp"

namespace spectrad::monitor {
namespace {

/// The first level that it measures, on its loudest channel. Without one, the input's peak.
Json level_of(const Station& station, std::int64_t now_ns) {
    if (!station.is_running(now_ns)) return nullptr;
    for (const auto& [name, readings] : station.readings) {
        const Description& stream = station.report.streams.at(name);
        const bool is_meter = stream.has_axes({"channel", "metric"}) && starts_with(stream.unit_at(0), "dB");
        const std::vector<float> frame = readings.latest(stream, now_ns);
        if (frame.empty() || (gauges_of(stream) != Gauges::levels && !is_meter)) continue;
        float highest = -INFINITY;
        for (std::size_t at = 0; at < frame.size(); at += stream.bins) highest = std::max(highest, frame[at]);
        return {{"name", is_meter ? place_name(stream.axes.back(), 0) : name},
                {"value", highest},
                {"unit", with_weighting(stream.unit_at(0), is_meter ? "" : stream.weighting)}};
    }
    const std::vector<double>& peaks = station.report.peaks_dbfs;
    if (peaks.empty()) return nullptr;
    return {{"name", "peak"}, {"value", *std::max_element(peaks.begin(), peaks.end())}, {"unit", "dBFS"}};
}

Json newest_event_of(const Station& station) {
    Json newest;
    for (const auto& [name, readings] : station.readings) {
        const std::optional<ToldEvent>& event = readings.newest_event;
        if (!event || (!newest.is_null() && newest["start_s"] > to_seconds(event->start_ns))) continue;
        newest = {{"name", event->label.empty() ? name : event->label}, {"start_s", to_seconds(event->start_ns)}};
    }
    return newest;
}

Json brief_of(const std::string& name, const Station& station, std::int64_t now_ns) {
    Json troubles = Json::array();
    for (const Trouble& trouble : station.troubles(now_ns)) {
        troubles.push_back({{"is_fault", trouble.kind == Trouble::Kind::fault}, {"words", trouble.words}});
    }
    return {{"name", name},
            {"state", station.state(now_ns)},
            {"age_s", station.age_s(now_ns)},
            {"restarts", station.restarts},
            {"troubles", troubles},
            {"level", level_of(station, now_ns)},
            {"event", newest_event_of(station)}};
}

}  // namespace

Response health_of(const Roll& roll, bool minds_input) {
    const std::int64_t now_ns = mono_now_ns();
    std::string lines = roll.stations.empty() ? "no node has been heard yet; check the endpoints and keys\n" : "";
    for (const std::string& endpoint : roll.unheard) lines += printable(endpoint) + ": never heard\n";
    for (const auto& [node, station] : roll.stations) {
        for (const auto& [kind, words] : station.troubles(now_ns)) {
            const bool fails = kind == Trouble::Kind::fault || (minds_input && kind == Trouble::Kind::input);
            if (fails) lines += printable(fmt::format("{}: {}", node, words)) + "\n";
        }
    }
    return lines.empty() ? Response{200, fmt::format("ok: {} running\n", roll.stations.size())} : Response{503, lines};
}

Response overview_of(const Roll& roll, const std::string& chosen_node, bool has_history) {
    const std::int64_t now_ns = mono_now_ns();
    Json nodes = Json::array();
    for (const auto& [name, station] : roll.stations) nodes.push_back(brief_of(name, station, now_ns));
    std::string status = "null";
    Json planes = Json::object();  // Of the streams that it shows as rows or classes, the monitor selects the channel.
    if (const auto chosen = roll.stations.find(chosen_node); chosen != roll.stations.end()) {
        status = chosen->second.report.text;
        for (const auto& [name, stream] : chosen->second.report.streams) {
            if (stream.look == Description::Look::rows || stream.look == Description::Look::classes)
                planes[name] = stream.planes;
        }
    }
    return {200,
            fmt::format(R"({{"nodes":{},"unheard":{},"status":{},"planes":{},"has_history":{}}})", to_text(nodes),
                        to_text(Json(roll.unheard)), status, to_text(planes), has_history),
            "application/json"};
}

}  // namespace spectrad::monitor
