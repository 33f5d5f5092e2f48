#include "dsp/nodes/spectrum/spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "dsp/backend/device_array.hpp"
#include "dsp/graph/frame_schedule.hpp"
#include "dsp/nodes/shared/keys.hpp"
#include "dsp/nodes/shared/short_time_fft.hpp"

namespace spectrad {
namespace {

struct BinRange {
    int first;
    int count;
};

BinRange select_bins(const SpectrumSpec& spec, int rate_hz) {
    const double bin_hz = static_cast<double>(rate_hz) / spec.fft_size;
    const double nyquist_hz = rate_hz / 2.0;
    const int top_bin = spec.fft_size / 2;
    constexpr double slack = 1e-6;  // In bins: a limit that names a bin's frequency includes that bin.
    const double first = std::ceil(spec.min_hz / bin_hz - slack);
    const double last = std::min<double>(top_bin, std::floor(spec.max_hz.value_or(nyquist_hz) / bin_hz + slack));
    if (first <= last) return {static_cast<int>(first), static_cast<int>(last - first) + 1};

    std::ostringstream message;
    if (first > top_bin) {
        message << spec.min_hz << " is above the highest bin, " << top_bin * bin_hz << " Hz at a rate of " << rate_hz
                << " Hz; lower it, or raise the rate";
    } else {
        message << "no bin lies between min_hz and max_hz, as bins are " << bin_hz
                << " Hz apart; widen the range, or raise fft_size";
    }
    throw SpecError("min_hz", message.str());
}

bool takes_calibration(const SpectrumSpec& spec, const AudioInfo& audio) {
    return (spec.output == Output::db || audio.calibration().is_sensor) && spec.scale != Scale::none;
}

bool is_calibrated(const SpectrumSpec& spec, const AudioInfo& audio) {
    return takes_calibration(spec, audio) && audio.calibration().is_physical();
}

std::string unit_of(const SpectrumSpec& spec, const AudioInfo& audio) {
    if (spec.scale == Scale::none) return spec.output == Output::db ? "dB" : "1";
    const bool density = spec.scale == Scale::density;
    const Calibration& calibration = audio.calibration();
    const char* const per_band = calibration.is_sensor ? "/sqrt(Hz)" : "/Hz";  // A sensor's names an amplitude.
    if (spec.output == Output::db) return calibration.decibels + (density ? per_band : "");
    const std::string unit = calibration.sample_unit();
    const std::string factor = unit.find('/') == std::string::npos ? unit : "(" + unit + ")";
    if (spec.output == Output::power) return factor + (density ? "^2/Hz" : "^2");
    return density ? factor + "/sqrt(Hz)" : unit;
}

std::vector<double> bin_gains(const SpectrumSpec& spec, int rate_hz, BinRange bins) {
    std::vector<double> gains(bins.count, 1.0);
    if (spec.scale == Scale::none) return gains;
    const WindowSums sums = window_sums(spec.window, spec.window_size);
    for (int index = 0; index < bins.count; ++index) {
        // DC and Nyquist have no mirror bin, so the one-sided spectrum does not double them.
        const int bin = bins.first + index;
        const double fold = bin == 0 || 2 * bin == spec.fft_size ? 1 : 2;
        gains[index] = spec.scale == Scale::amplitude ? fold / sums.values : std::sqrt(fold / (rate_hz * sums.squares));
    }
    return gains;
}

/// Those gains for each channel in turn, with its response undone.
std::vector<double> corrected_gains(const SpectrumSpec& spec, const AudioInfo& audio, BinRange bins) {
    const std::vector<double> common = bin_gains(spec, audio.rate_hz, bins);
    const double bin_hz = static_cast<double>(audio.rate_hz) / spec.fft_size;
    std::vector<double> gains;
    for (const AudioInfo::Channel& channel : audio.channels) {
        for (int index = 0; index < bins.count; ++index) {
            gains.push_back(common[index] * channel.calibration.response.correction_at((bins.first + index) * bin_hz));
        }
    }
    return gains;
}

std::vector<float> offsets_db(const SpectrumSpec& spec, const AudioInfo& audio) {
    // A density sums to the mean square, which for the full-scale sine of the calibration is 1/2.
    const double sine_db = spec.scale == Scale::density ? 10 * std::log10(2.0) : 0;
    std::vector<float> offsets;
    offsets.reserve(audio.channels.size());
    for (const AudioInfo::Channel& channel : audio.channels) {
        offsets.push_back(is_calibrated(spec, audio) ? static_cast<float>(channel.calibration.full_scale_db() + sine_db)
                                                     : 0.0F);
    }
    return offsets;
}

class SpectrumAnalyzer final : public Analyzer {
public:
    SpectrumAnalyzer(const SpectrumSpec& spec, const BuildContext& context)
        : spec_(spec),
          channels_(context.audio.channel_count()),
          bins_(select_bins(spec, context.audio.rate_hz)),
          is_corrected_(takes_calibration(spec, context.audio) && !context.audio.calibration().response.is_flat()),
          schedule_(spec.hop, spec.window_size, spec.average),
          gains_(context.processor, static_cast<std::size_t>(bins_.count) * (is_corrected_ ? channels_ : 1),
                 [&] {
                     return is_corrected_ ? corrected_gains(spec, context.audio, bins_)
                                          : bin_gains(spec, context.audio.rate_hz, bins_);
                 }),
          offsets_db_(context.processor, offsets_db(spec, context.audio)),
          carry_(context.processor, spec.average > 1 ? context.info.frame_floats() : 0),
          fft_({context.audio.rows(), spec.fft_size, spec.window_size, spec.hop, spec.window}, {needs_spectra()},
               context) {}

