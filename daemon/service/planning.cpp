#include "daemon/service/planning.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "daemon/capture/open.hpp"
#include "daemon/common/log.hpp"
#include "daemon/common/text.hpp"
#include "daemon/sinks/clips/clip_plan.hpp"
#include "daemon/sinks/zmq/budget.hpp"

namespace spectrad {
namespace {

/// One value stands for every channel.
template <typename T>
std::vector<T> for_each_channel(std::vector<T> values, int channels, const char* key, const char* noun,
                                Problems& problems) {
    if (values.size() > 1 && static_cast<int>(values.size()) != channels) {
        problems.add(key, fmt::format("there are {} {} for {} channels; give one, or one for each of input.channels",
                                      values.size(), noun, channels));
    }
    if (!values.empty()) values.resize(channels, T{values.front()});
    return values;
}

/// A stream whose clips do not fit their audio is left without them.
void fit_clips(GraphPlan& graph, Problems& problems) {
    const std::vector<StreamInfo> streams = graph.infos();
    for (ResolvedStream& stream : graph.streams) {
        if (!has_clips(stream.info)) continue;
        try {
            const ClipPlan plan{stream.info, graph.input, streams};
            if (!plan.warning.empty()) stream.info.warnings.push_back(plan.warning);
        } catch (const SpecError& error) {
            problems.add("streams." + stream.info.name + "." + error.key(), error.what());
            stream.info.events.value().clip.reset();
        }
    }
}

void check_keeping(const Config& config, const GraphPlan& graph, Problems& problems) {
    for (const ResolvedStream& resolved : graph.streams) {
        const StreamInfo& stream = resolved.info;
        const std::string key = "streams." + stream.name;
        const bool is_stored = config.store && config.store->has(stream.name);
        if (has_clips(stream) && !is_stored) {
            problems.add(key + ".clip",
                         fmt::format("clips are kept in the store; add `store: {{streams: [{}]}}`, or list "
                                     "this stream there",
                                     stream.name));
        }
        const auto message_ms = config.publish.message_ms.find(stream.name);
        if (is_stored && message_ms != config.publish.message_ms.end() &&
            message_ms->second > 250 * config.store->sync_s) {
            problems.add(key + ".message_ms",
                         "a stored stream may gather for a quarter of store.sync_s at most; lower this, or raise that");
        }
        for (const EndpointSettings& endpoint : config.publish.endpoints) {
            if (stream.is_half && endpoint.gnuradio && endpoint.streams.value().front() == stream.name) {
                problems.add(key + ".dtype",
                             "GNU Radio has no float16; remove it, or publish a second stream for that");
            }
        }
        if (config.mqtt && stream.port == Port::audio &&
            std::count(config.mqtt->streams.begin(), config.mqtt->streams.end(), stream.name) > 0) {
            problems.add("mqtt.streams", stream.name + " is audio, which never leaves by MQTT; remove it");
        }
    }
}

GraphPlan fit_streams(const Config& config, const InputFormat& format, Problems& problems) {
    const auto levels =
        for_each_channel(config.full_scale_db_spl, format.channels, "input.full_scale_db_spl", "levels", problems);
    const auto peaks = for_each_channel(config.full_scale, format.channels, "input.full_scale", "values", problems);
    const auto responses =
        for_each_channel(config.responses, format.channels, "input.frequency_response", "files", problems);
    std::vector<Calibration> calibrations(format.channels);
    for (std::size_t channel = 0; channel < calibrations.size(); ++channel) {
        if (!levels.empty()) calibrations[channel] = Calibration::of_microphone(levels[channel]);
        if (!peaks.empty()) calibrations[channel] = Calibration::of_sensor(config.unit, peaks[channel]);
        if (!responses.empty()) calibrations[channel].response = responses[channel];
    }
    Resolution resolution = resolve(format, calibrations, config.streams);
    for (const SpecProblem& problem : resolution.problems) {
        problems.add("streams." + problem.stream + "." + problem.key, problem.message);
    }
    fit_clips(resolution.plan, problems);
    return std::move(resolution.plan);
}

void check_memory(const Config& config, double bytes, Problems& problems) {
    if (bytes <= config.compute.max_memory_mb * bytes_per_mb) return;
    problems.add("compute.max_memory_mb",
                 fmt::format("this needs {}, and the limit is {} MB; raise it, or ask for less (a smaller fft_size or "
                             "batch_ms, a larger hop, fewer channels{})",
                             format_bytes(bytes), config.compute.max_memory_mb,
                             config.clip_bytes > 0 ? ", fewer or shorter audio files" : ""));
    throw MemoryLimitError(problems.lines());
}

PipelinePlan fit(const Config& config, const InputFormat& format, Problems problems) {
    GraphPlan graph = fit_streams(config, format, problems);
    check_keeping(config, graph, problems);
    const int batch_samples = format.samples_in(config.compute.batch_ms);
    if (batch_samples > graph.longest_batch()) {
        problems.add("compute.batch_ms",
                     fmt::format("a stream that is steered needs batches of {} ms at most; lower it",
                                 std::int64_t{1000} * graph.longest_batch() / format.rate_hz));
        problems.throw_if_any();
    }
    const bool is_live =
        config.input.kind == InputKind::device || (config.input.kind == InputKind::signal && config.input.pace);
    PipelinePlan plan = (is_live ? plan_live : plan_lossless)(std::move(graph), batch_samples);
    if (!problems.any_under("compute")) check_memory(config, memory_needed(config, plan), problems);
    problems.throw_if_any();
    return plan;
}

/// The default, unless the config speaks of more.
int implied_channels(const Config& config) {
    const std::size_t calibrated =
        std::max({config.full_scale_db_spl.size(), config.full_scale.size(), config.responses.size()});
    if (calibrated > 1) return static_cast<int>(calibrated);
    int channels = default_channels;
    for (const StreamSpec& stream : config.streams) {
        if (stream.from != "input") continue;
        for (const int channel : stream.channels) channels = std::max(channels, channel + 1);
        if (stream.channels.empty()) channels = std::max(channels, stream.expected_channels);
    }
    return channels;
}

/// A key of `input` that a file contradicts.
struct Misfit {
    std::string key;
    int actual;

