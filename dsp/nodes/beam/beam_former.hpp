#pragma once

#include <optional>

#include "dsp/backend/device_array.hpp"
#include "dsp/nodes/beam/beam.hpp"
#include "dsp/transforms/staged_fft.hpp"

namespace spectrad {

/// Takes the channels' short spectra to the beams' audio, by any method.
class BeamFormer {
public:
    struct Size {
        int beams;
        int window;
        int hop;
        int most_frames;  ///< In a run.
    };

    /// Every beam is off.
    BeamFormer(const BeamSpec& spec, const Size& size, const BuildContext& context);

    /// Turns each beam, or with nothing turns it off. One that has been off for a frame has forgotten its interferers.
    void aim(Queue& queue, const std::vector<std::optional<Point>>& directions);

    /// Makes every beam forget them.
    void forget(Queue& queue);

    /// Forms the frames that `overlap` adds up, and runs it. Its signals need not be set.
    void form(Queue& queue, const Spectra& spectra, OverlapOp overlap);

private:
    std::size_t rows() const { return static_cast<std::size_t>(size_.beams) * bins_; }
    std::size_t matrix_size() const { return method_ == BeamMethod::delay_and_sum ? 0 : triangle(channels_); }

    Size size_;
    int channels_;
    int bins_;
    double cycles_per_m_;  ///< In bin 1.
    BeamMethod method_;
    bool needs_masks_;
    bool is_small_;  ///< A GPU then forms it by a `SmallBeamOp`.
    float least_gain_;
    float decay_;
    bool is_aimed_anew_ = true;
    bool is_first_ = true;
    AimOp latest_aim_{};
    DeviceArray<Vector3> places_;
    DeviceArray<float> gains_;
    DeviceArray<float> room_;
    DeviceArray<float> sharpness_;
    DeviceArray<float> masks_;
    DeviceArray<Complex> aims_;
    DeviceArray<Complex> covariances_;
    DeviceArray<float> powers_;
    DeviceArray<Complex> factors_;
    DeviceArray<Complex> weights_;
    DeviceArray<unsigned> finished_;
    StagedFft inverse_;
};

}  // namespace spectrad
