#include "dsp/streams/match.hpp"

#include "dsp/streams/resample.hpp"
#include "dsp/transforms/matcher.hpp"

namespace spectrad {
namespace {

StreamInfo describe_source(const MatchSpec& spec, const AudioInfo& audio) {
    StreamInfo info = std::visit([&](const auto& source) { return describe(source, audio); }, spec.source);
    info.rate_hz = audio.rate_hz;
    info.pace = audio.pace;
    return info;
}

std::unique_ptr<Stream> build_source(const MatchSpec& spec, const BuildContext& context) {
    return std::visit([&](const auto& source) { return build(source, context); }, spec.source);
}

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

MatchSize match_size(const MatchSpec& spec, const StreamInfo& source, int batch_samples) {
    constexpr int most_frames = 256;  // More would cost memory and gain no speed.
    const int per_batch = source.usual_frames(batch_samples);
    return {source.frame_shape.front(),   source.frame_shape.back(),
            spec.max_shift_bins,          spec.templates.count(),
            longest_frames(spec, source), divide_up(per_batch, divide_up(per_batch, most_frames))};
}

/// Gives the matcher each template's frames, from a stream like the source.
void analyse_templates(const MatchSpec& spec, const StreamInfo& source, const BuildContext& context, Matcher& matcher) {
    Processor& processor = context.processor;
    const AudioInfo audio = AudioInfo::whole_ring(source.rate_hz, context.audio.channel_count());
    const std::unique_ptr<Stream> stream = build_source(spec, {processor, audio, context.usual_samples()});
    std::unique_ptr<Stage> resampler;
    if (spec.earlier_rate_hz != 0) {
        const AudioInfo earlier = AudioInfo::whole_ring(spec.earlier_rate_hz, audio.channel_count());
        resampler = build_stage(ResampleSpec{audio.rate_hz}, {processor, earlier, 1});
    }
    const int history = std::max(source.history, resampler ? resampler->history() : 0);
    const int capacity = history + std::max(spec.templates.longest_samples(), longest_samples(spec, audio.rate_hz));
    const DeviceArray<float> samples{processor, audio.channels.size() * capacity};
    const DeviceArray<float> resampled{processor, resampler ? audio.channels.size() * capacity : 0};
    const DeviceArray<float> frames{processor, source.frame_floats() * longest_frames(spec, source)};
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
        stream->restart(0);
        const FrameRun run = stream->process(queue, block, frames.data());
        std::vector<float> values(source.frame_floats() * run.count);
        processor.copy(values.data(), frames.data(), source.frame_bytes() * run.count, nullptr);
        matcher.set_template(processor, index, values);
    }
}

class MatchStream final : public Stream {
public:
    MatchStream(const MatchSpec& spec, const BuildContext& context)
        : source_info_(describe_source(spec, context.audio)),
          size_(match_size(spec, source_info_, context.batch_samples)),
          frame_floats_(describe(spec, context.audio).frame_floats()),
          source_(build_source(spec, context)),
          frames_(context.processor, source_info_.frame_floats() * source_info_.max_frames(context.batch_samples)),
          matcher_(context.processor, size_) {
        analyse_templates(spec, source_info_, context, matcher_);
        if (!context.processor.is_dry_run()) warm_up(context.processor);
    }

    const Framing* framing() const override { return source_->framing(); }

    void restart(std::int64_t first_sample) override {
        source_->restart(first_sample);
        matcher_.restart();
    }

    FrameRun process(Queue& queue, const AudioBlock& block, float* out) override {
        const FrameRun heard = source_->process(queue, block, frames_.data());
        if (matcher_.held() == 0) next_start_ = heard.first_sample;
        FrameRun scored{next_start_, 0};
        for (int first = 0; first < heard.count; first += size_.chunk) {
            scored.count +=
                matcher_.add(queue, frames_.data() + first * source_info_.frame_floats(),
                             std::min(size_.chunk, heard.count - first), out + scored.count * frame_floats_);
        }
        next_start_ += scored.count * source_info_.hop;
        return scored;
    }

private:
    /// The graph's own warm-up ends long before a first score.
    void warm_up(Processor& processor) {
        const DeviceArray<float> scores{processor, frame_floats_ * size_.chunk};
        BorrowedQueue queue{processor};
        while (matcher_.add(queue, frames_.data(), size_.chunk, scores.data()) == 0) {
        }
        queue.wait();
        matcher_.restart();
    }

    StreamInfo source_info_;
    MatchSize size_;
    std::size_t frame_floats_;
    std::unique_ptr<Stream> source_;
    DeviceArray<float> frames_;
    Matcher matcher_;
    std::int64_t next_start_ = 0;
};

void require_matchable(const MatchSpec& spec, const StreamInfo& source) {
    if (source.is_complex) throw SpecError("from", "that spectrum is complex; give it another output, such as db");
    const int bins = source.frame_shape.back();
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

StreamInfo describe(const MatchSpec& spec, const AudioInfo& audio) {
    const StreamInfo source = describe_source(spec, audio);
    spec.templates.require_fit("templates", audio, spec.earlier_rate_hz);
    require_matchable(spec, source);

    StreamInfo info;
    info.type = "match";
    info.can_fuse = source.can_fuse;
    info.unit = "1";
    info.frame_shape = {spec.templates.count(), 2 * spec.max_shift_bins + 1};
    info.hop = source.hop;
    info.first_sample = source.first_sample;
    info.span = (longest_frames(spec, source) - 1) * source.hop + source.span;
    info.overhang = source.overhang;
    info.burst = source.burst;
    info.warnings = source.warnings;
    info.history = source.history;
    info.lead_in = static_cast<int>(info.span - 1);
    for (const Clip& clip : spec.templates) info.templates.push_back(clip.name);
    return info;
}

std::unique_ptr<Stream> build(const MatchSpec& spec, const BuildContext& context) {
    return std::make_unique<MatchStream>(spec, context);
}

}  // namespace spectrad
