// Resampling by a whole factor. Every `down`th input meets every `down`th tap, which makes so many plain filters. For
// each, a thread slides a window of inputs through its registers, and so uses every load for several outputs.

#include "dsp/cuda/kernels.hpp"
#include "dsp/cuda/loads.cuh"
#include "dsp/cuda/runtime.hpp"

namespace spectrad {
namespace {

constexpr int resampling_threads = 128;
constexpr int outputs_each = 12;  ///< An odd number of fours, so that neighbouring threads' loads share no bank.
constexpr int window_size = outputs_each + 4;
constexpr int block_outputs = resampling_threads * outputs_each;
constexpr int most_phase_taps = 9 * window_size;

__device__ __forceinline__ void load_four(float* to, const float* from) {
    const auto four = reinterpret_cast<const float4&>(*from);
    to[0] = four.x;
    to[1] = four.y;
    to[2] = four.z;
    to[3] = four.w;
}

__device__ __forceinline__ void add_filtered(const float* inputs, const float* taps, int count, float* totals) {
    float window[window_size];
    float sums[outputs_each] = {};
#pragma unroll
    for (int at = 0; at < outputs_each; at += 4) load_four(window + at, inputs + at);
    for (int first = 0; first < count; first += window_size) {
#pragma unroll
        for (int tap = 0; tap < window_size; tap += 4) {
            float weights[4];
            load_four(weights, taps + first + tap);
            load_four(window + (tap + outputs_each) % window_size, inputs + first + tap + outputs_each);
#pragma unroll
            for (int at = 0; at < 4 * outputs_each; ++at) {
                const int later = at / outputs_each;
                sums[at % outputs_each] += weights[later] * window[(tap + later + at % outputs_each) % window_size];
            }
        }
    }
#pragma unroll
    for (int at = 0; at < outputs_each; ++at) totals[at] += sums[at];
}

/// Every `down`th input from `start` on, of which those from `end` on are for no output.
__device__ __forceinline__ void fetch_phase(const ResampleOp& op, int channel, int start, int end, float* inputs) {
    constexpr int count = block_outputs + most_phase_taps;
    const Ring& ring = op.audio.ring;
    const float* row = ring.row(op.audio.rows[channel]);
    const int place = ring.wrap(op.audio.position + start);
    if (start >= op.ends.begin && start + count * op.down <= min(op.ends.end, start + ring.capacity - place)) {
        const std::ptrdiff_t step = resampling_threads * op.down;
        const float* from = row + place + threadIdx.x * op.down;
#pragma unroll
        for (int first = 0; first < count; first += resampling_threads, from = settled(from + step)) {
            if (first + resampling_threads <= count || first + threadIdx.x < count)
                inputs[first + threadIdx.x] = __ldg(from);
        }
        return;
    }
#pragma unroll 2
    for (int index = threadIdx.x; index < count; index += resampling_threads) {
        const int sample = start + index * op.down;
        inputs[index] = sample < end ? op.ends.value(op.audio, channel, sample) : 0;
    }
}

__global__ void __launch_bounds__(resampling_threads) decimate_kernel(const ResampleOp op) {
    __shared__ float4 input_memory[(block_outputs + most_phase_taps) / 4];
    __shared__ float4 tap_memory[most_phase_taps / 4];
    auto* inputs = reinterpret_cast<float*>(input_memory);
    auto* taps = reinterpret_cast<float*>(tap_memory);
    const int channel = blockIdx.y;
    const int first = blockIdx.x * block_outputs;
    const int outputs = min(block_outputs, op.samples - first);
    const int phase_taps = divide_up(op.taps, op.down);

    float totals[outputs_each] = {};
    for (int phase = 0; phase < op.down; ++phase) {
        fetch_phase(op, channel, first * op.down + phase, (first + outputs - 1) * op.down + op.taps, inputs);
#pragma unroll 1
        for (int index = threadIdx.x; index < most_phase_taps; index += resampling_threads) {
            taps[index] = index * op.down + phase < op.taps ? op.weights[index * op.down + phase] : 0;
        }
        __syncthreads();
        if (threadIdx.x * outputs_each < outputs) {
            add_filtered(inputs + threadIdx.x * outputs_each, taps, phase_taps, totals);
        }
        __syncthreads();
    }
#pragma unroll
    for (int at = 0; at < outputs_each; ++at) inputs[threadIdx.x * outputs_each + at] = totals[at];
    __syncthreads();
    float* out = op.out.row(channel);
#pragma unroll 4
    for (int index = threadIdx.x; index < outputs; index += resampling_threads) {
        out[op.out.wrap(op.position + first + index)] = inputs[index];
    }
}

}  // namespace

void launch(cudaStream_t stream, const ResampleOp& op) {
    if (op.up > 1 || op.taps > most_phase_taps * op.down) return launch<ResampleOp>(stream, op);
    const dim3 grid(divide_up(op.samples, block_outputs), op.audio.channels);
    decimate_kernel<<<grid, resampling_threads, 0, stream>>>(op);
    check_cuda(cudaGetLastError(), "launch the resampling kernel");
}

}  // namespace spectrad
