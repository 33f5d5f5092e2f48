#pragma once

// How the fused kernels finish frames, from the powers that they have left in shared memory.

#include "dsp/cuda/loads.cuh"
#include "dsp/cuda/warp.cuh"
#include "dsp/ops/fused.hpp"

namespace spectrad {

/// So many threads write out a row, in order. Each has a `run` of values in flight.
template <int threads, int run>
__device__ __forceinline__ void finish_bins(const float* powers, int row, int channel, const ReduceOp op) {
    const int lane = threadIdx.x % threads;
    const float* gains = settled(op.gains + channel * op.gains_stride + lane);
    powers += op.first_bin + lane;
    std::size_t index = static_cast<std::size_t>(row) * op.bins + lane;
    const auto power = [&](int bin) { return powers[bin] * __ldg(gains + bin) * __ldg(gains + bin); };
    const auto step = [&](int bins) {
        powers += bins;
        gains = settled(gains + bins);
        index += bins;
    };
    // A whole spectrum has one bin more than whole runs. It is loaded with the first, and so costs no wait of its own.
    int left = (op.bins - 1) / threads * threads;
    const bool has_last = left + lane < op.bins;
    const float last = power(has_last ? left : -lane);
#pragma unroll 1
    for (; run > 1 && left >= run * threads; left -= run * threads, step(run * threads)) {
        float values[run];
#pragma unroll
        for (int at = 0; at < run; ++at) values[at] = power(at * threads);
        if (op.output != Output::power) {
#pragma unroll
            for (int at = 0; at < run; ++at) values[at] = op.from_power(values[at], channel);
        }
        if (op.out.is_half()) {
#pragma unroll
            for (int at = 0; at < run; ++at) op.out.write(index + at * threads, values[at]);
        } else {
            float* out = settled(op.out.floats() + index);
#pragma unroll
            for (int at = 0; at < run; ++at) write_once(out + at * threads, values[at]);
        }
    }
#pragma unroll 1
    for (; left > 0; left -= threads, step(threads)) op.out.write(index, op.from_power(power(0), channel));
    if (has_last) op.out.write(index, op.from_power(last, channel));
}

/// The same with a warp for each band.
template <int threads>
__device__ void finish_bands(const float* powers, int row, const MelOp op) {
    for (int band = threadIdx.x / warp_size; band < op.bands; band += threads / warp_size) {
        const BinSpan span = op.spans[band];
        float sum = 0;
        for (int bin = threadIdx.x % warp_size; bin < span.count; bin += warp_size) {
            const float power = powers[span.first + bin];
            sum += op.weights[span.weights_at + bin] * (op.is_magnitude ? sqrtf(power) : power);
        }
        sum = sum_over_warp(sum);
        if (threadIdx.x % warp_size == 0) op.write(row, band, sum);
    }
}

/// For a block that has made one transform.
template <int threads, int run>
__device__ __forceinline__ void finish_row(const float* powers, int row, int channel, const FusedOp& op) {
    for (int index = 0; index < op.reduce_count; ++index) {
        finish_bins<threads, run>(powers, row, channel, op.reduces[index]);
    }
    for (int index = 0; index < op.mel_count; ++index) finish_bands<threads>(powers, row, op.mels[index]);
}

__device__ __forceinline__ float add_dot(float sum, const float4& a, const float4& b) {
    return fmaf(a.w, b.w, fmaf(a.z, b.z, fmaf(a.y, b.y, fmaf(a.x, b.x, sum))));
}

/// One thread sums every `step`th band of a row, from `band` on, four bins at a time.
template <bool is_magnitude>
__device__ __forceinline__ void finish_some_bands(const float* row_powers, int row, int band, int step,
                                                  const MelOp op) {
    for (BinSpan next = op.spans[min(band, op.bands - 1)]; band < op.bands; band += step) {
        const BinSpan span = next;
        next = op.spans[min(band + step, op.bands - 1)];  // Early, to hide its latency.
        const auto* powers = reinterpret_cast<const float4*>(row_powers) + (span.first >> 2);
        const auto* weights = settled(reinterpret_cast<const float4*>(op.weights) + (span.weights_at >> 2));
        float sum = 0;
#pragma unroll 1
        for (int left = (span.first & 3) + span.count; left > 0; left -= 16, powers += 4) {
            const float4 sixteen[] = {__ldg(weights), __ldg(weights + 1), __ldg(weights + 2), __ldg(weights + 3)};
#pragma unroll
            for (int at = 0; at < 4; ++at) {
                if (4 * at >= left) continue;
                const float4 four = powers[at];
                sum = add_dot(sum, sixteen[at],
                              is_magnitude ? float4{sqrtf(four.x), sqrtf(four.y), sqrtf(four.z), sqrtf(four.w)} : four);
            }
            weights = settled(weights + 4);
        }
        op.write(row, band, sum);
    }
}

}  // namespace spectrad
