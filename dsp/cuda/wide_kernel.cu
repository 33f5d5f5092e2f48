// The fused kernel's work, for a batch too small to fill the GPU. Only latency counts then, so a whole block shares one
// transform: all of its samples are fetched at once, and its code is a few short loops.

#include <algorithm>

#include "dsp/cuda/fused_epilogues.cuh"
#include "dsp/cuda/fused_forms.hpp"
#include "dsp/cuda/runtime.hpp"
#include "dsp/cuda/wide_fft.cuh"

namespace spectrad {
namespace {

constexpr int wide_warps = wide_threads / warp_size;
constexpr int most_raw_tiles = 2;

/// The frame's first `count` samples, and the window.
__device__ void fetch_frame(const FusedOp& op, int channel, int start, int count, float* samples, float* window) {
    constexpr int loads = 4;
    const PaddedFrames& frames = op.frames;
    const float* row = frames.audio.ring.row(op.is_in_order ? channel : frames.audio.rows[channel]);
    const int plain_count = frames.is_plain() ? count : 0;
    for (int first = threadIdx.x; first < op.fft_size; first += loads * wide_threads) {
        float2 values[loads];
#pragma unroll
        for (int load = 0; load < loads; ++load) {
            const int index = first + load * wide_threads;
            values[load].x = index < plain_count ? row[frames.place_of(start + index)] : 0;
            values[load].y = __ldg(op.window + (index & (op.fft_size - 1)));
        }
#pragma unroll
        for (int load = 0; load < loads; ++load) {
            const int index = first + load * wide_threads;
            if (index < count || (index >= frames.size && index < op.fft_size)) samples[index] = values[load].x;
            if (index < op.fft_size) window[index] = values[load].y;
        }
    }
#pragma unroll 1
    for (int index = plain_count + threadIdx.x; index < count; index += wide_threads) {
        samples[index] = frames.signal(channel, start + index);
    }
}

/// One thread's samples of a batch that is not yet in the ring. They stay as they came, so nothing waits for them
/// early.
template <SampleFormat format>
struct RawSamples {
    __device__ RawSamples(const DecodeOp& op, int channel) {
#pragma unroll
        for (int tile = 0; tile < most_raw_tiles; ++tile) {
            const int sample = tile * tile_samples + threadIdx.x;
            if (sample < op.samples) words[tile] = static_cast<const Word*>(op.raw)[sample * op.channels + channel];
        }
    }

    /// The batch starts at `offset` in a frame of `size`. Returns what this thread saw.
    __device__ Tally admit(const DecodeOp& op, int channel, bool fills_ring, int offset, int size, float* frame) const {
        Tally tally{};
#pragma unroll
        for (int tile = 0; tile < most_raw_tiles; ++tile) {
            const int sample = tile * tile_samples + threadIdx.x;
            if (sample >= op.samples) break;
            const float value = tally.admit(load_value<format>(words + tile, 0), op.clip_level);
            if (offset + sample >= 0 && offset + sample < size) frame[offset + sample] = value;
            if (fills_ring) op.ring.row(channel)[op.ring.wrap(op.position + sample)] = value;
        }
        return tally;
    }

