#pragma once

#include "dsp/ops/precision.hpp"

namespace spectrad {

/// Convolution in the frequency domain: out[item, output] = Σ over terms of input(item, term) · weights[output, term],
/// bin by bin. In float32 or float64.
struct MultiplyOp {
    Precision precision;
    std::int64_t bins;
    std::int64_t stride;  ///< From one spectrum to the next, in all three arrays.
    std::int64_t items;
    std::int64_t outputs;
    std::int64_t terms;
    const void* weights;
    std::int64_t weight_step;  ///< In spectra, from one output's to the next's.
    const void* addends;       ///< Null, or what the sums start from, laid out as they are.
    void* out;

    /// A ring of spectra. An item's terms are consecutive ones, from `first_input` + item · `input_step`.
    const void* inputs;
    std::int64_t input_count;
    std::int64_t first_input;
    std::int64_t input_step;

    template <typename Real>
    SPECTRAD_HOST_DEVICE const Pair<Real>* input(std::int64_t item, std::int64_t term) const {
        const std::int64_t index = first_input + item * input_step + term;
        return static_cast<const Pair<Real>*>(inputs) + (index < input_count ? index : index - input_count) * stride;
    }

    template <typename Real>
    SPECTRAD_HOST_DEVICE const Pair<Real>* weight(std::int64_t output, std::int64_t term) const {
        return static_cast<const Pair<Real>*>(weights) + (output * weight_step + term) * stride;
    }

    SPECTRAD_HOST_DEVICE std::int64_t result_at(std::int64_t item, std::int64_t output) const {
        return (item * outputs + output) * stride;
    }
};

/// Terms are summed in runs of so many, and then the runs. In one run, 3,000 float32 terms would be 1e-6 off.
constexpr std::int64_t terms_in_a_run = 64;

template <typename Real>
SPECTRAD_HOST_DEVICE void add(Pair<Real>& sum, const Pair<Real>& term) {
    sum.re += term.re;
    sum.im += term.im;
}

template <typename Real>
SPECTRAD_HOST_DEVICE void add_product(Pair<Real>& sum, const Pair<Real>& a, const Pair<Real>& b) {
    sum.re = sum.re + a.re * b.re - a.im * b.im;
    sum.im = sum.im + a.re * b.im + a.im * b.re;
}

}  // namespace spectrad
