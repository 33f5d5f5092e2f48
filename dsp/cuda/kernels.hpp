#pragma once

#include <cuda_runtime_api.h>

#include "dsp/nodes/beam/ops.hpp"
#include "dsp/nodes/camera/ops.hpp"
#include "dsp/nodes/direction/ops.hpp"
#include "dsp/nodes/meter/ops.hpp"
#include "dsp/ops/copy.hpp"
#include "dsp/ops/decode.hpp"
#include "dsp/ops/direct.hpp"
#include "dsp/ops/fft.hpp"
#include "dsp/ops/frame.hpp"
#include "dsp/ops/fused.hpp"
#include "dsp/ops/multiply.hpp"
#include "dsp/ops/planes.hpp"
#include "dsp/ops/reduce.hpp"
#include "dsp/ops/resample.hpp"

namespace spectrad {

/// False if the build holds neither machine code nor PTX that the current GPU can run.
bool kernels_fit_gpu();

bool has_planes_kernel(std::int64_t rows, std::int64_t columns);

/// Each queues one kernel.
void launch(cudaStream_t stream, const DecodeOp& op);
void launch(cudaStream_t stream, const FrameOp& op);
void launch(cudaStream_t stream, const ReduceOp& op);
void launch(cudaStream_t stream, const CopyOp& op);
void launch(cudaStream_t stream, const MultiplyOp& op);
void launch(cudaStream_t stream, const CrossOp& op);
void launch(cudaStream_t stream, const CorrelateOp& op);
void launch(cudaStream_t stream, const FocusOp& op);
void launch(cudaStream_t stream, const SmallBeamOp& op);
void launch(cudaStream_t stream, const ResampleOp& op);
void launch(cudaStream_t stream, const DirectOp& op);
void launch(cudaStream_t stream, const WeighOp& op);
void launch(cudaStream_t stream, const FusedOp& op);
void launch(cudaStream_t stream, const PlanesOp& op);
/// For those that matrix_kernels.cu lists.
template <typename MatrixOp>
void launch(cudaStream_t stream, const MatrixOp& op);

inline void launch(cudaStream_t stream, const FftOp& op) {
    op.plan->run(op.in, op.out, op.count, stream);
}

/// As `Launcher` has them.
bool is_worth_fusing(const DecodeOp& decode, const FrameOp& frame);
void launch(cudaStream_t stream, const DecodeOp& decode, const FrameOp& frame);
bool is_worth_fusing(const DecodeOp& decode, const FusedOp& op);
void launch(cudaStream_t stream, const DecodeOp& decode, const FusedOp& op);
void launch(cudaStream_t stream, const SmallBeamOp& op, const InterleaveOp& interleave);

}  // namespace spectrad
