#include "dsp/nodes/mel/mel_filters.hpp"

#include <algorithm>
#include <cmath>

namespace spectrad {
namespace {

/// Slaney's scale is linear up to 1 kHz, which is 15 mel, and rises by 27 mel for each factor of 6.4 from there.
double hz_to_mel(MelScale scale, double hz) {
    if (scale == MelScale::htk) return 1127 * std::log1p(hz / 700);
    return hz < 1000 ? 15 * hz / 1000 : 15 + 27 * std::log(hz / 1000) / std::log(6.4);
}

double mel_to_hz(MelScale scale, double mel) {
    if (scale == MelScale::htk) return 700 * std::expm1(mel / 1127);
    return mel < 15 ? 1000 * mel / 15 : 1000 * std::pow(6.4, (mel - 15) / 27);
}

}  // namespace

MelFilters::MelFilters(const MelFilterSpec& spec, int rate_hz, int fft_size)
    : spec_(spec), bin_hz_(static_cast<double>(rate_hz) / fft_size), edges_hz_(spec.bands + 2) {
    const double low = hz_to_mel(spec.scale, spec.min_hz);
    const double high = hz_to_mel(spec.scale, spec.max_hz.value_or(rate_hz / 2.0));
    for (int edge = 0; edge < spec.bands + 2; ++edge) {
        edges_hz_[edge] = mel_to_hz(spec.scale, low + (high - low) * edge / (spec.bands + 1));
    }
    constexpr double slack = 1e-9;  // In bins: one that is on an edge has no weight.
    for (int band = 0; band < spec.bands; ++band) {
        const int first = static_cast<int>(edges_hz_[band] / bin_hz_ + slack) + 1;
        const int last = std::min(fft_size / 2, static_cast<int>(edges_hz_[band + 2] / bin_hz_ - slack));
        spans_.push_back({first, std::max(0, last - first + 1), next_weight() + first % 4});
    }
}

std::vector<double> MelFilters::weights() const {
    const auto place = [&](double hz) { return spec_.triangles == Triangles::mel ? hz_to_mel(spec_.scale, hz) : hz; };
    std::vector<double> weights(weight_count());
    for (int band = 0; band < spec_.bands; ++band) {
        const double low = place(edges_hz_[band]);
        const double center = place(edges_hz_[band + 1]);
        const double high = place(edges_hz_[band + 2]);
        const double peak = spec_.normalize ? 2 / (edges_hz_[band + 2] - edges_hz_[band]) : 1;
        for (int bin = 0; bin < spans_[band].count; ++bin) {
            const double at = place((spans_[band].first + bin) * bin_hz_);
            weights[spans_[band].weights_at + bin] =
                peak * std::min((at - low) / (center - low), (high - at) / (high - center));
        }
    }
    return weights;
}

}  // namespace spectrad
