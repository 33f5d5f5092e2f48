#pragma once

#include "dsp/backend/device_array.hpp"
#include "dsp/transforms/staged_fft.hpp"

namespace spectrad {

struct FirSize {
    int inputs;
    int outputs;
    int taps;
    bool sums_inputs = true;  ///< Otherwise each output has a row for each input.

    int rows() const { return sums_inputs ? outputs : outputs * inputs; }
};

/// Each output is the sum of every input through a response of its own, by uniformly partitioned overlap-save.
/// A block that is only partly filled is computed as far as it goes, so no sample waits for a later one.
///
/// Reading the weights is most of the work. But the tail of a long response meets only blocks that are over, so one
/// reading of it can serve the next few. Each block reads a share of the tail, and adds that to each of their sums.
class FirMatrix {
public:
    /// Its responses are zeros at first, and the inputs have been silent. Blocks are sized to suit the batch.
    FirMatrix(Processor& processor, const FirSize& size, int batch_samples);

    /// `response` has a row for each input.
    void set_response(Queue& queue, int output, const Ring& response, int taps);

    /// How many samples before a run its ring must hold.
    int history() const { return 2 * block_; }

    /// Takes all input so far for a constant. `before` has one for each input, in device memory.
    void restart(const float* before);

    /// Writes the rows of `out` for each output in turn, from `position` on.
    void run(Queue& queue, RingSlice in, int samples, const Ring& out, int position);

    /// Whatever `run` is given from now until a restart counts as these constants.
    void end_input(const float* after) {
        after_ = after;
        past_end_ = 0;
    }

private:
    /// The spectra of one block or partition, a row for each input.
    Complex* spectra(const DeviceArray<Complex>& array, std::int64_t index) const;

    Complex* tail_sums(int block) const;
    /// Of so many partitions from `first` on, counted from the last, for the current block and those after it.
    MultiplyOp product(int first, int partitions, int blocks, const Complex* addends, void* out) const;
    void add_share_of_tail(Queue& queue);

    /// Fills the delay line with what came before the start.
    void forget(Queue& queue);
    /// The next samples of the current block, which start at the slice's position.
    void convolve(Queue& queue, RingSlice in, int samples);

    FirSize size_;
    int block_;
    int partitions_;
    int head_;  ///< So many partitions are not of the tail.
    StagedFft forward_;
    StagedFft inverse_;
    DeviceArray<Complex> weights_;     ///< [outputs, partitions, inputs], the last partition first.
    DeviceArray<Complex> delay_line_;  ///< [partitions, inputs], a ring of the latest blocks.
    /// Twice [head + 1, rows]: what the tail has given the next blocks, and then zeros. The two are written in turn.
    DeviceArray<Complex> tails_;
    int shares_ = 0;              ///< Of the tail that have been added, up to twice the head.
    DeviceArray<float> ones_;     ///< The window of a frame.
    DeviceArray<float> silence_;  ///< A zero for each input.
    const float* before_;
    const float* after_ = nullptr;  ///< Null until the input ends.
    int slot_ = 0;                  ///< Of the current block, in the delay line.
    int filled_ = 0;                ///< How many of its samples have come.
    bool is_first_block_ = true;
    int past_end_ = 0;  ///< Samples since the end of the input.
};

}  // namespace spectrad