    using Word =
        std::conditional_t<format == SampleFormat::float_le, float,
                           std::conditional_t<bytes_per_value(format) == 4, std::uint32_t,
                                              std::conditional_t<bytes_per_value(format) == 2, std::int16_t, uchar3>>>;
    Word words[most_raw_tiles] = {};
};

/// Sums the block's tallies into the channel's first tile, and clears the other.
__device__ void write_tally(const DecodeOp& op, int channel, Tally tally, Tally* scratch) {
    tally = sum_over_warp(tally);
    if (threadIdx.x % warp_size == 0) scratch[threadIdx.x / warp_size] = tally;
    __syncthreads();
    if (threadIdx.x >= warp_size) return;
    tally = sum_over_warp(threadIdx.x < wide_warps ? scratch[threadIdx.x] : Tally{});
    if (threadIdx.x * tile_samples < op.samples) {
        op.tallies[threadIdx.x * op.channels + channel] = threadIdx.x == 0 ? tally : Tally{};
    }
}

/// Takes off the mean, pre-emphasises and windows. It halves too, which spares the untangling a step.
__device__ void condition(const FusedOp& op, const float* samples, float* out) {
    float mean = 0;
    if (op.removes_mean) {
        // Around the first sample, so that a large offset costs the sum no digits.
        for (int index = threadIdx.x % warp_size; index < op.frames.size; index += warp_size) {
            mean += samples[index] - samples[0];
        }
        mean = samples[0] + sum_over_warp(mean) / op.frames.size;
    }
    for (int index = threadIdx.x; index < op.fft_size; index += wide_threads) {
        out[index] *= (samples[index] - mean - op.preemphasis * (samples[max(index - 1, 0)] - mean)) / 2;
    }
}

/// From the FFT of pairs of samples to the real spectrum. `out` may be null.
__device__ void untangle(const Complex* packed, int points, Complex* out, float* powers) {
    const auto keep = [&](int bin, const Complex& value) {
        if (out != nullptr) out[bin] = value;
        powers[bin] = norm(value);
    };
#pragma unroll 1
    for (int bin = threadIdx.x; bin < points / 2; bin += wide_threads) {
        const Complex mirror = conjugate(packed[-bin & (points - 1)]);
        Complex even = packed[bin] + mirror;
        Complex odd = times_minus_i(packed[bin] - mirror);
        Complex turn{};
        sincospif(__fdividef(-bin, points), &turn.im, &turn.re);
        butterfly(even, odd, turn);
        keep(bin, even);
        keep(points - bin, conjugate(odd));
    }
    if (threadIdx.x == 0) keep(points / 2, 2 * conjugate(packed[points / 2]));
}

/// The grid is channels by frames. `decode` may be empty.
template <SampleFormat format>
__global__ void __launch_bounds__(wide_threads) wide_kernel(const DecodeOp decode, const FusedOp op) {
    extern __shared__ float2 wide_memory[];
    const int channel = blockIdx.x;
    const RawSamples<format> raw{decode, channel};  // First, since they take longest.

    const int points = op.fft_size / 2;
    auto* memory = reinterpret_cast<Complex*>(wide_memory);
    WideBuffers buffers{memory, memory + points, memory + 2 * points};
    auto* samples = reinterpret_cast<float*>(buffers.spare);
    auto* windowed = reinterpret_cast<float*>(buffers.data);
    const int start = blockIdx.y * op.frames.hop;
    const int batch_offset = decode.samples > 0 ? op.frames.end - decode.samples - start : op.frames.size;
    fetch_frame(op, channel, start, max(0, min(batch_offset, op.frames.size)), samples, windowed);
    const ReduceOp& first = op.reduces[0];
    if (4 * threadIdx.x < first.bins) prefetch_near(first.gains + channel * first.gains_stride + 4 * threadIdx.x);
    fill_roots(buffers.roots, points);
    const bool decodes = decode.samples > 0 && blockIdx.y == 0;
    const Tally tally = raw.admit(decode, channel, decodes, batch_offset, op.frames.size, samples);
    __syncthreads();
    condition(op, samples, windowed);
    __syncthreads();
    transform_in_block(buffers, points);

    const int row = blockIdx.y * gridDim.x + channel;
    auto* powers = reinterpret_cast<float*>(buffers.spare);
    untangle(buffers.data, points, op.spectra ? op.spectra + row * (points + 1) : nullptr, powers);
    __syncthreads();
    finish_row<wide_threads, 1>(powers, row, channel, op);
    if (decodes) write_tally(decode, channel, tally, reinterpret_cast<Tally*>(buffers.roots));
}

}  // namespace

bool suits_wide_kernel(const DecodeOp& decode, const FusedOp& op) {
    // The teams can read a longer batch raw, and the launch that this saves outweighs their latency.
    if (decode.samples > most_raw_tiles * tile_samples) return false;
    return op.fft_size != 400 && op.fft_size <= largest_team_fft && op.frames.rows() <= multiprocessors();
}

bool reads_little_raw(const DecodeOp& decode, const FusedOp& op) {
    // Every block fetches a sector for each sample. Across a link, more than this would take as long as a launch.
    constexpr int sector_bytes = 32;
    constexpr int most_bytes = 48 * 1024;
    const int bytes = std::min(decode.channels * bytes_per_value(decode.format), sector_bytes);
    return op.frames.rows() * decode.samples * bytes <= most_bytes;
}

void launch_wide(cudaStream_t stream, const DecodeOp& decode, const FusedOp& op) {
    const dim3 grid(op.frames.audio.channels, op.frames.frames);
    const std::size_t shared_bytes = 3 * sizeof(float) * op.fft_size;
    with_format(decode.format, [&](auto format) {
        wide_kernel<decltype(format)::value><<<grid, wide_threads, shared_bytes, stream>>>(decode, op);
    });
    check_cuda(cudaGetLastError(), "launch the fused kernel");
}

}  // namespace spectrad
