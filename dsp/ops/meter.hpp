#pragma once

// A bank of band filters, each ending in a sum of squares. A row is one band of one channel.

#include "dsp/ops/phasor.hpp"
#include "dsp/ops/reduce.hpp"

namespace spectrad {

/// Windowed audio, and the window where audio was heard, which is what a constant leaks into each bin.
struct HeardSpectra {
    Spectra audio;
    const Complex* window;

    SPECTRAD_HOST_DEVICE float mean(int channel) const {
        return fabsf(window[0].re) > 1e-20F ? audio.row(channel)[0].re / window[0].re : 0;
    }
};

/// Each band's bins, weighted and padded, for an inverse FFT that is only as long as the band is wide.
struct BandOp {
    HeardSpectra spectra;
    HeardSpectra longest;  ///< Of the whole frame. Its mean is taken out.
    int channels;
    const float* corrections;  ///< Laid out as the spectra, or null.
    float delay;               ///< Of the signals, in cycles of bin 1.
    int bands;
    const BinSpan* spans;  ///< A bin below 0 is the mirror of that above.
    const float* weights;
    int size;
    Spectra out;

    int rows() const { return channels * bands; }
    int columns() const { return size; }

    /// Of a bin that is no mirror, before it is weighted.
    SPECTRAD_HOST_DEVICE Complex cleared(int channel, int bin, float mean) const {
        return spectra.audio.row(channel)[bin] - mean * spectra.window[bin];
    }

    SPECTRAD_HOST_DEVICE void apply(int row, int index) const {
        const BinSpan span = spans[row % bands];
        const int channel = row / bands;
        Complex result{0, 0};
        if (index < span.count) {
            const int bin = abs(span.first + index);
            result = weights[span.weights_at + index] * cleared(channel, bin, longest.mean(channel));
            if (corrections != nullptr)
                result = corrections[static_cast<std::size_t>(channel) * spectra.audio.stride + bin] * result;
            if (delay != 0) result = result * phasor(-delay * static_cast<float>(index));
            if (span.first + index < 0) result = conjugate(result);
        }
        out.row(row)[index] = result;
    }
};

/// Each band's energy is kept as so many partial sums, for as many threads.
constexpr int energy_shares = 128;

/// Adds the energy between two times, where value m of a band's signal stands for the time from m to m + 1.
struct EnergyOp {
    const Complex* signals;
    int stride;
    int channels;
    int bands;
    double from;
    double to;
    double gain;
    double* sums;  ///< [channels, all_bands, energy_shares], from the first of these bands.
    int all_bands;

    int rows() const { return channels * bands; }
    static int columns() { return energy_shares; }

    SPECTRAD_HOST_DEVICE void apply(int row, int share) const {
        const Complex* signal = signals + static_cast<std::size_t>(row) * stride;
        float sum = 0;
        for (int index = static_cast<int>(from) + 1 + share; index < static_cast<int>(to); index += energy_shares) {
            sum += norm(signal[index]);
        }
        add(row, share, sum);
    }

    /// The first share has the two values at the ends too.
    SPECTRAD_HOST_DEVICE void add(int row, int share, double energy) const {
        const Complex* signal = signals + static_cast<std::size_t>(row) * stride;
        const auto first = static_cast<int>(from);
        const auto last = static_cast<int>(to);
        if (share == 0) {
            energy += (fmin(to, first + 1.0) - from) * norm(signal[first]);
            if (last > first) energy += (to - last) * norm(signal[last]);
        }
        sums[(static_cast<std::size_t>(row / bands) * all_bands + row % bands) * energy_shares + share] +=
            gain * energy;
    }
};

/// Turns the sums into levels, if there is an `out`, and clears them.
struct LevelOp {
    double* sums;
    int channels;
    int bands;
    double samples;
    const float* offsets_db;  ///< Per channel.
    float* out;               ///< [channels, bands]

    int rows() const { return channels; }
    int columns() const { return bands; }

    SPECTRAD_HOST_DEVICE void apply(int channel, int band) const {
        const std::size_t index = static_cast<std::size_t>(channel) * bands + band;
        double energy = 0;
        for (double* share = sums + index * energy_shares; share != sums + (index + 1) * energy_shares; ++share) {
            energy += *share;
            *share = 0;
        }
        if (out != nullptr) out[index] = power_db(static_cast<float>(energy / samples)) + offsets_db[channel];
    }
};

}  // namespace spectrad
