#include "dsp/transforms/bank.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "dsp/transforms/fast_size.hpp"

namespace spectrad {
namespace {

/// A circular convolution of this size wraps round only into results that are not kept.
std::int64_t padded_size(const BankAxis& axis) {
    const std::int64_t least = std::max(axis.first + axis.count, axis.input + axis.kernel - 1 - axis.first);
    return cheapest_size(least);
}

/// A kernel goes through the same plan as the inputs.
std::vector<std::int64_t> with_count(const std::vector<std::int64_t>& counts, std::int64_t count) {
    std::set<std::int64_t> all(counts.begin(), counts.end());
    all.insert(count);
    return {all.begin(), all.end()};
}

}  // namespace

Bank::Layout::Layout(const BankSpec& spec)
    : precision(spec.precision),
      by_rows(spec.by_rows || (spec.rows.input == 1 && spec.rows.kernel == 1)),
      rows(by_rows ? spec.rows.count + (spec.slides ? 0 : spec.rows.kernel - 1) : padded_size(spec.rows)),
      // A plane of 2 columns would need a narrow `irfft`.
      columns(std::max<std::int64_t>(padded_size(spec.columns), by_rows ? 2 : 4)),
      input_signals(spec.channels * (by_rows ? rows : 1)),
      kernel_signals(spec.channels * (by_rows ? spec.rows.kernel : 1)),
      output_signals(spec.kernels * (by_rows ? spec.rows.count : 1)) {}

FftShape Bank::Layout::shape(FftKind kind) const {
    return {kind, precision, by_rows ? Shape{columns} : Shape{rows, columns}};
}

Dims Bank::Layout::strides(std::int64_t planes, std::int64_t item_signals, std::int64_t stride) const {
    return {item_signals * stride, stride, by_rows ? planes * stride : columns, 1};
}

Parts Bank::cut(Processor& processor) const {
    const FftShape forward = layout_.shape(FftKind::rfft);
    const std::int64_t staged_signals = layout_.input_signals + (inverts_planes_ ? 0 : layout_.output_signals);
    const double item_bytes = StagedFft::staging_bytes(processor, forward) * static_cast<double>(staged_signals) +
                              static_cast<double>(product_bytes_);
    return cut_batch(processor, spec_.batch, item_bytes, spec_.max_bytes, [&](const Parts& parts) {
        const double inverse_bytes = inverts_planes_ ? static_cast<double>(product_bytes_ * parts.size)
                                                     : StagedFft::bytes_for(processor, layout_.shape(FftKind::irfft),
                                                                            parts.counts(layout_.output_signals));
        return static_cast<double>(weights_bytes_) + inverse_bytes +
               StagedFft::bytes_for(processor, forward,
                                    with_count(parts.counts(layout_.input_signals), layout_.kernel_signals));
    });
}

Bank::Bank(Processor& processor, const BankSpec& spec)
    : spec_(spec),
      layout_(spec),
      inverts_planes_(!layout_.by_rows && spec.precision == Precision::float32 &&
                      processor.inverts_planes(layout_.rows, layout_.columns)),
      bins_(layout_.shape(FftKind::rfft).bins()),
      real_bytes_(static_cast<std::int64_t>(bytes_per_real(spec.precision))),
      alignment_(processor.fft_alignment(spec.precision)),
      weights_bytes_(processor.fft_pitch(layout_.shape(FftKind::rfft).out_bytes()) * layout_.kernel_signals *
                     spec.kernels),
      // With one channel there is nothing to sum, so the products need not be stored.
      product_bytes_(inverts_planes_ && spec.channels > 1 ? weights_bytes_ / spec.channels : 0),
      parts_(cut(processor)),
      weights_(processor.allocate(weights_bytes_)),
      forward_(processor, layout_.shape(FftKind::rfft),
               with_count(parts_.counts(layout_.input_signals), layout_.kernel_signals)),
      inverse_(inverts_planes_ ? nullptr
                               : std::make_unique<StagedFft>(processor, layout_.shape(FftKind::irfft),
                                                             parts_.counts(layout_.output_signals))),
      products_(processor.allocate(product_bytes_ * parts_.size)),
      stored_rows_(processor.allocate(
          spec.slides ? 2 * real_bytes_ * forward_.out().stride * spec.channels * spec.rows.input : 0)) {}

std::size_t Bank::bytes() const {
    return weights_bytes_ + forward_.bytes() + (inverse_ ? inverse_->bytes() : product_bytes_ * parts_.size);
}

void Bank::set_kernel(Queue& queue, std::int64_t index, const void* kernel, const Dims& strides) {
    const Dims size{1, spec_.channels, spec_.rows.kernel, spec_.columns.kernel};
    const Dims padded{1, spec_.channels, layout_.by_rows ? size.row : layout_.rows, layout_.columns};
    const Dims staged = layout_.strides(spec_.channels, layout_.kernel_signals, forward_.in().stride);
    const double scale = 1 / static_cast<double>(element_count(layout_.shape(FftKind::rfft).size));

    // The FFT convolves, and the sum over rows correlates.
    const bool flips_rows = spec_.correlate != layout_.by_rows;
    const Dims steps{0, strides.plane, flips_rows ? -strides.row : strides.row,
                     spec_.correlate ? -strides.column : strides.column};
    const std::int64_t corner =
        (flips_rows ? (size.row - 1) * strides.row : 0) + (spec_.correlate ? (size.column - 1) * strides.column : 0);

    const char* from = static_cast<const char*>(kernel) + corner * real_bytes_;
    queue.run(CopyOp{.kind = Copy::real,
                     .precision = spec_.precision,
                     .from = from,
                     .from_size = size,
                     .from_strides = steps,
                     .to = forward_.in().data,
                     .size = padded,
                     .strides = staged,
                     .scale = scale});
    FftOp fft = forward_.op(layout_.kernel_signals);
    fft.out = static_cast<char*>(weights_.get()) + weights_bytes_ / spec_.kernels * index;
    queue.run(fft);
}

void Bank::run(Queue& queue, const void* input, const Dims& input_strides, void* output, const Dims& output_strides) {
    for (std::int64_t first = 0; first < spec_.batch; first += parts_.size) {
        const std::int64_t items = std::min(parts_.size, spec_.batch - first);
        transform_inputs(queue, static_cast<const char*>(input) + first * input_strides.item * real_bytes_,
                         input_strides, items);
        char* part = static_cast<char*>(output) + first * output_strides.item * real_bytes_;
        if (inverts_planes_) {
            write_planes(queue, part, items);
        } else {
            multiply(queue, items);
            write_outputs(queue, part, output_strides, items, spec_.rows.count);
        }
    }
}

void Bank::store_rows(Queue& queue, const void* input, const Dims& strides, std::int64_t rows, std::int64_t position) {
    queue.run(CopyOp{.kind = Copy::real,
                     .precision = spec_.precision,
                     .from = input,
                     .from_size = Dims{1, spec_.channels, rows, spec_.columns.input},
                     .from_strides = strides,
                     .to = forward_.in().data,
                     .size = Dims{1, spec_.channels, rows, layout_.columns},
                     .strides = layout_.strides(spec_.channels, layout_.input_signals, forward_.in().stride)});
    queue.run(forward_.op(rows * spec_.channels));

    const std::int64_t row_reals = 2 * forward_.out().stride * spec_.channels;
    const auto store = [&](std::int64_t first, std::int64_t end, std::int64_t place) {
        if (first == end) return;
        const Dims size{1, 1, end - first, row_reals};
        const Dims packed{0, 0, row_reals, 1};
        queue.run(CopyOp{.kind = Copy::real,
                         .precision = spec_.precision,
                         .from = forward_.out().as<char>() + first * row_reals * real_bytes_,
                         .from_size = size,
                         .from_strides = packed,
                         .to = static_cast<char*>(stored_rows_.get()) + place * row_reals * real_bytes_,
                         .size = size,
                         .strides = packed});
    };
    const std::int64_t before_wrap = std::min(rows, spec_.rows.input - position);
    store(0, before_wrap, position);
    store(before_wrap, rows, 0);
}

void Bank::run_stored(Queue& queue, std::int64_t position, std::int64_t rows, void* output, const Dims& strides) {
    queue.run(MultiplyOp{.precision = spec_.precision,
                         .bins = bins_,
                         .stride = forward_.out().stride,
                         .items = rows,
                         .outputs = spec_.kernels,
                         .terms = layout_.kernel_signals,
                         .weights = weights_.get(),
                         .weight_step = layout_.kernel_signals,
                         .addends = nullptr,
                         .out = products(),
                         .inputs = stored_rows_.get(),
                         .input_count = spec_.rows.input * spec_.channels,
                         .first_input = position * spec_.channels,
                         .input_step = spec_.channels});
    write_outputs(queue, output, strides, 1, rows);
}

void Bank::transform_inputs(Queue& queue, const char* input, const Dims& strides, std::int64_t items) {
    const Dims size{items, spec_.channels, spec_.rows.input, spec_.columns.input};
    const Dims staged = layout_.strides(spec_.channels, layout_.input_signals, forward_.in().stride);
    FftOp fft = forward_.op(items * layout_.input_signals);
    const auto tied = [](const Dims& dims) { return std::tie(dims.item, dims.plane, dims.row, dims.column); };
    if (!layout_.by_rows && size.row == layout_.rows && size.column == layout_.columns &&
        tied(strides) == tied(staged) && reinterpret_cast<std::uintptr_t>(input) % alignment_ == 0) {
        fft.in = input;  // It needs no padding.
        return queue.run(fft);
    }
    // Rows that are summed directly cannot wrap round, so the first outputs need zeros above the input.
    const std::int64_t above = layout_.by_rows ? spec_.rows.kernel - 1 - spec_.rows.first : 0;
    if (above > 0) {
        queue.run(CopyOp{.kind = Copy::real,
                         .precision = spec_.precision,
                         .from = input,
                         .from_size = Dims{},
                         .from_strides = strides,
                         .to = forward_.in().data,
                         .size = Dims{items, spec_.channels, above, layout_.columns},
                         .strides = staged});
    }
    queue.run(CopyOp{.kind = Copy::real,
                     .precision = spec_.precision,
                     .from = input,
                     .from_size = size,
                     .from_strides = strides,
                     .to = forward_.in().as<char>() + above * staged.row * real_bytes_,
                     .size = Dims{items, spec_.channels, layout_.rows - above, layout_.columns},
                     .strides = staged});
    queue.run(fft);
}

void Bank::multiply(Queue& queue, std::int64_t items) {
    // An output row's terms are the input rows from its own on, so each item of several rows is multiplied apart.
    const std::int64_t rows = layout_.output_signals / spec_.kernels;
    const std::int64_t stride = forward_.out().stride;
    for (std::int64_t item = 0; item < (rows == 1 ? 1 : items); ++item) {
        queue.run(
            MultiplyOp{.precision = spec_.precision,
                       .bins = bins_,
                       .stride = stride,
                       .items = rows == 1 ? items : rows,
                       .outputs = spec_.kernels,
                       .terms = layout_.kernel_signals,
                       .weights = weights_.get(),
                       .weight_step = layout_.kernel_signals,
                       .addends = nullptr,
                       .out = static_cast<char*>(products()) + 2 * real_bytes_ * stride * layout_.output_signals * item,
                       .inputs = forward_.out().data,
                       .input_count = items * layout_.input_signals,
                       .first_input = item * layout_.input_signals,
                       .input_step = rows == 1 ? layout_.input_signals : spec_.channels});
    }
}

void Bank::write_outputs(Queue& queue, void* output, const Dims& strides, std::int64_t items, std::int64_t rows) {
    queue.run(inverse_->op(items * spec_.kernels * (layout_.by_rows ? rows : 1)));
    const Dims size{items, spec_.kernels, rows, spec_.columns.count};
    const Dims staged = layout_.strides(spec_.kernels, layout_.output_signals, inverse_->out().stride);
    const std::int64_t corner = (layout_.by_rows ? 0 : spec_.rows.first * staged.row) + spec_.columns.first;
    queue.run(CopyOp{.kind = Copy::real,
                     .precision = spec_.precision,
                     .from = inverse_->out().as<char>() + corner * real_bytes_,
                     .from_size = size,
                     .from_strides = staged,
                     .to = output,
                     .size = size,
                     .strides = strides});
}

void Bank::write_planes(Queue& queue, void* output, std::int64_t items) {
    const bool sums = product_bytes_ > 0;
    if (sums) multiply(queue, items);
    queue.run(PlanesOp{.rows = static_cast<int>(layout_.rows),
                       .columns = static_cast<int>(layout_.columns),
                       .spectra = static_cast<const Complex*>(sums ? products() : forward_.out().data),
                       .weights = sums ? nullptr : static_cast<const Complex*>(weights_.get()),
                       .stride = forward_.out().stride,
                       .items = static_cast<int>(items),
                       .planes = static_cast<int>(spec_.kernels),
                       .first_row = static_cast<int>(spec_.rows.first),
                       .first_column = static_cast<int>(spec_.columns.first),
                       .kept_rows = static_cast<int>(spec_.rows.count),
                       .kept_columns = static_cast<int>(spec_.columns.count),
                       .out = static_cast<float*>(output)});
}

}  // namespace spectrad
