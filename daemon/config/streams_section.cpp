#include <fmt/core.h>

#include <algorithm>

#include "daemon/common/text.hpp"
#include "daemon/config/sections.hpp"
#include "daemon/config/stream_keys.hpp"
#include "dsp/nodes/registry.hpp"

namespace spectrad {
namespace {

constexpr std::size_t max_name_bytes = 64;

/// A stream that is named after a type need not repeat it.
const StreamType* read_type(const Value& type, const std::string& stream_name) {
    std::vector<std::string> names;
    for (const StreamType& known : stream_types()) {
        names.push_back(known.name);
        if (type.is_written() || known.name != stream_name) continue;
        type.note(known.name);
        return &known;
    }
    if (!type.is_written()) type.reject("missing; " + suggest({}, names));
    const std::optional<std::size_t> index = type.choice(names);
    return index ? &stream_types()[*index] : nullptr;
}

void check_name(const Value& section, const std::string& name) {
    const bool is_valid = !name.empty() && name.size() <= max_name_bytes && name[0] >= 'a' && name[0] <= 'z' &&
                          name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
    if (!is_valid) {
        section.reject("not a stream name; start with a lower-case letter, and use up to 64 of a-z, 0-9, _ and -");
    }
    if (name == "input") section.reject("`from: input` means the source of audio; choose another name");
}

StreamSpec read_stream(Value& section, const std::string& name, const std::vector<std::string>& sources, Config& config,
                       StreamFiles& files) {
    check_name(section, name);
    StreamSpec spec{name, {}};
    if (section.is(Node::Kind::scalar) || section.is(Node::Kind::list)) {
        section.reject("expected a stream's keys, such as `type: spectrum`, indented under its name");
        return spec;
    }
    const StreamType* type = read_type(section["type"], name);
    spec.from = read_source_name(section["from"], sources);
    spec.channels = read_channels(section["channels"]);
    spec.publish = section["publish"].flag(spec.publish);
    spec.is_half = section["dtype"].choice<bool>({{"float32", false}, {"float16", true}}, spec.is_half);
    if (const auto message_ms = section["message_ms"].number({0, 600000}))
        config.publish.message_ms[name] = *message_ms;
    if (type != nullptr) {  // Without the type there is no telling which keys are known.
        StreamKeys keys{section, sources, files};
        keys.position = config.position;
        spec.kind = type->read(keys);
        keep_streams(keys.kept, config);
        spec.steered_by = keys.steered_by;
        spec.expected_channels = keys.expected_channels;
        const Value rate = section["rate_hz"];
        spec.rate_hz = keys.default_rate_hz ? rate.integer({1, max_rate_hz}, *keys.default_rate_hz)
                                            : rate.integer({1, max_rate_hz});
        section.reject_unknown_keys();
    }
    return spec;
}

}  // namespace

StreamNames read_streams(Value section, const ConfigRequest& request, Config& config) {
    std::vector<std::string> names = section.written_keys();
    if (names.size() > max_streams) {
        section.reject(
            fmt::format("there are {} streams, and the limit is {}; remove some", names.size(), max_streams));
        config.problems.throw_if_any();
    }
    if (names.empty()) names = {"spectrum"};

    std::vector<std::string> sources{"input"};
    std::vector<std::string> published;
    StreamFiles files{ClipReader{config.compute.max_memory_mb}, NetworkReader{config.compute.max_memory_mb},
                      request.patience_s};
    for (const std::string& name : names) {
        Value stream = section[name];
        const StreamSpec spec = read_stream(stream, name, sources, config, files);
        sources.push_back(name);
        if (spec.publish) published.push_back(name);
        if (!stream.is_rejected()) config.streams.push_back(spec);
    }
    config.clip_bytes = files.clips.held_bytes();
    config.model_bytes = files.networks.held_bytes();
    section.reject_unknown_keys();
    return {{sources.begin() + 1, sources.end()}, published};
}

std::optional<std::string> read_stream_name(const Value& value, const std::vector<std::string>& known,
                                            const char* kind) {
    const std::optional<std::string> name = value.text();
    if (!name) return std::nullopt;
    if (std::count(known.begin(), known.end(), lower_case(*name)) == 0) {
        value.reject(fmt::format("'{}' is not {}; {}", *name, kind, suggest(*name, known)));
    }
    return lower_case(*name);
}

void keep_streams(const std::vector<std::string>& names, Config& config) {
    for (StreamSpec& stream : config.streams) stream.is_kept |= std::count(names.begin(), names.end(), stream.name) > 0;
}

}  // namespace spectrad
