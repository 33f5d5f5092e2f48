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
    launch_held();
    if (has_transfers_) mark_end();
    busy_ = true;
}

void CudaLane::mark_end() const {
    check_cuda(cudaEventRecord(operations_done_.get(), stream()), "mark the end of a batch");
}

void CudaLane::run(const Operation& operation) {
    const auto* fused = std::get_if<FusedOp>(&operation);
    if (fused != nullptr && held_fused_ && held_fused_->absorb(*fused)) return;
    if (fused != nullptr && !held_fused_) {
        held_fused_ = *fused;
        return;
    }
    const auto* frame = std::get_if<FrameOp>(&operation);
    if (frame != nullptr && held_decode_ && !held_fused_ && is_worth_fusing(*held_decode_, *frame)) {
        launch(stream(), *held_decode_, *frame);
        held_decode_.reset();
        return;
    }

    if (held_decode_) held_decode_->history = held_decode_->samples;  // What follows may read any of them.
    launch_held();
    if (fused != nullptr) {
        held_fused_ = *fused;
    } else if (const auto* decode = std::get_if<DecodeOp>(&operation)) {
        held_decode_ = *decode;
    } else {
        cuda_processor().run(operation, stream());
    }
}

void CudaLane::launch_held() {
    const std::optional<DecodeOp> decode = std::exchange(held_decode_, std::nullopt);
    const std::optional<FusedOp> fused = std::exchange(held_fused_, std::nullopt);
    if (decode && fused && is_worth_fusing(*decode, *fused)) return launch(stream(), *decode, *fused);
    if (decode) launch(stream(), *decode);
    if (fused) launch(stream(), *fused);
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
