#include "spectrad/fft.hpp"

#include <algorithm>
#include <cmath>

#include "dsp/library/checks.hpp"
#include "dsp/transforms/strided_fft.hpp"

namespace spectrad {

/// The batch, and then each dimension.
// NOLINTNEXTLINE(misc-use-internal-linkage): a plan holds it, and gcc warns of an internal field in a unity build.
struct CallersArray {
    Shape shape;
    Shape strides;
};

namespace {

bool is_half_size(std::int64_t points) {
    return points >= 2 && points < std::int64_t{1} << 32 && (points & (points - 1)) == 0;
}

void require_precision(Device device, Precision precision, const Shape& size) {
    if (precision != Precision::float16) return;
    if (device != Device::gpu) throw std::invalid_argument("half precision needs a GPU; use float on the CPU");
    for (const std::int64_t length : size) {
        if (is_half_size(length) && is_half_size(element_count(size))) continue;
        throw std::invalid_argument(
            "half precision needs sizes that are each a power of two from 2, with fewer than "
            "2^32 points in all, and these are " +
            shape_text(size) + "; pad them, or use float");
    }
}

CallersArray describe_array(const char* name, const Shape& size, bool is_one_sided, std::int64_t batch, Shape strides) {
    Shape shape{batch};
    shape.insert(shape.end(), size.begin(), size.end());
    require_extents("the batch and the size", shape);
    if (is_one_sided) shape.back() = shape.back() / 2 + 1;
    if (strides.empty()) {
        for (auto inner = shape.begin(); inner != shape.end();) {
            strides.push_back(element_count({++inner, shape.end()}));
        }
    }
    if (strides.size() != shape.size()) {
        throw std::invalid_argument(name + (" is " + shape_text(strides)) +
                                    "; give one for the batch, and then one for each dimension");
    }
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const std::int64_t limit = max_elements / shape[axis];
        if (strides[axis] >= -limit && strides[axis] <= limit) continue;
        throw std::invalid_argument(name + (" is " + shape_text(strides)) + ", and the limit is 2^48 elements");
    }
    return {shape, strides};
}

/// Each stride must step over all that the shorter ones reach.
void require_no_overlap(const CallersArray& output) {
    std::vector<std::pair<std::int64_t, std::int64_t>> axes;
    for (std::size_t axis = 0; axis < output.shape.size(); ++axis) {
        if (output.shape[axis] > 1) axes.emplace_back(std::abs(output.strides[axis]), output.shape[axis]);
    }
    std::sort(axes.begin(), axes.end());
    std::int64_t reach = 0;
    for (const auto& [stride, size] : axes) {
        if (stride <= reach) {
            throw std::invalid_argument("with strides of " + shape_text(output.strides) +
                                        ", the elements of an output of " + shape_text(output.shape) + " overlap");
        }
        reach += stride * (size - 1);
    }
}

double scale_of(FftKind kind, Norm norm, const Shape& size) {
    const auto points = static_cast<double>(element_count(size));
    const bool is_forward = kind == FftKind::fft || kind == FftKind::rfft;
    if (norm == Norm::ortho) return 1 / std::sqrt(points);
    return norm == (is_forward ? Norm::forward : Norm::backward) ? 1 / points : 1;
}

/// Leaves out dimensions of size 1, which FFT libraries are apt to get wrong.
StridedFftSpec squeeze(FftShape shape, const FftOptions& options, const CallersArray& input,
                       const CallersArray& output) {
    const Shape size = std::exchange(shape.size, {});
    Shape input_strides;
    Shape output_strides;
    for (std::size_t axis = 0; axis < size.size(); ++axis) {
        if (size[axis] == 1) continue;
        shape.size.push_back(size[axis]);
        input_strides.push_back(input.strides[axis + 1]);
        output_strides.push_back(output.strides[axis + 1]);
    }
    if (shape.size.empty()) shape.size = {1};
    // Only the last dimension is ever halved.
    const bool has_both_sides = options.sides == Sides::both || size.back() == 1;
    return {shape,
            options.batch,
            has_both_sides,
            scale_of(shape.kind, options.norm, size),
            1,
            dims_of(input.strides[0], input_strides, 0),
            dims_of(output.strides[0], output_strides, 0),
            options.max_workspace_bytes};
}

}  // namespace

