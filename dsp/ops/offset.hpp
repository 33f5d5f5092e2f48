#pragma once

// A filter reaches past the ends of its audio. Silence there would make a step of a DC offset, so the audio is extended
// by a constant for each channel.

#include "dsp/ops/frame.hpp"

namespace spectrad {

/// The constant that each channel rests on, over one sample or more.
struct OffsetOp {
    /// White noise never comes near this, and pink noise passes it in about one 20 ms stretch of 10,000. A tone passes
    /// it only if the samples hold under 0.37 of its period.
    static constexpr int evident_ratio = 4;
    /// Any fewer can be alike by chance.
    static constexpr int evident_samples = 16;

    RingSlice audio;
    int samples;
    /// The plain mean where that is over `evident_ratio` standard deviations, and 0 elsewhere. Without this it is a
    /// mean that is linear in the audio, under a smooth window, which keeps tones out of it.
    bool only_if_evident;
    float* offsets;

    int rows() const { return audio.channels; }
    static int columns() { return 1; }

    SPECTRAD_HOST_DEVICE void apply(int channel, int /*column*/) const {
        const float* row = audio.ring.row(audio.rows[channel]);
        double weights = 0;
        double sum = 0;
        double squares = 0;
        for (int index = 0; index < samples; ++index) {
            const double parabola = (index + 0.5) * (samples - index - 0.5);
            const double weight = only_if_evident ? 1 : parabola * parabola;
            const double value = row[audio.ring.wrap(audio.position + index)];
            weights += weight;
            sum += weight * value;
            squares += weight * value * value;
        }
        const double mean = sum / weights;
        const double variance = squares / weights - mean * mean;
        const bool is_evident = samples >= evident_samples && mean * mean > evident_ratio * evident_ratio * variance;
        offsets[channel] = is_evident || !only_if_evident ? static_cast<float>(mean) : 0.0F;
    }
};

/// Where some audio starts and stops, counted from a slice's position, and each channel's constant on either side.
struct Ends {
    int begin;
    int end;
    const float* before;
    const float* after;  ///< Null for silence.

    SPECTRAD_HOST_DEVICE float after_end(int channel) const { return after != nullptr ? after[channel] : 0.0F; }

    SPECTRAD_HOST_DEVICE float value(const RingSlice& audio, int channel, int sample) const {
        if (sample < begin) return before[channel];
        if (sample >= end) return after_end(channel);
        return audio.ring.row(audio.rows[channel])[audio.ring.wrap(audio.position + sample)];
    }
};

/// A stretch of audio that reaches past its ends, as a plain row for each channel.
struct ExtendOp {
    RingSlice audio;
    Ends ends;
    int samples;
    float* out;
    int out_stride;

    int rows() const { return audio.channels; }
    int columns() const { return samples; }

    SPECTRAD_HOST_DEVICE void apply(int channel, int sample) const {
        out[static_cast<std::size_t>(channel) * out_stride + sample] = ends.value(audio, channel, sample);
    }
};

}  // namespace spectrad
