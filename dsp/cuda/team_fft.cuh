#pragma once

// A real FFT in the registers of a team: some neighbouring threads of one warp. The N samples are taken as N/2 complex
// points. Each thread transforms its share, the team transposes them once through shared memory, each transforms again,
// and mirrored bins are untangled into the real spectrum. A signal never shares arithmetic with another, so a loud one
// cannot spoil the rounding of a quiet one.

#include "dsp/cuda/loads.cuh"
#include "dsp/cuda/small_fft.cuh"
#include "dsp/cuda/warp.cuh"
#include "dsp/ops/fused.hpp"

namespace spectrad {

/// One thread's part. Every thread of the warp must call each method.
template <int fft_size>
struct TeamFft {
    static constexpr int team = team_size(fft_size);
    static constexpr int points = fft_size / 2;
    static constexpr int share = points / team;
    /// Padded, so that neither the rows of a transposition nor the teams of a warp meet in a bank.
    static constexpr int row_floats = share + 4;
    static constexpr int scratch_floats = team * (row_floats + 1);

    /// Point i is samples 2n and 2n + 1, with n = `member()` + i·`team`.
    Complex values[share];

    __device__ static int member() { return threadIdx.x % team; }

    /// `scratch` is the team's own.
    __device__ __forceinline__ void transform(const Complex* __restrict__ twiddles, float* scratch) {
        twiddles = settled(twiddles + member());
        Complex turned[share];
        small_fft<share>(values, 1, turned, 1);
#pragma unroll
        for (int at = 1; at < share; ++at) turned[at] = times(turned[at], read_only(twiddles + at * team));
        // One part at a time, which halves the scratch.
        transpose<&Complex::re>(turned, scratch);
        transpose<&Complex::im>(turned, scratch);
        constexpr int columns = share / team;
#pragma unroll
        for (int column = 0; column < columns; ++column) {
            small_fft<team>(turned + column, columns, values + column, columns);
        }
        untangle(twiddles + points);
    }

    /// Calls `take(bin, value)` for this thread's bins.
    template <typename Take>
    __device__ __forceinline__ void each_bin(Take take) const {
#pragma unroll
        for (int at = 0; at < share / 2; ++at) {
            take(member() + at * team, values[at]);
            take(points - member() - at * team, values[share - 1 - at]);
        }
        if (member() == 0) take(points / 2, middle_);
    }

private:
    template <float Complex::* part>
    __device__ __forceinline__ static void transpose(Complex* turned, float* scratch) {
        auto* row = reinterpret_cast<float4*>(scratch + member() * row_floats);
#pragma unroll
        for (int at = 0; at < share; at += 4) {
            row[at / 4] = {turned[at].*part, turned[at + 1].*part, turned[at + 2].*part, turned[at + 3].*part};
        }
        __syncwarp();
#pragma unroll
        for (int at = 0; at < share; ++at) {
            turned[at].*part = scratch[member() + at * team / share * row_floats + at * team % share];
        }
        __syncwarp();
    }

    /// Bins k and N/2 − k both come of points k and N/2 − k. The second is another member's, but for member 0.
    __device__ __forceinline__ void untangle(const Complex* __restrict__ twiddles) {
        middle_ = {2 * values[share / 2].re, -2 * values[share / 2].im};
#pragma unroll
        for (int at = share / 2 - 1; at >= 0; --at) {
            const Complex given = member() == 0 ? values[(share - at) % share] : values[share - 1 - at];
            const Complex mirror{__shfl_sync(whole_warp, given.re, team - member(), team),
                                 __shfl_sync(whole_warp, given.im, team - member(), team)};
            const Complex own = values[at];
            const Complex even{own.re + mirror.re, own.im - mirror.im};
            const Complex odd{own.re - mirror.re, own.im + mirror.im};
            const Complex turn = read_only(twiddles + at * team);
            const Complex sum{fmaf(turn.re, odd.re, fmaf(-turn.im, odd.im, even.re)),
                              fmaf(turn.re, odd.im, fmaf(turn.im, odd.re, even.im))};
            values[at] = sum;
            values[share - 1 - at] = {fmaf(2, even.re, -sum.re), fmaf(-2, even.im, sum.im)};
        }
    }

    Complex middle_;
};

}  // namespace spectrad
