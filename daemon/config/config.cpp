#include "daemon/config/config.hpp"

#include <fmt/core.h>
#include <sched.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cctype>

#include "daemon/common/errors.hpp"
#include "daemon/common/text.hpp"
#include "daemon/config/sections.hpp"
#include "protocol/decode.hpp"

namespace spectrad {
namespace {

constexpr std::size_t max_node_bytes = 255;

std::string read_node(const Value& value, const std::optional<std::string>& instance) {
    utsname system{};
    uname(&system);
    std::string node = value.text(&system.nodename[0] + (instance ? "-" + *instance : ""));
    if (node.size() > max_node_bytes) value.reject("longer than the limit of 255 bytes; choose a shorter name");
    if (!is_utf8(node)) value.reject("is not UTF-8 text; save the file as UTF-8");
    if (printable(node) != node) value.reject("holds a line break or another control character; remove it");
    return node;
}

void give_own_socket(Node& document, const std::string& instance) {
    constexpr std::size_t longest = 64;
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
    };
    if (instance.empty() || instance.size() > longest || !std::all_of(instance.begin(), instance.end(), is_plain)) {
        throw InputError(
            fmt::format("--instance {}: use up to {} letters, digits, '-', '_' and '.'", instance, longest));
    }
    const auto is_section = [](const Node& node) {
        return node.kind == Node::Kind::map || node.kind == Node::Kind::empty;
    };
    const Node* publish = document.find("publish");
    if (!is_section(document) || (publish != nullptr && !is_section(*publish))) return;  // Reading will say so.
    const Node* bind = publish != nullptr ? publish->find("bind") : nullptr;
    if (bind != nullptr && bind->kind != Node::Kind::empty) return;
    apply_override(document, fmt::format("publish.bind=ipc:///run/spectrad/{}.sock", instance));
}

ComputeSettings read_compute(Value section) {
    ComputeSettings compute;
    compute.backend = section["backend"].choice_or_auto<BackendKind>();
    compute.memory = section["memory"].choice_or_auto<MemoryMode>();
    compute.kernels = section["kernels"].choice_or_auto<Kernels>();
    compute.gpu_wait_s = section["gpu_wait_s"].number({0, 3600}, compute.gpu_wait_s);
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
    scheduling.lock_memory = section["lock_memory"].flag(scheduling.lock_memory);
    section.reject_unknown_keys();
    return scheduling;
}

}  // namespace

bool is_utf8(const std::string& text) {
    return as_utf8(text) == text;
}

Config read_config(const ConfigRequest& request) {
    if (request.path)
        return read_config(parse_document(read_config_file(*request.path, request.patience_s), *request.path), request);
    return read_config(Node{Node::Kind::empty, {}, {}, {}, {"the default config", 0}}, request);
}

Config read_config(Node document, const ConfigRequest& request) {
    for (const std::string& assignment : request.overrides) apply_override(document, assignment);
    if (request.instance) give_own_socket(document, *request.instance);

    Config config;
    Value root{document, config.problems};
    config.publish.node = read_node(root["node"], request.instance);
    read_input(root["input"], request, config);
    config.compute = read_compute(root["compute"]);
    config.scheduling = read_scheduling(root["scheduling"]);
    const StreamNames names = read_streams(root["streams"], request, config);
    const Value publish = root["publish"];
    if (!request.audio_file) {
        read_publish(publish, names.published, request, config.publish);
        config.publish.is_patient = !config.input.pace;
    }
    config.store = read_store(root["store"], names, request);
    if (config.store) keep_streams(config.store->streams, config);
    if (names.published.empty() && !config.store) {
        root["streams"].reject("every stream has `publish: false`; publish at least one");
    }
    if (const Value mqtt = root["mqtt"]; mqtt.is_written() && !request.audio_file) {
        config.mqtt = read_mqtt(mqtt, config.store);
    }
    root.reject_unknown_keys();
    config.resolved_yaml = root.resolved_yaml();
    return config;
}

}  // namespace spectrad
