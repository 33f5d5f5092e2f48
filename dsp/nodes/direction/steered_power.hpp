#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include "dsp/backend/device_array.hpp"
#include "dsp/nodes/shared/geometry.hpp"
#include "dsp/transforms/staged_fft.hpp"

namespace spectrad {

struct SteeredPowerSize {
    int channels;
    int window;  ///< Samples.
    int first_bin;
    int last_bin;  ///< Both lie between DC and Nyquist.
    int directions;
    int frames;  ///< In a map.
};

/// The mean coherence of pairs of channels, under the phase transform, for each of a set of delays.
class SteeredPower {
public:
    /// No two microphones may be over half a window apart. `bearing(d)` is the unit vector of direction d.
    SteeredPower(Processor& processor, const SteeredPowerSize& size, const Geometry& geometry, int rate_hz,
                 const std::function<Point(int)>& bearing);

    /// No `add` may cross a multiple of so many frames.
    int group() const { return group_; }
    void restart() { added_ = 0; }

    void add(Queue& queue, const Spectra& spectra, int frames);

    /// Once all of its frames have been added, writes the map.
    void finish(Queue& queue, float* out);

private:
    int bins() const { return size_.last_bin + 1; }
    std::vector<double> phase_gains() const;
    Spectra crosses() const;

    SteeredPowerSize size_;
    int pair_count_;
    int lags_;
    int reach_;  ///< No pair's lag is further from 0.
    int group_;  ///< So many frames are gathered for each pass over the pairs.
    int added_ = 0;
    bool is_fused_;
    int sum_rows_;
    std::optional<StagedFft> inverse_;  ///< The cross-spectra are summed in its input,
    DeviceArray<Complex> crosses_;      ///< or here if it is fused.
    DeviceArray<Complex> twiddles_;
    DeviceArray<float> gains_;
    DeviceArray<Complex> phases_;  ///< [group, channels, bins]
    DeviceArray<Vector3> baselines_;
    DeviceArray<float> bearings_;
    DeviceArray<float> sums_;  ///< [rows, directions], and then room for the sums of every so many rows.
};

}  // namespace spectrad
