#include "dsp/reference/fft.hpp"

#include <cmath>
#include <limits>

namespace spectrad::reference {
namespace {

/// Radix 2, sorting itself as it goes (Stockham's form).
Values power_of_two_fft(Values values) {
    const std::size_t half = values.size() / 2;
    Values twiddles(half);
    for (std::size_t k = 0; k < half; ++k) {
        twiddles[k] = std::polar(1.0, -M_PI * static_cast<double>(k) / static_cast<double>(half));
    }
    Values next(values.size());
    for (std::size_t stride = 1; stride <= half; stride *= 2) {
        for (std::size_t base = 0; base < half; base += stride) {
            for (std::size_t k = base; k < base + stride; ++k) {
                next[base + k] = values[k] + values[k + half];
                next[base + k + stride] = (values[k] - values[k + half]) * twiddles[base];
            }
        }
        values.swap(next);
    }
    return values;
}

/// Bluestein: nk = (n² + k² − (k − n)²)/2 turns any transform into a convolution with a chirp.
Values chirp_fft(const Values& signal) {
    const std::size_t size = signal.size();
    std::size_t padded = 1;
    while (padded < 2 * size) padded *= 2;

    Values chirp(size);
    Values weighted(padded);
    Values kernel(padded);
    for (std::size_t n = 0; n < size; ++n) {
        chirp[n] = std::polar(1.0, -M_PI * static_cast<double>(n * n % (2 * size)) / static_cast<double>(size));
        weighted[n] = signal[n] * chirp[n];
        kernel[n] = kernel[(padded - n) % padded] = std::conj(chirp[n]);
    }
    weighted = power_of_two_fft(std::move(weighted));
    kernel = power_of_two_fft(std::move(kernel));
    // The inverse transform is the forward one between two conjugations.
    for (std::size_t k = 0; k < padded; ++k) weighted[k] = std::conj(weighted[k] * kernel[k]);
    weighted = power_of_two_fft(std::move(weighted));
    for (std::size_t k = 0; k < size; ++k) chirp[k] *= std::conj(weighted[k]) / static_cast<double>(padded);
    return chirp;
}

}  // namespace

Values fft(const Values& signal) {
    return (signal.size() & (signal.size() - 1)) == 0 ? power_of_two_fft(signal) : chirp_fft(signal);
}

double relative_error(const std::vector<float>& actual, const std::vector<double>& expected) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    if (actual.size() != expected.size()) return infinity;
    double error = 0;
    double norm = 0;
    for (std::size_t index = 0; index < actual.size(); ++index) {
        error += (actual[index] - expected[index]) * (actual[index] - expected[index]);
        norm += expected[index] * expected[index];
    }
    if (std::isnan(error)) return infinity;
    return error == 0 ? 0 : std::sqrt(error / norm);
}

}  // namespace spectrad::reference
