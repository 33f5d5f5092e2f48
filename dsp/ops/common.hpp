#pragma once

// The headers in ops/ describe the operations of a back end and hold their per-element arithmetic.
// Both the host compiler and nvcc 10.2 read them, so they are C++14. Their pointers address device memory.
// One that has `rows()`, `columns()` and `apply(row, column)` fills a matrix, and needs no code in either back end.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#ifdef __CUDACC__
#define SPECTRAD_HOST_DEVICE __host__ __device__
#else
#define SPECTRAD_HOST_DEVICE
#endif

/// Before a loop whose loads a GPU should have in flight together.
#ifdef __CUDA_ARCH__
#define SPECTRAD_OVERLAP_LOADS _Pragma("unroll 8")
#else
#define SPECTRAD_OVERLAP_LOADS
#endif

namespace spectrad {

/// Laid out as cuFFT's, FFTW's and NumPy's single-precision complex numbers.
struct alignas(8) Complex {
    float re;
    float im;
};

SPECTRAD_HOST_DEVICE inline float norm(const Complex& value) {
    return value.re * value.re + value.im * value.im;
}

SPECTRAD_HOST_DEVICE inline int bits_of(float value) {
    int bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/// Calls `function` with a count from 1 to `most` as a compile-time constant.
template <int most, typename Function>
void with_count(int count, Function function) {
    if (count < most) return with_count<(most > 1 ? most - 1 : 1)>(count, function);
    function(std::integral_constant<int, most>{});
}

/// One-sided spectra. A row is one channel of one frame.
struct Spectra {
    Complex* data;
    int stride;

    SPECTRAD_HOST_DEVICE Complex* row(std::size_t index) const { return data + index * stride; }
};

/// The consecutive bins of a band, and where in a table its weights for them start.
struct BinSpan {
    int first;
    int count;
    int weights_at;
};

/// Recent audio: one circular row of floats per channel.
struct Ring {
    float* data;
    int capacity;

    SPECTRAD_HOST_DEVICE float* row(int index) const { return data + static_cast<std::size_t>(index) * capacity; }

    /// For a position below twice the capacity.
    SPECTRAD_HOST_DEVICE int wrap(int position) const { return position < capacity ? position : position - capacity; }
};

template <typename Integer>
SPECTRAD_HOST_DEVICE constexpr Integer divide_up(Integer value, Integer divisor) {
    return (value + divisor - 1) / divisor;
}

template <typename Integer>
SPECTRAD_HOST_DEVICE constexpr Integer round_up(Integer value, Integer multiple) {
    return divide_up(value, multiple) * multiple;
}

}  // namespace spectrad