    std::string refusal() const {
        return fmt::format("the file has {}, and is never converted; remove this key, and give a stream its own {}",
                           actual, key.substr(key.find('.') + 1));
    }
};

std::vector<Misfit> misfits(const InputSettings& input, const InputFormat& format) {
    std::vector<Misfit> found;
    if (input.rate_hz.value_or(format.rate_hz) != format.rate_hz) found.push_back({"input.rate_hz", format.rate_hz});
    if (input.channels.value_or(format.channels) != format.channels)
        found.push_back({"input.channels", format.channels});
    return found;
}

/// A daemon's config serves for files of any format. What is asked of one run with `--set` is meant.
void compare_with_analyzed(const InputSettings& input, const InputFormat& format, Problems& problems) {
    for (const Misfit& misfit : misfits(input, format)) {
        if (problems.is_overridden(misfit.key)) {
            problems.add(misfit.key, misfit.refusal());
        } else {
            log::info("the config's {} does not apply: the file has {}", misfit.key, misfit.actual);
        }
    }
    for (const std::string key : {"device", "file", "signal", "format", "loop", "duration_s"}) {
        if (problems.is_overridden("input." + key) && (key != "format" || input.kind == InputKind::file)) {
            log::warn("--set input.{} is ignored: analyze reads {} once, whole and as it is", key, input.label());
        }
    }
}

InputFormat file_format(const InputSettings& input, Problems& problems) {
    InputFormat format;
    try {
        format = open_file(input)->format();
    } catch (const InputError& error) {
        problems.add("input.file", error.what());
        problems.throw_if_any();
    }
    for (const Misfit& misfit : misfits(input, format)) problems.add(misfit.key, misfit.refusal());
    return format;
}

}  // namespace

PipelinePlan plan_for(const Config& config, const InputFormat& format) {
    return fit(config, format, config.problems);
}

PipelinePlan plan_bulk_for(const Config& config, const InputFormat& format) {
    Problems problems = config.problems;
    compare_with_analyzed(config.input, format, problems);
    GraphPlan graph = fit_streams(config, format, problems);
    const int batch_samples = bulk_batch_samples(graph);
    PipelinePlan plan = plan_lossless(std::move(graph), batch_samples);
    // Speed gives way to a tight limit.
    const double audio_bytes = config.clip_bytes + config.model_bytes + held_clip_bytes(format, plan.graph.infos());
    while (plan.batch_samples > 1 && audio_bytes + plan.memory_bytes() > config.compute.max_memory_mb * bytes_per_mb) {
        plan.batch_samples /= 2;
    }
    check_memory(config, audio_bytes + plan.memory_bytes(), problems);
    problems.throw_if_any();
    return plan;
}

PipelinePlan plan_on_paper(const Config& config) {
    const InputSettings& input = config.input;
    Problems problems = config.problems;
    // Measured against a guess at the input, sound streams would be blamed.
    for (const char* key : {"input.rate_hz", "input.channels", "input.file", "input.unit"}) {
        if (problems.any_under(key)) problems.throw_if_any();
    }
    InputFormat format{input.rate_hz.value_or(default_rate_hz), input.channels.value_or(implied_channels(config)),
                       input.format.value_or(SampleFormat::s32_le)};
    if (input.kind == InputKind::file) format = file_format(input, problems);
    if (input.kind == InputKind::signal) format = open_signal(input)->format();
    return fit(config, format, problems);
}

void log_warnings(const GraphPlan& plan) {
    for (const ResolvedStream& stream : plan.streams) {
        for (const std::string& warning : stream.info.warnings) log::warn("stream {}: {}", stream.info.name, warning);
    }
}

double memory_needed(const Config& config, const PipelinePlan& plan) {
    const std::vector<StreamInfo> streams = plan.graph.infos();
    return config.clip_bytes + config.model_bytes + plan.memory_bytes() + held_clip_bytes(plan.graph.input, streams) +
           publish_budget(config.publish, streams, plan.batch_samples).gather_bytes;
}

}  // namespace spectrad
