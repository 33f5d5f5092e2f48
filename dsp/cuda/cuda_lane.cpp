#include "dsp/cuda/cuda_lane.hpp"

#include <chrono>
#include <utility>

#include "dsp/cuda/cuda_processor.hpp"
#include "dsp/cuda/kernels.hpp"

namespace spectrad {
namespace {

/// A usual live batch is done within this time, which is about what sleeping and waking would cost.
constexpr std::chrono::microseconds spin_time{100};

}  // namespace

void CudaLane::begin_operations() {
    if (!other_->busy_) return;
    if (!has_transfers_) other_->mark_end();  // Only now, since a mark delays a lone batch.
    check_cuda(cudaStreamWaitEvent(stream(), other_->operations_done_.get(), 0), "queue behind the previous batch");
}

void CudaLane::end_operations() {
    joiner_.flush();
    if (has_transfers_) mark_end();
    busy_ = true;
}

void CudaLane::mark_end() const {
    check_cuda(cudaEventRecord(operations_done_.get(), stream()), "mark the end of a batch");
}

void CudaLane::launch(const Operation& operation) {
    cuda_processor().run(operation, stream());
}

bool CudaLane::can_join(const DecodeOp& decode, const FrameOp& frame) const {
    return is_worth_fusing(decode, frame);
}

void CudaLane::launch(const DecodeOp& decode, const FrameOp& frame) {
    spectrad::launch(stream(), decode, frame);
}

bool CudaLane::can_join(const DecodeOp& decode, const FusedOp& fused) const {
    return is_worth_fusing(decode, fused);
}

void CudaLane::launch(const DecodeOp& decode, const FusedOp& fused) {
    spectrad::launch(stream(), decode, fused);
}

void CudaLane::launch(const SmallBeamOp& beams, const InterleaveOp& interleave) {
    spectrad::launch(stream(), beams, interleave);
}

void CudaLane::wait() {
    const auto deadline = std::chrono::steady_clock::now() + spin_time;
    cudaError_t state = cudaStreamQuery(stream());
    while (state == cudaErrorNotReady && std::chrono::steady_clock::now() < deadline) state = cudaStreamQuery(stream());
    if (state == cudaErrorNotReady) {
        check_cuda(cudaEventRecord(alarm_.get(), stream()), "wait for a batch");
        check_cuda(cudaEventSynchronize(alarm_.get()), "compute a batch");
        // Managed memory returns to the CPU when the stream itself is seen to be idle.
        state = cudaStreamSynchronize(stream());
    }
    check_cuda(state, "compute a batch");
    busy_ = false;
}

}  // namespace spectrad