    const Framing* framing() const override { return &fft_.framing(); }

    void restart(std::int64_t first_sample) override { schedule_.restart(first_sample); }

    void process(Queue& queue, const AudioBlock& block, FrameOutput& out) override {
        while (true) {
            const std::int64_t start = schedule_.group_start();
            const int gathered = schedule_.taken_of_group();
            const FrameRun chunk = schedule_.take(block.end_sample(), fft_.chunk_frames());
            if (chunk.count == 0) return;
            reduce(queue, block, chunk, gathered, out.add_values(start, (gathered + chunk.count) / spec_.average));
        }
    }

private:
    bool needs_spectra() const { return spec_.average > 1 || spec_.output == Output::complex; }

    void reduce(Queue& queue, const AudioBlock& block, const FrameRun& chunk, int gathered, FrameValues out) {
        ReduceOp op{.spectra = {},
                    .frames = chunk.count,
                    .channels = channels_,
                    .first_bin = bins_.first,
                    .bins = bins_.count,
                    .gains = gains_.data(),
                    .gains_stride = is_corrected_ ? bins_.count : 0,
                    .offsets_db = offsets_db_.data(),
                    .output = spec_.output,
                    .out = out};
        if (!needs_spectra()) return fft_.finish(queue, block, chunk, op);
        op.spectra = fft_.transform(queue, block, chunk);
        if (spec_.average == 1) return queue.run(op);
        queue.run(AverageOp{.reduce = op,
                            .mode = spec_.average_mode,
                            .length = spec_.average,
                            .gathered = gathered,
                            .carry = carry_.data()});
    }

    SpectrumSpec spec_;
    int channels_;
    BinRange bins_;
    bool is_corrected_;
    FrameSchedule schedule_;
    DeviceArray<float> gains_;
    DeviceArray<float> offsets_db_;
    DeviceArray<double> carry_;
    ShortTimeFft fft_;
};

}  // namespace

SpectrumSpec SpectrumSpec::read(Keys& keys) {
    SpectrumSpec spec;
    spec.fft_size = keys.integer("fft_size", {2, max_fft_size}, spec.fft_size);
    spec.window_size = keys.integer("window_size", {1, max_fft_size}, spec.fft_size);
    require_window_fits(keys, spec.window_size, spec.fft_size);
    spec.hop = keys.integer("hop", {1, max_hop}, std::max(1, spec.window_size / 4));
    spec.window = keys.choice("window", spec.window);
    spec.output = keys.choice("output", spec.output);
    spec.scale = keys.choice("scale", spec.scale);
    spec.average = keys.integer("average", {1, max_average}, spec.average);
    if (spec.average > 1 && spec.output == Output::complex) {
        keys.reject("average", "complex output cannot be averaged; remove average, or choose another output");
    }
    spec.average_mode = keys.choice("average_mode", spec.average_mode);
    spec.min_hz = keys.number("min_hz", any_hz, spec.min_hz);
    spec.max_hz = keys.number("max_hz", any_hz);
    require_order(keys, spec.min_hz, spec.max_hz);
    return spec;
}

StreamInfo SpectrumSpec::describe(const Inputs& inputs) const {
    const AudioInfo& audio = inputs.audio;
    const BinRange bins = select_bins(*this, audio.rate_hz);
    const double bin_hz = static_cast<double>(audio.rate_hz) / fft_size;
    const WindowSums sums = window_sums(window, window_size);

    StreamInfo info;
    info.can_write_halves = true;
    info.can_fuse = is_fused_size(fft_size);
    info.unit = unit_of(*this, audio);
    info.is_complex = output == Output::complex;
    info.is_squared = output == Output::power;
    info.axes = {audio.channel_axis(), Axis::even("frequency", bins.count, bins.first * bin_hz, bin_hz, "Hz")};
    info.basis = average > 1 ? Basis::average : Basis::window;
    info.hop = std::int64_t{average} * hop;
    info.span = info.hop - hop + window_size;
    info.history = window_size - 1;
    info.settling = info.history;
    info.longest_step = info.history / 4;
    info.header_figures["enbw_hz"] = audio.rate_hz * sums.squares / (sums.values * sums.values);
    return info;
}

std::unique_ptr<Analyzer> SpectrumSpec::build(const BuildContext& context) const {
    return std::make_unique<SpectrumAnalyzer>(*this, context);
}

}  // namespace spectrad
