// A block decodes up to eight channels, a tile at a time, or as many more tiles of fewer. Every raw value is read once,
// because mapped memory is uncached on a Jetson, and across the link on a discrete GPU.

#include "dsp/cuda/kernels.hpp"
#include "dsp/cuda/loads.cuh"
#include "dsp/cuda/runtime.hpp"
#include "dsp/cuda/warp.cuh"

namespace spectrad {
namespace {

constexpr int tile_channels = 8;
constexpr int threads = tile_channels * warp_size;
/// Values that a thread loads before it uses any, so that their latencies overlap.
constexpr int loads = tile_samples / warp_size;

/// A row for each of the block's channels.
using Tile = float[tile_channels * tile_samples + warp_size];

/// The channel that this warp cuts into frames.
__device__ int warp_channel() {
    return blockIdx.y * tile_channels + threadIdx.x / warp_size;
}

/// A block has 2^this channels.
__host__ __device__ int channel_bits(const DecodeOp& op) {
    if (op.channels <= 2) return op.channels - 1;
    return op.channels <= 4 ? 2 : 3;
}

__host__ __device__ int block_samples(const DecodeOp& op) {
    return tile_channels * tile_samples >> channel_bits(op);
}

/// Padded, so that both ways through the rows spread over the banks.
__device__ float* tile_row(const DecodeOp& op, Tile& tile, int index) {
    const int bits = channel_bits(op);
    return tile + (index & ((1 << bits) - 1)) * (block_samples(op) + (warp_size >> bits));
}

/// Neighbouring threads read neighbouring channels of one sample. The last sample fills what is left of the rows.
template <SampleFormat format>
__device__ void read_raw(const DecodeOp& op, int first_sample, Tile& tile) {
    const int bits = channel_bits(op);
    const int channel = blockIdx.y * tile_channels + (threadIdx.x & ((1 << bits) - 1));
    if (channel >= op.channels) return;
    const std::size_t start = static_cast<std::size_t>(first_sample) * op.channels + channel;
    const char* raw = static_cast<const char*>(op.raw) + start * bytes_per_value(format);
    const int first = threadIdx.x >> bits;
    const int step = threads >> bits;
    float values[loads];
#pragma unroll
    for (int load = 0; load < loads; ++load) {
        // Clamped, since a branch would make each load wait for the one before.
        const unsigned index = min(first + load * step, op.samples - first_sample - 1) * op.channels;
        values[load] = load_value<format>(raw, index);
    }
    float* own = tile_row(op, tile, threadIdx.x) + first;
#pragma unroll
    for (int load = 0; load < loads; ++load) own[load * step] = values[load];
}

/// Turns samples from their order into that of the channels, through shared memory. A warp then has a tile of one.
template <SampleFormat format>
__device__ void decode_tiles(const DecodeOp& op, int first_sample, Tile& tile) {
    read_raw<format>(op, first_sample, tile);
    __syncthreads();

    const int bits = channel_bits(op);
    const int warp = threadIdx.x / warp_size;
    const int lane = threadIdx.x % warp_size;
    const int channel = blockIdx.y * tile_channels + (warp & ((1 << bits) - 1));
    const int in_row = (warp >> bits) * tile_samples;
    first_sample += in_row;
    if (channel >= op.channels || first_sample >= op.samples) return;
    const float* own = tile_row(op, tile, warp) + in_row + lane;
    float values[loads];
#pragma unroll
    for (int load = 0; load < loads; ++load) values[load] = own[load * warp_size];
    const int reach = op.samples - first_sample - lane;
    const Tally tally = sum_over_warp(admit_all(values, warp_size, reach, op.clip_level, {}));
    if (lane == 0) op.tallies[first_sample / tile_samples * op.channels + channel] = tally;
    float* row = settled(op.ring.row(channel));
#pragma unroll
    for (int load = 0; load < loads; ++load) {
        const int place = op.ring.wrap(op.position + first_sample + lane + load * warp_size);
        if (load * warp_size < reach) row[place] = values[load];
    }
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
    decode_tiles<format>(op, blockIdx.x * block_samples(op), tile);
}

/// A block decodes all of its channels' tiles, so it can go on to frame them without waiting for another block.
template <SampleFormat format>
__global__ void __launch_bounds__(threads) decode_and_frame_kernel(const DecodeOp decode, const FrameOp frame) {
    __shared__ Tile tile;
    for (int first = 0; first < decode.samples; first += block_samples(decode)) {
        decode_tiles<format>(decode, first, tile);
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
    const dim3 grid(divide_up(op.samples, block_samples(op)), divide_up(op.channels, tile_channels));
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
