#include "tools/monitor/station.hpp"

#include <fmt/format.h>

#include "daemon/common/clock.hpp"

namespace spectrad::monitor {
namespace {

constexpr double full_scale_dbfs = -0.001;  // The highest 16-bit sample is a little below 0.
constexpr std::int64_t clipping_stands_ns = 60 * ns_per_s;

std::string state_in_words(const Voice& voice, std::int64_t now_ns) {
    const std::string state = voice.state(now_ns);
    return voice.is_overdue(now_ns) ? fmt::format("{}, last heard {:.1f} s ago", state, voice.age_s(now_ns)) : state;
}

std::string channels_in_words(const std::vector<std::size_t>& channels, std::size_t all) {
    if (channels.size() == all) return "the input";
    return fmt::format("channel{} {}", channels.size() > 1 ? "s" : "", fmt::join(channels, ", "));
}

}  // namespace

double Voice::age_s(std::int64_t now_ns) const {
    return to_seconds(now_ns - heard_ns);
}

std::string Voice::state(std::int64_t now_ns) const {
    return is_overdue(now_ns) && told_state != "stopped" ? "silent" : told_state;
}

bool Station::hear(const Voice& voice) {
    if (heard_ns != 0 && voice.run != run) {
        const auto twin = twins.find(voice.endpoint);
        const bool is_known_twin = twin != twins.end() && twin->second.run == voice.run;
        const bool is_another = is_known_twin || voice.endpoint != endpoint || voice.run == replaced_run;
        if (is_another && (is_alive(voice.heard_ns) || voice.told_state == "stopped")) {
            twins[voice.endpoint] = voice;
            return false;
        }
        if (is_known_twin || voice.endpoint != endpoint) {
            twins.erase(voice.endpoint);
            twins[endpoint] = Voice{*this};  // It is gone, and must not be forgotten for that.
        } else {
            ++restarts;
        }
        replaced_run = run;
        clipped_ns.clear();
    }
    // One daemon may be reached through two endpoints.
    for (auto twin = twins.begin(); twin != twins.end();)
        twin = twin->second.run == voice.run ? twins.erase(twin) : std::next(twin);
    if (voice.endpoint != endpoint) twins.erase(voice.endpoint);
    const std::string own_endpoint = voice.run == run ? endpoint : voice.endpoint;
    Voice::operator=(voice);
    endpoint = own_endpoint;
    return true;
}

void Station::take(Report newest) {
    report = std::move(newest);
    std::map<std::string, Readings> kept;
    for (const auto& [name, stream] : report.streams) {
        if (gauges_of(stream) != Gauges::none) kept[name] = std::move(readings[name]);
    }
    readings = std::move(kept);
    for (std::size_t channel = 0; channel < report.peaks_dbfs.size(); ++channel) {
        if (report.peaks_dbfs[channel] > full_scale_dbfs) clipped_ns[channel] = heard_ns;
    }
}

std::vector<Trouble> Station::troubles(std::int64_t now_ns) const {
    using Kind = Trouble::Kind;
    std::vector<Trouble> all;
    if (!is_running(now_ns)) {
        const bool has_cause = !is_overdue(now_ns) && !report.trouble.empty();
        all.push_back({Kind::fault, state_in_words(*this, now_ns) + (has_cause ? ": " + report.trouble : "")});
    }
    for (const auto& [place, twin] : twins) {
        all.push_back({Kind::fault, fmt::format("two daemons have this name: one at {} is {}, and one at {} is {}; "
                                                "give each its own node",
                                                endpoint, state(now_ns), place, state_in_words(twin, now_ns))});
    }
    if (!is_alive(now_ns)) return all;

    const std::size_t channels = report.peaks_dbfs.size();
    std::vector<std::size_t> clipped;
    for (const auto& [channel, when_ns] : clipped_ns) {
        if (channel < channels && now_ns - when_ns < clipping_stands_ns) clipped.push_back(channel);
    }
    if (is_running(now_ns) && !report.silent_channels.empty()) {
        all.push_back({Kind::input, "only zeros on " + channels_in_words(report.silent_channels, channels)});
    }
    if (!clipped.empty()) all.push_back({Kind::input, "clipping on " + channels_in_words(clipped, channels)});
    if (report.is_reload_rejected) all.push_back({Kind::warning, "its last reload was rejected; its log says why"});
    for (const auto& warning : report.warnings) all.push_back({Kind::warning, warning.first + " warning"});
    return all;
}

}  // namespace spectrad::monitor
