#include "dsp/cuda/kernels.hpp"
#include "dsp/cuda/runtime.hpp"

namespace spectrad {
namespace {

constexpr int cross_threads = 128;
constexpr int firsts = 4;
constexpr int seconds = 8;

/// A thread sums one bin of a tile of pairs, and so uses each load several times.
__global__ void __launch_bounds__(cross_threads) cross_kernel(const CrossOp op) {
    const int bin = blockIdx.x * cross_threads + threadIdx.x;
    const int first = blockIdx.y * firsts;
    const int second = blockIdx.z * seconds;
    if (second + seconds <= first + 1 || bin >= op.sums.stride) return;

    Complex sums[firsts][seconds] = {};
    const int frames = bin < op.bins() ? op.frames : 0;
#pragma unroll 2
    for (int frame = 0; frame < frames; ++frame) {
        // The edges are clamped, and their sums not stored.
        const auto phase = [&](int channel) {
            return op.phases.row(frame * op.channels + min(channel, op.channels - 1))[bin];
        };
        Complex a[firsts];
        Complex b[seconds];
#pragma unroll
        for (int at = 0; at < firsts; ++at) a[at] = phase(first + at);
#pragma unroll
        for (int at = 0; at < seconds; ++at) b[at] = phase(second + at);
#pragma unroll
        for (int at = 0; at < firsts * seconds; ++at) {
            add_cross(sums[at / seconds][at % seconds], a[at / seconds], b[at % seconds]);
        }
    }
#pragma unroll
    for (int at = 0; at < firsts * seconds; ++at) {
        const int channel = first + at / seconds;
        const int other = second + at % seconds;
        if (other <= channel || other >= op.channels) continue;
        Complex& total = op.sums.row(first_pair(channel, op.channels) + other - channel - 1)[bin];
        const Complex sum = sums[at / seconds][at % seconds];
        total = op.is_first ? sum : Complex{total.re + sum.re, total.im + sum.im};
    }
}

constexpr int steer_threads = 512;

/// A block's directions read the same correlations at about the same time, so most find them in the cache.
__global__ void __launch_bounds__(steer_threads) steer_kernel(const SteerOp op) {
    const int direction = blockIdx.x * steer_threads + threadIdx.x;
    if (direction < op.directions) op.apply(blockIdx.y, direction);
}

}  // namespace

void launch(cudaStream_t stream, const CrossOp& op) {
    const dim3 grid(divide_up(op.is_first ? op.sums.stride : op.bins(), cross_threads), divide_up(op.channels, firsts),
                    divide_up(op.channels, seconds));
    cross_kernel<<<grid, cross_threads, 0, stream>>>(op);
    check_cuda(cudaGetLastError(), "launch the cross-spectrum kernel");
}

void launch(cudaStream_t stream, const SteerOp& op) {
    steer_kernel<<<dim3(divide_up(op.directions, steer_threads), op.rows()), steer_threads, 0, stream>>>(op);
    check_cuda(cudaGetLastError(), "launch the steering kernel");
}

}  // namespace spectrad
