#include "dsp/nodes/shared/band_tier.hpp"

#include <algorithm>
#include <cmath>

namespace spectrad {
namespace {

double bin_hz_of(const BandMeterSpec& spec, const TierLayout& layout) {
    return static_cast<double>(spec.rate_hz) * layout.shortening / layout.whole_size;
}

BinSpan span_of(const BandMeterSpec& spec, const Band& band, int fft_size) {
    const double bin_hz = static_cast<double>(spec.rate_hz) / fft_size;
    const int top_bin = fft_size / 2;
    const auto last = static_cast<int>(std::min<double>(top_bin, (band.high.hz + band.high.slope_hz) / bin_hz));
    const int first = spec.squares_signal ? -std::min(last, top_bin - 1)
                                          : static_cast<int>((band.low.hz - band.low.slope_hz) / bin_hz);
    return {first, last - first + 1, 0};
}

std::vector<BinSpan> band_spans(const BandMeterSpec& spec, const TierLayout& layout) {
    std::vector<BinSpan> spans;
    for (int band = layout.first_band, weights = 0; band < layout.end_band; ++band) {
        spans.push_back(span_of(spec, spec.bands[band], layout.whole_size / layout.shortening));
        spans.back().weights_at = weights;
        weights += spans.back().count;
    }
    return spans;
}

/// Twice the band's width, since squaring doubles that. A least size spares the launches of many small groups.
int inverse_size(const BandMeterSpec& spec, const TierLayout& layout, int band) {
    int size = 1024;
    while (size < 2 * span_of(spec, spec.bands[band], layout.whole_size).count) size *= 2;
    return std::min(size, layout.whole_size) / layout.shortening;
}

std::vector<double> band_weights(const BandMeterSpec& spec, const TierLayout& layout,
                                 const std::vector<BinSpan>& spans) {
    // A full-scale sine has a mean square of 1/2, and half its amplitude on either side of the spectrum.
    const double scale = (spec.squares_signal ? M_SQRT2 : 2) / layout.fft_size();
    std::vector<double> weights;
    auto band = spec.bands.begin() + layout.first_band;
    for (auto span = spans.begin(); span != spans.end(); ++span, ++band) {
        for (int bin = span->first; bin < span->first + span->count; ++bin) {
            const double hz = std::abs(bin) * bin_hz_of(spec, layout);
            weights.push_back(scale * band->gain(hz) * weighting_gain(spec.weighting, hz));
        }
    }
    return weights;
}

/// Flat wherever a filter has energy to speak of, and then fading, so that a loud tone does not splash into far bands.
std::vector<double> faded_window(const TierLayout& layout) {
    std::vector<double> window(layout.samples / layout.decimation);
    for (std::size_t index = 0; index < window.size(); ++index) {
        const double from_start = static_cast<double>(index) * layout.decimation + 0.5;
        const double share = std::min(from_start, layout.samples - from_start) / layout.fade;
        window[index] = share < 1 ? std::pow(std::sin(M_PI / 2 * share), 2) : 1;
    }
    return window;
}

std::vector<double> bin_corrections(const BandMeterSpec& spec, const TierLayout& layout, std::int64_t bins) {
    std::vector<double> corrections;
    for (const Response& response : spec.responses) {
        for (std::int64_t bin = 0; bin < bins; ++bin) {
            corrections.push_back(response.correction_at(static_cast<double>(bin) * bin_hz_of(spec, layout)));
        }
    }
    return corrections;
}

}  // namespace

BandTier::BandTier(Processor& processor, const BandMeterSpec& spec, const TierLayout& layout, int most_channels)
    : layout_(layout),
      all_bands_(static_cast<int>(spec.bands.size())),
      spans_(band_spans(spec, layout)),
      forward_(processor, {FftKind::rfft, Precision::float32, {layout.fft_size()}}, {most_channels}),
      window_(processor, layout.samples / layout.decimation, [&] { return faded_window(layout); }),
      window_spectrum_(processor, forward_.out().stride),
      device_spans_(processor, spans_),
      weights_(processor, spans_.back().weights_at + spans_.back().count,
               [&] { return band_weights(spec, layout, spans_); }),
      is_corrected_(!spec.responses.front().is_flat()),
      corrections_(processor, is_corrected_ ? forward_.out().stride * spec.channels() : 0,
                   [&] { return bin_corrections(spec, layout, is_corrected_ ? forward_.out().stride : 0); }) {
    for (int first = layout.first_band, end = first; first < layout.end_band; first = end) {
        const int size = inverse_size(spec, layout, first);
        while (end < layout.end_band && inverse_size(spec, layout, end) == size) ++end;
        groups_.push_back(
            {first, end - first, size,
             StagedFft{processor, {FftKind::ifft, Precision::float32, {size}}, {most_channels * (end - first)}}});
    }
}

HeardSpectra BandTier::spectra() const {
    return {{forward_.out().as<Complex>(), static_cast<int>(forward_.out().stride)}, window_spectrum_.data()};
}

void BandTier::transform_window(Queue& queue, const RingSlice& row) {
    transform(queue, row);
    queue.run(
        copy_rows(forward_.out().as<float>(), 0, &window_spectrum_.data()->re, 0, 1, 2 * (layout_.fft_size() / 2 + 1)));
}

void BandTier::transform(Queue& queue, const RingSlice& rows) {
    queue.run(FrameOp{.audio = rows,
                      .frames = 1,
                      .hop = 0,
                      .window = window_.data(),
                      .window_size = layout_.samples / layout_.decimation,
                      .fft_size = layout_.fft_size(),
                      .out = forward_.in().as<float>(),
                      .out_stride = static_cast<int>(forward_.in().stride)});
    queue.run(forward_.op(rows.channels));
}

void BandTier::add_energies(Queue& queue, const Measure& measure) {
    const std::int64_t first_channel = measure.first_channel;
    for (const Group& group : groups_) {
        const StagedFft& inverse = group.inverse;
        queue.run(
            BandOp{.spectra = spectra(),
                   .longest = measure.longest,
                   .channels = measure.channels,
                   .corrections = is_corrected_ ? corrections_.data() + first_channel * forward_.out().stride : nullptr,
                   .delay = static_cast<float>(measure.lag) / static_cast<float>(layout_.whole_size),
                   .bands = group.count,
                   .spans = device_spans_.data() + (group.first - layout_.first_band),
                   .weights = weights_.data(),
                   .size = group.size,
                   .out = {inverse.in().as<Complex>(), static_cast<int>(inverse.in().stride)}});
        queue.run(inverse.op(measure.channels * group.count));

        // A sample, or a value of a band, stands for the time around it.
        const double step = static_cast<double>(layout_.whole_size) / layout_.shortening / group.size;
        const auto time_of = [&](double sample) { return (sample - layout_.first_sample - 0.5) / step + 0.5; };
        queue.run(EnergyOp{.signals = inverse.out().as<Complex>(),
                           .stride = static_cast<int>(inverse.out().stride),
                           .channels = measure.channels,
                           .bands = group.count,
                           .from = time_of(measure.from),
                           .to = time_of(measure.to),
                           .gain = step,
                           .sums = measure.sums + (first_channel * all_bands_ + group.first) * energy_shares,
                           .all_bands = all_bands_});
    }
}

}  // namespace spectrad
