#include "dsp/graph/spec.hpp"

#include <cmath>

namespace spectrad {
namespace {

/// The same node, of uncalibrated audio. If both run, they still share their transforms.
Link without_calibration(const Link& node) {
    if (!node || node->audio == node->audio.uncalibrated()) return node;
    ResolvedStream twin = fit_node(
        node->kind, {node->audio.uncalibrated(), node->origin, without_calibration(node->source), node->steerer});
    twin.info.name = node->info.name;
    return std::make_shared<ResolvedStream>(std::move(twin));
}

/// Whatever makes a source's frames come in bursts does the same to its reader's.
void allow_for_source(StreamInfo& info, const StreamInfo& source) {
    const std::int64_t frames = source.extra_frames + info.backlog + 2;
    info.extra_frames += static_cast<int>(divide_up(frames * source.hop + std::abs(source.end_padding), info.hop));
    info.batches_at_once = source.batches_at_once * (info.backlog > 0 ? 2 : 1);
    // A backlog waits, is worked on until another has built up, and then the step under way ends.
    info.lateness = source.lateness + 3 * source.hop * info.backlog;
}

}  // namespace

bool ResolvedStream::does_the_same(const ResolvedStream& other) const {
    // A source has its reader's origin.
    return kind == other.kind && audio == other.audio && do_the_same(steerer, other.steerer) &&
           (source ? do_the_same(source, other.source) : do_the_same(origin, other.origin));
}

bool do_the_same(const Link& one, const Link& other) {
    return one == other || (one && other && one->does_the_same(*other));
}

ResolvedStream fit_node(const StreamKind& kind, const Inputs& inputs) {
    ResolvedStream node{inputs, kind, kind.describe(inputs)};
    StreamInfo& info = node.info;
    const AudioInfo& audio = info.audio ? *info.audio : inputs.audio;
    info.type = kind.type();
    info.rate_hz = audio.rate_hz;
    info.delay = audio.delay;
    info.channels = audio.channel_count();
    info.input_channels = audio.input_channels();
    info.is_mixed = !audio.mixed_from.empty();
    info.lateness = info.slack;
    info.extra_frames += (info.is_on_clock ? 2 : 1) * static_cast<int>(divide_up<std::int64_t>(info.slack, info.hop));
    if (inputs.source) allow_for_source(info, inputs.source->info);

    if (info.ignores_calibration || (kind.role() == Role::stage && !info.needs_calibration)) {
        node.audio = inputs.audio.uncalibrated();
        node.source = without_calibration(inputs.source);
    }
    return node;
}

}  // namespace spectrad
