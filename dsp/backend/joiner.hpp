#pragma once

#include <optional>

#include "dsp/backend/processor.hpp"

namespace spectrad {

/// The kernels of a lane, some of which do two operations at once.
class Launcher {
public:
    virtual ~Launcher() = default;
    virtual void launch(const Operation& operation) = 0;

    /// Whether a batch is so small that a launch takes longer than the work, and the two are better run as one kernel.
    virtual bool can_join(const DecodeOp& decode, const FrameOp& frame) const = 0;
    virtual void launch(const DecodeOp& decode, const FrameOp& frame) = 0;

    /// Whether the fused kernel can read this batch raw. The ring is then sure to get only the last `history` samples.
    virtual bool can_join(const DecodeOp& decode, const FusedOp& fused) const = 0;
    virtual void launch(const DecodeOp& decode, const FusedOp& fused) = 0;

    /// `interleave` reads the ring that the beams are written to.
    virtual void launch(const SmallBeamOp& beams, const InterleaveOp& interleave) = 0;
};

/// Holds an operation back until the next shows whether it can share its launch, as launches are most of a small
/// batch's cost. What the operations write is as if each had been launched in turn.
class Joiner {
public:
    explicit Joiner(Launcher& launcher) : launcher_(launcher) {}

    void run(const Operation& operation);
    /// Call at the end of a batch.
    void flush();

private:
    Launcher& launcher_;
    // Held, in this order.
    std::optional<DecodeOp> decode_;
    std::optional<FusedOp> fused_;
    std::optional<SmallBeamOp> beams_;  ///< Only ever alone.
};

}  // namespace spectrad
