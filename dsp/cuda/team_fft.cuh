#pragma once

// A real FFT in the registers of a team: some neighbouring threads of one warp. The samples are taken as a table of
// 2·team rows. Each thread transforms a few of its real columns, the team transposes them once through shared memory,
// and each transforms a complex row. A signal never shares arithmetic with another, so a loud one cannot spoil the
// rounding of a quiet one.
//
// Rows 0 and `team` are real, and between them give every bin that is a multiple of `team`. Member 0 takes both, packed
// as one, and the team untangles its result.

#include "dsp/cuda/loads.cuh"
#include "dsp/cuda/small_fft.cuh"
#include "dsp/cuda/warp.cuh"

namespace spectrad {

/// A column of a table of `folded_turns`, which has so many.
template <int size>
__device__ __forceinline__ void load_turns(const Complex* table, int column, int columns, Complex* turns) {
    const auto* pairs = settled(reinterpret_cast<const float4*>(table) + column);
#pragma unroll
    for (int at = 0; at < folded_turn_count(size); at += 2) {
        const float4 pair = __ldg(pairs + at / 2 * columns);
        turns[at] = {pair.x, pair.y};
        turns[at + 1] = {pair.z, pair.w};
    }
}

/// One thread's part. Every thread of the warp that `is_in_team` must call each method.
template <int fft_size>
struct TeamFft {
    static constexpr int team = team_size(fft_size);
    static constexpr int teams_in_warp = warp_size / team;
    static constexpr unsigned lanes = whole_warp >> warp_size % team;
    static constexpr int share = fft_size / team;
    static constexpr int length = share / 2;  ///< Of a row.
    static constexpr int columns = length / team;
    static constexpr int adjacent = columns > 1 ? 2 : 1;
    /// Padded, so that neither the rows of a transposition nor the teams of a warp meet in a bank.
    static constexpr int row_floats = length | 4;
    static constexpr int scratch_floats = team * row_floats + (team == 10 ? 12 : 16);

    float samples[share];

    __device__ static int lane() { return threadIdx.x % warp_size; }
    __device__ static bool is_in_team() { return lane() < teams_in_warp * team; }
    __device__ static int member() { return lane() % team; }
    __device__ static int team_in_block() { return threadIdx.x / warp_size * teams_in_warp + lane() / team; }

    /// `samples[at]` is sample `first_sample() + later(at)` of the frame.
    __device__ static int first_sample() { return adjacent * member(); }
    __device__ static constexpr int later(int at) { return at / adjacent * adjacent * team + at % adjacent; }

    __device__ static float sum_over_team(float value) {
#pragma unroll
        for (int distance = 1; distance < team; distance *= 2) {
            const float other = __shfl_down_sync(lanes, value, distance);
            if (member() + distance < team) value += other;
        }
        return __shfl_sync(lanes, value, lane() - member());
    }

    /// `scratch` is the team's own, and is free again afterwards.
    __device__ __forceinline__ void transform(const Complex* __restrict__ twiddles, float* scratch) {
        Complex spectra[columns][team + 1];
#pragma unroll
        for (int column = 0; column < columns; ++column) real_fft<2 * team>(samples + column, columns, spectra[column]);
        Complex row[length];
        // One part at a time, which halves the scratch.
        transpose<0, &Complex::re>(spectra, scratch, row);
        transpose<1, &Complex::im>(spectra, scratch, row);
        Complex turns[folded_turn_count(length)];
        load_turns<length>(twiddles, member(), team, turns);
        turned_fft<length>(row, 1, turns, bins_);
        untangle(twiddles + folded_turn_count(length) * team, reinterpret_cast<Complex*>(scratch));
    }

    /// Calls `take(bin, value)` for this thread's bins.
    template <typename Take>
    __device__ __forceinline__ void each_bin(Take take) const {
#pragma unroll
        for (int at = 0; at < columns; ++at) take(team * (member() + at * team), multiples_[at]);
        if (member() == 0) return take(fft_size / 2, Complex{2 * (bins_[0].re - bins_[0].im), 0});
#pragma unroll
        for (int at = 0; at < length / 2; ++at) {
            take(2 * team * at + member(), bins_[at]);
            take(2 * team * (at + 1) - member(), conjugate(bins_[length - 1 - at]));
        }
    }

private:
    template <int parity, float Complex::* part>
    __device__ __forceinline__ static void transpose(const Complex (&spectra)[columns][team + 1], float* scratch,
                                                     Complex* row) {
#pragma unroll
        for (int column = 0; column < columns; ++column) {
            const int place = first_sample() + later(column);
            const Complex* own = spectra[column];
            if (place % 2 == parity) {
                scratch[place / 2] = (own[0].re + own[team].re) / 4;
                scratch[(place + length) / 2] = (own[0].re - own[team].re) / 4;
            }
#pragma unroll
            for (int bin = 1; bin < team && column % adjacent == 0; ++bin) {
                float* to = scratch + bin * row_floats + place;
                if (adjacent == 1) *to = own[bin].*part;
                if (adjacent == 2)
                    reinterpret_cast<float2&>(*to) = {own[bin].*part, spectra[column + adjacent - 1][bin].*part};
            }
        }
        __syncwarp(lanes);
#pragma unroll
        for (int at = 0; at < length; at += 4) {
            const auto four = reinterpret_cast<const float4&>(scratch[member() * row_floats + at]);
            row[at].*part = four.x;
            row[at + 1].*part = four.y;
            row[at + 2].*part = four.z;
            row[at + 3].*part = four.w;
        }
        __syncwarp(lanes);
    }

    __device__ __forceinline__ void untangle(const Complex* __restrict__ turns, Complex* packed) {
        if (member() == 0) {
#pragma unroll
            for (int at = 0; at < length; ++at) packed[at] = bins_[at];
        }
        __syncwarp(lanes);
#pragma unroll
        for (int at = 0; at < columns; ++at) {
            const int index = member() + at * team;
            const Complex own = packed[index];
            const Complex mirror = conjugate(packed[index == 0 ? 0 : length - index]);
            multiples_[at] = own + mirror + read_only(turns + index) * (own - mirror);
        }
        __syncwarp(lanes);
    }

    Complex bins_[length];
    Complex multiples_[columns];
};

}  // namespace spectrad
