#include <algorithm>
#include <functional>

#include "dsp/cpu/tuned_loops.hpp"
#include "dsp/cpu/vectors.hpp"

namespace spectrad {
namespace {

void cut_frames(const FrameOp op) {
    const Ring& ring = op.audio.ring;
    float* out = op.out;
    for (int frame = 0; frame < op.frames; ++frame) {
        const int start = ring.wrap(op.audio.position + frame * op.hop);
        const int before_wrap = std::min(op.window_size, ring.capacity - start);
        for (int channel = 0; channel < op.audio.channels; ++channel, out += op.out_stride) {
            const float* row = ring.row(op.audio.rows[channel]);
            const float* window_end = op.window + op.window_size;
            std::transform(op.window, op.window + before_wrap, row + start, out, std::multiplies<>{});
            std::transform(op.window + before_wrap, window_end, row, out + before_wrap, std::multiplies<>{});
            std::fill(out + op.window_size, out + op.fft_size, 0.0F);
        }
    }
}

/// With the output fixed at compile time, the inner loop has no branch.
template <Output output>
void reduce(ReduceOp op) {
    op.output = output;
    op.out.has_overflowed = nullptr;
    for (int row = 0; row < op.frames * op.channels; ++row) {
        const int channel = row % op.channels;
        for (int bin = 0; bin < op.bins; ++bin) op.apply(row, channel, bin);
    }
}

void reduce_to_db(const ReduceOp op) {
    constexpr auto db_per_neper = static_cast<float>(10 * M_LOG10E);
    const float floor_db = power_db(0);
    for (int row = 0; row < op.frames * op.channels; ++row) {
        const int channel = row % op.channels;
        const float offset_db = op.offsets_db[channel];
        float* out = op.out.floats() + static_cast<std::size_t>(row) * op.bins;
        for (int bin = 0; bin < op.bins; ++bin) out[bin] = op.power(row, channel, bin);
        for (int bin = 0; bin < op.bins; ++bin) {
            out[bin] = std::max(db_per_neper * quick_log(out[bin]), floor_db) + offset_db;
        }
    }
}

}  // namespace

void loop(const FrameOp& op) {
    with_widest_vectors([&] { cut_frames(op); });
}

void loop(const ReduceOp& op) {
    with_widest_vectors([&] {
        switch (op.output) {
            case Output::db: return reduce_to_db(op);
            case Output::power: return reduce<Output::power>(op);
            case Output::magnitude: return reduce<Output::magnitude>(op);
            case Output::complex: return reduce<Output::complex>(op);
        }
    });
}

}  // namespace spectrad
