#include "spectrad/convolution.hpp"

#include "dsp/library/checks.hpp"
#include "dsp/transforms/direct_bank.hpp"
#include "dsp/transforms/strided_fft.hpp"

namespace spectrad {
namespace {

BankAxis axis_of(std::int64_t input, std::int64_t kernel, ConvolutionMode mode) {
    if (mode == ConvolutionMode::full) return {input, kernel, 0, input + kernel - 1};
    if (mode == ConvolutionMode::same) return {input, kernel, (kernel - 1) / 2, input};
    return {input, kernel, kernel - 1, input - kernel + 1};
}

BankSpec bank_spec(Precision precision, const Shape& input_size, const Shape& kernel_size, const BankOptions& options) {
    const std::string sizes = "inputs of " + shape_text(input_size) + " and kernels of " + shape_text(kernel_size);
    if (input_size.empty() || input_size.size() > 2 || kernel_size.size() != input_size.size()) {
        throw std::invalid_argument("there are " + sizes + "; both must have 1 dimension, or both 2");
    }
    require_extents("the input's size", input_size);
    require_extents("the kernel's size", kernel_size);
    const Dims input = dims_of(1, input_size, 1);
    const Dims kernel = dims_of(1, kernel_size, 1);
    require_extents("[batch, channels, kernels, rows, columns] of the products",
                    {options.batch, options.channels, options.kernels, input.row + kernel.row - 1,
                     input.column + kernel.column - 1});
    const BankAxis rows = axis_of(input.row, kernel.row, options.mode);
    const BankAxis columns = axis_of(input.column, kernel.column, options.mode);
    if (rows.count < 1 || columns.count < 1) {
        throw std::invalid_argument("there are " + sizes + ", and in valid mode a kernel cannot exceed the input");
    }
    return {precision,         options.batch,   options.channels,           options.kernels, rows, columns,
            options.correlate, options.by_rows, options.max_workspace_bytes};
}

Dims packed(std::int64_t planes, std::int64_t rows, std::int64_t columns) {
    return packed_strides({1, planes, rows, columns}, planes * rows * columns);
}

using AnyBank = std::variant<Bank, DirectBank>;

AnyBank make_bank(Processor& processor, const BankSpec& spec) {
    if (DirectBank::suits(processor, spec)) return DirectBank{processor, spec};
    return Bank{processor, spec};
}

}  // namespace

template <typename Real>
struct ConvolutionBank<Real>::Implementation {
    Implementation(Device device, const BankSpec& asked, bool has_rows)
        : processor(processor_of(device)), spec(asked), is_2d(has_rows), bank(make_bank(processor, spec)) {}

    Shape with_size(Shape shape, std::int64_t rows, std::int64_t columns) const {
        if (is_2d) shape.push_back(rows);
        shape.push_back(columns);
        return shape;
    }

    Processor& processor;
    BankSpec spec;
    bool is_2d;
    AnyBank bank;
};

template <typename Real>
ConvolutionBank<Real>::ConvolutionBank(Device device, const Shape& input_size, const Shape& kernel_size,
                                       const Real* kernels, const BankOptions& options, GpuStream stream)
    : implementation_(std::make_unique<Implementation>(
          device, bank_spec(detail::Number<Real>::precision(), input_size, kernel_size, options),
          input_size.size() == 2)) {
    set_kernels(kernels, stream);
    implementation_->processor.wait(stream);
}

template <typename Real>
ConvolutionBank<Real>::ConvolutionBank(ConvolutionBank&& /*other*/) noexcept = default;
template <typename Real>
ConvolutionBank<Real>& ConvolutionBank<Real>::operator=(ConvolutionBank&& /*other*/) noexcept = default;
template <typename Real>
ConvolutionBank<Real>::~ConvolutionBank() = default;

template <typename Real>
void ConvolutionBank<Real>::set_kernels(const Real* kernels, GpuStream stream) {
    auto& [processor, spec, is_2d, bank] = *implementation_;
    require_memory(processor, "the array of kernels", kernels);
    BorrowedQueue queue{processor, stream};
    const Dims strides = packed(spec.channels, spec.rows.kernel, spec.columns.kernel);
    for (std::int64_t index = 0; index < spec.kernels; ++index) {
        std::visit([&](auto& own) { own.set_kernel(queue, index, kernels + index * strides.item, strides); }, bank);
    }
}

template <typename Real>
void ConvolutionBank<Real>::run(const Real* input, Real* output, GpuStream stream) {
    auto& [processor, spec, is_2d, bank] = *implementation_;
    require_memory(processor, "the input", input);
    require_memory(processor, "the output", output);
    if (input == output) throw std::invalid_argument("a convolution bank cannot run in place");
    BorrowedQueue queue{processor, stream};
    const Dims input_strides = packed(spec.channels, spec.rows.input, spec.columns.input);
    const Dims output_strides = packed(spec.kernels, spec.rows.count, spec.columns.count);
    std::visit([&](auto& own) { own.run(queue, input, input_strides, output, output_strides); }, bank);
}

template <typename Real>
Shape ConvolutionBank<Real>::input_shape() const {
    const BankSpec& spec = implementation_->spec;
    return implementation_->with_size({spec.batch, spec.channels}, spec.rows.input, spec.columns.input);
}

template <typename Real>
Shape ConvolutionBank<Real>::output_shape() const {
    const BankSpec& spec = implementation_->spec;
    return implementation_->with_size({spec.batch, spec.kernels}, spec.rows.count, spec.columns.count);
}

template <typename Real>
Shape ConvolutionBank<Real>::fft_size() const {
    const Shape size = Bank::fft_size(implementation_->spec);
    return implementation_->with_size({}, size.front(), size.back());
}

template <typename Real>
std::size_t ConvolutionBank<Real>::workspace_bytes() const {
    return std::visit([](const auto& bank) { return bank.bytes(); }, implementation_->bank);
}

template class ConvolutionBank<float>;
template class ConvolutionBank<double>;

}  // namespace spectrad
