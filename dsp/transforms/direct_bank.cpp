#include "dsp/transforms/direct_bank.hpp"

#include <algorithm>

namespace spectrad {
namespace {

constexpr std::int64_t kernel_group = DirectOp::group;

std::int64_t terms_of(const BankSpec& spec) {
    return spec.channels * spec.rows.kernel * spec.columns.kernel;
}

}  // namespace

bool DirectBank::suits(const Processor& processor, const BankSpec& spec) {
    constexpr std::size_t most_terms = 80;  // An output of the FFT costs about as much.
    const std::int64_t values = spec.batch * std::max(spec.channels * spec.rows.input * spec.columns.input,
                                                      spec.kernels * spec.rows.count * spec.columns.count);
    const std::size_t bytes = bytes_for(spec);
    return processor.sums_directly() && spec.precision == Precision::float32 &&
           bytes <= std::min(most_terms * sizeof(float) * spec.kernels, spec.max_bytes) &&
           std::max<std::int64_t>(values, bytes) <= INT32_MAX / 2;
}

std::size_t DirectBank::bytes_for(const BankSpec& spec) {
    return sizeof(float) * terms_of(spec) * round_up(spec.kernels, kernel_group);
}

DirectBank::DirectBank(Processor& processor, const BankSpec& spec)
    : spec_(spec), weights_(processor.allocate(bytes())) {}

void DirectBank::set_kernel(Queue& queue, std::int64_t index, const void* kernel, const Dims& strides) {
    const Dims size{1, spec_.channels, spec_.rows.kernel, spec_.columns.kernel};
    const std::int64_t sign = spec_.correlate ? 1 : -1;
    const std::int64_t corner = spec_.correlate ? 0 : (size.row - 1) * strides.row + (size.column - 1) * strides.column;
    const std::int64_t place = index / kernel_group * kernel_group * terms_of(spec_) + index % kernel_group;
    queue.run(
        CopyOp{.kind = Copy::real,
               .precision = Precision::float32,
               .from = static_cast<const float*>(kernel) + corner,
               .from_size = size,
               .from_strides = Dims{0, strides.plane, sign * strides.row, sign * strides.column},
               .to = static_cast<float*>(weights_.get()) + place,
               .size = size,
               .strides = Dims{0, size.row * size.column * kernel_group, size.column * kernel_group, kernel_group}});
}

void DirectBank::run(Queue& queue, const void* input, const Dims& /*input_strides*/, void* output,
                     const Dims& /*strides*/) {
    const auto side_of = [](const BankAxis& axis) {
        return DirectOp::Side{static_cast<int>(axis.input), static_cast<int>(axis.kernel),
                              static_cast<int>(axis.kernel - 1 - axis.first), static_cast<int>(axis.count)};
    };
    queue.run(DirectOp{.items = static_cast<int>(spec_.batch),
                       .channels = static_cast<int>(spec_.channels),
                       .kernels = static_cast<int>(spec_.kernels),
                       .rows = side_of(spec_.rows),
                       .columns = side_of(spec_.columns),
                       .in = static_cast<const float*>(input),
                       .weights = static_cast<const float*>(weights_.get()),
                       .out = static_cast<float*>(output)});
}

}  // namespace spectrad
