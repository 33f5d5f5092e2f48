#pragma once

// What the front ends of speech models do on either side of the FFT.

#include "dsp/ops/frame.hpp"
#include "dsp/ops/values.hpp"

namespace spectrad {

/// What lies beyond the ends of a signal, by NumPy's names. Of the mirror images, `symmetric` repeats the end sample.
enum class Padding { zeros, reflect, symmetric };

/// Overlapping frames of a signal that has ends, and is padded beyond them. A row is one channel of one frame.
struct PaddedFrames {
    RingSlice audio;  ///< From where the first frame starts, as are `begin` and `end`.
    int begin;
    int end;
    Padding padding;
    float preemphasis;  ///< Of the signal, before it is padded.
    int frames;
    int hop;
    int size;

    SPECTRAD_HOST_DEVICE int rows() const { return frames * audio.channels; }

    SPECTRAD_HOST_DEVICE int length() const { return (frames - 1) * hop + size; }
    SPECTRAD_HOST_DEVICE bool is_padded() const { return begin > 0 || length() > end; }
    /// Every value is simply a sample in the ring.
    SPECTRAD_HOST_DEVICE bool is_plain() const { return !is_padded() && preemphasis == 0; }

    SPECTRAD_HOST_DEVICE float value(int row, int index) const {
        return signal(row % audio.channels, row / audio.channels * hop + index);
    }

    SPECTRAD_HOST_DEVICE float signal(int channel, int sample) const {
        if (sample < begin || sample >= end) {
            if (padding == Padding::zeros) return 0;
            sample = mirrored(sample);
        }
        const float* samples = audio.ring.row(audio.rows[channel]);
        const float previous = preemphasis != 0 && sample > begin ? samples[place_of(sample - 1)] : 0;
        return samples[place_of(sample)] - preemphasis * previous;
    }

    /// As often as it takes.
    SPECTRAD_HOST_DEVICE int mirrored(int sample) const {
        const int last = end - begin - 1;
        if (last == 0) return begin;
        const int repeat = padding == Padding::symmetric ? 1 : 0;
        const int turn = (sample < begin ? begin - sample - repeat : sample - begin) % (2 * (last + repeat));
        return begin + (turn <= last ? turn : 2 * last + repeat - turn);
    }

    SPECTRAD_HOST_DEVICE int place_of(int sample) const {
        const int place = audio.position + sample;
        return place < 0 ? place + audio.ring.capacity : audio.ring.wrap(place);
    }
};

struct FrameMeanOp {
    PaddedFrames frames;
    float* means;

    int rows() const { return frames.rows(); }
    static int columns() { return 1; }

    SPECTRAD_HOST_DEVICE void apply(int row, int /*column*/) const {
        double sum = 0;
        for (int index = 0; index < frames.size; ++index) sum += frames.value(row, index);
        means[row] = static_cast<float>(sum / frames.size);
    }
};

/// Takes a mean off each frame, pre-emphasises it, windows it, and pads it for the FFT.
struct ConditionOp {
    PaddedFrames frames;
    const float* means;
    float preemphasis;  ///< A frame's first sample stands in for the one before it.
    const float* window;
    int fft_size;
    float* out;
    int out_stride;

    int rows() const { return frames.rows(); }
    int columns() const { return fft_size; }

    SPECTRAD_HOST_DEVICE void apply(int row, int index) const {
        float value = 0;
        if (index < frames.size) {
            value = frames.value(row, index) - means[row];
            if (preemphasis != 0) value -= preemphasis * (frames.value(row, index > 0 ? index - 1 : 0) - means[row]);
            value *= window[index];
        }
        out[static_cast<std::size_t>(row) * out_stride + index] = value;
    }
};

/// Sparse weighted sums of the bins' power or magnitude, and their logarithms.
struct MelOp {
    Spectra spectra;
    int count;  ///< Of spectra.
    int bands;
    const BinSpan* spans;
    const float* weights;
    bool is_magnitude;
    float floor;
    float offset;
    float log_factor;  ///< Of the natural logarithm. 0 for no logarithm.
    FrameValues out;   ///< [count, bands]

    int rows() const { return count; }
    int columns() const { return bands; }

    SPECTRAD_HOST_DEVICE void apply(int row, int band) const {
        const BinSpan span = spans[band];
        const Complex* bins = spectra.row(row) + span.first;
        float sum = 0;
        for (int bin = 0; bin < span.count; ++bin) {
            const float power = norm(bins[bin]);
            sum += weights[span.weights_at + bin] * (is_magnitude ? sqrtf(power) : power);
        }
        write(row, band, sum);
    }

    SPECTRAD_HOST_DEVICE void write(int row, int band, float sum) const {
#ifdef __CUDA_ARCH__
        const float logarithm = __logf(fmaxf(sum, floor) + offset);
#else
        const float logarithm = log_factor != 0 ? logf(fmaxf(sum, floor) + offset) : 0;
#endif
        out.write(static_cast<std::size_t>(row) * bands + band, log_factor != 0 ? log_factor * logarithm : sum);
    }
};

}  // namespace spectrad
