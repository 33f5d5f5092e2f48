#pragma once

// Beams that weigh each bin of short spectra. A beam's weights w pass its steering vector a unchanged, and as little as
// they can of a noise whose covariance is C: w = C⁻¹a / aᴴC⁻¹a.

#include "dsp/ops/phasor.hpp"

namespace spectrad {

/// The lower triangle of a Hermitian matrix, row after row, has this place for the start of a row.
SPECTRAD_HOST_DEVICE constexpr int triangle(int row) {
    return row * (row + 1) / 2;
}

/// The steering vectors of some beams. One that is off has the direction 0, and those are 0 too.
struct AimOp {
    static constexpr int most_beams = 16;

    Vector3 directions[most_beams];  // NOLINT(*-avoid-c-arrays): a kernel cannot index a std::array.
    int beams;
    const Vector3* places;  ///< Of the microphones, in wavelengths of bin 1.
    int channels;
    int bins;
    Complex* out;  ///< [beams, bins, channels]

    int rows() const { return beams * bins; }
    int columns() const { return channels; }

    SPECTRAD_HOST_DEVICE bool is_on(int beam) const { return dot(directions[beam], directions[beam]) > 0; }
    SPECTRAD_HOST_DEVICE Complex wave(int beam, int bin, int channel) const {
        return phasor(static_cast<float>(bin) * dot(places[channel], directions[beam]));
    }

    SPECTRAD_HOST_DEVICE void apply(int row, int channel) const {
        out[static_cast<std::size_t>(row) * channels + channel] =
            is_on(row / bins) ? wave(row / bins, row % bins, channel) : Complex{0, 0};
    }
};

/// A run of frames, and the beams that are formed of it.
struct BeamFrames {
    Spectra spectra;
    const float* gains;  ///< They give the channels one sensitivity.
    int frames;
    int channels;
    int beams;
    int bins;
    const Complex* aims;  ///< [beams, bins, channels]

    SPECTRAD_HOST_DEVICE Complex at(int frame, int channel, int bin) const {
        return gains[channel] * spectra.row(frame * channels + channel)[bin];
    }
    SPECTRAD_HOST_DEVICE std::size_t index_of(int beam, int bin) const {
        return static_cast<std::size_t>(beam) * bins + bin;
    }
    SPECTRAD_HOST_DEVICE const Complex* aim(int beam, int bin) const { return aims + index_of(beam, bin) * channels; }

    SPECTRAD_HOST_DEVICE float power(int frame, int bin) const {
        float sum = 0;
        SPECTRAD_OVERLAP_LOADS
        for (int channel = 0; channel < channels; ++channel) sum += norm(at(frame, channel, bin));
        return sum;
    }
    /// weightsᴴ·x
    SPECTRAD_HOST_DEVICE Complex weighted(const Complex* weights, int frame, int bin) const {
        Complex sum{0, 0};
        SPECTRAD_OVERLAP_LOADS
        for (int channel = 0; channel < channels; ++channel)
            sum = sum + conjugate(weights[channel]) * at(frame, channel, bin);
        return sum;
    }
};

/// How far each bin belongs to each beam: 1 for the beam whose wave fits it best, and less the worse another's does.
struct MaskOp {
    BeamFrames in;
    const float* sharpness;  ///< For each bin: the inverse of the loss of fit that a small error of direction makes.
    float* out;              ///< [frames, beams, bins]

    int rows() const { return in.frames; }
    int columns() const { return in.bins; }

    SPECTRAD_HOST_DEVICE void apply(int frame, int bin) const {
        float* masks = out + in.index_of(frame * in.beams, bin);
        float best = 0;
        for (int beam = 0; beam < in.beams; ++beam) {
            const float fit = norm(in.weighted(in.aim(beam, bin), frame, bin));
            masks[in.index_of(beam, 0)] = fit;
            best = fmaxf(best, fit);
        }
        const float power = in.power(frame, bin);
        const float scale = sharpness[bin] / (power * static_cast<float>(in.channels));
        for (int beam = 0; beam < in.beams; ++beam) {
            float& mask = masks[in.index_of(beam, 0)];
            mask = is_audible(power) ? expf(fmaxf((mask - best) * scale, -20)) : 1;
        }
    }
};

/// What one bin of an adaptive beam has lately heard, with no denormal number in it.
struct Interference {
    Complex* covariance;  ///< A triangle, of what was not the beam's own.
    float& power;  ///< Of everything, for each channel. 0 if it has heard nothing, whatever the covariance holds.

