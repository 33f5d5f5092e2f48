#include "dsp/reference/filter.hpp"

#include <algorithm>

namespace spectrad::reference {

Audio filter(const FilterSpec& spec, const Audio& audio) {
    const int outputs = spec.responses.count();
    const auto samples = static_cast<std::size_t>(audio.samples());
    Audio result{audio.rate_hz, outputs, std::vector<double>(samples * outputs)};
    for (int output = 0; output < outputs; ++output) {
        std::vector<double> sums(samples);
        for (int channel = 0; channel < audio.channels; ++channel) {
            const std::vector<float>& taps = spec.responses[output].channels.at(channel);
            for (std::size_t sample = 0; sample < samples; ++sample) {
                const double value = audio.values[sample * audio.channels + channel];
                const std::size_t reach = std::min(taps.size(), samples - sample);
                for (std::size_t tap = 0; tap < reach; ++tap) sums[sample + tap] += value * taps[tap];
            }
        }
        for (std::size_t sample = 0; sample < samples; ++sample) {
            result.values[sample * outputs + output] = sums[sample];
        }
    }
    return result;
}

Clip clip_of(const Audio& audio, std::int64_t first_sample, std::int64_t samples) {
    Clip clip{"clip", audio.rate_hz, std::vector<std::vector<float>>(audio.channels)};
    for (int channel = 0; channel < audio.channels; ++channel) {
        for (std::int64_t sample = first_sample; sample < first_sample + samples; ++sample) {
            clip.channels[channel].push_back(static_cast<float>(audio.at(sample, channel)));
        }
    }
    return clip;
}

}  // namespace spectrad::reference
