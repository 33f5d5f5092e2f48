#include <algorithm>
#include <numeric>

#include "dsp/cpu/tuned_loops.hpp"
#include "dsp/cpu/vectors.hpp"

namespace spectrad {
namespace {

/// Calls `take(first, last)` with the pieces of the ring that make up a row. False, with no call, if the row's values
/// are not simply those: nearly all are.
template <typename Take>
bool take_pieces(const PaddedFrames& frames, int row, Take take) {
    const RingSlice& audio = frames.audio;
    const int start = row / audio.channels * frames.hop;
    if (frames.preemphasis != 0 || start < frames.begin || start + frames.size > frames.end) return false;
    const float* samples = audio.ring.row(audio.rows[row % audio.channels]);
    const int place = frames.place_of(start);
    const int before_wrap = std::min(frames.size, audio.ring.capacity - place);
    take(samples + place, samples + place + before_wrap);
    take(samples, samples + (frames.size - before_wrap));
    return true;
}

void condition_row(const ConditionOp op, int row) {
    float* out = op.out + static_cast<std::size_t>(row) * op.out_stride;
    const int size = op.frames.size;
    float* next = out;
    if (!take_pieces(op.frames, row,
                     [&](const float* first, const float* last) { next = std::copy(first, last, next); })) {
        for (int index = 0; index < size; ++index) out[index] = op.frames.value(row, index);
    }
    const float mean = op.means[row];
    for (int index = 0; index < size; ++index) out[index] -= mean;
    if (op.preemphasis != 0) {
        for (int index = size - 1; index > 0; --index) out[index] -= op.preemphasis * out[index - 1];
        out[0] -= op.preemphasis * out[0];
    }
    for (int index = 0; index < size; ++index) out[index] *= op.window[index];
    std::fill(out + size, out + op.fft_size, 0.0F);
}

}  // namespace

void loop(const FrameMeanOp& op) {
    for (int row = 0; row < op.rows(); ++row) {
        double sum = 0;
        if (take_pieces(op.frames, row,
                        [&](const float* first, const float* last) { sum = std::accumulate(first, last, sum); })) {
            op.means[row] = static_cast<float>(sum / op.frames.size);
        } else {
            op.apply(row, 0);
        }
    }
}

void loop(const ConditionOp& op) {
    with_widest_vectors([&] {
        for (int row = 0; row < op.rows(); ++row) condition_row(op, row);
    });
}

void loop(const MelOp& op) {
    MelOp sums = op;
    sums.log_factor = 0;
    for (int row = 0; row < op.count; ++row) {
        for (int band = 0; band < op.bands; ++band) sums.apply(row, band);
    }
    if (op.log_factor == 0) return;
    with_widest_vectors([&] {
        float* out = op.out.floats();
        std::transform(out, out + static_cast<std::size_t>(op.count) * op.bands, out,
                       [op](float sum) { return op.log_factor * quick_log(std::max(sum, op.floor) + op.offset); });
    });
}

}  // namespace spectrad
