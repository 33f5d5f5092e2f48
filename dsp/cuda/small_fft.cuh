#pragma once

// An FFT in the registers of one thread.

#include "dsp/ops/common.hpp"

namespace spectrad {

__device__ __forceinline__ Complex times(const Complex& a, const Complex& b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/// cos(2π·step/64), from 0 to 32. With a constant step, it is a constant.
__device__ __forceinline__ float cosine(int step) {
    const float quadrant[] = {1.0F,         0.995184727F, 0.980785280F, 0.956940336F,  0.923879533F, 0.881921264F,
                              0.831469612F, 0.773010453F, 0.707106781F, 0.634393284F,  0.555570233F, 0.471396737F,
                              0.382683432F, 0.290284677F, 0.195090322F, 0.0980171403F, 0.0F};
    return step <= 16 ? quadrant[step] : -quadrant[32 - step];
}

/// a ± b·exp(−2πi·step/64)
__device__ __forceinline__ void butterfly(Complex& a, Complex& b, int step) {
    if (step % 16 == 0) {
        const Complex turned = step == 0 ? b : Complex{b.im, -b.re};
        b = {a.re - turned.re, a.im - turned.im};
        a = {a.re + turned.re, a.im + turned.im};
        return;
    }
    const float cos = cosine(step);
    const float sin = cosine(step < 16 ? 16 - step : step - 16);
    const Complex sum{fmaf(cos, b.re, fmaf(sin, b.im, a.re)), fmaf(cos, b.im, fmaf(-sin, b.re, a.im))};
    b = {fmaf(2, a.re, -sum.re), fmaf(2, a.im, -sum.im)};
    a = sum;
}

/// Of up to 64 points, in one thread. Every index is a constant once inlined, so both arrays stay in registers.
template <int size>
__device__ __forceinline__ void small_fft(const Complex* in, int in_stride, Complex* out, int stride) {
    small_fft<size / 2>(in, 2 * in_stride, out, stride);
    small_fft<size / 2>(in + in_stride, 2 * in_stride, out + size / 2 * stride, stride);
#pragma unroll
    for (int bin = 0; bin < size / 2; ++bin) {
        butterfly(out[bin * stride], out[(bin + size / 2) * stride], bin * (64 / size));
    }
}

template <>
__device__ __forceinline__ void small_fft<1>(const Complex* in, int /*in_stride*/, Complex* out, int /*stride*/) {
    *out = *in;
}

}  // namespace spectrad
