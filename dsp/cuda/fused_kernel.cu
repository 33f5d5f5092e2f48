// From samples, raw or in a ring, to finished frames. A block takes a few channels through a stretch of time, a round
// of transforms at a time, and reads only the samples that are new to each round.

#include <algorithm>

#include "dsp/cuda/audio_tile.cuh"
#include "dsp/cuda/fused_epilogues.cuh"
#include "dsp/cuda/fused_forms.hpp"
#include "dsp/cuda/kernels.hpp"
#include "dsp/cuda/runtime.hpp"
#include "dsp/cuda/team_fft.cuh"

namespace spectrad {
namespace {

constexpr int most_fused_threads = 128;

/// How the work is cut into blocks. Times count samples from the start of the first frame.
struct Tiling {
    int threads;
    int row_bits;      ///< A block has 2^this channels.
    int capacity;      ///< Of each channel's row in the tile.
    int round_frames;  ///< The most that the tile has room for.
    int origin;        ///< The stretches cover `length` samples from here on: the batch, if it is decoded here.
    int length;
    int stretch;  ///< A block has the frames whose last samples lie in its own.
};

/// The transforms that a block makes at once, one for each team: some frames of some channels.
template <int fft_size>
struct Round {
    using Fft = TeamFft<fft_size>;

    float* scratches;
    int row_bits;  ///< There are 2^this teams for each frame.
    int first_channel;
    int channels;  ///< Of the whole operation.
    int first_frame;
    int frames;

    /// Shifted, so that one bin of every team can be read at once.
    __host__ __device__ static int scratch_offset(int team) {
        return team * Fft::scratch_floats + (Fft::scratch_floats % 16 == 0 ? team / 2 * 4 : 0);
    }

