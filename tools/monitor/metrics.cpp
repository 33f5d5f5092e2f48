#include "tools/monitor/metrics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "daemon/common/clock.hpp"
#include "daemon/common/statistics.hpp"
#include "daemon/reading/sources.hpp"

namespace spectrad::monitor {
namespace {

/// Gathers samples by metric, since the format wants each metric's lines together.
class Exposition {
public:
    /// A name that ends in `_total` is a counter, and any other a gauge.
    template <typename Number>
    void add(const std::string& name, const char* help, const std::string& labels, Number value) {
        if (!std::isfinite(static_cast<double>(value))) return;
        std::string& lines = families_[name];
        if (lines.empty()) {
            const bool is_counter = name.size() > 6 && name.compare(name.size() - 6, 6, "_total") == 0;
            lines = fmt::format("# HELP spectrad_{0} {1}\n# TYPE spectrad_{0} {2}\n", name, help,
                                is_counter ? "counter" : "gauge");
        }
        lines += fmt::format("spectrad_{}{} {}\n", name, labels.empty() ? "" : "{" + labels.substr(1) + "}", value);
    }

    std::string text() const {
        std::string text;
        for (const auto& family : families_) text += family.second;
        return text;
    }

private:
    std::map<std::string, std::string> families_;
};

/// With a comma in front, so that labels add up.
std::string label(const std::string& name, const std::string& value) {
    std::string text = "," + name + "=\"";
    for (const char letter : value) {
        if (letter == '\\' || letter == '"' || letter == '\n') text += '\\';
        text += letter == '\n' ? 'n' : letter;
    }
    return text + '"';
}

std::string channel_label(std::size_t channel) {
    return label("channel", std::to_string(channel));
}

/// `channel` counts a stream's own, so this names the microphone where that differs.
std::string channel_labels(const Description& stream, std::size_t channel) {
    const std::string place = place_name(stream.axes.front(), channel);
    return channel_label(channel) + (place == std::to_string(channel) ? "" : label("input_channel", place));
}

/// To a tenth, or as finely as tells it from its neighbours.
std::string center_label(const Axis& axis, int band) {
    const auto tenths = [&](int index) {
        return index >= 0 && index < axis.size ? fmt::format("{:.1f}", axis.at(index)) : "";
    };
    const bool is_unique = tenths(band) != tenths(band - 1) && tenths(band) != tenths(band + 1);
    return label("center_hz", is_unique ? tenths(band) : fmt::format("{:.3f}", axis.at(band)));
}

std::string weighting_label(const Description& stream) {
    return stream.weighting.empty() || stream.weighting == "Z" ? ""
                                                               : label("weighting", stream.weighting.substr(0, 32));
}

struct Figure {
    const char* path;
    const char* name;
    const char* help;
    double divisor = 1;
};

const Figure counter_figures[] = {
    {"counters.samples", "samples_total", "Samples analysed."},
    {"counters.lost_samples", "lost_samples_total", "Samples that the device or the daemon lost."},
    {"counters.overruns", "overruns_total", "Overruns of the device."},
    {"counters.clock_steps", "clock_steps_total", "Jumps in the device's timestamps."},
    {"counters.reopens", "reopens_total", "Times that the device was reopened."},
    {"counters.reloads", "reloads_total", "Reloads that were applied."},
    {"counters.rejected_reloads", "rejected_reloads_total", "Reloads that were rejected."},
    {"counters.dropped_log_lines", "dropped_log_lines_total", "Lines that were dropped, as nothing read the log."},
    {"counters.clipped", "clipped_values_total", "Input values at full scale."},
    {"counters.saturated", "saturated_values_total", "Values of frames that were too large for float16."},
    {"counters.invalid", "invalid_values_total", "Input values that were not finite, or far out of range."},
    {"counters.suppressed_events", "suppressed_events_total", "Events that max_per_minute left out."},
    {"store.writing", "store_writing", "1 if the store's disk is taking what it is given."},
    {"store.bytes", "store_bytes", "The size of the store's database and clips."},
    {"store.written_rows", "store_written_rows_total", "Rows of frames, events and gaps that were stored."},
    {"store.lost_frames", "store_lost_frames_total", "Frames that the store could not keep."},
    {"store.lost_events", "store_lost_events_total", "Events that the store could not keep."},
    {"store.lost_clips", "store_lost_clips_total", "Clips that the store could not keep."},
    {"mqtt.connected", "mqtt_connected", "1 if the node is connected to its broker."},
    {"mqtt.sent_messages", "mqtt_sent_messages_total", "Messages that the broker acknowledged."},
    {"mqtt.waiting_rows", "mqtt_waiting_rows", "Rows of the store after the last that the broker acknowledged."},
    {"mqtt.missed_rows", "mqtt_missed_rows_total", "Rows that left the store before they could be sent."},
    {"clock_synchronised", "clock_synchronised", "1 if the node's clock is synchronised."},
    {"input.rate_hz", "input_rate_hertz", "The input's nominal sample rate."},
    {"input.channels", "input_channels", "The input's channels."}};

/// These describe the last status interval, so they mean nothing unless the node is running.
const Figure live_figures[] = {
    {"input.measured_rate_hz", "input_measured_rate_hertz", "The input's sample rate by the node's clock."},
    {"input.silent_channels", "input_silent_channels", "Channels that have been exactly zero for a second."},
    {"load", "load_ratio", "The fraction of real time that the back end was busy."},
    {"latency_ms.p50", "latency_median_seconds", "From a batch's last sample to its messages: the median.", 1000},
    {"latency_ms.p99", "latency_p99_seconds", "From a batch's last sample to its messages: the 99th percentile.", 1000},
    {"latency_ms.max", "latency_max_seconds", "From a batch's last sample to its messages: the most.", 1000}};

void add_figure(Exposition& out, const Figure& figure, const Report& report, const std::string& labels) {
    const auto found = report.figures.find(figure.path);
    if (found != report.figures.end()) out.add(figure.name, figure.help, labels, found->second / figure.divisor);
}

void add_levels(Exposition& out, const Description& stream, const std::vector<float>& frame,
                const std::vector<float>& highest, const std::string& labels) {
    for (std::size_t channel = 0; channel < stream.planes; ++channel) {
        const std::string own = labels + channel_labels(stream, channel) + label("unit", stream.unit.substr(0, 32)) +
                                weighting_label(stream);
        if (stream.axes.size() == 1) {
            out.add("level_decibels", "The level in the newest interval.", own, frame[channel]);
            out.add("level_max_decibels", "The highest level in the last minute.", own, highest[channel]);
            continue;
        }
        for (std::size_t band = 0; band < stream.bins; ++band) {
            out.add("band_level_decibels", "A band's level in the newest interval.",
                    own + center_label(stream.axes.back(), static_cast<int>(band)),
                    frame[channel * stream.bins + band]);
        }
    }
}

void add_direction(Exposition& out, const Description& stream, const std::vector<float>& frame,
                   const std::string& labels) {
    const auto peak = static_cast<std::size_t>(std::max_element(frame.begin(), frame.end()) - frame.begin());
    out.add("direction_azimuth_degrees", "The azimuth of the newest map's peak.", labels,
            stream.axes.back().at(peak % stream.bins));
    out.add("direction_elevation_degrees", "The elevation of the newest map's peak.", labels,
            stream.axes.front().at(peak / stream.bins));
    out.add("direction_strength", "The value at the newest map's peak, up to 1.", labels, frame[peak]);
}

/// By slot, since ids have no bound.
void add_sources(Exposition& out, const Description& stream, const std::vector<float>& frame,
                 const std::string& labels) {
    int tracked = 0;
    int heard = 0;
    for (std::size_t slot = 0; slot < stream.planes; ++slot) {
        const SourceSlot source = SourceSlot::at(frame.data(), slot);
        if (!source.is_taken()) continue;
        ++tracked;
        heard += source.is_heard() ? 1 : 0;
        const std::string own = labels + label("slot", std::to_string(slot));
        out.add("source_id", "The id of the source in a slot.", own, source.id);
        out.add("source_azimuth_degrees", "The azimuth of the source in a slot.", own, source.azimuth_deg);
        out.add("source_elevation_degrees", "The elevation of the source in a slot.", own, source.elevation_deg);
        out.add("source_activity", "The activity of the source in a slot, up to 1.", own, source.activity);
    }
    out.add("sources_tracked", "Sources in the newest frame, heard or idle.", labels, tracked);
    out.add("sources_heard", "Sources in the newest frame whose activity is 0.5 or more.", labels, heard);
}

void add_image(Exposition& out, const Description& stream, const std::vector<float>& frame, const std::string& labels) {
    const auto [lowest, highest] = std::minmax_element(frame.begin(), frame.end());
    out.add("image_peak_decibels", "The level at the newest image's peak.",
            labels + label("unit", stream.unit.substr(0, 32)), *highest);
    if (*lowest == *highest) return;
    const auto peak = static_cast<std::size_t>(highest - frame.begin());
    out.add("image_peak_x_meters", "The x of the newest image's peak.", labels,
            static_cast<float>(place_on(stream.axes.back(), peak % stream.bins)));
    out.add("image_peak_y_meters", "The y of the newest image's peak.", labels,
            static_cast<float>(place_on(stream.axes.front(), peak / stream.bins)));
}

void add_classes(Exposition& out, const Description& stream, const std::vector<float>& frame,
                 const std::vector<float>& highest, const std::string& labels) {
    constexpr std::size_t most_classes = 32;
    for (const std::size_t index : highest_of(highest, most_classes)) {
        float newest = -INFINITY;
        for (std::size_t at = index; at < frame.size(); at += stream.bins) newest = std::max(newest, frame[at]);
        const std::string own =
            labels + label("index", std::to_string(index)) + label("class", place_name(stream.axes.back(), index));
        out.add("class_score", "A class's score in the newest frame, on any channel.", own, newest);
        out.add("class_max_score", "A class's best score in the last minute, on any channel.", own, highest[index]);
    }
}

void add_any(Exposition& out, const Description& stream, const std::vector<float>& frame, const std::string& labels) {
    for (std::size_t index = 0; index < frame.size(); ++index) {
        std::string own =
            labels + label("index", std::to_string(index)) + label("place", place_name(stream.axes, index));
        if (stream.has_axes({"channel", "metric"})) {
            own += channel_labels(stream, index / stream.bins) +
                   label("metric", place_name(stream.axes.back(), index % stream.bins));
        }
        out.add("value", "A value of the newest frame, by its place on the stream's axes.",
                own + label("unit", stream.unit_at(index).substr(0, 32)) + weighting_label(stream), frame[index]);
    }
}

void add_values(Exposition& out, const Description& stream, const Readings& readings, const std::string& labels,
                std::int64_t now_ns) {
    const std::vector<float> frame = readings.latest(stream, now_ns);
    if (frame.empty()) return;
    const std::vector<float> highest = readings.highest(now_ns);
    const Gauges gauges = gauges_of(stream);
    if (gauges == Gauges::direction) return add_direction(out, stream, frame, labels);
    if (gauges == Gauges::levels || gauges == Gauges::bands) return add_levels(out, stream, frame, highest, labels);
    if (gauges == Gauges::sources) return add_sources(out, stream, frame, labels);
    if (gauges == Gauges::image) return add_image(out, stream, frame, labels);
    if (gauges == Gauges::classes) return add_classes(out, stream, frame, highest, labels);
    if (gauges == Gauges::values) return add_any(out, stream, frame, labels);
    // The index tells apart a file that is listed twice.
    for (std::size_t index = 0; index < stream.planes; ++index) {
        out.add("match_max_score", "A template's best score in the last minute, at any shift.",
                labels + label("index", std::to_string(index)) + label("template", stream.axes.front().labels[index]),
                highest[index]);
    }
}

void add_streams(Exposition& out, const Station& station, const std::string& node, std::int64_t now_ns) {
    for (const auto& [name, stream] : station.report.streams) {
        const std::string labels = node + label("stream", name);
        out.add("stream_info", "A stream that the node publishes.",
                labels + label("type", stream.type) + label("unit", stream.unit), 1);
        out.add("stream_revision", "Rises when a reload changes the stream or its input.", labels, stream.revision);
        const auto found = station.readings.find(name);
        if (found == station.readings.end()) continue;
        const Readings& readings = found->second;
        out.add("stream_messages_total", "Messages that the monitor received.", labels, readings.messages);
        out.add("stream_missed_messages_total", "Messages that the monitor missed.", labels, readings.missed_messages);
        out.add("stream_lost_seconds_total", "Lost audio that those messages declared.", labels, readings.lost_s);
        if (stream.has_events)
            out.add("events_total", "Events whose beginning the monitor received.", labels, readings.events);
        if (station.is_running(now_ns) && !stream.has_events) add_values(out, stream, readings, labels, now_ns);
    }
}

void add_station(Exposition& out, const Station& station, const std::string& node, std::int64_t now_ns) {
    const Report& report = station.report;
    out.add("up", "1 if the node passes the health check.", node, station.is_healthy(now_ns) ? 1 : 0);
    out.add("twins", "Other daemons that have been heard under the node's name.", node, station.twins.size());
    for (const char* state : {"running", "waiting_for_device", "stopped", "silent"}) {
        out.add("state", "1 for the node's state.", node + label("state", state),
                station.state(now_ns) == state ? 1 : 0);
    }
    out.add("node_info", "A node that has been heard.", node + label("backend", report.backend), 1);
    out.add("status_age_seconds", "The time since the node's last status.", node, station.age_s(now_ns));
    out.add("restarts_total", "New runs of the node that the monitor has seen.", node, station.restarts);
    for (const Figure& figure : counter_figures) add_figure(out, figure, report, node);
    add_streams(out, station, node, now_ns);
    for (const auto& [name, model] : report.models) {
        const std::string labels = node + label("stream", name);
        out.add("model_skipped_seconds_total", "Audio that a model skipped.", labels, model.skipped_s);
        out.add("model_failed_steps_total", "Steps in which a model failed.", labels, model.failed_steps);
        if (station.is_running(now_ns))
            out.add("model_load_ratio", "A model's time for a step, over its hop.", labels, model.load);
    }
    if (station.is_alive(now_ns)) {
        for (const auto& [kind, count] : report.warnings) {
            out.add("warnings", "Warnings that stand now.", node + label("kind", kind), count);
        }
    }
    if (!station.is_running(now_ns)) return;

    for (const Figure& figure : live_figures) add_figure(out, figure, report, node);
    for (std::size_t channel = 0; channel < report.peaks_dbfs.size(); ++channel) {
        out.add("input_peak_dbfs", "A channel's peak in the last status interval.", node + channel_label(channel),
                report.peaks_dbfs[channel]);
    }
}

}  // namespace

std::string metrics_text(const Roll& roll, std::size_t views, std::uint64_t refused_messages) {
    const std::int64_t now_ns = mono_now_ns();
    Exposition out;
    out.add("monitor_nodes", "Nodes that have been heard.", "", roll.stations.size());
    for (const std::string& endpoint : roll.unheard) {
        out.add("monitor_unheard_endpoint", "An endpoint where no daemon has been heard.", label("endpoint", endpoint),
                1);
    }
    out.add("monitor_views", "Different views that browsers are looking at.", "", views);
    out.add("monitor_ignored_messages_total", "Messages that were malformed or past a limit.", "", refused_messages);
    for (const auto& [name, station] : roll.stations) add_station(out, station, label("node", name), now_ns);
    return out.text();
}

}  // namespace spectrad::monitor
