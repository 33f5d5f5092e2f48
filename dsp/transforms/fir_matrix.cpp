#include "dsp/transforms/fir_matrix.hpp"

#include <algorithm>

namespace spectrad {
namespace {

/// A batch costs a pass over all the weights for each block that it touches, and a longer block only costs more FFT.
int fir_block_samples(int taps, int batch_samples) {
    constexpr int least = 64;
    constexpr int most = 16384;
    constexpr int worth_a_launch = 1024;
    return static_cast<int>(
        next_fast_size(std::clamp(std::min(batch_samples, std::max(taps, worth_a_launch)), least, most)));
}

constexpr int blocks_ahead = 4;

}  // namespace

FirMatrix::FirMatrix(Processor& processor, const FirSize& size, int batch_samples)
    : size_(size),
      block_(fir_block_samples(size.taps, batch_samples)),
      partitions_(divide_up(size.taps, block_)),
      head_(partitions_ >= 3 * blocks_ahead ? blocks_ahead : partitions_),
      forward_(processor, {FftKind::rfft, Precision::float32, {std::int64_t{2} * block_}}, {size.inputs}),
      inverse_(processor, {FftKind::irfft, Precision::float32, {std::int64_t{2} * block_}}, {size.rows()}),
      weights_(processor, forward_.out().stride * size.inputs * partitions_ * size.outputs),
      delay_line_(processor, forward_.out().stride * size.inputs * partitions_),
      tails_(processor, head_ < partitions_ ? forward_.out().stride * size.rows() * 2 * (head_ + 1) : 0),
      ones_(processor, std::vector<float>(std::size_t{2} * block_, 1.0F)),
      silence_(processor, size.inputs),
      before_(silence_.data()) {}

Complex* FirMatrix::spectra(const DeviceArray<Complex>& array, std::int64_t index) const {
    return array.data() + index * size_.inputs * forward_.out().stride;
}

void FirMatrix::set_response(Queue& queue, int output, const Ring& response, int taps) {
    for (int partition = 0; partition < partitions_; ++partition) {
        const int first = std::min(partition * block_, taps);
        CopyOp pad = copy_rows(response.data + first, response.capacity, forward_.in().as<float>(),
                               forward_.in().stride, size_.inputs, std::int64_t{2} * block_);
        pad.from_size.column = std::min(block_, taps - first);
        pad.scale = 0.5 / block_;
        queue.run(pad);
        FftOp fft = forward_.op(size_.inputs);
        fft.out = spectra(weights_, std::int64_t{output + 1} * partitions_ - 1 - partition);
        queue.run(fft);
    }
}

void FirMatrix::restart(const float* before) {
    before_ = before;
    after_ = nullptr;
    past_end_ = 0;
    filled_ = shares_ = 0;
    is_first_block_ = true;
}

void FirMatrix::forget(Queue& queue) {
    const int frame = 2 * block_;
    queue.run(ExtendOp{.audio = {{}, nullptr, size_.inputs, 0},
                       .ends = {frame, frame, before_, nullptr},
                       .samples = frame,
                       .out = forward_.in().as<float>(),
                       .out_stride = static_cast<int>(forward_.in().stride)});
    queue.run(forward_.op(size_.inputs));
    const std::int64_t floats = 2 * forward_.out().stride * size_.inputs;
    queue.run(copy_rows(forward_.out().as<float>(), 0, &delay_line_.data()->re, floats, partitions_, floats));
    for (int block = 1; block < head_; ++block) add_share_of_tail(queue);
}

Complex* FirMatrix::tail_sums(int block) const {
    if (head_ == partitions_) return nullptr;
    return tails_.data() + forward_.out().stride * size_.rows() * (shares_ % 2 * (head_ + 1) + block);
}

/// The oldest block comes first, so a response that decays is summed from its smallest terms up.
MultiplyOp FirMatrix::product(int first, int partitions, int blocks, const Complex* addends, void* out) const {
    const std::int64_t summed = size_.sums_inputs ? size_.inputs : 1;
    // Inputs that are kept apart lie side by side, like one long spectrum.
    const std::int64_t long_stride = forward_.out().stride * (size_.inputs / summed);
    return {.precision = Precision::float32,
            .bins = long_stride - forward_.out().stride + block_ + 1,
            .stride = long_stride,
            .items = blocks,
            .outputs = size_.outputs,
            .terms = partitions * summed,
            .weights = spectra(weights_, first),
            .weight_step = partitions_ * summed,
            .addends = addends,
            .out = out,
            .inputs = delay_line_.data(),
            .input_count = partitions_ * summed,
            .first_input = (slot_ + 1 + first) % partitions_ * summed,
            .input_step = summed};
}

void FirMatrix::add_share_of_tail(Queue& queue) {
    if (head_ == partitions_) return;
    const auto start_of = [this](int share) { return (partitions_ - head_) * share / head_; };
    const int share = shares_ % head_;
    const Complex* earlier = tail_sums(1);
    shares_ = (shares_ + 1) % (2 * head_);
    queue.run(product(start_of(share), start_of(share + 1) - start_of(share), head_, earlier, tail_sums(0)));
}

void FirMatrix::convolve(Queue& queue, RingSlice in, int samples) {
    // The frame is the previous block, and what there is of this one.
    in.position = in.ring.wrap(in.position + in.ring.capacity - filled_ - block_);
    if (after_ != nullptr) past_end_ += samples;
    const int heard = std::max(0, block_ + filled_ + samples - past_end_);
    const auto stride = static_cast<int>(forward_.in().stride);
    if (is_first_block_ || after_ != nullptr) {
        const Ends ends{is_first_block_ ? block_ : 0, heard, before_, after_};
        queue.run(ExtendOp{
            .audio = in, .ends = ends, .samples = 2 * block_, .out = forward_.in().as<float>(), .out_stride = stride});
    } else {
        queue.run(FrameOp{.audio = in,
                          .frames = 1,
                          .hop = block_,
                          .window = ones_.data(),
                          .window_size = heard,
                          .fft_size = 2 * block_,
                          .out = forward_.in().as<float>(),
                          .out_stride = stride});
    }
    FftOp fft = forward_.op(size_.inputs);
    fft.out = spectra(delay_line_, slot_);
    queue.run(fft);

    if (filled_ == 0) add_share_of_tail(queue);
    queue.run(product(partitions_ - head_, head_, 1, tail_sums(0), inverse_.in().data));
    queue.run(inverse_.op(size_.rows()));
}

void FirMatrix::run(Queue& queue, RingSlice in, int samples, const Ring& out, int position) {
    while (samples > 0) {
        if (is_first_block_ && filled_ == 0) forget(queue);
        const int count = std::min(samples, block_ - filled_);
        convolve(queue, in, count);
        const float* result = inverse_.out().as<float>() + block_ + filled_;
        const auto write = [&](int first, int end, float* to) {
            if (first == end) return;
            queue.run(copy_rows(result + first, inverse_.out().stride, to, out.capacity, size_.rows(), end - first));
        };
        const int before_wrap = std::min(count, out.capacity - position);
        write(0, before_wrap, out.data + position);
        write(before_wrap, count, out.data);

        in.position = in.ring.wrap(in.position + count);
        position = out.wrap(position + count);
        samples -= count;
        filled_ = (filled_ + count) % block_;
        if (filled_ > 0) continue;
        slot_ = (slot_ + 1) % partitions_;
        is_first_block_ = false;
    }
}

}  // namespace spectrad
