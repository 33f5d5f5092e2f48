#pragma once

#include <functional>
#include <utility>

#include "dsp/backend/joiner.hpp"

namespace spectrad::test {

/// A GPU's joined and fused kernels, made of the CPU's operations. They keep only the promises of the real ones: after
/// a fused kernel has read a batch raw, whatever the ring was not promised is NaN.
class ModelLauncher final : public Launcher {
public:
    /// Each plain operation goes there.
    explicit ModelLauncher(std::function<void(const Operation&)> run) : run_(std::move(run)) {}

    void launch(const Operation& operation) override;
    bool can_join(const DecodeOp& decode, const FrameOp& frame) const override;
    void launch(const DecodeOp& decode, const FrameOp& frame) override;
    bool can_join(const DecodeOp& decode, const FusedOp& fused) const override;
    void launch(const DecodeOp& decode, const FusedOp& fused) override;
    void launch(const SmallBeamOp& beams, const InterleaveOp& interleave) override;

    int joined_frames = 0;
    int joined_beams = 0;
    int raw_reads = 0;
    int shared_transforms = 0;  ///< Launches with more than one epilogue.

private:
    void run_correlate(const CorrelateOp& op);
    void run_small_beam(const SmallBeamOp& op);
    void run_fused(const FusedOp& fused);

    std::function<void(const Operation&)> run_;
};

}  // namespace spectrad::test
