// A block decodes up to eight channels, a tile at a time. Every raw value is read once, because mapped memory is
// uncached on a Jetson, and across the link on a discrete GPU.

#include "dsp/cuda/kernels.hpp"
#include "dsp/cuda/runtime.hpp"
#include "dsp/cuda/warp.cuh"

namespace spectrad {
namespace {

constexpr int tile_channels = 8;
constexpr int threads = tile_channels * warp_size;
/// Values that a thread loads before it uses any, so that their latencies overlap.
constexpr int loads = tile_samples / warp_size;

/// Padded, so that both ways through it spread over the banks.
using Tile = float[tile_channels][tile_samples + warp_size / tile_channels];

/// The channel that this warp writes out.
__device__ int warp_channel() {
    return blockIdx.y * tile_channels + threadIdx.x / warp_size;
}

/// Turns one tile from sample order into channel order, through shared memory.
template <SampleFormat format>
__device__ void decode_tile(const DecodeOp& op, int tile_index, Tile& tile) {
    const int first_sample = tile_index * tile_samples;
    const int samples = min(tile_samples, op.samples - first_sample);
    const int column = threadIdx.x % tile_channels;
    const int line = threadIdx.x / tile_channels;
    const int read_channel = blockIdx.y * tile_channels + column;
    if (read_channel < op.channels) {
        float values[loads];
#pragma unroll
        for (int load = 0; load < loads; ++load) {
            // Clamped, since a branch would make each load wait for the one before.
            const std::size_t sample = first_sample + min(line + load * warp_size, samples - 1);
            values[load] = load_value<format>(op.raw, sample * op.channels + read_channel);
        }
#pragma unroll
        for (int load = 0; load < loads; ++load) tile[column][line + load * warp_size] = values[load];
    }
    __syncthreads();

    if (warp_channel() >= op.channels) return;
    float* row = op.ring.row(warp_channel());
    Tally tally{};
    for (int sample = threadIdx.x % warp_size; sample < samples; sample += warp_size) {
        const float value = tally.admit(tile[threadIdx.x / warp_size][sample], op.clip_level);
        row[op.ring.wrap(op.position + first_sample + sample)] = value;
    }
    tally = sum_over_warp(tally);
    if (threadIdx.x % warp_size == 0) op.tallies[tile_index * op.channels + warp_channel()] = tally;
}

/// A warp writes every frame of one of the operation's channels.
__device__ void frame_channel(const FrameOp& op, int channel) {
    constexpr int frame_loads = 2 * loads;
    for (int frame = 0; frame < op.frames; ++frame) {
        float* out = op.out_row(frame * op.audio.channels + channel);
        for (int first = threadIdx.x % warp_size; first < op.fft_size; first += frame_loads * warp_size) {
            float values[frame_loads];
#pragma unroll
            for (int load = 0; load < frame_loads; ++load) {
                values[load] = op.value(warp_channel(), frame, first + load * warp_size);
            }
#pragma unroll
            for (int load = 0; load < frame_loads; ++load) {
                if (first + load * warp_size < op.fft_size) out[first + load * warp_size] = values[load];
            }
        }
    }
}

template <SampleFormat format>
__global__ void __launch_bounds__(threads) decode_kernel(const DecodeOp op) {
    __shared__ Tile tile;
    decode_tile<format>(op, blockIdx.x, tile);
}

/// A block decodes all of its channels' tiles, so it can go on to frame them without waiting for another block.
template <SampleFormat format>
__global__ void __launch_bounds__(threads) decode_and_frame_kernel(const DecodeOp decode, const FrameOp frame) {
    __shared__ Tile tile;
    for (int tile_index = 0; tile_index * tile_samples < decode.samples; ++tile_index) {
        decode_tile<format>(decode, tile_index, tile);
        __syncthreads();
    }
    // The stream may have picked this warp's channel any number of times.
    for (int first = 0; first < frame.audio.channels; first += warp_size) {
        const int candidate = first + threadIdx.x % warp_size;
        const bool is_ours = candidate < frame.audio.channels && frame.audio.rows[candidate] == warp_channel();
        for (unsigned picks = __ballot_sync(whole_warp, is_ours); picks != 0; picks &= picks - 1) {
            frame_channel(frame, first + __ffs(picks) - 1);
        }
    }
}

}  // namespace

void launch(cudaStream_t stream, const DecodeOp& op) {
    const dim3 grid(divide_up(op.samples, tile_samples), divide_up(op.channels, tile_channels));
    with_format(op.format,
                [&](auto format) { decode_kernel<decltype(format)::value><<<grid, threads, 0, stream>>>(op); });
    check_cuda(cudaGetLastError(), "launch the decoding kernel");
}

bool is_worth_fusing(const DecodeOp& decode, const FrameOp& frame) {
    if (frame.audio.ring.data != decode.ring.data) return false;
    // One warp does all of a channel's work, and should be done by the time that the FFT has been launched.
    return decode.samples <= 2 * tile_samples && static_cast<long long>(frame.frames) * frame.fft_size <= 2048;
}

void launch(cudaStream_t stream, const DecodeOp& decode, const FrameOp& frame) {
    const dim3 grid(1, divide_up(decode.channels, tile_channels));
    with_format(decode.format, [&](auto format) {
        decode_and_frame_kernel<decltype(format)::value><<<grid, threads, 0, stream>>>(decode, frame);
    });
    check_cuda(cudaGetLastError(), "launch the decoding kernel");
}

}  // namespace spectrad
