#pragma once

#include "dsp/nodes/shared/heard_audio.hpp"

namespace spectrad {

/// The low frequencies of a `HeardAudio`'s frame, as every so many samples. Each is filtered only once.
class SlowAudio {
public:
    /// Up to this share of its own rate it is flat, and free of aliases, within 140 dB.
    static constexpr double passed_share = 1.0 / 3;

    struct Frame {
        Ring ring;
        int position;
        int lag;  ///< Its first sample lies so many of the audio's after that of the audio's frame.
    };

    SlowAudio(Processor& processor, int rows, int frame, int decimation);

    /// Call when the audio has been restarted.
    void restart() { origin_.reset(); }

    /// `rows` counts up from 0.
    Frame update(Queue& queue, const HeardAudio& audio, const int* rows);

private:
    int rows_;
    int frame_;
    int decimation_;
    int reach_;  ///< Of the filter, to either side.
    int capacity_;
    DeviceArray<float> taps_;
    DeviceArray<float> zeros_;
    DeviceArray<float> values_;
    std::optional<std::int64_t> origin_;  ///< Where sample 0 lies in the audio.
    std::int64_t settled_ = 0;            ///< The samples before this had all of their audio.
};

}  // namespace spectrad
