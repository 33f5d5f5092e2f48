#include "dsp/nodes/mel/mel.hpp"

#include <sstream>

#include "dsp/backend/device_array.hpp"
#include "dsp/graph/frame_schedule.hpp"
#include "dsp/nodes/shared/short_time_fft.hpp"

namespace spectrad {
namespace {

double log_factor(const MelSpec& spec) {
    switch (spec.log) {
        case Logarithm::log10: return M_LOG10E;
        case Logarithm::ln: return 1;
        case Logarithm::db: return (spec.is_magnitude ? 20 : 10) * M_LOG10E;
        case Logarithm::none: break;
    }
    return 0;
}

Padding padding_of(Edges edges) {
    if (edges == Edges::symmetric) return Padding::symmetric;
    return edges == Edges::reflect ? Padding::reflect : Padding::zeros;
}

Framing mel_framing(const MelSpec& spec, const AudioInfo& audio, std::int64_t first_sample) {
    const auto preemphasis_of = [&](PreemphasisScope scope) {
        return scope == spec.preemphasis_scope ? static_cast<float>(spec.preemphasis) : 0;
    };
    return {audio.rows(),
            spec.fft_size,
            spec.window_size,
            spec.hop,
            spec.window,
            static_cast<int>((spec.hop - first_sample) % spec.hop),
            spec.symmetric,
            spec.gain,
            spec.remove_dc,
            preemphasis_of(PreemphasisScope::signal),
            preemphasis_of(PreemphasisScope::frame)};
}

class MelAnalyzer final : public Analyzer {
public:
    MelAnalyzer(const MelSpec& spec, const BuildContext& context)
        : spec_(spec),
          info_(context.info),
          filters_(spec.filters, context.audio.rate_hz, spec.fft_size),
          schedule_(spec.hop, spec.window_size, 1),
          spans_(context.processor, filters_.spans()),
          weights_(context.processor, filters_.weight_count(), [&] { return filters_.weights(); }),
          fft_(mel_framing(spec, context.audio, info_.first_sample), {/*needs_spectra=*/false, padding_of(spec.edges)},
               context) {}

    const Framing* framing() const override { return &fft_.framing(); }

    /// The schedule counts from where frame 0 starts.
    void restart(std::int64_t first_sample) override {
        const int before_frame = fft_.framing().signal_preemphasis != 0 ? 1 : 0;
        schedule_.restart(first_sample == 0 ? 0 : first_sample + before_frame - info_.first_sample);
        after_gap_ = first_sample == 0 ? std::nullopt : std::make_optional(first_sample + before_frame);
    }

    void process(Queue& queue, const AudioBlock& block, FrameOutput& out) override {
        // The first frame's reflection may take a sample more than the frame covers.
        if (block.end_sample() <= (block.is_last ? 0 : -info_.first_sample)) return;
        // A frame that the end could yet drop must wait.
        const std::int64_t padding = block.is_last ? last_padding(block) : std::min<std::int64_t>(info_.end_padding, 0);
        while (true) {
            const FrameRun chunk =
                schedule_.take(block.end_sample() + padding - info_.first_sample, fft_.chunk_frames());
            if (chunk.count == 0) return;
            const std::int64_t start = chunk.first_sample + info_.first_sample;
            fft_.finish(queue, block, {start, chunk.count}, mel_op(chunk.count, out.add_values(start, chunk.count)));
        }
    }

private:
    /// How far past the end a frame may reach. Its mirror image can start a sample before it does, and so in a gap.
    std::int64_t last_padding(const AudioBlock& block) const {
        if (!after_gap_ || padding_of(spec_.edges) == Padding::zeros) return info_.end_padding;
        return std::min(info_.end_padding, block.end_sample() - *after_gap_ - (spec_.edges == Edges::reflect ? 1 : 0));
    }

    MelOp mel_op(int frames, FrameValues out) const {
        return {.spectra = {},
                .count = frames * fft_.framing().channels(),
                .bands = spec_.filters.bands,
                .spans = spans_.data(),
                .weights = weights_.data(),
                .is_magnitude = spec_.is_magnitude,
                .floor = static_cast<float>(spec_.log_floor),
                .offset = static_cast<float>(spec_.log_offset),
                .log_factor = static_cast<float>(log_factor(spec_)),
                .out = out};
    }

