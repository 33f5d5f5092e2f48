// The fused kernel's work, for frames that no warp could hold. A block takes one: each team transforms every `teams`th
// sample, and a last pass joins their spectra.

#include "dsp/cuda/fused_epilogues.cuh"
#include "dsp/cuda/fused_forms.hpp"
#include "dsp/cuda/runtime.hpp"
#include "dsp/cuda/team_fft.cuh"

namespace spectrad {
namespace {

using PartFft = TeamFft<part_size>;
constexpr int part_bins = part_size / 2 + 1;

/// Deals the windowed samples out to the teams' areas.
template <int teams>
__device__ __forceinline__ void deal(const FusedOp& op, int channel, int start, float* areas) {
    constexpr int threads = teams * PartFft::team;
    const PaddedFrames& frames = op.frames;
    float* own = areas + threadIdx.x % teams * part_floats(teams) + threadIdx.x / teams;
    const float* window = settled(op.window + threadIdx.x);
    const int place = frames.place_of(start);
    if (frames.is_plain() && frames.size == op.fft_size && place + frames.size <= frames.audio.ring.capacity) {
        const float* samples = settled(frames.audio.ring.row(frames.audio.rows[channel]) + place + threadIdx.x);
#pragma unroll
        for (int at = 0; at < PartFft::share; ++at) {
            own[at * PartFft::team] = __ldg(samples + at * threads) * __ldg(window + at * threads);
        }
        return;
    }
#pragma unroll 4
    for (int at = 0; at < PartFft::share; ++at) {
        const int index = threadIdx.x + at * threads;
        own[at * PartFft::team] = frames.signal(channel, start + min(index, frames.size - 1)) * window[at * threads];
    }
}

/// Leaves the spectrum of this team's samples in their place.
template <int teams>
__device__ __forceinline__ void transform_part(const Complex* twiddles, float* areas) {
    const int offset = PartFft::team_in_block() * part_floats(teams);
    float* area = areas + offset;
    PartFft fft;
#pragma unroll
    for (int at = 0; at < PartFft::share; at += 2) {
        const auto pair = reinterpret_cast<const float2&>(area[PartFft::first_sample() + PartFft::later(at)]);
        fft.samples[at] = pair.x;
        fft.samples[at + 1] = pair.y;
    }
    __syncwarp();
    fft.transform(twiddles, areas + round_up(offset, 4));
    fft.each_bin([&](int bin, const Complex& value) { reinterpret_cast<Complex*>(area)[bin] = value; });
}

/// Bin k of the parts gives every bin that lies k from a multiple of their size. Leaves the powers in `areas`.
template <int teams>
__device__ __forceinline__ void join_parts(const Complex* twiddles, float* areas, Complex* out) {
    constexpr int threads = teams * PartFft::team;
    constexpr int turns_each = divide_up(part_bins, threads);
    const auto bin_of = [](int k, int at) {
        return at < teams / 2 ? at * part_size + k : (teams - at) * part_size - k;
    };
    float powers[turns_each][teams] = {};
#pragma unroll
    for (int turn = 0; turn < turns_each; ++turn) {
        const int k = threadIdx.x + turn * threads;
        if (k >= part_bins) break;
        Complex turns[folded_turn_count(teams)];
        Complex bins[teams];
        load_turns<teams>(twiddles, k, part_bins, turns);
        turned_fft<teams>(reinterpret_cast<const Complex*>(areas) + k, part_floats(teams) / 2, turns, bins);
#pragma unroll
        for (int at = 0; at < teams; ++at) {
            powers[turn][at] = norm(bins[at]);
            if (out != nullptr) out[bin_of(k, at)] = at < teams / 2 ? bins[at] : conjugate(bins[at]);
        }
    }
    __syncthreads();
#pragma unroll
    for (int index = 0; index < turns_each * teams; ++index) {
        const int k = threadIdx.x + index / teams * threads;
        if (k < part_bins) areas[bin_of(k, index % teams)] = powers[index / teams][index % teams];
    }
}

template <int teams>
__global__ void __launch_bounds__(teams* PartFft::team, resident_blocks(32 / teams)) large_kernel(const FusedOp op) {
    extern __shared__ float4 large_memory[];
    auto* areas = reinterpret_cast<float*>(large_memory);
    const int row = blockIdx.x;
    const int channel = row % op.frames.audio.channels;
    deal<teams>(op, channel, row / op.frames.audio.channels * op.frames.hop, areas);
    __syncthreads();
    transform_part<teams>(op.twiddles, areas);
    __syncthreads();
    Complex* out = op.spectra != nullptr ? op.spectra + static_cast<std::size_t>(row) * (op.fft_size / 2 + 1) : nullptr;
    join_parts<teams>(op.twiddles + team_twiddle_count(part_size), areas, out);
    __syncthreads();
    finish_row<teams * PartFft::team, 16>(areas, row, channel, op);
}

}  // namespace

void launch_large(cudaStream_t stream, const FusedOp& op) {
    const int teams = op.fft_size / part_size;
    auto kernel = large_kernel<16>;
    if (teams < 16) kernel = teams == 4 ? large_kernel<4> : large_kernel<8>;
    const int bytes = large_kernel_bytes(op.fft_size);
    check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
               "give the fused kernel its shared memory");
    kernel<<<op.frames.rows(), teams * PartFft::team, bytes, stream>>>(op);
    check_cuda(cudaGetLastError(), "launch the fused kernel");
}

}  // namespace spectrad