    __device__ float* scratch(int team) const { return scratches + scratch_offset(team); }
    __device__ int tile_row(int team) const { return team & ((1 << row_bits) - 1); }
    __device__ int channel(int team) const { return first_channel + tile_row(team); }
    __device__ int frame(int team) const { return first_frame + (team >> row_bits); }
    __device__ int row(int team) const { return frame(team) * channels + channel(team); }
    __device__ bool has_work(int team) const { return (team >> row_bits) < frames && channel(team) < channels; }
};

/// Takes the mean off a frame that has been loaded, and pre-emphasises it.
template <typename Fft>
__device__ __forceinline__ void condition(const FusedOp& op, const AudioTile& tile, int row, int start, Fft& fft) {
    const int first = Fft::first_sample();
    const float near = tile.at(row, start);  // The sum is taken around it, so that a large offset costs no digits.
    float sum = 0;
#pragma unroll
    for (int at = 0; at < Fft::share; ++at) {
        if (Fft::later(at) < op.frames.size - first) sum += fft.samples[at] - near;
    }
    const float mean = op.removes_mean ? near + Fft::sum_over_team(sum) / op.frames.size : 0;
#pragma unroll
    for (int at = Fft::share - 1; at >= 0; --at) {
        const float before = at % Fft::adjacent > 0
                                 ? fft.samples[at - 1]
                                 : tile.at(row, start + (at > 0 ? first - 1 : max(first - 1, 0)), Fft::later(at));
        fft.samples[at] = fft.samples[at] - mean - op.preemphasis * (before - mean);
    }
}

/// Calls `take(at, value)` for this thread's share of a frame.
template <typename Fft, typename Take>
__device__ __forceinline__ void each_sample(const FusedOp& op, const AudioTile& tile, int row, int start, Take take) {
    const int first = start + Fft::first_sample();
    if (Fft::adjacent == 2 && op.frames.hop % 2 == 0) {
#pragma unroll
        for (int at = 0; at < Fft::share; at += 2) {
            const auto pair = reinterpret_cast<const float2&>(tile.at(row, first, Fft::later(at)));
            take(at, pair.x);
            take(at + 1, pair.y);
        }
    } else {
#pragma unroll
        for (int at = 0; at < Fft::share; ++at) take(at, tile.at(row, first, Fft::later(at)));
    }
}

/// The same of the window.
template <typename Fft, typename Take>
__device__ __forceinline__ void each_weight(const FusedOp& op, Take take) {
    const float* window = settled(op.window + Fft::first_sample());
#pragma unroll
    for (int at = 0; at < Fft::share; at += Fft::adjacent) {
        const float* weights = window + Fft::later(at);
        const float2 pair =
            Fft::adjacent == 2 ? __ldg(reinterpret_cast<const float2*>(weights)) : float2{__ldg(weights), 0};
        take(at, pair.x);
        if (Fft::adjacent == 2) take(at + 1, pair.y);
    }
}

/// Waits for the tile to be filled, and leaves each team's powers in its scratch.
template <int fft_size>
__device__ __forceinline__ void transform(const FusedOp& op, const AudioTile& tile, const Round<fft_size>& round) {
    constexpr int bins = fft_size / 2 + 1;
    using Fft = TeamFft<fft_size>;
    Fft fft{};
    const auto set = [&](int at, float value) { fft.samples[at] = value; };
    const auto multiply = [&](int at, float value) { fft.samples[at] *= value; };
    const bool is_plain = !op.removes_mean && op.preemphasis == 0;
    if (is_plain) each_weight<Fft>(op, set);  // Here its loads are all in flight at once.
    __syncthreads();

    const int team = fft.team_in_block();
    if (!fft.is_in_team() || !__any_sync(fft.lanes, round.has_work(team))) return;
    const int start = round.has_work(team) ? round.frame(team) * op.frames.hop : 0;
    if (is_plain) {
        each_sample<Fft>(op, tile, round.tile_row(team), start, multiply);
    } else {
        each_sample<Fft>(op, tile, round.tile_row(team), start, set);
        condition(op, tile, round.tile_row(team), start, fft);
        each_weight<Fft>(op, multiply);
    }
    float* scratch = round.scratch(team);
    fft.transform(op.twiddles, scratch);
    if (op.spectra != nullptr && round.has_work(team)) {
        Complex* out = op.spectra + static_cast<std::size_t>(round.row(team)) * bins;
        fft.each_bin([&](int bin, const Complex& value) { out[bin] = value; });
    }
    if (op.reduce_count + op.mel_count == 0) return;
    if (fft.member() < 3) scratch[bins + fft.member()] = 0;  // Bands are summed four bins at a time.
    fft.each_bin([&](int bin, const Complex& value) { scratch[bin] = norm(value); });
}

/// A warp writes out its own teams' rows.
template <int fft_size>
__device__ __forceinline__ void finish(const Round<fft_size>& round, const ReduceOp& op) {
    constexpr int teams = TeamFft<fft_size>::teams_in_warp;
    constexpr int run = fft_size < 1024 ? fft_size / 2 / warp_size : 16;
    const int first = threadIdx.x / warp_size * teams;
#pragma unroll 1
    for (int team = first; team < first + teams; ++team) {
        if (!round.has_work(team)) continue;
        finish_bins<warp_size, run>(round.scratch(team), round.row(team), round.channel(team), op);
    }
}

/// Bands differ much in width, so a warp takes a few neighbouring ones, of every team.
template <int fft_size>
__device__ __forceinline__ void finish(const Round<fft_size>& round, const MelOp& op) {
    using Fft = TeamFft<fft_size>;
    const int warp_bits = 31 - __clz(blockDim.x / warp_size);
    const int band = threadIdx.x / Fft::teams_in_warp >> warp_bits;
    const int team = threadIdx.x - (band * Fft::teams_in_warp << warp_bits);
    if (band >= Fft::team || !round.has_work(team)) return;
    if (op.is_magnitude) return finish_some_bands<true>(round.scratch(team), round.row(team), band, Fft::team, op);
    finish_some_bands<false>(round.scratch(team), round.row(team), band, Fft::team, op);
}

__device__ int frames_before(const PaddedFrames& frames, int time) {
    return time < frames.size ? 0 : min(frames.frames, (time - frames.size) / frames.hop + 1);
}

/// Decodes from `time` to the `end` of a round's frames, which begin at `start`. Of the samples before the block's own,
/// it reads only those that the frames need.
__device__ __forceinline__ void decode_round(const DecodeOp& decode, const Tiling& tiling, const AudioTile& tile,
                                             int own_first, int time, int start, int end, Tally& tally) {
    for (time = max(time, min(start, own_first)); time < end;) {
        const bool is_own = time >= own_first;
        const bool for_frames = time >= start;
        int stop = is_own ? end : min(own_first, end);
        if (!for_frames) stop = min(stop, start);
        const bool for_ring = tiling.origin + tiling.length - stop < decode.history;
        tile.fill_from_raw(decode, tiling.origin, time, stop, is_own, for_ring, for_frames, tally);
        time = stop;
    }
}

/// `decode.raw` is null if all of the samples are in the ring.
template <int fft_size>
__global__ void __launch_bounds__(most_fused_threads, resident_blocks(4))
    fused_kernel(const DecodeOp decode, const FusedOp op, const Tiling tiling) {
    extern __shared__ float4 fused_memory[];
    const PaddedFrames& frames = op.frames;
    // Neighbouring blocks have neighbouring channels, whose samples share lines of the cache.
    const int groups = divide_up(frames.audio.channels, 1 << tiling.row_bits);
    const int first_channel = blockIdx.x % groups << tiling.row_bits;
    const int own_first = tiling.origin + blockIdx.x / groups * tiling.stretch;
    const int own_end = min(own_first + tiling.stretch, tiling.origin + tiling.length);
    const int end_frame = frames_before(frames, own_end);
    const bool decodes = decode.raw != nullptr;

    const AudioTile tile{reinterpret_cast<float*>(fused_memory), tiling.capacity, tiling.row_bits, first_channel};
    const int tile_floats = tiling.capacity << tiling.row_bits;
    if (frames.size < fft_size) {  // The window's padding would not silence a stray NaN.
        for (int index = threadIdx.x; index < tile_floats; index += blockDim.x) tile.samples[index] = 0;
        __syncthreads();
    }

    Round<fft_size> round{tile.samples + tile_floats,
                          tiling.row_bits,
                          first_channel,
                          frames.audio.channels,
                          own_first == tiling.origin ? 0 : frames_before(frames, own_first),
                          0};
    Tally tally{};
    for (int time = min(own_first, round.first_frame * frames.hop);; round.first_frame += round.frames) {
        round.frames = min(tiling.round_frames, end_frame - round.first_frame);
        // After the last frame, the rest of the stretch is still to be decoded.
        const int start = round.frames > 0 ? round.first_frame * frames.hop : own_end;
        const int end = round.frames > 0 ? start + (round.frames - 1) * frames.hop + frames.size : own_end;
        const int ring_end = decodes ? min(end, tiling.origin) : end;
        if (max(time, start) < ring_end) tile.fill_from_ring(frames, max(time, start), ring_end);
        decode_round(decode, tiling, tile, own_first, max(time, ring_end), start, end, tally);
        if (round.frames == 0) break;

        time = max(time, end);
        if (decodes) {
            tile.prefetch_raw(decode, max(end - tiling.origin, 0),
                              min(tiling.round_frames * frames.hop, own_end - end));
        }
        transform(op, tile, round);
        __syncthreads();
        for (int index = 0; index < op.reduce_count; ++index) finish(round, op.reduces[index]);
        for (int index = 0; index < op.mel_count; ++index) finish(round, op.mels[index]);
    }
    if (!decodes) return;
    tile.write_tallies(decode, tally, (own_first - tiling.origin) / tile_samples,
                       divide_up(own_end - tiling.origin, tile_samples));
}

template <typename Function>
void with_fused_size(int fft_size, Function function) {
    switch (fft_size) {
        case 256: return function(std::integral_constant<int, 256>{});
        case 400: return function(std::integral_constant<int, 400>{});
        case 512: return function(std::integral_constant<int, 512>{});
        case 1024: return function(std::integral_constant<int, 1024>{});
        default: return function(std::integral_constant<int, 2048>{});
    }
}

int teams_of(int fft_size, int threads) {
    return threads / warp_size * (warp_size / team_size(fft_size));
}

std::size_t shared_bytes(int fft_size, const Tiling& tiling) {
    int floats = tiling.capacity << tiling.row_bits;
    with_fused_size(fft_size, [&](auto size) {
        floats += Round<decltype(size)::value>::scratch_offset(teams_of(fft_size, tiling.threads));
    });
    return sizeof(float) * floats;
}

Tiling tile_for(const FusedOp& op, int threads) {
    const PaddedFrames& frames = op.frames;
    const int teams = teams_of(op.fft_size, threads);
    Tiling tiling{};
    tiling.threads = threads;
    while (1 << tiling.row_bits < frames.audio.channels && teams % (2 << tiling.row_bits) == 0) ++tiling.row_bits;
    const int most_frames = teams >> tiling.row_bits;
    const int wanted = op.fft_size + (most_frames - 1) * std::min(frames.hop, op.fft_size);
    for (tiling.capacity = 1; tiling.capacity < wanted;) tiling.capacity *= 2;
    tiling.round_frames = std::min(most_frames, (tiling.capacity - frames.size) / frames.hop + 1);
    return tiling;
}

/// A block is as wide as it can use for more channels. The narrowest needs at most 26 KB, and a TX2 has 48.
Tiling tile_channels_of(const FusedOp& op) {
    Tiling tiling = tile_for(op, 2 * warp_size);
    while (tiling.threads < most_fused_threads && 1 << tiling.row_bits < op.frames.audio.channels) {
        const Tiling wider = tile_for(op, 2 * tiling.threads);
        if (shared_bytes(op.fft_size, wider) > static_cast<std::size_t>(shared_limit_bytes())) break;
        tiling = wider;
    }
    return tiling;
}

/// Blocks run in whole waves of `blocks_at_once`, and as few as may be, since each reads a window's worth again.
int stretch_of(const Tiling& tiling, const FusedOp& op, bool decodes, int blocks_at_once) {
    const PaddedFrames& frames = op.frames;
    constexpr int longest = 255 * tile_samples;  // A block's counts must fit a tally.
    const int groups = divide_up(frames.audio.channels, 1 << tiling.row_bits);
    const int in_one_wave = divide_up(tiling.length, std::max(1, blocks_at_once / groups));
    const int round_samples = tiling.round_frames * frames.hop;
    if (!decodes) return std::max(round_samples, in_one_wave);

    // Raw samples may come across a link, which makes longer stretches worthwhile, but the GPU is to be filled first.
    const int worthwhile = std::min(2 * frames.size, 8 * std::min(round_samples, frames.size));
    const int spread = divide_up(tiling.length, divide_up(2 * multiprocessors(), groups));
    // Many blocks that share lines drift apart, and whole spectra soon push those lines out of the cache.
    const int in_step = groups > 4 && op.reduce_count > 0 ? 4 * op.fft_size : longest;
    const int in_waves = divide_up(in_one_wave, divide_up(in_one_wave, in_step));
    return round_up(std::min(std::max({round_samples, in_waves, std::min(worthwhile, spread)}), longest), tile_samples);
}

using FusedKernel = void (*)(DecodeOp, FusedOp, Tiling);

void launch_teams(cudaStream_t stream, FusedKernel kernel, const DecodeOp& decode, const FusedOp& op) {
    const PaddedFrames& frames = op.frames;
    const bool decodes = decode.raw != nullptr;
    Tiling tiling = tile_channels_of(op);
    tiling.origin = decodes ? frames.end - decode.samples : frames.size - 1;
    tiling.length = decodes ? decode.samples : frames.length() - tiling.origin;
    const std::size_t bytes = shared_bytes(op.fft_size, tiling);

    int resident = 0;
    check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, tiling.threads, bytes),
               "size the fused kernel's grid");
    tiling.stretch = stretch_of(tiling, op, decodes, resident * multiprocessors());
    const int blocks =
        divide_up(frames.audio.channels, 1 << tiling.row_bits) * divide_up(tiling.length, tiling.stretch);
    kernel<<<blocks, tiling.threads, bytes, stream>>>(decode, op, tiling);
    check_cuda(cudaGetLastError(), "launch the fused kernel");
}

