#include "dsp/graph/resolve.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "dsp/graph/interleave.hpp"
#include "dsp/graph/resample.hpp"
#include "dsp/graph/scale.hpp"

namespace spectrad {
namespace {

AudioInfo select_channels(const AudioInfo& source, const StreamSpec& spec) {
    if (spec.channels.empty()) return source;
    AudioInfo audio{source.rate_hz, {}, source.mixed_from, source.delay};
    for (const int channel : spec.channels) {
        if (channel >= source.channel_count()) {
            throw SpecError("channels", spec.from + " has no channel " + std::to_string(channel) +
                                            "; choose from 0 to " + std::to_string(source.channel_count() - 1) +
                                            (spec.from == "input" ? ", or raise input.channels" : ""));
        }
        audio.channels.push_back(source.channels.at(channel));
    }
    return audio;
}

/// What there is to read behind a stage.
Inputs behind(const ResolvedStream& stage) {
    return {stage.info.audio.value(), std::make_shared<ResolvedStream>(stage)};
}

Inputs audio_inputs(const StreamSpec& spec, const ResolvedStream& from) {
    if (from.info.port != Port::audio) {
        throw SpecError("from",
                        spec.from + " is not audio; name input, or an audio stream or another that gives samples");
    }
    Inputs inputs{select_channels(from.audio, spec), from.origin};
    if (!spec.rate_hz || spec.rate_hz == inputs.audio.rate_hz) return inputs;
    return behind(fit_node(ResampleSpec{*spec.rate_hz}, inputs));
}

/// The frames of an analyzer that is the stream's own.
Inputs through(const StreamKind& front_end, const StreamSpec& spec, const ResolvedStream& from, std::string name) {
    ResolvedStream source = fit_node(front_end, audio_inputs(spec, from));
    source.info.name = std::move(name);
    return {source.audio, source.origin, std::make_shared<ResolvedStream>(source)};
}

Inputs frame_inputs(const StreamSpec& spec, const Link& from) {
    if (from->info.port == Port::audio && spec.kind.role() == Role::host_node &&
        (spec.rate_hz || !spec.channels.empty())) {
        return through(InterleaveSpec{}, spec, *from, spec.from);
    }
    const std::string reader = fmt::format("a {} reads frames", spec.kind.type());
    if (!spec.channels.empty()) throw SpecError("channels", reader + "; select channels in " + spec.from);
    if (spec.rate_hz) throw SpecError("rate_hz", reader + "; set the rate in " + spec.from);
    if (from->info.port == Port::events) throw SpecError("from", reader + ", and " + spec.from + " gives events");
    if (spec.kind.role() == Role::frame_node && from->kind.role() == Role::host_node) {
        throw SpecError("from", reader + " on the back end, and those of " + spec.from + " are made after that");
    }
    return {from->audio, from->origin, from};
}

Inputs inputs_of(const StreamSpec& spec, const Link& from) {
    const std::optional<StreamKind> front_end = spec.kind.front_end();
    if (front_end) return through(*front_end, spec, *from, spec.name + "'s front end");
    return spec.kind.reads_frames() ? frame_inputs(spec, from) : audio_inputs(spec, *from);
}

void require_steering(const StreamSpec& spec, const Inputs& inputs) {
    const StreamInfo& steerer = inputs.steerer->info;
    if (steerer.steering_delay == 0 || steerer.batches_at_once > 1 || spec.kind.reads_frames()) {
        throw SpecError("follow", spec.steered_by + " cannot steer this stream; name one that can");
    }
    if (inputs.audio.delay.most_samples(0) > inputs.audio.rate_hz / 2) {
        throw SpecError("from", "its audio lags the input by too much to be steered; read audio from nearer the input");
    }
}

ResolvedStream resolve_stream(const StreamSpec& spec, const Link& from, const Link& steerer) {
    Inputs inputs = inputs_of(spec, from);
    inputs.steerer = steerer;
    if (steerer) require_steering(spec, inputs);
    ResolvedStream node = fit_node(spec.kind, inputs);
    node.info.name = spec.name;
    // A stage's stream is the audio that it makes.
    if (spec.kind.role() == Role::stage) return {behind(node), InterleaveSpec{}, node.info};
    return node;
}

void deliver_as_halves(StreamInfo& info) {
    if (info.port == Port::events) throw SpecError("dtype", "events have no frames to shrink; remove it");
    if (info.is_complex)
        throw SpecError("dtype", "complex values have no float16 form; remove it, or choose another output");
    if (!info.needs_floats.empty()) throw SpecError("dtype", info.needs_floats + "; remove it");
    if (info.is_squared) {
        info.warnings.emplace_back(
            "float16 loses digits below 6e-5, and rounds powers below 3e-8 to 0; decibels would fit");
    }
    info.is_half = true;
}

void add_with_needs(std::vector<const ResolvedStream*>& nodes, const ResolvedStream& node) {
    if (std::any_of(nodes.begin(), nodes.end(), [&](const ResolvedStream* other) { return *other == node; })) return;
    if (node.source) add_with_needs(nodes, *node.source);
    for (const ResolvedStream* link = &node; link != nullptr; link = link->origin.get()) {
        if (link->steerer) add_with_needs(nodes, *link->steerer);
    }
    nodes.push_back(&node);
}

int longest_in(const GraphPlan& plan, int StreamInfo::* samples) {
    std::int64_t longest = 0;
    for (const ResolvedStream* node : plan.nodes()) {
        longest = std::max(longest, node->info.delay.input_samples(node->info.*samples));
    }
    return static_cast<int>(std::min<std::int64_t>(longest, 1 << 30));
}

}  // namespace

std::vector<StreamInfo> GraphPlan::infos() const {
    std::vector<StreamInfo> all;
    all.reserve(streams.size());
    for (const ResolvedStream& stream : streams) all.push_back(stream.info);
    return all;
}

std::vector<StreamInfo> published_of(std::vector<StreamInfo> streams) {
    const auto is_private = [](const StreamInfo& stream) { return !stream.is_published; };
    streams.erase(std::remove_if(streams.begin(), streams.end(), is_private), streams.end());
    return streams;
}

int GraphPlan::settling() const {
    return longest_in(*this, &StreamInfo::settling);
}

int GraphPlan::longest_step() const {
    return longest_in(*this, &StreamInfo::longest_step);
}

std::vector<const ResolvedStream*> GraphPlan::nodes() const {
    std::vector<const ResolvedStream*> all;
    for (const ResolvedStream& stream : streams) add_with_needs(all, stream);
    return all;
}

int GraphPlan::longest_batch() const {
    std::int64_t longest = std::numeric_limits<int>::max();
    for (const ResolvedStream* node : nodes()) {
        for (; node != nullptr; node = node->origin.get()) {
            if (!node->steerer) continue;
            // Two batches are under way at once, and the third covers rounding.
            const StreamInfo& steerer = node->steerer->info;
            longest = std::clamp<std::int64_t>(steerer.delay.input_samples(steerer.steering_delay) / 3, 1, longest);
        }
    }
    return static_cast<int>(longest);
}

int GraphPlan::highest_rate_hz() const {
    int highest = input.rate_hz;
    for (const ResolvedStream* node : nodes()) {
        for (; node != nullptr; node = node->origin.get()) highest = std::max(highest, node->info.rate_hz);
    }
    return highest;
}

double GraphPlan::bytes_per_sample() const {
    auto bytes = static_cast<double>(input.sample_bytes());
    for (const ResolvedStream* node : nodes()) {
        const StreamInfo& info = node->info;
        bytes += info.delay.ratio *
                 static_cast<double>(info.frame_bytes() + (info.events ? info.frames_per_hop * sizeof(Event) : 0)) /
                 static_cast<double>(info.hop);
    }
    return bytes;
}

Resolution resolve(const InputFormat& input, const std::vector<Calibration>& calibrations,
                   const std::vector<StreamSpec>& specs) {
    AudioInfo audio = AudioInfo::whole_ring(input.rate_hz, input.channels);
    for (std::size_t row = 0; row < calibrations.size(); ++row) audio.channels.at(row).calibration = calibrations[row];
    const Inputs samples = audio.calibration().is_sensor ? behind(fit_node(ScaleSpec{}, {audio})) : Inputs{audio};
    const auto whole = std::make_shared<ResolvedStream>(fit_node(InterleaveSpec{}, samples));
    whole->info.name = "input";
    std::map<std::string, Link> earlier{{"", nullptr}, {"input", whole}};
    Resolution result{{input, {}}, {}};
    for (const StreamSpec& spec : specs) {
        if (spec.from.empty() || earlier.count(spec.from) == 0 || earlier.count(spec.steered_by) == 0) continue;
        try {
            ResolvedStream stream = resolve_stream(spec, earlier[spec.from], earlier[spec.steered_by]);
            stream.info.input_rate_hz = input.rate_hz;
            earlier[spec.name] = std::make_shared<ResolvedStream>(stream);
            stream.info.is_published = spec.publish;
            if (spec.is_half) deliver_as_halves(stream.info);
            if (spec.publish || spec.is_kept) result.plan.streams.push_back(std::move(stream));
        } catch (const SpecError& error) {
            result.problems.push_back({spec.name, error.key(), error.what()});
        }
    }
    return result;
}

}  // namespace spectrad
