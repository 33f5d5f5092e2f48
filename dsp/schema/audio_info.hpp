#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "dsp/schema/axes.hpp"
#include "dsp/schema/calibration.hpp"
#include "dsp/schema/spec_error.hpp"

namespace spectrad {

/// How some audio keeps step with the input, after the stages that it has been through.
struct Delay {
    double ratio = 1;    ///< Its samples for each of the input's.
    int look_ahead = 0;  ///< The most samples that the stages hold back, and give all at once at the end.
    int start_up = 0;    ///< The most that they hold back besides, just after a restart, and then give all at once.

    /// After a stage that looks so many of these samples ahead, and changes the rate by a factor.
    Delay after_stage(double factor, int ahead) const {
        constexpr int longest = 1 << 24;
        const double samples = std::ceil((look_ahead + ahead + 1) * factor) + 1;
        const double held = std::ceil(start_up * factor);
        if (samples + held > longest) {
            throw SpecError("from", "its audio would lag the input by over 2^24 samples; lower its rate");
        }
        return {ratio * factor, static_cast<int>(samples), static_cast<int>(held)};
    }

    /// What a batch of so many input samples gives.
    int usual_samples(int batch_samples) const { return static_cast<int>(std::ceil(batch_samples * ratio)); }
    int most_samples(int batch_samples) const { return usual_samples(batch_samples) + look_ahead + start_up; }

    std::int64_t input_samples(std::int64_t samples) const {
        return std::llround(static_cast<double>(samples) / ratio);
    }
};

/// The audio that a node reads or gives.
struct AudioInfo {
    struct Channel {
        int row = 0;    ///< In its ring.
        int input = 0;  ///< The input channel that it comes from, or else which of the mixes it is.
        Calibration calibration{};

        bool operator==(const Channel& other) const { return has_same_members(*this, other); }
    };

    int rate_hz = 0;
    std::vector<Channel> channels;
    std::vector<int> mixed_from{};  ///< The input channels that each channel is a mix of, if it is one.
    Delay delay{};                  ///< It follows from the stages, so it is not compared.

    /// Every row of a ring, uncalibrated.
    static AudioInfo whole_ring(int rate_hz, int rows) {
        AudioInfo audio{rate_hz, {}};
        for (int row = 0; row < rows; ++row) audio.channels.push_back({row, row});
        return audio;
    }

    /// The same channels, in a ring of their own.
    AudioInfo in_own_ring() const {
        AudioInfo audio = *this;
        for (int row = 0; row < channel_count(); ++row) audio.channels[row].row = row;
        return audio;
    }

    /// So many mixes of this audio, likewise. Only a sensor's unit holds for any mix.
    AudioInfo mixed_into(int count) const {
        AudioInfo audio{rate_hz, whole_ring(rate_hz, count).channels, input_channels(), delay};
        for (Channel& channel : audio.channels) {
            if (calibration().is_sensor) channel.calibration = calibration();
            channel.calibration.response = {};
        }
        return audio;
    }

    AudioInfo uncalibrated() const {
        AudioInfo audio = *this;
        for (Channel& channel : audio.channels) channel.calibration = {};
        return audio;
    }

    bool operator==(const AudioInfo& other) const {
        return rate_hz == other.rate_hz && channels == other.channels && mixed_from == other.mixed_from;
    }

    int channel_count() const { return static_cast<int>(channels.size()); }
    std::vector<int> rows() const { return each(&Channel::row); }
    std::vector<int> input_channels() const { return mixed_from.empty() ? each(&Channel::input) : mixed_from; }
    /// Of the first channel. The others have its unit, and have a response if it does.
    const Calibration& calibration() const { return channels.front().calibration; }

    std::vector<Response> responses() const {
        std::vector<Response> all;
        all.reserve(channels.size());
        for (const Channel& channel : channels) all.push_back(channel.calibration.response);
        return all;
    }

    std::vector<double> full_scales() const {
        std::vector<double> all;
        all.reserve(channels.size());
        for (const Channel& channel : channels) all.push_back(channel.calibration.full_scale);
        return all;
    }

    /// What to add to each channel's level, where a full-scale sine is 0.
    std::vector<float> full_scales_db() const {
        std::vector<float> all;
        all.reserve(channels.size());
        for (const Channel& channel : channels) all.push_back(static_cast<float>(channel.calibration.full_scale_db()));
        return all;
    }

    Axis channel_axis() const {
        const std::vector<int> numbers = each(&Channel::input);
        return Axis::listed("channel", {numbers.begin(), numbers.end()});
    }

    /// A duration as the nearest whole number of samples, halves rounded up, and at least one.
    std::int64_t samples_in(double ms) const { return std::max<std::int64_t>(1, std::llround(ms * rate_hz / 1000)); }

    std::vector<int> each(int Channel::* field) const {
        std::vector<int> values;
        values.reserve(channels.size());
        for (const Channel& channel : channels) values.push_back(channel.*field);
        return values;
    }
};

}  // namespace spectrad
