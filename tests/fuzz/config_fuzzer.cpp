// What `spectrad check` does with a config. Two kinds of comment mean more here: `#set key=value` is a `--set`, and
// `#key TEXT` is a line of a key file, a frequency response, a geometry or labels. No file that the config names is
// opened, so a new key that names one needs a stand-in here.

#include <fmt/format.h>
#include <sys/mman.h>

#include <cstdint>
#include <fstream>
#include <set>
#include <sstream>

#include "daemon/common/errors.hpp"
#include "daemon/common/text.hpp"
#include "daemon/service/planning.hpp"
#include "daemon/sinks/zmq/budget.hpp"
#include "tests/fuzz/property.hpp"

namespace spectrad::test {
namespace {

const char* const config_name = "fuzz.yaml";

std::vector<std::string> lines_marked(const std::string& marker, const std::string& text) {
    std::vector<std::string> marked;
    std::istringstream lines{text};
    for (std::string line; std::getline(lines, line);) {
        if (starts_with(line, marker)) marked.push_back(line.substr(marker.size()));
    }
    return marked;
}

/// The path of a file that lasts as long as the process.
std::string file_in_memory(const std::string& text) {
    std::string path = fmt::format("/proc/self/fd/{}", check_system(memfd_create("key", 0), "make a file"));
    std::ofstream{path} << text;
    return path;
}

struct KeyFiles {
    std::string pair = file_in_memory(certificate(generate_keys()));
    std::string peer = file_in_memory(certificate({generate_keys().public_key, {}}));
    std::string fuzzed = file_in_memory({});

