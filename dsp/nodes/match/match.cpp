#include "dsp/nodes/match/match.hpp"

#include <algorithm>

#include "dsp/graph/resample.hpp"
#include "dsp/nodes/match/matcher.hpp"

namespace spectrad {
namespace {

std::int64_t resampled_samples(const Clip& clip, int rate_hz) {
    return divide_up<std::int64_t>(std::int64_t{clip.samples()} * rate_hz, clip.rate_hz);
}

int longest_samples(const MatchSpec& spec, int rate_hz) {
    std::int64_t longest = 0;
    for (const Clip& clip : spec.templates) longest = std::max(longest, resampled_samples(clip, rate_hz));
    return static_cast<int>(longest);
}

int longest_frames(const MatchSpec& spec, const StreamInfo& source) {
    return static_cast<int>(source.frames_of(longest_samples(spec, source.rate_hz)));
}

/// From which the source's audio was resampled, or 0. A template at that rate is, too.
int earlier_rate_hz(const ResolvedStream& source) {
    return source.origin && source.origin->kind.as<ResampleSpec>() != nullptr ? source.origin->audio.rate_hz : 0;
}

MatchSize match_size(const MatchSpec& spec, const StreamInfo& source, int batch_samples) {
    constexpr int most_frames = 256;  // More would cost memory and gain no speed.
    const int per_batch = source.usual_frames(batch_samples);
    return {.channels = source.axes.front().size,
            .bins = source.axes.back().size,
            .max_shift = spec.max_shift_bins,
            .templates = spec.templates.count(),
            .longest = longest_frames(spec, source),
            .chunk = divide_up(per_batch, divide_up(per_batch, most_frames))};
}

/// Gives the matcher each template's frames, from an analyzer like the source's.
void analyse_templates(const MatchSpec& spec, const BuildContext& context, Matcher& matcher) {
    Processor& processor = context.processor;
    const ResolvedStream& source = *context.plan.source;
    const AudioInfo audio = AudioInfo::whole_ring(source.info.rate_hz, source.info.channels);
    const ResolvedStream alike = fit_node(source.kind, {audio});
    const auto analyzer = BuildContext{processor, alike, context.usual_samples()}.build<Analyzer>();
    std::shared_ptr<Stage> resampler;
    if (const int rate_hz = earlier_rate_hz(source); rate_hz != 0) {
        const ResolvedStream stage =
            fit_node(ResampleSpec{audio.rate_hz}, {AudioInfo::whole_ring(rate_hz, audio.channel_count())});
        resampler = BuildContext{processor, stage, 1}.build<Stage>();
    }
    const int history = std::max(alike.info.history, resampler ? resampler->history() : 0);
    const int capacity = history + std::max(spec.templates.longest_samples(), longest_samples(spec, audio.rate_hz));
    const int longest = longest_frames(spec, alike.info);
    const DeviceArray<float> samples{processor, audio.channels.size() * capacity};
    const DeviceArray<float> resampled{processor, resampler ? audio.channels.size() * capacity : 0};
    const DeviceArray<float> frames{processor, alike.info.frame_floats() * longest};
    if (processor.is_dry_run()) return;

    BorrowedQueue queue{processor};
    for (int index = 0; index < spec.templates.count(); ++index) {
        const Clip& clip = spec.templates[index];
        AudioBlock block{{samples.data(), capacity}, 0, 0, clip.samples(), /*is_last=*/true};
        upload(processor, clip, block.ring);
        if (resampler && clip.rate_hz != audio.rate_hz) {
            resampler->restart(0);
            block.samples = resampler->process(queue, block, {resampled.data(), capacity}, 0);
            block.ring.data = resampled.data();
        }
        FrameOutput out{alike.info, longest, frames.data()};
        analyzer->restart(0);
        analyzer->process(queue, block, out);
        std::vector<float> values(out.used_bytes() / sizeof(float));
        processor.copy(values.data(), frames.data(), out.used_bytes(), nullptr);
        matcher.set_template(processor, index, values);
    }
}

class MatchNode final : public FrameNode {
public:
    MatchNode(const MatchSpec& spec, const BuildContext& context)
        : size_(match_size(spec, context.plan.source->info, context.batch_samples)),
          hop_(context.info.hop),
          source_floats_(context.plan.source->info.frame_floats()),
          own_floats_(context.info.frame_floats()),
          matcher_(context.processor, size_) {
        analyse_templates(spec, context, matcher_);
    }

