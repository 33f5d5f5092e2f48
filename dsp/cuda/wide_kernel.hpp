#pragma once

// The fused kernel's form for the smallest batches.

#include <cuda_runtime_api.h>

#include "dsp/ops/decode.hpp"
#include "dsp/ops/fused.hpp"

namespace spectrad {

bool suits_wide_kernel(const FusedOp& op);
/// Whether it had better read this batch raw, given that it takes the operation.
bool reads_little_raw(const DecodeOp& decode, const FusedOp& op);

/// `decode` is empty if all of the samples are in the ring.
void launch_wide(cudaStream_t stream, const DecodeOp& decode, const FusedOp& op);

}  // namespace spectrad
