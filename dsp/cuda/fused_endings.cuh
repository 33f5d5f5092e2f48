#pragma once

// How the fused kernel finishes frames, from the powers that its teams have left in shared memory.

#include "dsp/cuda/team_fft.cuh"

namespace spectrad {

/// The transforms that a block makes at once, one for each team: some frames of some channels.
template <int fft_size>
struct Round {
    using Fft = TeamFft<fft_size>;
    static constexpr int teams_in_warp = warp_size / Fft::team;

    float* scratches;
    int row_bits;  ///< There are 2^this teams for each frame.
    int first_channel;
    int channels;  ///< Of the whole operation.
    int first_frame;
    int frames;

    /// Each warp's is shifted by four banks, so that one bin of every team can be read at once.
    __host__ __device__ static int scratch_offset(int team) {
        return team * Fft::scratch_floats + team / teams_in_warp * 4;
    }

    __device__ float* scratch(int team) const { return scratches + scratch_offset(team); }
    __device__ int tile_row(int team) const { return team & ((1 << row_bits) - 1); }
    __device__ int channel(int team) const { return first_channel + tile_row(team); }
    __device__ int frame(int team) const { return first_frame + (team >> row_bits); }
    __device__ int row(int team) const { return frame(team) * channels + channel(team); }
    __device__ bool has_work(int team) const { return (team >> row_bits) < frames && channel(team) < channels; }
};

/// A warp writes out its own teams' rows, each in order.
template <int fft_size>
__device__ __forceinline__ void finish(const Round<fft_size>& round, ReduceOp op) {
    const int lane = threadIdx.x % warp_size;
    const int first_team = threadIdx.x / warp_size * round.teams_in_warp;
#pragma unroll 1
    for (int team = first_team; team < first_team + round.teams_in_warp; ++team) {
        if (!round.has_work(team)) continue;
        const int channel = round.channel(team);
        const float* powers = round.scratch(team) + op.first_bin + lane;
        const float* gains = op.gains + channel * op.gains_stride + lane;
        float* out = op.out + static_cast<std::size_t>(round.row(team)) * op.bins + lane;
        const auto power = [&](int bin) { return powers[bin] * __ldg(gains + bin) * __ldg(gains + bin); };
        int bin = 0;
        constexpr int run = fft_size / 2 < 8 * warp_size ? fft_size / 2 / warp_size : 8;
        for (; bin + run * warp_size <= op.bins; bin += run * warp_size) {
            float values[run];
#pragma unroll
            for (int at = 0; at < run; ++at) values[at] = power(bin + at * warp_size);
            if (op.output != Output::power) {
#pragma unroll
                for (int at = 0; at < run; ++at) values[at] = op.from_power(values[at], channel);
            }
#pragma unroll
            for (int at = 0; at < run; ++at) out[bin + at * warp_size] = values[at];
        }
#pragma unroll 1
        for (; bin + lane < op.bins; bin += warp_size) out[bin] = op.from_power(power(bin), channel);
    }
}

/// Bands differ much in width, so a warp takes a few neighbouring ones, of every team.
template <int fft_size>
__device__ __forceinline__ void finish(const Round<fft_size>& round, MelOp op) {
    constexpr int team_threads = TeamFft<fft_size>::team;
    const int teams = blockDim.x / team_threads;
    const int team = threadIdx.x & (teams - 1);
    if (!round.has_work(team)) return;
    for (int band = threadIdx.x / teams; band < op.bands; band += team_threads) {
        const BinSpan span = op.spans[band];
        const float* powers = round.scratch(team) + span.first;
        const float* weights = op.weights + span.weights_at;
        float sum = 0;
        if (op.is_magnitude) {
#pragma unroll 1
            for (int bin = 0; bin < span.count; ++bin) sum += __ldg(weights + bin) * sqrtf(powers[bin]);
        } else {
#pragma unroll 4
            for (int bin = 0; bin < span.count; ++bin) sum += __ldg(weights + bin) * powers[bin];
        }
        op.write(round.row(team), band, sum);
    }
}

}  // namespace spectrad
