#pragma once

#include <atomic>

#include "dsp/backend/backend.hpp"
#include "dsp/backend/joiner.hpp"
#include "dsp/cuda/runtime.hpp"

namespace spectrad {

/// One of the two CUDA streams.
class CudaLane final : public Lane, Launcher {
public:
    /// `other` need not be constructed yet. With `has_transfers`, buffers queue work of their own after a batch's.
    CudaLane(const CudaLane* other, bool has_transfers) : other_(other), has_transfers_(has_transfers) {}

    cudaStream_t stream() const { return stream_.get(); }

    void begin_operations() override;
    void end_operations() override;
    void run(const Operation& operation) override { joiner_.run(operation); }
    void wait() override;

private:
    void launch(const Operation& operation) override;
    bool can_join(const DecodeOp& decode, const FrameOp& frame) const override;
    void launch(const DecodeOp& decode, const FrameOp& frame) override;
    bool can_join(const DecodeOp& decode, const FusedOp& fused) const override;
    void launch(const DecodeOp& decode, const FusedOp& fused) override;
    void launch(const SmallBeamOp& beams, const InterleaveOp& interleave) override;
    void mark_end() const;

    const CudaLane* other_;
    bool has_transfers_;
    CudaStream stream_ = make_stream();
    CudaEvent operations_done_ = make_event(cudaEventDefault);
    CudaEvent alarm_ = make_event(cudaEventBlockingSync);
    Joiner joiner_{*this};
    std::atomic<bool> busy_{false};  ///< From `end_operations` until `wait` returns.
};

}  // namespace spectrad
