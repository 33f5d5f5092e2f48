#pragma once

#include <optional>
#include <vector>

#include "dsp/nodes/shared/band_tier.hpp"
#include "dsp/nodes/shared/slow_audio.hpp"

namespace spectrad {

/// Filters audio into bands with no delay, and sums each one's energy over just the samples asked for.
class BandMeter {
public:
    BandMeter(Processor& processor, const BandMeterSpec& spec);

    /// Leaves the audio and the sums to be restarted.
    void warm_up(Processor& processor, HeardAudio& audio);

    /// Adds to the sums the `samples` of the audio's frame that come `skipped` after its look-ahead.
    void add(Queue& queue, const HeardAudio& audio, int skipped, int samples);

    /// Writes the mean over so many samples as [channels, bands], in dB where a full-scale sine is 0, and starts anew.
    /// `out` is null when the audio is restarted.
    void finish(Queue& queue, std::int64_t samples, float* out);

private:
    int look_ahead_;
    int frame_;
    int channels_;
    int bands_;
    int chunk_channels_;
    std::vector<BandTier> tiers_;    ///< One for all bands, or the low and the high.
    std::optional<SlowAudio> slow_;  ///< For the low.
    bool was_whole_ = false;
    DeviceArray<int> rows_;
    DeviceArray<float> offsets_db_;
    DeviceArray<double> sums_;
};

}  // namespace spectrad
