#pragma once

#include "dsp/nodes/camera/camera.hpp"
#include "dsp/nodes/shared/array_windows.hpp"

namespace spectrad {

/// A camera, fitted to its audio.
struct ImagePlan {
    CameraSpec spec;
    WindowLayout windows;
    int first_bin;
    int bins;
    Axis x;
    Axis y;

    int points() const { return x.size * y.size; }
    /// Of CLEAN-SC, each of which finds a source in each bin. 0 for plain beamforming.
    int rounds() const;
};

/// Takes an interval's spectra to its image.
class Imager {
public:
    Imager(const ImagePlan& plan, const BuildContext& context);

    void warm_up(Processor& processor);

    /// An interval's runs come in order, and none crosses a group of snapshots.
    void add(Queue& queue, const ArrayWindows::Run& run);
    void finish(Queue& queue, float* out);

private:
    Snapshots snapshots() const { return {snapshots_.data(), bins_, channels_}; }
    Focus focus() const { return {detours_.data(), amplitudes_.data(), stride_, first_bin_}; }
    std::size_t times_bins(std::size_t count) const { return count * bins_; }

    /// Adds so many snapshots to the maps and covariances, or takes these components off them.
    void account(Queue& queue, int count, bool is_first, const Component* components);

    int channels_;
    int first_bin_;
    int bins_;
    int points_;
    int stride_;
    double independent_;  ///< So many of an interval's snapshots are.
    int rounds_;          ///< Of CLEAN-SC, or 0.
    float offset_db_;
    DeviceArray<float> gains_;
    DeviceArray<float> detours_;
    DeviceArray<float> amplitudes_;
    DeviceArray<Complex> snapshots_;
    DeviceArray<float> maps_;
    DeviceArray<Complex> covariances_;
    DeviceArray<Component> candidates_;
    DeviceArray<Component> components_;
};

}  // namespace spectrad
