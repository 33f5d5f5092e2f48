#pragma once

// A batch of inputs against a bank of kernels, through the FFT, in 1 or 2 dimensions. A GPU sums small kernels of
// floats directly.

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>

#include "spectrad/device.hpp"
#include "spectrad/numbers.hpp"

#pragma GCC visibility push(default)
namespace spectrad {

/// Which part of the result is kept, as in SciPy, for an input of n and a kernel of k.
enum class ConvolutionMode {
    full,   ///< All n + k − 1.
    same,   ///< n, from (k − 1)/2 on.
    valid,  ///< The n − k + 1 that need no padding.
};

struct BankOptions {
    std::int64_t batch = 1;
    std::int64_t channels = 1;
    std::int64_t kernels = 1;
    ConvolutionMode mode = ConvolutionMode::full;
    bool correlate = false;  ///< Reverses each kernel, as the layers of a neural network do.

    /// In 2-D, transforms only along the rows, and sums down the columns directly. That is faster for an output of a
    /// few rows, and a loud row cannot spoil the rounding of outputs that it has no part in.
    bool by_rows = false;

    /// A batch that would need more runs in parts. It covers the kernels' spectra too.
    std::size_t max_workspace_bytes = std::numeric_limits<std::size_t>::max();
};

/// output[b, k] is the sum over c of input[b, c] convolved with kernel[k, c]. `Real` is float or double. Arrays are
/// packed, row-major, and in the memory of the bank's device. Its runs must not overlap.
template <typename Real = float>
class ConvolutionBank {
public:
    /// The sizes are those of one channel. `kernels` is [kernels, channels, kernel_size...], and has been read, after
    /// the work queued on `stream`, by the time this returns.
    ConvolutionBank(Device device, const Shape& input_size, const Shape& kernel_size, const Real* kernels,
                    const BankOptions& options = {}, GpuStream stream = nullptr);
    ConvolutionBank(ConvolutionBank&& /*other*/) noexcept;
    ConvolutionBank& operator=(ConvolutionBank&& /*other*/) noexcept;
    ~ConvolutionBank();

    /// Queues the transform of other kernels, which later runs use.
    void set_kernels(const Real* kernels, GpuStream stream = nullptr);

    /// Queues the convolution. The two must not overlap.
    void run(const Real* input, Real* output, GpuStream stream = nullptr);

    /// [batch, channels, size...]
    Shape input_shape() const;
    /// [batch, kernels, size...]
    Shape output_shape() const;
    std::int64_t input_size() const { return element_count(input_shape()); }
    std::int64_t output_size() const { return element_count(output_shape()); }

    /// What each channel is padded to.
    Shape fft_size() const;
    std::size_t workspace_bytes() const;

private:
    struct Implementation;

    std::unique_ptr<Implementation> implementation_;
};

extern template class ConvolutionBank<float>;
extern template class ConvolutionBank<double>;

}  // namespace spectrad
#pragma GCC visibility pop
