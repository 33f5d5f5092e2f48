#include "tools/monitor/report.hpp"

#include <algorithm>
#include <stdexcept>

namespace spectrad::monitor {
namespace {

constexpr std::size_t max_name_bytes = 255;
constexpr std::size_t max_trouble_bytes = 1000;
constexpr std::size_t max_streams = 64;
constexpr std::size_t max_warning_kinds = 64;
constexpr std::size_t max_channels = 256;
constexpr std::size_t max_status_bytes = std::size_t{4} << 20U;

void expect(bool condition, const std::string& complaint) {
    if (!condition) throw std::runtime_error(complaint);
}

bool is_name(const std::string& text) {
    return !text.empty() && text.size() <= max_name_bytes;
}

std::map<std::string, double> read_figures(const Json& status) {
    std::map<std::string, double> figures;
    for (const std::string group : {"input", "counters", "latency_ms", "store", "mqtt"}) {
        const Json members = status.value(group, Json::object());
        for (const auto& member : members.items()) {
            if (member.value().is_number()) figures[group + "." + member.key()] = member.value().get<double>();
            if (member.value().is_boolean()) figures[group + "." + member.key()] = member.value().get<bool>() ? 1 : 0;
        }
    }
    if (status.contains("load")) figures["load"] = status["load"].get<double>();
    if (status.value("clock_synchronised", Json{}).is_boolean()) {
        figures["clock_synchronised"] = status["clock_synchronised"].get<bool>() ? 1 : 0;
    }
    return figures;
}

std::map<std::string, int> count_warnings(const Json& status) {
    std::map<std::string, int> counts;
    const Json warnings = status.value("warnings", Json::array());
    expect(warnings.is_array(), "its warnings are not a list");
    for (const Json& warning : warnings) {
        const std::string kind = warning.value("kind", "");
        expect(is_name(kind), "a warning's kind is empty or too long");
        ++counts[kind];
    }
    expect(counts.size() <= max_warning_kinds, "it has too many kinds of warning");
    return counts;
}

}  // namespace

Report read_report(const Message& status) {
    expect(is_name(status.node), "its node's name is empty or too long");
    expect(status.header.size() <= max_status_bytes, "it is too long");
    const Json fields = Json::parse(status.header);
    const Json input = fields.value("input", Json::object());
    const Json streams = fields.value("streams", Json::object());

    Report report;
    report.text = status.header;
    report.state = fields.at("state").get<std::string>();
    report.trouble = fields.value("trouble", "").substr(0, max_trouble_bytes);
    report.warnings = count_warnings(fields);
    report.backend = fields.value("backend", "");
    report.interval_s = fields.value("status_interval_s", report.interval_s);
    report.figures = read_figures(fields);
    report.silent_channels = input.value("silent_channels", report.silent_channels);
    report.figures["input.silent_channels"] = static_cast<double>(report.silent_channels.size());
    report.is_reload_rejected = fields.value("reload_rejected", false);
    report.peaks_dbfs = input.value("peaks_dbfs", report.peaks_dbfs);
    expect(is_name(report.state), "its state is empty or too long");
    expect(std::max(report.peaks_dbfs.size(), report.silent_channels.size()) <= max_channels &&
               streams.size() <= max_streams,
           "it has too many channels or streams");
    for (const auto& stream : streams.items()) {
        expect(is_name(stream.key()) && stream.key().front() != '_' && stream.key().find('\n') == std::string::npos,
               "it has a stream whose name is not a topic");
        if (stream.value().value("carried", true)) report.streams[stream.key()] = read_description(stream.value());
    }
    const Json models = fields.value("models", Json::object());
    for (const auto& entry : models.items()) {
        expect(is_name(entry.key()) && models.size() <= max_streams, "it has too many models, or one has no name");
        const Json& model = entry.value();
        report.models[entry.key()] = {model.value("load", 0.0), model.value("skipped_s", 0.0),
                                      model.value("failed_steps", 0.0)};
    }
    return report;
}

}  // namespace spectrad::monitor
