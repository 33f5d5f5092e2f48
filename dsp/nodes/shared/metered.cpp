#include "dsp/nodes/shared/metered.hpp"

namespace spectrad {
namespace {

/// An interval is measured in nearly equal parts, so that a long one takes no more memory. The last is the longest.
struct IntervalParts {
    IntervalParts(const MeteredSpec& spec, const AudioInfo& audio) : hop(audio.samples_in(spec.intervals.ms)) {
        for (const Band& band : spec.bands) look_ahead = std::max(look_ahead, band.look_ahead(audio.rate_hz));
        count = divide_up<std::int64_t>(hop, std::max(2 * look_ahead, audio.rate_hz / 4));
        longest = static_cast<int>(divide_up(hop, count));
        if (spec.intervals.align == Align::clock) longest += divide_up(longest, 100);  // For a card that is fast.
    }

    std::int64_t start_of(std::int64_t part) const { return part / count * hop + part % count * hop / count; }

    std::int64_t hop;
    int look_ahead = 0;
    std::int64_t count;
    int longest;
};

BandMeterSpec band_meter_spec(const MeteredSpec& spec, const AudioInfo& audio) {
    const IntervalParts parts{spec, audio};
    return {.rate_hz = audio.rate_hz,
            .bands = spec.bands,
            .weighting = spec.weighting,
            .squares_signal = spec.is_level,
            .look_ahead = parts.look_ahead,
            .part = parts.longest,
            .responses = audio.responses(),
            .offsets_db = audio.full_scales_db()};
}

/// For intervals that are counted from the start of the input.
class MeteredAnalyzer final : public Analyzer {
public:
    MeteredAnalyzer(const MeteredSpec& spec, const BandMeterSpec& meter, const BuildContext& context)
        : is_level_(spec.is_level),
          parts_(spec, context.audio),
          frame_(meter.frame()),
          audio_(context, frame_),
          meter_(context.processor, meter),
          heard_(parts_.look_ahead / parts_.hop + 3) {}

    void warm_up(Processor& processor) override { meter_.warm_up(processor, audio_); }

    void restart(std::int64_t first_sample) override {
        const bool takes_any = is_level_ || first_sample == 0;
        const std::int64_t start = takes_any ? first_sample : round_up(first_sample + parts_.look_ahead, parts_.hop);
        part_ = start / parts_.hop * parts_.count;
        std::fill(heard_.begin(), heard_.end(), 0);
        restarts_at_ = first_sample;
    }

    void resume(Queue& queue, std::int64_t first_sample, FrameOutput& out) override {
        if (!is_level_ || restarts_at_ || !audio_.heard_until()) return restart(first_sample);
        // An interval that the gap swallows whole has no frame, so those before it are finished now. The frame
        // after the hole declares the gap.
        const std::int64_t next_interval = round_up(*audio_.heard_until(), parts_.hop);
        const bool swallows = first_sample >= next_interval + parts_.hop;
        out.set_predates_gap(swallows);
        take(queue, nullptr, swallows ? next_interval + parts_.look_ahead : first_sample, out);
        if (swallows) restart(first_sample);
    }

    void process(Queue& queue, const AudioBlock& block, FrameOutput& out) override {
        if (const std::optional<std::int64_t> first_sample = std::exchange(restarts_at_, std::nullopt)) {
            audio_.restart(queue, *first_sample);
            meter_.finish(queue, 1, nullptr);
        }
        take(queue, &block, block.end_sample(), out);
        if (block.is_last) take(queue, nullptr, block.end_sample() + parts_.look_ahead, out);
    }

private:
    std::int64_t interval() const { return part_ / parts_.count; }
    std::int64_t& heard_of(std::int64_t index) { return heard_[index % heard_.size()]; }

    /// Takes a block's samples up to `end`, or silence, and measures each part as its frame fills.
    void take(Queue& queue, const AudioBlock* block, std::int64_t end, FrameOutput& out) {
        while (true) {
            const std::int64_t frame_end = parts_.start_of(part_) - parts_.look_ahead + frame_;
            if (audio_.end() >= frame_end) {
                measure(queue, out);
            } else if (audio_.end() < end) {
                append(queue, block, std::min({end, frame_end, audio_.end() + frame_}));
            } else {
                return;
            }
        }
    }

    void append(Queue& queue, const AudioBlock* block, std::int64_t end) {
        const std::int64_t start = audio_.end();
        audio_.append(queue, block, start, static_cast<int>(end - start));
        for (std::int64_t index = std::max(interval(), start / parts_.hop);
             block != nullptr && index * parts_.hop < end; ++index) {
            heard_of(index) += std::min(end, (index + 1) * parts_.hop) - std::max(start, index * parts_.hop);
        }
    }

    void measure(Queue& queue, FrameOutput& out) {
        meter_.add(queue, audio_, 0, static_cast<int>(parts_.start_of(part_ + 1) - parts_.start_of(part_)));
        if (++part_ % parts_.count != 0) return;

        const std::int64_t heard = std::exchange(heard_of(interval() - 1), 0);
        meter_.finish(queue, heard, out.add((interval() - 1) * parts_.hop - parts_.look_ahead, 1));
        const double coverage = static_cast<double>(heard) / static_cast<double>(parts_.hop);
        if (is_level_) *out.last_cells() = static_cast<float>(coverage);
    }

    bool is_level_;
    IntervalParts parts_;
    int frame_;
    HeardAudio audio_;
    BandMeter meter_;
    std::vector<std::int64_t> heard_;  ///< The samples of each interval that is begun and not finished, as a ring.
    std::int64_t part_ = 0;            ///< The next to be measured, counted from sample 0.
    std::optional<std::int64_t> restarts_at_ = 0;
};

}  // namespace

StreamInfo describe_metered(const MeteredSpec& spec, const AudioInfo& audio) {
    require_sound("weighting", spec.weighting, audio.calibration());
    const IntervalParts parts{spec, audio};
    StreamInfo info = describe_intervals(spec.intervals, audio, parts.look_ahead);
    if (info.is_on_clock) {
        info.extra_frames += 2;  // Steps of the clock leave short intervals waiting.
    } else {                     // Only whole intervals have frames.
        info.columns.resize(spec.is_level ? 1 : 0);
        info.end_padding = parts.look_ahead;
    }
    info.unit = audio.calibration().decibels;
    info.weighting = letter_of(spec.weighting);
    info.settling = parts.longest + parts.look_ahead;
    info.longest_step = parts.longest;
    info.slack = audio.rate_hz / 4;
    return info;
}

std::unique_ptr<Analyzer> build_metered(const MeteredSpec& spec, const BuildContext& context) {
    const BandMeterSpec meter = band_meter_spec(spec, context.audio);
    if (context.info.is_on_clock) return build_clock_metered(spec.intervals, meter, context);
    return std::make_unique<MeteredAnalyzer>(spec, meter, context);
}

}  // namespace spectrad
