#pragma once

// The fused kernel's forms for the smallest batches and for the largest frames.

#include <cuda_runtime_api.h>

#include "dsp/ops/decode.hpp"
#include "dsp/ops/fused.hpp"

namespace spectrad {

bool suits_wide_kernel(const FusedOp& op);
/// Whether it had better read this batch raw, given that it takes the operation.
bool reads_little_raw(const DecodeOp& decode, const FusedOp& op);

/// `decode` is empty if all of the samples are in the ring.
void launch_wide(cudaStream_t stream, const DecodeOp& decode, const FusedOp& op);

/// What the large form keeps of each part: its samples, and then its spectrum.
constexpr int part_floats = part_size + 4;

constexpr int large_kernel_bytes(int fft_size) {
    return fft_size / part_size * part_floats * static_cast<int>(sizeof(float));
}

void launch_large(cudaStream_t stream, const FusedOp& op);

}  // namespace spectrad
