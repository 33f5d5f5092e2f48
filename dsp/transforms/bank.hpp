#pragma once

#include <limits>

#include "dsp/transforms/staged_fft.hpp"

namespace spectrad {

/// One dimension of a convolution. Of its input + kernel − 1 results, `count` are kept, from `first` on, which
/// is less than `kernel`.
struct BankAxis {
    std::int64_t input = 1;
    std::int64_t kernel = 1;
    std::int64_t first = 0;
    std::int64_t count = 1;
};

struct BankSpec {
    Precision precision = Precision::float32;
    std::int64_t batch = 1;
    std::int64_t channels = 1;
    std::int64_t kernels = 1;
    BankAxis rows{};  ///< Left alone in 1-D.
    BankAxis columns{};
    bool correlate = false;
    bool by_rows = false;  ///< See `BankOptions`.
    std::size_t max_bytes = std::numeric_limits<std::size_t>::max();
    /// The one input never ends, and is given and convolved up to `rows.count` rows at a time. By rows, and `valid`.
    bool slides = false;
};

/// The 2-D convolution bank behind the library's, and behind `match`. Its arrays have any strides, but for the output
/// of one that is not `by_rows`, which is packed. Items are inputs or kernels, and planes are channels or, in the
/// output, kernels.
class Bank {
public:
    /// Its kernels are zeros at first.
    Bank(Processor& processor, const BankSpec& spec);

    void set_kernel(Queue& queue, std::int64_t index, const void* kernel, const Dims& strides);
    void run(Queue& queue, const void* input, const Dims& input_strides, void* output, const Dims& output_strides);

    // A bank that slides has these in place of `run`. It transforms each row once, into a ring of `rows.input`.

    void store_rows(Queue& queue, const void* input, const Dims& strides, std::int64_t rows, std::int64_t position);
    /// The outputs whose kernels start at so many rows from `position` on.
    void run_stored(Queue& queue, std::int64_t position, std::int64_t rows, void* output, const Dims& strides);

    /// Rows and columns.
    static Shape fft_size(const BankSpec& spec) { return {Layout{spec}.rows, Layout{spec}.columns}; }
    std::size_t bytes() const;

private:
    /// How an item is padded, and cut into the signals of an FFT: one for each plane, or for each row of each plane.
    struct Layout {
        explicit Layout(const BankSpec& spec);

        FftShape shape(FftKind kind) const;
        /// Of an item that has so many planes, in signals `stride` apart.
        Dims strides(std::int64_t planes, std::int64_t item_signals, std::int64_t stride) const;

        Precision precision;
        bool by_rows;
        std::int64_t rows;
        std::int64_t columns;
        std::int64_t input_signals;
        std::int64_t kernel_signals;
        std::int64_t output_signals;
    };

    Parts cut(Processor& processor) const;
    void* products() const { return inverse_ ? inverse_->in().data : products_.get(); }

    void transform_inputs(Queue& queue, const char* input, const Dims& strides, std::int64_t items);
    void multiply(Queue& queue, std::int64_t items);
    void write_outputs(Queue& queue, void* output, const Dims& strides, std::int64_t items, std::int64_t rows);

    /// In place of both, where the processor `inverts_planes`.
    void write_planes(Queue& queue, void* output, std::int64_t items);

    BankSpec spec_;
    Layout layout_;
    bool inverts_planes_;
    std::int64_t bins_;
    std::int64_t real_bytes_;
    std::size_t alignment_;
    std::size_t weights_bytes_;
    std::size_t product_bytes_;  ///< Of `products_`, for each item.
    Parts parts_;
    DeviceMemory weights_;
    StagedFft forward_;
    std::unique_ptr<StagedFft> inverse_;  ///< Null where planes are inverted.
    DeviceMemory products_;               ///< Stands in for its input.
    DeviceMemory stored_rows_;
};

}  // namespace spectrad