    SPECTRAD_HOST_DEVICE void add(const BeamFrames& in, int frame, int bin, float mask, float decay) const {
        const float heard = in.power(frame, bin);
        if (!is_audible(heard)) return;
        const float kept = power > 0 ? decay : 0;
        const float share = fmaxf(1 - mask, 1e-6F);
        power = kept * power + heard / static_cast<float>(in.channels);
        for (int row = 0; row < in.channels; ++row) {
            const Complex value = share * in.at(frame, row, bin);
            Complex* sums = covariance + triangle(row);
            for (int column = 0; column <= row; ++column) {
                sums[column] = kept * sums[column] + value * conjugate(in.at(frame, column, bin));
            }
        }
    }
};

/// Solves for the weights of one bin of one beam.
struct WeightSolver {
    /// The most that a beam raises noise which the microphones do not share: 15 dB.
    static constexpr float most_noise_gain = 31.6F;

    int channels;
    Complex* factor;  ///< A triangle. It holds C, and then L, where C = LLᴴ, with the inverse of L's diagonal.
    Complex* weights;

    SPECTRAD_HOST_DEVICE void factorise() const {
        for (int row = 0; row < channels; ++row) {
            Complex* own = factor + triangle(row);
            for (int column = 0; column <= row; ++column) {
                const Complex* other = factor + triangle(column);
                Complex rest = own[column];
                for (int inner = 0; inner < column; ++inner) rest = rest - own[inner] * conjugate(other[inner]);
                own[column] = column < row ? other[column].re * rest : Complex{1 / sqrtf(fmaxf(rest.re, 1e-6F)), 0};
            }
        }
    }

    SPECTRAD_HOST_DEVICE void solve(const Complex* aim) const {
        float response = 0;
        for (int row = 0; row < channels; ++row) {
            const Complex* own = factor + triangle(row);
            Complex rest = aim[row];
            for (int column = 0; column < row; ++column) rest = rest - own[column] * weights[column];
            weights[row] = own[row].re * rest;
            response += norm(weights[row]);
        }
        float noise_gain = 0;
        for (int row = channels - 1; row >= 0; --row) {
            Complex rest = (1 / response) * weights[row];
            for (int later = row + 1; later < channels; ++later) {
                rest = rest - conjugate(factor[triangle(later) + row]) * weights[later];
            }
            weights[row] = factor[triangle(row) + row].re * rest;
            noise_gain += norm(weights[row]);
        }
        // The weights are those of delay and sum, plus a part that the beam's own wave does not reach. That can shrink.
        const float mean = 1 / static_cast<float>(channels);
        if (noise_gain > most_noise_gain) blend(aim, sqrtf((most_noise_gain - mean) / (noise_gain - mean)));
    }

    /// With the weights of delay and sum.
    SPECTRAD_HOST_DEVICE void blend(const Complex* aim, float kept) const {
        const float mean = (1 - kept) / static_cast<float>(channels);
        for (int channel = 0; channel < channels; ++channel)
            weights[channel] = kept * weights[channel] + mean * aim[channel];
    }
};

/// The spectra of the beams.
struct BeamOp {
    /// A constant is all in the first two bins of a Hann window, so leaving them out removes any DC offset.
    static constexpr int first_bin = 2;

    BeamFrames in;
    bool is_aimed_anew;
    bool is_first;       ///< Beams that do not adapt then factorise their C, once and for all.
    const float* room;   ///< [bins, triangle]: the C that is taken for granted. Null for delay and sum.
    const float* masks;  ///< Null unless the beams adapt or have a post-filter.
    float least_gain;    ///< Of the post-filter. 1 for none.
    float decay;         ///< Of the interference, for each frame.
    // These have a row for each bin of each beam.
    Complex* covariances;  ///< Null unless the beams adapt.
    float* powers;
    Complex* factors;
    Complex* weights;
    Spectra out;  ///< [frames, beams]

    int rows() const { return in.beams; }
    int columns() const { return in.bins; }

