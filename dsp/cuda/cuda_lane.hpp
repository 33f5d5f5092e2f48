#pragma once

#include <atomic>
#include <optional>

#include "dsp/backend/backend.hpp"
#include "dsp/cuda/runtime.hpp"

namespace spectrad {

/// One of the two CUDA streams.
class CudaLane final : public Lane {
public:
    /// `other` need not be constructed yet. With `has_transfers`, buffers queue work of their own after a batch's.
    CudaLane(const CudaLane* other, bool has_transfers) : other_(other), has_transfers_(has_transfers) {}

    cudaStream_t stream() const { return stream_.get(); }

    void begin_operations() override;
    void end_operations() override;
    void run(const Operation& operation) override;
    void wait() override;

private:
    void launch_held();
    void mark_end() const;

    const CudaLane* other_;
    bool has_transfers_;
    CudaStream stream_ = make_stream();
    CudaEvent operations_done_ = make_event(cudaEventDefault);
    CudaEvent alarm_ = make_event(cudaEventBlockingSync);
    // Held, in this order, until the next operation shows whether it can share their launch.
    std::optional<DecodeOp> held_decode_;
    std::optional<FusedOp> held_fused_;
    std::atomic<bool> busy_{false};  ///< From `end_operations` until `wait` returns.
};

}  // namespace spectrad