    MelSpec spec_;
    StreamInfo info_;
    MelFilters filters_;
    FrameSchedule schedule_;
    DeviceArray<BinSpan> spans_;
    DeviceArray<float> weights_;
    ShortTimeFft fft_;
    std::optional<std::int64_t> after_gap_;  ///< The first sample that a frame may use.
};

void require_mel_range(const MelFilterSpec& spec, int rate_hz) {
    const double nyquist_hz = rate_hz / 2.0;
    const double max_hz = spec.max_hz.value_or(nyquist_hz);
    std::ostringstream message;
    if (max_hz > nyquist_hz) {
        message << max_hz << " is above " << nyquist_hz << " Hz, which is half the rate; lower it, or raise rate_hz";
        throw SpecError("max_hz", message.str());
    }
    if (spec.min_hz < max_hz) return;
    message << spec.min_hz << " leaves no room for bands below " << max_hz << " Hz; lower it";
    throw SpecError("min_hz", message.str());
}

}  // namespace

MelSpec mel_preset(MelPreset preset) {
    MelSpec spec;
    if (preset == MelPreset::whisper) return spec;
    spec.drop_last_frame = false;
    if (preset == MelPreset::librosa) {
        spec.fft_size = spec.window_size = 2048;
        spec.hop = 512;
        spec.edges = Edges::zeros;
        spec.filters.bands = 128;
        spec.log = Logarithm::db;
        return spec;
    }
    spec.fft_size = 512;
    spec.edges = Edges::none;
    spec.gain = 32768;
    if (preset == MelPreset::openwakeword) {
        spec.filters = {32, 60, 3800};
        spec.log = Logarithm::db;
        return spec;
    }
    spec.window.reset();
    spec.symmetric = true;
    spec.remove_dc = true;
    spec.preemphasis = 0.97;
    spec.filters = {23, 20, std::nullopt, MelScale::htk, Triangles::mel, /*normalize=*/false};
    spec.log = Logarithm::ln;
    spec.log_floor = 0x1p-23;
    return spec;
}

int preset_rate_hz(MelPreset preset) {
    return preset == MelPreset::librosa ? 22050 : 16000;
}

StreamInfo MelSpec::describe(const Inputs& inputs) const {
    const AudioInfo& audio = inputs.audio;
    require_mel_range(filters, audio.rate_hz);
    const MelFilters bank{filters, audio.rate_hz, fft_size};

    StreamInfo info;
    info.can_write_halves = true;
    info.can_fuse =
        is_fused_size(fft_size, remove_dc || (preemphasis != 0 && preemphasis_scope == PreemphasisScope::frame));
    info.unit = log == Logarithm::db ? "dB" : name_of(log);
    if (log == Logarithm::none) info.unit = is_magnitude ? "magnitude" : "power";
    info.is_squared = log == Logarithm::none && !is_magnitude;
    info.axes = {audio.channel_axis(), Axis::listed("frequency", bank.centers_hz(), "Hz")};
    info.axes.back().scale = "mel";
    info.ignores_calibration = true;
    info.extra_frames = 3;  // At either end, a frame may have waited for audio beyond its own; and one for rounding.
    info.hop = hop;
    info.span = window_size;
    if (edges == Edges::symmetric) {
        // Kaldi centres a frame on each hop of the audio, and has one for a last hop that is at least half there.
        info.first_sample = hop / 2 - window_size / 2;
        info.end_padding = info.first_sample + window_size - (hop - hop / 2);
    } else if (edges != Edges::none) {
        // Others pad by half an FFT, and centre the window in the FFT. Where in it the window lies changes no
        // magnitude.
        const int inset = (fft_size - window_size) / 2;
        info.first_sample = inset - fft_size / 2;
        info.end_padding = fft_size / 2 - (fft_size - window_size - inset) - (drop_last_frame ? hop : 0);
    }
    // A stream's history and one more sample must make a frame due, for the warm-up.
    info.history = static_cast<int>(info.span + std::max<std::int64_t>({0, -info.end_padding, info.first_sample}) + 1);
    info.settling = info.history;
    info.longest_step = window_size / 4;

    const auto empty =
        std::count_if(bank.spans().begin(), bank.spans().end(), [](BinSpan span) { return span.count == 0; });
    if (empty > 0) {
        info.warnings.push_back(
            std::to_string(empty) + " of its " + std::to_string(filters.bands) +
            " mel bands are empty, as no FFT bin lies in them; use fewer bands, or a larger fft_size");
    }
    return info;
}

std::unique_ptr<Analyzer> MelSpec::build(const BuildContext& context) const {
    return std::make_unique<MelAnalyzer>(*this, context);
}

}  // namespace spectrad
