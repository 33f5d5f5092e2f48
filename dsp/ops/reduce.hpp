#pragma once

#include "dsp/ops/values.hpp"

namespace spectrad {

enum class Output { db, power, magnitude, complex };
enum class AverageMode { mean, max };

SPECTRAD_HOST_DEVICE inline float power_db(float power) {
#ifdef __CUDA_ARCH__
    return fmaxf(3.01029996F * __log2f(power), -200);  // As near as log10f, in a tenth of the instructions.
#else
    return 10.0F * log10f(power > 1e-20F ? power : 1e-20F);
#endif
}

/// Unscaled spectra into finished frames: select bins, scale, and convert.
struct ReduceOp {
    Spectra spectra;
    int frames;
    int channels;
    int first_bin;
    int bins;
    const float* gains;       ///< An amplitude factor per bin.
    int gains_stride;         ///< From one channel's to the next, which may be 0.
    const float* offsets_db;  ///< Added to `Output::db`, per channel.
    Output output;
    FrameValues out;  ///< [frames, channels, bins], of pairs for `Output::complex`.

    /// A row is one channel of one frame.
    SPECTRAD_HOST_DEVICE Complex scaled(std::size_t row, int channel, int bin) const {
        const Complex value = (spectra.row(row) + first_bin)[bin];
        const float gain = (gains + channel * gains_stride)[bin];
        return {value.re * gain, value.im * gain};
    }

    SPECTRAD_HOST_DEVICE float power(std::size_t row, int channel, int bin) const {
        return norm(scaled(row, channel, bin));
    }

    SPECTRAD_HOST_DEVICE float from_power(float value, int channel) const {
        if (output == Output::db) return power_db(value) + offsets_db[channel];
        return output == Output::magnitude ? sqrtf(value) : value;
    }

    SPECTRAD_HOST_DEVICE void apply(std::size_t row, int channel, int bin) const {
        const std::size_t index = row * bins + bin;
        if (output == Output::complex) {
            const Complex value = scaled(row, channel, bin);
            out.write(2 * index, value.re);
            out.write(2 * index + 1, value.im);
        } else {
            out.write(index, from_power(power(row, channel, bin), channel));
        }
    }
};

/// As `ReduceOp`, but each `length` frames give one. A group may start in one call and end in a later one.
struct AverageOp {
    ReduceOp reduce;
    AverageMode mode;
    int length;
    int gathered;   ///< How many frames of the first group `carry` holds.
    double* carry;  ///< [channels, bins]. A float sum would lose a digit with every hundredfold in `length`.

    int rows() const { return reduce.channels; }
    int columns() const { return reduce.bins; }

    SPECTRAD_HOST_DEVICE void apply(int channel, int bin) const {
        const std::size_t cell = static_cast<std::size_t>(channel) * reduce.bins + bin;
        std::size_t index = cell;
        int count = gathered;
        double total = count == 0 ? 0.0 : carry[cell];
        for (int frame = 0; frame < reduce.frames; ++frame) {
            const double power =
                reduce.power(static_cast<std::size_t>(frame) * reduce.channels + channel, channel, bin);
            total = mode == AverageMode::mean ? total + power : fmax(total, power);
            if (++count < length) continue;
            const auto result = static_cast<float>(mode == AverageMode::mean ? total / length : total);
            reduce.out.write(index, reduce.from_power(result, channel));
            index += static_cast<std::size_t>(reduce.channels) * reduce.bins;
            count = 0;
            total = 0.0;
        }
        carry[cell] = total;
    }
};

}  // namespace spectrad