    void warm_up(Processor& processor) override {
        const DeviceArray<float> silence{processor, source_floats_ * size_.chunk};
        const DeviceArray<float> scores{processor, own_floats_ * size_.chunk};
        BorrowedQueue queue{processor};
        do matcher_.add(queue, silence.data(), size_.chunk, scores.data());
        while (matcher_.held() < size_.longest - 1);
        matcher_.add(queue, silence.data(), size_.chunk, scores.data());
        queue.wait();
    }

    void restart() override { matcher_.restart(); }

    void process(Queue& queue, const FrameBlock& in, FrameOutput& out) override {
        for (int first = 0; first < in.count; first += size_.chunk) {
            const int count = std::min(size_.chunk, in.count - first);
            float* scores = out.add(in.first_sample + (first - matcher_.held()) * hop_, matcher_.due_after(count));
            matcher_.add(queue, in.data + first * source_floats_, count, scores);
        }
    }

private:
    MatchSize size_;
    std::int64_t hop_;
    std::size_t source_floats_;
    std::size_t own_floats_;
    Matcher matcher_;
};

void require_matchable(const MatchSpec& spec, const StreamInfo& source) {
    if (source.is_complex) throw SpecError("from", "that spectrum is complex; give it another output, such as db");
    const int bins = source.axes.back().size;
    if (spec.max_shift_bins >= bins) {
        throw SpecError("max_shift_bins", "the spectrum has only " + std::to_string(bins) + " bins; shift by fewer");
    }
    for (const Clip& clip : spec.templates) {
        const std::int64_t samples = resampled_samples(clip, source.rate_hz);
        const std::string length = clip.name + " has " + std::to_string(samples) + " samples, ";
        if (samples > max_clip_samples) {
            throw SpecError("templates", length + "once resampled, and the limit is " +
                                             std::to_string(max_clip_samples) + "; cut it shorter");
        }
        if (source.frames_of(samples) > 0) continue;
        throw SpecError("templates", length + "and one frame of the spectrum takes " +
                                         std::to_string(source.least_samples()) +
                                         "; use a longer clip, or a shorter window");
    }
}

}  // namespace

MatchSpec MatchSpec::read(Keys& keys) {
    return {keys.clips("templates", "each a recording of a sound to find"),
            keys.integer("max_shift_bins", {0, max_fft_size / 2.0}, 0)};
}

StreamInfo MatchSpec::describe(const Inputs& inputs) const {
    const StreamInfo& source = inputs.source->info;
    const bool is_spectrogram = source.axes.size() == 2 && source.axes.back().name == "frequency";
    if (!is_spectrogram || source.basis == Basis::interval || inputs.source->kind.role() != Role::analyzer) {
        throw SpecError("from", source.name + " is not a spectrum; name a spectrum or mel stream above");
    }
    templates.require_fit("templates", inputs.audio, earlier_rate_hz(*inputs.source));
    require_matchable(*this, source);

    std::vector<std::string> names;
    for (const Clip& clip : templates) names.push_back(clip.name);
    StreamInfo info;
    info.unit = "1";
    info.axes = {Axis::labelled("template", names),
                 Axis::even("shift", 2 * max_shift_bins + 1, -max_shift_bins, 1, "bins")};
    info.warnings = source.warnings;
    info.hop = source.hop;
    info.first_sample = source.first_sample;
    info.span = (longest_frames(*this, source) - 1) * source.hop + source.span;
    info.end_padding = source.end_padding;
    info.settling = static_cast<int>(info.span - 1);
    info.can_fuse = source.can_fuse;
    info.ignores_calibration = true;  // A response would lend its own shape to both sides.
    return info;
}

std::unique_ptr<FrameNode> MatchSpec::build(const BuildContext& context) const {
    return std::make_unique<MatchNode>(*this, context);
}

}  // namespace spectrad
