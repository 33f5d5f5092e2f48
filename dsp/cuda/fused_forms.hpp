#pragma once

// The fused kernel's forms for the smallest batches and for the largest frames.

#include <cuda_runtime_api.h>

#include "dsp/ops/decode.hpp"
#include "dsp/ops/fused.hpp"

namespace spectrad {

/// `decode` is empty if all of the samples are in the ring.
bool suits_wide_kernel(const DecodeOp& decode, const FusedOp& op);
/// Whether it had better read this batch raw, given that it takes the operation.
bool reads_little_raw(const DecodeOp& decode, const FusedOp& op);
void launch_wide(cudaStream_t stream, const DecodeOp& decode, const FusedOp& op);

/// What the large form keeps of each part: its samples, and then its spectrum. Padded, so that 32 samples in a row are
/// dealt to 32 banks.
SPECTRAD_HOST_DEVICE constexpr int part_floats(int parts) {
    return part_size + 32 / parts;
}

constexpr int large_kernel_bytes(int fft_size) {
    const int parts = fft_size / part_size;
    return parts > 1 ? parts * part_floats(parts) * static_cast<int>(sizeof(float)) : 0;
}

void launch_large(cudaStream_t stream, const FusedOp& op);

}  // namespace spectrad
