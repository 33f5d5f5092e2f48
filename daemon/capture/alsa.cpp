#include "daemon/capture/alsa.hpp"

#include <fmt/format.h>

#include <numeric>
#include <vector>

#include "daemon/capture/open.hpp"
#include "daemon/common/text.hpp"

namespace spectrad::alsa {
namespace {

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): ALSA sets the signature.
void discard_message(const char* /*file*/, int /*line*/, const char* /*function*/, int /*error*/,
                     const char* /*format*/, ...) {}

const char* advice_for(int error) {
    if (error == -EBUSY) return "another program, such as PulseAudio or PipeWire, holds it";
    if (error == -EACCES || error == -EPERM) return "add this user to the audio group";
    // Opened by name, a card that this user may not read looks absent.
    return "check the cable, that this user is in the audio group, and the name against `spectrad devices`";
}

/// The candidates that `accepts` takes, with both ends of the range; or the range, if the device takes any value in it.
template <typename Accepts>
ValueSet value_set(unsigned min, unsigned max, const std::vector<unsigned>& candidates, Accepts accepts) {
    if (max - min > 2 && accepts(min + 1) && accepts(max - 1)) return {{min, max}, true};
    ValueSet set{{min}, false};
    for (const unsigned value : candidates) {
        if (value > min && value < max && accepts(value)) set.values.push_back(value);
    }
    if (max > min) set.values.push_back(max);
    return set;
}

}  // namespace

int check(int result, const std::string& action) {
    if (result < 0) throw DeviceUnavailable(fmt::format("cannot {}: {}", action, snd_strerror(result)));
    return result;
}

void silence_library() {
    snd_lib_error_set_handler(discard_message);
}

Handle<snd_pcm_t> open_capture(const std::string& name) {
    silence_library();
    snd_pcm_t* pcm = nullptr;
    const int error =
        snd_pcm_open(&pcm, name.c_str(), SND_PCM_STREAM_CAPTURE, SND_PCM_NONBLOCK | SND_PCM_NO_AUTO_RESAMPLE);
    if (error < 0) {
        throw DeviceUnavailable(fmt::format("cannot open {}: {}; {}", name, snd_strerror(error), advice_for(error)));
    }
    return Handle<snd_pcm_t>{pcm};
}

Handle<snd_pcm_hw_params_t> any_params(snd_pcm_t* pcm) {
    auto params = make(snd_pcm_hw_params_malloc);
    check(snd_pcm_hw_params_any(pcm, params.get()), "ask the device what it offers");
    check(snd_pcm_hw_params_set_rate_resample(pcm, params.get(), 0), "turn off ALSA's resampler");
    return params;
}

DeviceOffer offer_of(snd_pcm_t* pcm) {
    const auto owner = any_params(pcm);
    snd_pcm_hw_params_t* params = owner.get();
    DeviceOffer offer;
    for (const auto& [name, format] : names(SampleFormat{})) {
        if (snd_pcm_hw_params_test_format(pcm, params, to_alsa(format)) == 0) offer.formats.push_back(name);
    }
    for (int code = 0; offer.formats.empty() && code <= SND_PCM_FORMAT_LAST; ++code) {
        const auto format = static_cast<snd_pcm_format_t>(code);
        if (snd_pcm_format_name(format) != nullptr && snd_pcm_hw_params_test_format(pcm, params, format) == 0) {
            offer.unsupported_formats.push_back(lower_case(snd_pcm_format_name(format)));
        }
    }

    unsigned min = 0;
    unsigned max = 0;
    check(snd_pcm_hw_params_get_rate_min(params, &min, nullptr), "read the lowest rate");
    check(snd_pcm_hw_params_get_rate_max(params, &max, nullptr), "read the highest rate");
    const std::vector<unsigned> usual_rates{8000,   11025,  12000,  16000,  22050,  24000,  32000,
                                            44100,  48000,  64000,  88200,  96000,  128000, 176400,
                                            192000, 250000, 256000, 352800, 384000, 500000, 768000};
    offer.rates_hz = value_set(min, max, usual_rates,
                               [&](unsigned rate) { return snd_pcm_hw_params_test_rate(pcm, params, rate, 0) == 0; });

    check(snd_pcm_hw_params_get_channels_min(params, &min), "read the fewest channels");
    check(snd_pcm_hw_params_get_channels_max(params, &max), "read the most channels");
    std::vector<unsigned> counts(max_channels);
    std::iota(counts.begin(), counts.end(), 1U);
    offer.channels = value_set(
        min, max, counts, [&](unsigned count) { return snd_pcm_hw_params_test_channels(pcm, params, count) == 0; });
    return offer;
}

snd_pcm_format_t to_alsa(SampleFormat format) {
    return snd_pcm_format_value(name_of(format).c_str());  // Our names are ALSA's, which ignores letter case.
}

}  // namespace spectrad::alsa
