// A block forms one frame of one beam, and transforms it back. The last to finish a beam adds its frames up.

#include "dsp/cuda/kernels.hpp"
#include "dsp/cuda/runtime.hpp"
#include "dsp/cuda/wide_fft.cuh"

namespace spectrad {
namespace {

/// From bins whose first and last are 0, to the conjugate of the FFT of their signal's pairs of samples.
__device__ void tangle(const Complex* bins, int points, Complex* out) {
    for (int bin = threadIdx.x; bin < points; bin += wide_threads) {
        const Complex own = conjugate(bins[bin]);
        const Complex mirror = bins[-bin & (points - 1)];
        Complex turn{};
        sincospif(__fdividef(-bin, points), &turn.im, &turn.re);
        out[bin] = own + mirror + turn * times_minus_i(own - mirror);
    }
}

/// True in one of so many blocks, which then sees what they all have written.
__device__ bool is_last_of(unsigned blocks, unsigned* finished) {
    __threadfence();
    __syncthreads();
    // NOLINTNEXTLINE(readability-implicit-bool-conversion): CUDA takes a predicate as an int.
    const bool is_last = __syncthreads_or(threadIdx.x == 0 && atomicInc(finished, blocks - 1) == blocks - 1) != 0;
    __threadfence();
    return is_last;
}

/// Writes each channel that is this row of the ring.
__device__ void interleave_row(const InterleaveOp& op, int row) {
    for (int channel = 0; channel < op.audio.channels; ++channel) {
        if (op.audio.rows[channel] != row) continue;
        for (int sample = threadIdx.x; sample < op.samples; sample += wide_threads) op.apply(sample, channel);
    }
}

/// With the channels known, a thread's whole system is in its registers. `interleave` may be empty.
template <int channels>
__global__ void __launch_bounds__(wide_threads) small_beam_kernel(const SmallBeamOp op, const InterleaveOp interleave) {
    extern __shared__ float2 beam_memory[];
    const int beam = blockIdx.x;
    const int frame = blockIdx.y;
    const int points = op.in.bins - 1;
    auto* memory = reinterpret_cast<Complex*>(beam_memory);
    WideBuffers buffers{memory, memory + points, memory + 2 * points};
#pragma unroll 1
    for (int bin = threadIdx.x; bin < points; bin += wide_threads) {
        buffers.spare[bin] = op.value(channels, frame, beam, bin);
    }
    fill_roots(buffers.roots, points);
    __syncthreads();
    tangle(buffers.spare, points, buffers.data);
    __syncthreads();
    transform_in_block(buffers, points);

    auto* pairs = reinterpret_cast<Complex*>(op.overlap.signal_of(frame, beam));
    for (int pair = threadIdx.x; pair < points; pair += wide_threads) pairs[pair] = conjugate(buffers.data[pair]);
    if (!is_last_of(gridDim.y, op.finished + beam)) return;
    for (int index = threadIdx.x; index < op.overlap.hop; index += wide_threads) op.overlap.apply(beam, index);
    __syncthreads();
    interleave_row(interleave, beam);
}

}  // namespace

void launch(cudaStream_t stream, const SmallBeamOp& op) {
    launch(stream, op, InterleaveOp{});
}

void launch(cudaStream_t stream, const SmallBeamOp& op, const InterleaveOp& interleave) {
    const dim3 grid(op.in.beams, op.in.frames);
    const std::size_t bytes = 3 * sizeof(Complex) * (op.in.bins - 1);
    with_count<SmallBeamOp::most_channels>(op.in.channels, [&](auto channels) {
        small_beam_kernel<decltype(channels)::value><<<grid, wide_threads, bytes, stream>>>(op, interleave);
    });
    check_cuda(cudaGetLastError(), "launch the beam kernel");
}

}  // namespace spectrad