    /// The names `pair` and `peer` lead to sound files, and any other to the `#key` lines.
    const std::string& stand_in_for(const std::string& name) const {
        if (name == "pair" || name == pair) return pair;
        return name == "peer" || name == peer ? peer : fuzzed;
    }
};

const KeyFiles& key_files() {
    static const KeyFiles files;
    return files;
}

/// 2048 samples of 16-bit stereo at 48 kHz, in Sun's format, whose header is the shortest.
const std::string& clip_file() {
    using namespace std::string_literals;
    static const std::string path =
        file_in_memory(".snd\0\0\0\x18\0\0\x20\0\0\0\0\x03\0\0\xBB\x80\0\0\0\x02"s + std::string(8192, 'a'));
    return path;
}

/// `holder` is the nearest key above that names files, if there is one.
void replace_files(Node& node, const std::string& holder) {
    static const std::set<std::string> holders{"curve",   "responses", "templates", "frequency_response",
                                               "ca_file", "cert_file", "key_file",  "password_file"};
    const std::string& kind = holders.count(node.key) != 0 ? node.key : holder;
    // An endpoint's own `curve` is a flag.
    if (!kind.empty() && !node.text.empty() && node.key != "curve") {
        node.text = kind == "curve" || kind == "frequency_response" ? key_files().stand_in_for(node.text) : clip_file();
    }
    const bool names_one = node.key == "microphones" || node.key == "labels" || node.key == "file";
    if (names_one && !node.text.empty()) node.text = key_files().fuzzed;
    for (Node& child : node.children) replace_files(child, kind);
}

/// The input file is never opened: this is taken to be its header.
PipelinePlan plan_without_files(const Config& config) {
    if (config.input.kind != InputKind::file) return plan_on_paper(config);
    return plan_for(config, {config.input.rate_hz.value_or(44100), config.input.channels.value_or(2)});
}

/// Taken from the typed structs, so that it shows what the resolved YAML dropped or rounded.
std::string meaning_of(const Config& config, const PipelinePlan& plan) {
    const InputSettings& input = config.input;
    std::string text =
        fmt::format("node {}\ninput {} {} {} {} [{}]\nbatch {}\nbytes {}\n", config.publish.node, input.name,
                    input.period_ms, input.frequency_hz, input.level_dbfs, fmt::join(config.full_scale_db_spl, " "),
                    plan.batch_samples, memory_needed(config, plan));
    text += fmt::format("scheduling {} [{}]\n", config.scheduling.priority, fmt::join(config.scheduling.cpus, " "));
    for (const StreamInfo& stream : plan.graph.infos()) {
        text += fmt::format("stream {} [{}] [{}] {} {} {}\n", stream.name, fmt::join(stream.frame_shape(), " "),
                            fmt::join(stream.input_channels, " "), stream.unit, stream.hop, stream.span);
    }
    for (const EndpointSettings& endpoint : config.publish.endpoints) {
        text += fmt::format("endpoint {} {} [{}]\n", endpoint.address.text(), endpoint.dials_out,
                            endpoint.streams ? fmt::format("{}", fmt::join(*endpoint.streams, " ")) : "*");
        if (endpoint.gnuradio) text += fmt::format("gnuradio {}\n", endpoint.gnuradio->has_tags);
        if (const auto& curve = endpoint.curve) {
            text += fmt::format("curve {} {} [{}]\n", curve->own.public_key, curve->server_key,
                                fmt::join(curve->client_keys, " "));
        }
    }
    return text;
}

void check_limits(const Config& config, const PipelinePlan& plan) {
    const std::vector<StreamInfo> streams = plan.graph.infos();
    require_that(!streams.empty() && streams.size() <= max_streams, "there are from 1 to 64 streams");
    require_that(!config.publish.endpoints.empty(), "there is somewhere to publish");
    require_that(plan.batch_samples > 0, "a batch has samples");
    const double bytes = memory_needed(config, plan);
    require_that(bytes > 0 && bytes <= config.compute.max_memory_mb * bytes_per_mb, "memory is within its limit");
    const PublishBudget budget = publish_budget(config.publish, streams, plan.batch_samples);
    for (const StreamInfo& stream : streams) {
        for (const int extent : stream.frame_shape()) require_that(extent > 0, "no frame is empty", stream.name);
        const double batch_bytes = static_cast<double>(stream.frame_bytes()) * stream.max_frames(plan.batch_samples);
        require_that(batch_bytes > 0 && batch_bytes <= bytes, "the memory needed covers a batch", stream.name);
        require_that(budget.queue.bytes >= 8 * batch_bytes, "a queue holds eight batches", stream.name);
    }
}

struct Outcome {
    std::vector<std::string> errors;
    std::string resolved_yaml;
    std::string meaning;
};

/// Any exception but InputError is a finding.
Outcome check(const std::string& text, const std::vector<std::string>& overrides) {
    try {
        Node document = parse_document(text, config_name);
        // Not left to read_config, since an override can name a key file too.
        for (const std::string& assignment : overrides) apply_override(document, assignment);
        replace_files(document, {});
        const Config config = read_config(std::move(document), {config_name});
        const PipelinePlan plan = plan_without_files(config);
        check_limits(config, plan);
        return {{}, config.resolved_yaml, meaning_of(config, plan)};
    } catch (const InputError& error) {
        return {error.lines(), {}, {}};
    }
}

void fuzz(const std::string& text) {
    std::ofstream{key_files().fuzzed} << fmt::format("{}", fmt::join(lines_marked("#key ", text), "\n"));
    const Outcome first = check(text, lines_marked("#set ", text));
    for (const std::string& error : first.errors) {
        require_that(starts_with(error, config_name) || starts_with(error, "--set"), "an error says where", error);
    }
    if (!first.errors.empty()) return;

    const Outcome second = check(first.resolved_yaml, {});
    require_that(second.errors.empty(), "the resolved config is valid",
                 fmt::format("{}\n{}", first.resolved_yaml, fmt::join(second.errors, "\n")));
    require_that(second.resolved_yaml == first.resolved_yaml, "the resolved config resolves to itself",
                 first.resolved_yaml + "\n---\n" + second.resolved_yaml);
    require_that(second.meaning == first.meaning, "the resolved config means the same",
                 first.meaning + "---\n" + second.meaning);
}

}  // namespace
}  // namespace spectrad::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    spectrad::test::fuzz({data, data + size});
    return 0;
}
