#include "daemon/config/config.hpp"

#include <nlohmann/json.hpp>
#include <sched.h>
#include <sys/utsname.h>

#include "daemon/common/text.hpp"
#include "daemon/config/sections.hpp"

namespace spectrad {
namespace {

constexpr std::size_t max_node_bytes = 255;

bool is_utf8(const std::string& text) {
    try {
        return !nlohmann::json(text).dump().empty();
    } catch (const nlohmann::json::type_error&) {
        return false;
    }
}

std::string read_node(const Value& value) {
    utsname system{};
    uname(&system);
    std::string node = value.text(&system.nodename[0]);
    if (node.size() > max_node_bytes) value.reject("longer than the limit of 255 bytes; choose a shorter name");
    if (!is_utf8(node)) value.reject("is not UTF-8 text; save the file as UTF-8");
    if (printable(node) != node) value.reject("holds a line break or another control character; remove it");
    return node;
}

ComputeSettings read_compute(Value section) {
    ComputeSettings compute;
    compute.backend = section["backend"].choice_or_auto<BackendKind>();
    compute.memory = section["memory"].choice_or_auto<MemoryMode>();
    compute.kernels = section["kernels"].choice_or_auto<Kernels>();
    compute.batch_ms = section["batch_ms"].number({0.01, 10000}, compute.batch_ms);
    compute.max_memory_mb = section["max_memory_mb"].number({1, 1 << 20}, compute.max_memory_mb);
    section.reject_unknown_keys();
    return compute;
}

SchedulingSettings read_scheduling(Value section) {
    SchedulingSettings scheduling;
    scheduling.priority = section["priority"].integer({0, 99}, scheduling.priority);
    const Value cpus = section["cpus"];
    // A lone number could be an index or a count.
    if (cpus.is(Node::Kind::scalar)) {
        cpus.reject("give a list of processors, counted from 0, such as [2, 3]");
    } else {
        for (const Value& item : cpus.items()) scheduling.cpus.insert(item.integer({0, CPU_SETSIZE - 1}).value_or(0));
    }
    section.reject_unknown_keys();
    return scheduling;
}

}  // namespace

Config read_config(const ConfigRequest& request) {
    if (request.path) return read_config(parse_document(read_config_file(*request.path), *request.path), request);
    return read_config(Node{Node::Kind::empty, {}, {}, {}, {"the default config", 0}}, request);
}

Config read_config(Node document, const ConfigRequest& request) {
    for (const std::string& assignment : request.overrides) apply_override(document, assignment);

    Config config;
    Value root{document, config.problems};
    config.publish.node = read_node(root["node"]);
    read_input(root["input"], request.path && !request.audio_file, config);
    config.compute = read_compute(root["compute"]);
    config.scheduling = read_scheduling(root["scheduling"]);
    const std::vector<std::string> published = read_streams(root["streams"], config);
    const Value publish = root["publish"];
    if (request.audio_file) {
        config.input = {};
        config.input.kind = InputKind::file;
        config.input.name = *request.audio_file;
        config.input.pace = false;
    } else {
        read_publish(publish, published, config.publish);
        config.publish.is_patient = !config.input.pace;
    }
    root.reject_unknown_keys();
    config.resolved_yaml = root.resolved_yaml();
    return config;
}

}  // namespace spectrad
