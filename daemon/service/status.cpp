#include "daemon/service/status.hpp"

#include <fmt/format.h>

#include "daemon/common/log.hpp"
#include "daemon/common/statistics.hpp"

namespace spectrad {
namespace {

Json input_fields(const DaemonStatus& status) {
    Json peaks_dbfs = Json::array();
    for (const float peak : status.meter.figures().peaks) peaks_dbfs.push_back(rounded(amplitude_db(peak), 1));
    return {{"rate_hz", status.input.rate_hz},   {"measured_rate_hz", rounded(status.meter.measured_rate_hz(), 3)},
            {"channels", status.input.channels}, {"format", name_of(status.input.format)},
            {"peaks_dbfs", peaks_dbfs},          {"silent_channels", status.silence.channels()}};
}

Json warning_fields(const Warnings& warnings) {
    Json fields = Json::array();
    for (const auto& [concern, messages] : warnings) {
        for (const std::string& message : messages) {
            fields.push_back({{"kind", name_of(concern)}, {"message", message}});
        }
    }
    return fields;
}

std::string running_line(const DaemonStatus& status) {
    std::string line = fmt::format("Running: {} on {}", describe(status.input), status.backend.label());
    if (const std::vector<int> silent = status.silence.channels(); !silent.empty()) {
        line += fmt::format("; silent channels: {}", fmt::join(silent, ", "));
    }
    return line;
}

}  // namespace

Json status_fields(const DaemonStatus& status, const Counters& counters) {
    const Meter::Figures& figures = status.meter.figures();
    const auto latency = [&](double fraction) { return rounded(percentile(figures.latencies_ms, fraction), 3); };
    const double load = figures.batches > 0 ? to_seconds(figures.busy_ns) / to_seconds(figures.audio_ns) : 0;
    const std::optional<bool> is_synchronised = is_clock_synchronised();
    Json streams = Json::object();
    Json fused_streams = Json::array();
    for (const StreamInfo& stream : status.streams) {
        streams[stream.name] = describe_stream(stream);
        if (status.backend.fuses() && stream.can_fuse) fused_streams.push_back(stream.name);
    }
    Json fields{{"state", name_of(status.state)},
                {"trouble", status.trouble},
                {"warnings", warning_fields(status.warnings)},
                {"reload_rejected", status.is_file_rejected},
                {"status_interval_s", status.interval_s},
                {"clock_synchronised", is_synchronised ? Json(*is_synchronised) : Json{}},
                {"backend", name_of(status.backend.kind)},
                {"memory", status.backend.memory_name()},
                {"kernels", status.backend.kernels_name()},
                {"fused_streams", fused_streams},
                {"input", input_fields(status)},
                {"counters",
                 {{"samples", counters.samples},
                  {"lost_samples", counters.lost_samples},
                  {"overruns", counters.overruns},
                  {"clock_steps", counters.clock_steps},
                  {"reopens", counters.reopens},
                  {"clipped", counters.clipped},
                  {"invalid", counters.invalid},
                  {"saturated", counters.saturated},
                  {"suppressed_events", counters.suppressed_events},
                  {"reloads", status.reloads},
                  {"rejected_reloads", status.rejected_reloads},
                  {"dropped_log_lines", log::dropped_lines()}}},
                {"latency_ms", {{"p50", latency(0.5)}, {"p99", latency(0.99)}, {"max", latency(1)}}},
                {"load", rounded(load, 4)},
                {"streams", streams}};
    for (const SlowAccount& model : status.models.accounts()) {
        fields["models"][model.name] = {{"load", rounded(model.load(), 4)},
                                        {"skipped_s", rounded(model.skipped_s, 3)},
                                        {"failed_steps", model.failed_steps}};
    }
    if (status.more_fields) fields.update(status.more_fields());
    return fields;
}

std::string status_line(const DaemonStatus& status, const Counters& counters) {
    std::string line = "Stopped";
    if (status.state == State::running) line = running_line(status);
    if (status.state == State::waiting_for_device) line = "Waiting for the device: " + status.trouble;
    const double lost_s = static_cast<double>(counters.lost_samples) / status.input.rate_hz;
    line += counters.lost_samples > 0 ? fmt::format("; {:.3f} s lost", lost_s) : "; nothing lost";
    for (const auto& [concern, messages] : status.warnings) {
        if (!messages.empty()) line += "; warning: " + messages.front();
    }
    return status.is_file_rejected ? line + "; reload rejected, see the log" : line;
}

std::string describe(const InputFormat& format) {
    return fmt::format("{} channel{} of {} at {} Hz", format.channels, format.channels == 1 ? "" : "s",
                       name_of(format.format), format.rate_hz);
}

}  // namespace spectrad