    SPECTRAD_HOST_DEVICE void apply(int beam, int bin) const {
        const std::size_t own = in.index_of(beam, bin);
        const bool is_on = bin >= first_bin && bin < in.bins - 1 && norm(in.aim(beam, bin)[0]) > 0;
        if (!is_on) powers[own] = 0;
        if (is_first && room != nullptr) factorise(own, bin);
        for (int frame = 0; frame < in.frames; ++frame) {
            const int row = frame * in.beams + beam;
            out.row(row)[bin] = {0, 0};
            if (!is_on) continue;
            const float mask = masks != nullptr ? masks[in.index_of(row, bin)] : 1;
            if (covariances != nullptr) {
                Interference{covariances + own * triangle(in.channels), powers[own]}.add(in, frame, bin, mask, decay);
                factorise(own, bin);
            }
            if (covariances != nullptr || (is_aimed_anew && frame == 0)) {
                room != nullptr ? solver(own).solve(in.aim(beam, bin)) : solver(own).blend(in.aim(beam, bin), 0);
            }
            out.row(row)[bin] = fmaxf(mask, least_gain) * in.weighted(weights + own * in.channels, frame, bin);
        }
    }

    SPECTRAD_HOST_DEVICE WeightSolver solver(std::size_t own) const {
        Complex* factor = room != nullptr ? factors + own * triangle(in.channels) : nullptr;
        return {in.channels, factor, weights + own * in.channels};
    }

    SPECTRAD_HOST_DEVICE void factorise(std::size_t own, int bin) const {
        const std::size_t size = triangle(in.channels);
        const float scale = powers[own] > 0 ? 1 / powers[own] : 0;
        for (std::size_t at = 0; at < size; ++at) {
            const Complex heard = scale > 0 ? scale * covariances[own * size + at] : Complex{0, 0};
            factors[own * size + at] = {heard.re + room[bin * size + at], heard.im};
        }
        solver(own).factorise();
    }
};

/// Windows the beams' frames, and adds them up. Each frame completes a hop of audio, which is a quarter of it.
struct OverlapOp {
    static constexpr int overlap = 4;

    float* signals;  ///< [frames, beams, stride]
    int stride;
    int frames;
    int beams;
    int hop;
    const float* window;
    float* tails;  ///< [beams, overlap - 1, hop]: what earlier frames add to the next hops.
    int skipped;   ///< So many of the completed samples are not wanted,
    int samples;   ///< and then so many are.
    Ring out;
    int position;

    int rows() const { return beams; }
    int columns() const { return hop; }

    SPECTRAD_HOST_DEVICE float* signal_of(int frame, int beam) const {
        return signals + static_cast<std::size_t>(frame * beams + beam) * stride;
    }

    SPECTRAD_HOST_DEVICE void apply(int beam, int index) const {
        float* tail = tails + (beam * (overlap - 1) * hop + index);
        float sums[overlap] = {};  // NOLINT(*-avoid-c-arrays)
        for (int part = 0; part < overlap - 1; ++part) sums[part] = tail[part * hop];
        for (int frame = 0; frame < frames; ++frame) {
            const float* signal = signal_of(frame, beam) + index;
            for (int part = 0; part < overlap; ++part) sums[part] += window[part * hop + index] * signal[part * hop];
            const int sample = frame * hop + index - skipped;
            if (sample >= 0 && sample < samples) out.row(beam)[out.wrap(position + sample)] = sums[0];
            for (int part = 0; part < overlap; ++part) sums[part] = part < overlap - 1 ? sums[part + 1] : 0;
        }
        for (int part = 0; part < overlap - 1; ++part) tail[part * hop] = sums[part];
    }
};

/// `AimOp`, `BeamOp`, an inverse FFT and `OverlapOp` at once, for a small array's beams that neither adapt nor have a
/// post-filter. Each frame solves for its weights afresh, so that none waits for another. Only for a GPU.
struct SmallBeamOp {
    static constexpr int most_channels = 8;
    static constexpr int largest_window = 2048;

    BeamFrames in;
    AimOp aims;          ///< Of all the beams.
    Complex* factors;    ///< From a first `BeamOp`.
    unsigned* finished;  ///< A count of frames for each beam, which is 0 between operations.
    OverlapOp overlap;   ///< Its signals are written here first.

    SPECTRAD_HOST_DEVICE Complex value(int channels, int frame, int beam, int bin) const {
        Complex aim[most_channels] = {};      // NOLINT(*-avoid-c-arrays)
        Complex weights[most_channels] = {};  // NOLINT(*-avoid-c-arrays)
        for (int channel = 0; channel < channels; ++channel) aim[channel] = aims.wave(beam, bin, channel);
        WeightSolver{channels, factors + bin * triangle(channels), &weights[0]}.solve(&aim[0]);
        BeamFrames frames = in;
        frames.channels = channels;
        const Complex sum = frames.weighted(&weights[0], frame, bin);
        return bin >= BeamOp::first_bin && bin < in.bins - 1 && aims.is_on(beam) ? sum : Complex{0, 0};
    }
};

}  // namespace spectrad
