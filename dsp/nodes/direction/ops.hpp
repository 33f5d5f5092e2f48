#pragma once

// SRP-PHAT by way of each pair's cross-correlation, so that a direction costs a look-up for each pair, and not a sum
// over bins. Pairs are in the order (0, 1), (0, 2), ... (1, 2), ...

#include "dsp/ops/phasor.hpp"
#include "dsp/ops/spline.hpp"

namespace spectrad {

SPECTRAD_HOST_DEVICE inline float inverse_root(float value) {
#ifdef __CUDA_ARCH__
    return rsqrtf(value);
#else
    return 1 / sqrtf(value);
#endif
}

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
        const float gain = gains[bin] * (norm(value) > 1e-30F ? inverse_root(norm(value)) : 0);
        out[static_cast<std::size_t>(row) * bins + bin] = {value.re * gain, value.im * gain};
    }
};

/// Sums each pair's cross-spectrum over frames. Odd bins are negated, which puts lag 0 in the middle of the
/// correlation.
struct CrossOp {
    Spectra phases;  ///< Packed.
    int frames;
    int channels;
    bool is_first;  ///< The sums start from 0, and are padded with zeros. Otherwise they go on.
    Spectra sums;

    SPECTRAD_HOST_DEVICE int bins() const { return phases.stride; }
    SPECTRAD_HOST_DEVICE static float sign(int bin) { return static_cast<float>(1 - 2 * (bin & 1)); }
};

/// Of the pairs that a channel makes with later ones.
SPECTRAD_HOST_DEVICE inline int first_pair(int channel, int channels) {
    return channel * (2 * channels - channel - 1) / 2;
}

/// sum += a·conj(b)
SPECTRAD_HOST_DEVICE inline void add_cross(Complex& sum, const Complex& a, const Complex& b) {
    sum = {sum.re + a.re * b.re + a.im * b.im, sum.im + a.im * b.re - a.re * b.im};
}

/// What a map is looked up by. Piece i of a correlation lies between the lags i − `reach` and one more.
struct Lookups {
    int size;  ///< Of a correlation, which is circular. A power of two.
    int reach;
    int pairs;
    const Vector3* baselines;  ///< In lags.
    int directions;
    const float* bearings;  ///< [3, directions]: unit vectors.

    struct Place {
        int piece;
        float from_middle;
    };

    SPECTRAD_HOST_DEVICE Vector3 bearing(int direction) const {
        return {bearings[direction], bearings[directions + direction], bearings[2 * directions + direction]};
    }

    SPECTRAD_HOST_DEVICE Place place_of(const Vector3& baseline, const Vector3& towards) const {
        constexpr float rounder = 12582912;  // Floats from 2^23 on are whole, and count up in their last bits.
        constexpr int rounder_bits = 0x4B400000;
        const float lag = baseline.x * towards.x + (baseline.y * towards.y + (baseline.z * towards.z - 0.5F));
        const float rounded = lag + rounder;
        return {bits_of(rounded) + (reach - rounder_bits), lag - (rounded - rounder)};
    }

    /// Of a correlation whose lag 0 is in the middle.
    SPECTRAD_HOST_DEVICE SplinePiece piece_of(const float* values, int piece) const {
        return SplinePiece::of([&](int at) { return values[(size / 2 - reach - 2 + piece + at) & (size - 1)]; });
    }
};

/// For each direction, sums the correlations at the lags that it gives. A row has every so many pairs.
struct SteerOp {
    Lookups lookups;
    const float* correlations;  ///< [pairs, stride]
    int stride;
    int count;
    float* out;  ///< [count, directions]

    int rows() const { return count; }
    int columns() const { return lookups.directions; }

    SPECTRAD_HOST_DEVICE void apply(int row, int direction) const {
        const Vector3 towards = lookups.bearing(direction);
        float sum = 0;
        for (int pair = row; pair < lookups.pairs; pair += count) {
            const Lookups::Place place = lookups.place_of(lookups.baselines[pair], towards);
            sum += lookups.piece_of(correlations + static_cast<std::size_t>(pair) * stride, place.piece)
                       .at(place.from_middle);
        }
        out[row * lookups.directions + direction] = sum;
    }
};

/// The inverse FFT of each cross-spectrum and a `SteerOp`, with nothing in between going through memory. Only for a
/// processor that `fuses`. Rows that it has no pairs for are left as they are.
struct CorrelateOp {
    /// The pieces of a few pairs then fit any GPU's shared memory.
    static bool suits(int size, int reach) { return size >= 512 && size <= 2048 && 6 * reach <= size; }

    Lookups lookups;
    Spectra crosses;          ///< Packed, with no bin past a quarter of the size.
    const Complex* twiddles;  ///< From `fused_twiddles`.
    int count;
    float* out;  ///< [count, directions]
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
        SPECTRAD_OVERLAP_LOADS
        for (int row = 0; row < count; ++row) total += sums[row * directions + direction];
        out[direction] = fmaxf(-1, fminf(1, total));
    }
};

}  // namespace spectrad
