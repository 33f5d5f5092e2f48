#include "tools/monitor/fleet.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "daemon/common/clock.hpp"

namespace spectrad::monitor {
namespace {

constexpr std::size_t max_nodes = 1000;
constexpr std::size_t max_fleet_bytes = std::size_t{64} << 20U;

/// About what a node adds to the monitor's memory and to /metrics.
std::size_t cost_of(const std::string& node, const Report& report) {
    const std::size_t line_bytes = node.size() + 100;
    std::size_t bytes = 3 * report.text.size() + line_bytes * (report.figures.size() + report.peaks_dbfs.size());
    for (const auto& warning : report.warnings) bytes += line_bytes + 2 * warning.first.size();
    for (const auto& [name, stream] : report.streams) {
        std::size_t lines = 8;
        if (const Gauges gauges = gauges_of(stream); gauges != Gauges::none) {
            lines += stream.planes * (gauges == Gauges::bands || gauges == Gauges::values ? stream.bins : 2);
            bytes += stream.frame_floats() * sizeof(float) + stream.text.size();
        }
        bytes += lines * (line_bytes + name.size());
    }
    return bytes;
}

Report report_of(const Message& status) {
    try {
        return read_report(status);
    } catch (const std::exception& error) {
        throw std::runtime_error(
            fmt::format("the status of {:.255} is not a spectrad's: {:.200}", status.node, error.what()));
    }
}

}  // namespace

std::set<Topic> Fleet::wanted() {
    const std::scoped_lock lock{mutex_};
    std::set<Topic> topics{{"_status", ""}};
    for (const auto& [node, station] : roll_.stations) {
        for (const auto& stream : station.readings) topics.insert({stream.first, node});
    }
    return topics;
}

void Fleet::take(const Message& message, const std::string& endpoint) {
    if (!message.is_data()) return take_status(message, endpoint);
    const std::scoped_lock lock{mutex_};
    const auto found = roll_.stations.find(message.node);
    if (found == roll_.stations.end() || found->second.readings.count(message.stream) == 0) return;
    Station& station = found->second;
    const Description& stream = station.report.streams.at(message.stream);
    if (message.run == station.run && stream.describes(message)) {
        station.readings[message.stream].take(stream, message, mono_now_ns());
    }
}

void Fleet::take_status(const Message& message, const std::string& endpoint) {
    Report report = report_of(message);
    const std::size_t cost_bytes = cost_of(message.node, report);

    const std::scoped_lock lock{mutex_};
    roll_.unheard.erase(endpoint);
    const auto known = roll_.stations.find(message.node);
    const bool is_new = known == roll_.stations.end();
    if (is_new || cost_bytes > known->second.cost_bytes) make_room(message.node, cost_bytes);
    if (is_new) forget_stopped_twins(endpoint);
    Station& station = roll_.stations[message.node];
    if (!station.hear({endpoint, message.run, report.state, report.interval_s, mono_now_ns()})) {
        throw std::runtime_error(fmt::format("two daemons are named {}; give each its own node", message.node));
    }
    station.take(std::move(report));
    station.cost_bytes = cost_bytes;
}

/// One that stopped where a new name is heard has been given that name.
void Fleet::forget_stopped_twins(const std::string& endpoint) {
    for (auto& [node, station] : roll_.stations) {
        const auto twin = station.twins.find(endpoint);
        if (twin != station.twins.end() && twin->second.told_state == "stopped") station.twins.erase(twin);
    }
}

/// Forgets the nodes that have been overdue for longest, as far as is needed.
void Fleet::make_room(const std::string& node, std::size_t cost_bytes) {
    const std::int64_t now_ns = mono_now_ns();
    for (;;) {
        std::size_t nodes = 1;
        std::size_t bytes = cost_bytes;
        auto oldest = roll_.stations.end();
        for (auto other = roll_.stations.begin(); other != roll_.stations.end(); ++other) {
            if (other->first == node) continue;
            ++nodes;
            bytes += other->second.cost_bytes;
            const bool is_older = oldest == roll_.stations.end() || other->second.heard_ns < oldest->second.heard_ns;
            if (is_older && other->second.is_overdue(now_ns)) oldest = other;
        }
        if (nodes <= max_nodes && bytes <= max_fleet_bytes) return;
        if (oldest == roll_.stations.end()) {
            throw std::runtime_error(
                fmt::format("no room for another node, past {} of them or {} MB; split the fleet "
                            "between monitors",
                            max_nodes, max_fleet_bytes >> 20U));
        }
        roll_.stations.erase(oldest);
    }
}

}  // namespace spectrad::monitor