class detail::Transform::Implementation {
public:
    Implementation(Processor& owner, const StridedFftSpec& spec, CallersArray from, CallersArray to)
        : processor(owner), input(std::move(from)), output(std::move(to)), fft(owner, spec) {}

    Processor& processor;
    CallersArray input;
    CallersArray output;
    StridedFft fft;
};

namespace detail {

Transform::Transform(Device device, FftKind kind, Precision precision, const Shape& size, const FftOptions& options) {
    if (size.empty() || size.size() > 3) {
        throw std::invalid_argument("the size is " + shape_text(size) + ", and must have 1, 2 or 3 dimensions");
    }
    const bool is_one_sided = options.sides == Sides::one;
    const CallersArray input = describe_array("input_strides", size, is_one_sided && kind == FftKind::irfft,
                                              options.batch, options.input_strides);
    const CallersArray output = describe_array("output_strides", size, is_one_sided && kind == FftKind::rfft,
                                               options.batch, options.output_strides);
    require_no_overlap(output);
    require_precision(device, precision, size);
    implementation_ = std::make_unique<Implementation>(
        processor_of(device), squeeze({kind, precision, size}, options, input, output), input, output);
}

Transform::Transform(std::unique_ptr<Implementation> implementation) : implementation_(std::move(implementation)) {}
Transform::Transform(Transform&& other) noexcept = default;
Transform& Transform::operator=(Transform&& other) noexcept = default;
Transform::~Transform() = default;

void Transform::run(const void* input, void* output, GpuStream stream) {
    Implementation& plan = *implementation_;
    require_memory(plan.processor, "the input", input);
    require_memory(plan.processor, "the output", output);
    if (input == output && (plan.fft.spec().shape.is_real() || plan.input.strides != plan.output.strides)) {
        throw std::invalid_argument("only fft and ifft can run in place, and only with equal strides");
    }
    BorrowedQueue queue{plan.processor, stream};
    plan.fft.run(queue, input, output);
}

Transform Transform::adjoint() const {
    const Implementation& plan = *implementation_;
    require_no_overlap(plan.input);
    return Transform{
        std::make_unique<Implementation>(plan.processor, plan.fft.spec().adjoint(), plan.output, plan.input)};
}

Shape Transform::input_shape() const {
    return implementation_->input.shape;
}

Shape Transform::output_shape() const {
    return implementation_->output.shape;
}

std::size_t Transform::workspace_bytes() const {
    return implementation_->fft.bytes();
}

}  // namespace detail

std::int64_t next_fast_size(std::int64_t length) {
    require_extents("the length", {length});
    return fast_sizes(length, 2 * length).front();
}

std::int64_t largest_fft_size(Device device, FftKind kind, Precision precision, std::size_t max_workspace_bytes) {
    require_precision(device, precision, {2});
    Processor& processor = processor_of(device);
    const auto limit = static_cast<double>(std::min(max_workspace_bytes, processor.memory_bytes()));
    const auto fits = [&](std::int64_t size) {
        const FftShape shape{kind, precision, {size}};
        if (precision == Precision::float16 && !is_half_size(size)) return false;
        try {
            return StagedFft::staging_bytes(processor, shape) <= limit &&
                   StagedFft::bytes_for(processor, shape, {1}) <= limit;
        } catch (const std::runtime_error&) {
            return false;  // Too large for cuFFT to plan at all.
        }
    };
    // cuFFT's work area does not rise steadily with the size, so this cannot bisect.
    const std::vector<std::int64_t> sizes = fast_sizes(1, max_elements);
    const auto largest = std::find_if(sizes.rbegin(), sizes.rend(), fits);
    return largest == sizes.rend() ? 0 : *largest;
}

}  // namespace spectrad
