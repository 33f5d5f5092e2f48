#pragma once

// FFTs in the registers of one thread, of sizes that divide 64 or 20. Every index is a constant once inlined, so the
// arrays stay in registers.

#include "dsp/ops/fused.hpp"
#include "dsp/ops/phasor.hpp"

namespace spectrad {

/// exp(−2πi·step/size), up to half a turn.
template <int size>
__device__ __forceinline__ Complex unit_root(int step) {
    const float of_64[] = {1.0F,         0.995184727F, 0.980785280F, 0.956940336F,  0.923879533F, 0.881921264F,
                           0.831469612F, 0.773010453F, 0.707106781F, 0.634393284F,  0.555570233F, 0.471396737F,
                           0.382683432F, 0.290284677F, 0.195090322F, 0.0980171403F, 0.0F};
    const float of_20[] = {1.0F, 0.951056516F, 0.809016994F, 0.587785252F, 0.309016994F, 0.0F};
    constexpr int quarter = size % 5 == 0 ? 5 : 16;
    const float* cosines = size % 5 == 0 ? &of_20[0] : &of_64[0];
    step *= 4 * quarter / size;
    return step <= quarter ? Complex{cosines[step], -cosines[quarter - step]}
                           : Complex{-cosines[2 * quarter - step], -cosines[step - quarter]};
}

__device__ __forceinline__ Complex times_minus_i(const Complex& a) {
    return {a.im, -a.re};
}

/// a ± turn·b
__device__ __forceinline__ void butterfly(Complex& a, Complex& b, const Complex& turn) {
    const Complex sum{fmaf(turn.re, b.re, fmaf(-turn.im, b.im, a.re)), fmaf(turn.re, b.im, fmaf(turn.im, b.re, a.im))};
    b = {fmaf(2, a.re, -sum.re), fmaf(2, a.im, -sum.im)};
    a = sum;
}

/// For a power of two.
template <int size>
__device__ __forceinline__ void small_fft(const Complex* in, int in_stride, Complex* out, int stride) {
    small_fft<size / 2>(in, 2 * in_stride, out, stride);
    small_fft<size / 2>(in + in_stride, 2 * in_stride, out + size / 2 * stride, stride);
#pragma unroll
    for (int bin = 0; bin < size / 2; ++bin) {
        Complex& a = out[bin * stride];
        Complex& b = out[(bin + size / 2) * stride];
        if (4 * bin % size != 0) {
            butterfly(a, b, unit_root<size>(bin));
        } else {
            const Complex turned = bin == 0 ? b : times_minus_i(b);
            b = a - turned;
            a = a + turned;
        }
    }
}

template <>
__device__ __forceinline__ void small_fft<1>(const Complex* in, int /*in_stride*/, Complex* out, int /*stride*/) {
    *out = *in;
}

/// Bins 0 to size/2 of real samples, for half the work.
template <int size>
__device__ __forceinline__ void real_fft(const float* in, int stride, Complex* out) {
    Complex even[size / 4 + 1];
    Complex odd[size / 4 + 1];
    real_fft<size / 2>(in, 2 * stride, even);
    real_fft<size / 2>(in + stride, 2 * stride, odd);
    out[0] = {even[0].re + odd[0].re, 0};
    out[size / 2] = {even[0].re - odd[0].re, 0};
#pragma unroll
    for (int bin = 1; 4 * bin < size; ++bin) {
        butterfly(even[bin], odd[bin], unit_root<size>(bin));
        out[bin] = even[bin];
        out[size / 2 - bin] = conjugate(odd[bin]);
    }
    if (size % 4 == 0) out[size / 4] = {even[size / 4].re, -odd[size / 4].re};
}

template <>
__device__ __forceinline__ void real_fft<1>(const float* in, int /*stride*/, Complex* out) {
    *out = {*in, 0};
}

template <>
__device__ __forceinline__ void real_fft<5>(const float* in, int stride, Complex* out) {
    const Complex outer{in[stride] + in[4 * stride], in[stride] - in[4 * stride]};
    const Complex inner{in[2 * stride] + in[3 * stride], in[2 * stride] - in[3 * stride]};
    const Complex once = unit_root<5>(1);
    const Complex twice = unit_root<5>(2);
    out[0] = {in[0] + outer.re + inner.re, 0};
    out[1] = {in[0] + once.re * outer.re + twice.re * inner.re, once.im * outer.im + twice.im * inner.im};
    out[2] = {in[0] + twice.re * outer.re + once.re * inner.re, twice.im * outer.im - once.im * inner.im};
}

/// The FFT of in[n]·wⁿ, as the later pass of a larger one needs it. The powers of w are folded into the butterflies'
/// own factors, which `folded_turns` makes, so they cost little.
template <int size>
__device__ __forceinline__ void turned_fft(const Complex* in, int stride, const Complex* turns, Complex* out) {
    turned_fft<size / 2>(in, 2 * stride, turns, out);
    turned_fft<size / 2>(in + stride, 2 * stride, turns, out + size / 2);
    constexpr int first = folded_turn_count(size / 2);
    constexpr int own = folded_turn_count(size) - first;
#pragma unroll
    for (int bin = 0; bin < size / 2; ++bin) {
        const Complex turn = turns[first + bin % own];
        butterfly(out[bin], out[bin + size / 2], bin < own ? turn : times_minus_i(turn));
    }
}

template <>
__device__ __forceinline__ void turned_fft<1>(const Complex* in, int /*stride*/, const Complex* /*turns*/,
                                              Complex* out) {
    *out = *in;
}

template <>
__device__ __forceinline__ void turned_fft<5>(const Complex* in, int stride, const Complex* turns, Complex* out) {
    Complex turned[5];
#pragma unroll
    for (int at = 0; at < 5; ++at) turned[at] = at == 0 ? in[0] : in[at * stride] * turns[at - 1];
    Complex of_re[3];
    Complex of_im[3];
    real_fft<5>(&turned[0].re, 2, of_re);
    real_fft<5>(&turned[0].im, 2, of_im);
    out[0] = {of_re[0].re, of_im[0].re};
#pragma unroll
    for (int bin = 1; bin < 3; ++bin) {
        out[bin] = of_re[bin] - times_minus_i(of_im[bin]);
        out[5 - bin] = conjugate(of_re[bin] + times_minus_i(of_im[bin]));
    }
}

}  // namespace spectrad
