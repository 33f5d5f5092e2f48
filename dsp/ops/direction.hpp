#pragma once

// SRP-PHAT by way of each pair's cross-correlation, so that a direction costs a look-up for each pair, and not a sum
// over bins. Pairs are in the order (0, 1), (0, 2), ... (1, 2), ...

#include "dsp/ops/common.hpp"

namespace spectrad {

/// Leaves each bin only its phase and a gain, or 0 if it has no phase.
struct PhaseOp {
    Spectra spectra;
    int count;
    int bins;
    const float* gains;
    Complex* out;  ///< [count, bins]

    int rows() const { return count; }
    int columns() const { return bins; }

    SPECTRAD_HOST_DEVICE void apply(int row, int bin) const {
        const Complex value = spectra.row(row)[bin];
        const float gain = norm(value) > 1e-30F ? gains[bin] / sqrtf(norm(value)) : 0;
        out[static_cast<std::size_t>(row) * bins + bin] = {value.re * gain, value.im * gain};
    }
};

/// Sums each pair's cross-spectrum over frames.
struct CrossOp {
    Spectra phases;  ///< Packed.
    int frames;
    int channels;
    bool is_first;  ///< The sums start from 0, and are padded with zeros. Otherwise they go on.
    Spectra sums;

    SPECTRAD_HOST_DEVICE int bins() const { return phases.stride; }
};

/// Of the pairs that a channel makes with later ones.
SPECTRAD_HOST_DEVICE inline int first_pair(int channel, int channels) {
    return channel * (2 * channels - channel - 1) / 2;
}

/// sum += a·conj(b)
SPECTRAD_HOST_DEVICE inline void add_cross(Complex& sum, const Complex& a, const Complex& b) {
    sum = {sum.re + a.re * b.re + a.im * b.im, sum.im + a.im * b.re - a.re * b.im};
}

/// Correlations are read between their values through a quintic B-spline, plus this much of its second derivative. That
/// puts a null among the first images: with four values in a cycle of a bin, they are within 4e-4 of it.
constexpr float spline_sharpness = 0.0406F;

/// The factor by which that reading scales a bin of so many cycles for each value.
inline double spline_gain(double cycles) {
    const double angle = M_PI * cycles;
    return 120 * std::pow(std::sin(angle) / angle, 6) * (1 - spline_sharpness * 4 * angle * angle);
}

/// For each channel and direction, sums the correlations with the later channels, at the lags that the direction gives.
struct SteerOp {
    const float* correlations;  ///< [pairs, stride], each circular.
    int stride;
    int size;  ///< A power of two.
    int channels;
    int directions;
    const float* leads;  ///< [channels, directions], in lags.
    float* out;          ///< [channels − 1, directions]

    int rows() const { return channels - 1; }
    int columns() const { return directions; }

    /// The weighted values at 1 − x, 2 − x and 3 − x from a lag, all on one side.
    SPECTRAD_HOST_DEVICE static float one_side(float x, float near, float middle, float far) {
        const auto power = [](float u) { return u * u * u * (u * u + 20 * spline_sharpness); };
        return power(x + 2) * near + power(x + 1) * (middle - 6 * near) + power(x) * (far - 6 * middle + 15 * near);
    }

    SPECTRAD_HOST_DEVICE float at_lag(const float* values, float lag) const {
        const auto cut = static_cast<int>(lag);
        const int whole = lag < static_cast<float>(cut) ? cut - 1 : cut;
        const float x = lag - static_cast<float>(whole);
        const auto at = [&](int step) { return values[static_cast<unsigned>((whole + step) & (size - 1))]; };
        return one_side(x, at(1), at(2), at(3)) + one_side(1 - x, at(0), at(-1), at(-2));
    }

    SPECTRAD_HOST_DEVICE void apply(int channel, int direction) const {
        const float* values = correlations + static_cast<std::size_t>(first_pair(channel, channels)) * stride;
        const float lead = leads[channel * directions + direction];
        float sum = 0;
        for (int other = channel + 1; other < channels; ++other, values += stride) {
            sum += at_lag(values, leads[other * directions + direction] - lead);
        }
        out[channel * directions + direction] = sum;
    }
};

/// Adds those sums up.
struct MapOp {
    const float* sums;
    int count;
    int directions;
    float* out;

    static int rows() { return 1; }
    int columns() const { return directions; }

    SPECTRAD_HOST_DEVICE void apply(int /*row*/, int direction) const {
        float total = 0;
        for (int row = 0; row < count; ++row) total += sums[row * directions + direction];
        out[direction] = fmaxf(-1, fminf(1, total));
    }
};

}  // namespace spectrad