void launch_fused(cudaStream_t stream, const DecodeOp& decode, const FusedOp& op) {
    if (op.fft_size > largest_team_fft) return launch_large(stream, op);
    with_fused_size(op.fft_size, [&](auto size) {
        const FusedKernel kernel = fused_kernel<decltype(size)::value>;
        // This loads it too, so a warm-up that takes the wide form leaves nothing to a live batch.
        static const cudaError_t allowed =
            cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, true_shared_limit_bytes());
        check_cuda(allowed, "give the fused kernel its shared memory");
        if (suits_wide_kernel(decode, op)) return launch_wide(stream, decode, op);
        launch_teams(stream, kernel, decode, op);
    });
}

}  // namespace

void launch(cudaStream_t stream, const FusedOp& op) {
    launch_fused(stream, DecodeOp{}, op);
}

bool is_worth_fusing(const DecodeOp& decode, const FusedOp& op) {
    const RingSlice& audio = op.frames.audio;
    const bool reads_all = audio.ring.data == decode.ring.data && audio.channels == decode.channels && op.is_in_order;
    if (!reads_all || !op.frames.is_plain() || op.fft_size > largest_team_fft) return false;
    if (suits_wide_kernel(decode, op)) return reads_little_raw(decode, op);
    // A block that took only a sliver of each sample would read worse than the decoding kernel does.
    const int channels = 1 << tile_channels_of(op).row_bits;
    return 2 * channels >= decode.channels || channels * bytes_per_value(decode.format) >= 16;
}

void launch(cudaStream_t stream, const DecodeOp& decode, const FusedOp& op) {
    launch_fused(stream, decode, op);
}

}  // namespace spectrad
