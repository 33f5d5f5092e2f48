#pragma once

#include <vector>

#include "dsp/backend/device_array.hpp"
#include "dsp/nodes/shared/band_filters.hpp"
#include "dsp/schema/response.hpp"
#include "dsp/transforms/staged_fft.hpp"

namespace spectrad {

struct BandMeterSpec {
    int rate_hz;
    std::vector<Band> bands;
    Weighting weighting;
    /// Squares each band's signal itself. Otherwise it squares the envelope, which has the same mean and no ripple.
    bool squares_signal;
    int look_ahead;                   ///< The samples on either side of a part that its filters need.
    int part;                         ///< The most samples that are measured at once.
    std::vector<Response> responses;  ///< One for each channel.
    std::vector<float> offsets_db;    ///< Likewise.

    int frame() const { return part + 2 * look_ahead; }
    int channels() const { return static_cast<int>(offsets_db.size()); }
};

/// How some neighbouring bands see a meter's frame. High bands need only its middle, and low ones only every so many of
/// its samples. Either way a band's signal comes back at the very times that the whole frame would give it.
struct TierLayout {
    int first_band;
    int end_band;
    int whole_size;      ///< Of the FFT of the whole frame.
    int shortening = 1;  ///< Its own FFT lasts so many times less,
    int decimation = 1;  ///< or has so many times fewer samples.
    int first_sample = 0;
    int samples;  ///< Before any decimation, like the next.
    int fade;

    int fft_size() const { return whole_size / shortening / decimation; }
};

/// Transforms its part of a frame once, and brings each band back from its own bins, at a rate that suits its width.
class BandTier {
public:
    /// What of a frame is measured, in its own samples, and where the energies go.
    struct Measure {
        int first_channel;
        int channels;
        double from;
        double to;
        int lag;  ///< By so many samples the tier's own start later than they should.
        HeardSpectra longest;
        double* sums;  ///< [channels, bands, energy_shares]
    };

    BandTier(Processor& processor, const BandMeterSpec& spec, const TierLayout& layout, int most_channels);

    const TierLayout& layout() const { return layout_; }
    HeardSpectra spectra() const;

    /// Of the row that says what was heard.
    void transform_window(Queue& queue, const RingSlice& row);
    void transform(Queue& queue, const RingSlice& rows);
    /// Of the rows that were transformed last.
    void add_energies(Queue& queue, const Measure& measure);

private:
    /// Neighbouring bands whose inverse transforms have one size.
    struct Group {
        int first;
        int count;
        int size;
        StagedFft inverse;
    };

    TierLayout layout_;
    int all_bands_;
    std::vector<BinSpan> spans_;
    StagedFft forward_;
    std::vector<Group> groups_;
    DeviceArray<float> window_;
    DeviceArray<Complex> window_spectrum_;
    DeviceArray<BinSpan> device_spans_;
    DeviceArray<float> weights_;
    bool is_corrected_;
    DeviceArray<float> corrections_;
};

}  // namespace spectrad
