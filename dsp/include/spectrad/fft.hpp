#pragma once

// Batched Fourier transforms of any size, in 1, 2 or 3 dimensions.

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <utility>

#include "spectrad/device.hpp"
#include "spectrad/numbers.hpp"

#pragma GCC visibility push(default)
namespace spectrad {

enum class FftKind { fft, ifft, rfft, irfft };

/// Which direction is divided by N, the number of points in one signal.
enum class Norm {
    backward,  ///< The inverse, as in NumPy.
    forward,
    ortho,  ///< Both, by the root of N.
    none,   ///< Neither, as in cuFFT and FFTW.
};

/// How much of a real signal's spectrum is stored, along the last dimension.
enum class Sides {
    one,  ///< n/2 + 1 bins.
    both,
};

struct FftOptions {
    std::int64_t batch = 1;
    Norm norm = Norm::backward;
    Sides sides = Sides::one;  ///< For `rfft` and `irfft`.

    /// In elements: from one signal to the next, and then along each dimension. Empty for packed, row-major data. They
    /// may be negative. The input's may overlap or be 0, and the output's may not.
    Shape input_strides{};
    Shape output_strides{};

    /// A batch that would need more runs in parts.
    std::size_t max_workspace_bytes = std::numeric_limits<std::size_t>::max();
};

namespace detail {

/// A plan without its types.
class Transform {
public:
    Transform(Device device, FftKind kind, Precision precision, const Shape& size, const FftOptions& options);
    Transform(Transform&& other) noexcept;
    Transform& operator=(Transform&& other) noexcept;
    ~Transform();

    void run(const void* input, void* output, GpuStream stream);
    Transform adjoint() const;
    Shape input_shape() const;
    Shape output_shape() const;
    std::size_t workspace_bytes() const;

private:
    class Implementation;

    explicit Transform(std::unique_ptr<Implementation> implementation);

    std::unique_ptr<Implementation> implementation_;
};

}  // namespace detail

/// A transform that is made once and run many times. It has one workspace, so its runs must not overlap: make a plan
/// for each thread or stream.
template <typename In, typename Out>
class FftPlan {
public:
    explicit FftPlan(detail::Transform transform) : transform_(std::move(transform)) {}

    /// Queues the transform. Both pointers address the memory of the plan's device. The input is left as it was, unless
    /// it is the output too, which `fft` and `ifft` allow if their strides are equal.
    void run(const In* input, Out* output, GpuStream stream = nullptr) { transform_.run(input, output, stream); }

    /// A new plan B, such that Re⟨Ax, y⟩ = Re⟨x, By⟩ for this plan A. It takes the gradient of a loss with respect to
    /// A's output to that with respect to its input. Its strides are A's, exchanged.
    FftPlan<Out, In> adjoint() const { return FftPlan<Out, In>{transform_.adjoint()}; }

    /// The batch, and then each dimension.
    Shape input_shape() const { return transform_.input_shape(); }
    Shape output_shape() const { return transform_.output_shape(); }

    /// The elements of a packed input or output.
    std::int64_t input_size() const { return element_count(input_shape()); }
    std::int64_t output_size() const { return element_count(output_shape()); }

    std::size_t workspace_bytes() const { return transform_.workspace_bytes(); }

private:
    detail::Transform transform_;
};

// `size` is that of one signal, in 1 to 3 dimensions. `Real` is float, double or, on a GPU, Half.

template <typename Real = float>
FftPlan<ComplexOf<Real>, ComplexOf<Real>> plan_fft(Device device, const Shape& size, const FftOptions& options = {}) {
    return FftPlan<ComplexOf<Real>, ComplexOf<Real>>{
        {device, FftKind::fft, detail::Number<Real>::precision(), size, options}};
}

template <typename Real = float>
FftPlan<ComplexOf<Real>, ComplexOf<Real>> plan_ifft(Device device, const Shape& size, const FftOptions& options = {}) {
    return FftPlan<ComplexOf<Real>, ComplexOf<Real>>{
        {device, FftKind::ifft, detail::Number<Real>::precision(), size, options}};
}

template <typename Real = float>
FftPlan<Real, ComplexOf<Real>> plan_rfft(Device device, const Shape& size, const FftOptions& options = {}) {
    return FftPlan<Real, ComplexOf<Real>>{{device, FftKind::rfft, detail::Number<Real>::precision(), size, options}};
}

/// `size` is the signal's, not the spectrum's. Of a spectrum that no real signal has, it gives the real part.
template <typename Real = float>
FftPlan<ComplexOf<Real>, Real> plan_irfft(Device device, const Shape& size, const FftOptions& options = {}) {
    return FftPlan<ComplexOf<Real>, Real>{{device, FftKind::irfft, detail::Number<Real>::precision(), size, options}};
}

/// The least length from `length` up that is a product of 2, 3, 5 and 7. These are the fastest.
std::int64_t next_fast_size(std::int64_t length);

/// The longest fast 1-D transform that can be planned with this `max_workspace_bytes` and the device's memory, or 0.
/// On a GPU it tries out plans, which may take seconds.
std::int64_t largest_fft_size(Device device, FftKind kind, Precision precision, std::size_t max_workspace_bytes);

}  // namespace spectrad
#pragma GCC visibility pop
