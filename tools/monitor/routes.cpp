#include "tools/monitor/routes.hpp"

#include <fmt/core.h>

#include "daemon/common/clock.hpp"
#include "daemon/common/text.hpp"
#include "tools/monitor/listen_address.hpp"
#include "tools/monitor/metrics.hpp"
#include "tools/monitor/overview.hpp"
#include "tools/monitor/page.hpp"

namespace spectrad::monitor {
namespace {

constexpr std::size_t max_frame_mb = 128;

std::optional<ViewSource> source_in(const Roll& roll, const Topic& topic) {
    const auto found = roll.stations.find(topic.node);
    if (found == roll.stations.end() || found->second.report.streams.count(topic.stream) == 0) return std::nullopt;
    const Station& station = found->second;
    ViewSource source{station.report.streams.at(topic.stream)};
    for (const auto& twin : station.twins) source.twin_runs.insert(twin.second.run);
    const auto readings = station.readings.find(topic.stream);
    if (readings != station.readings.end() && source.stream.frame_s > 1 && !source.stream.has_events) {
        if (const Message* newest = readings->second.newest(source.stream, mono_now_ns())) source.newest = *newest;
    }
    return source;
}

Response frames(const Fleet& fleet, Views& views, const Request& request) {
    const ViewRequest wish{{request.text("stream"), request.text("node")},
                           request.whole_number("channel"),
                           request.whole_number("view").value_or(0),
                           request.whole_number("after").value_or(0)};
    std::optional<ViewSource> source = fleet.read([&](const Roll& roll) { return source_in(roll, wish.topic); });
    if (!source) return {404, "That node has not been heard, or has no such stream.\n"};
    const Description& stream = source->stream;
    if (wish.plane.value_or(0) >= stream.planes) {
        return {404, fmt::format("That stream's channels are 0 to {}.\n", stream.planes - 1)};
    }
    if (stream.frame_floats() * sizeof(float) > max_frame_mb << 20U) {
        return {422, fmt::format("A frame of this stream is over {} MB, too much to show. Add a stream with fewer "
                                 "channels, or a narrower range.\n",
                                 max_frame_mb)};
    }
    std::optional<std::string> columns = views.poll(wish, std::move(*source));
    if (!columns) {
        return {503, fmt::format("The monitor is showing {} different views already. Close another page.\n",
                                 Views::max_views)};
    }
    return {200, std::move(*columns), "application/octet-stream"};
}

Response page_file(const std::string& path) {
    static const std::map<std::string, std::string> types{
        {".html", "text/html"}, {".css", "text/css"}, {".js", "text/javascript"}, {".svg", "image/svg+xml"}};
    const auto file = page_files().find(path.size() <= 1 ? "index.html" : path.substr(1));
    if (file == page_files().end()) return {404, "There is no such page. Try /, /metrics or /healthz.\n"};
    const std::string& type = types.at(file->first.substr(file->first.rfind('.')));
    return {200, std::string{file->second}, type + "; charset=utf-8"};
}

}  // namespace

Response Routes::operator()(const Request& request) const {
    if (is_local && !request.host.empty() && !is_loopback_host(request.host)) {
        return {403,
                "This monitor listens on loopback, and answers only to localhost or a loopback address. "
                "Have a proxy send one of those as the Host header.\n"};
    }
    // Another site could not read the answer, but could make the monitor subscribe.
    if (starts_with(request.path, "/api/") &&
        (request.fetch_site == "cross-site" || request.fetch_site == "same-site")) {
        return {403, "Only the monitor's own page may ask for this.\n"};
    }
    if (request.path == "/healthz") {
        const bool minds_input = request.query.count("input") > 0 && request.text("input") != "0";
        return fleet.read([&](const Roll& all) { return health_of(all, minds_input); });
    }
    if (request.path == "/metrics") {
        const std::size_t open_views = views.size();
        return {200, fleet.read([&](const Roll& all) { return metrics_text(all, open_views, refused_messages()); }),
                "text/plain; version=0.0.4; charset=utf-8"};
    }
    if (request.path == "/api/nodes")
        return fleet.read([&](const Roll& all) { return overview_of(all, request.text("node"), history.has_value()); });
    if (starts_with(request.path, History::prefix)) {
        if (!history) return {404, "This monitor has no history. Start it with --store, and the store's folder.\n"};
        Response response;
        response.later = [own = *history, request] { return own(request); };
        return response;
    }
    return request.path == "/api/frames" ? frames(fleet, views, request) : page_file(request.path);
}

}  // namespace spectrad::monitor
