#include <array>

#include "dsp/cpu/tuned_loops.hpp"
#include "dsp/cpu/vectors.hpp"

namespace spectrad {
namespace {

using Eight = float __attribute__((vector_size(32)));
constexpr int outputs_at_once = 4;

/// Of outputs that have the same weights. Their sums are independent, so none waits for another.
void add_products(const float* inputs, int step, const float* weights, int taps,
                  std::array<float, outputs_at_once>& out) {
    std::array<Eight, outputs_at_once> sums{};
    for (int tap = 0; tap < taps; tap += 8) {
        Eight weight;
        std::memcpy(&weight, weights + tap, sizeof weight);
        for (int output = 0; output < outputs_at_once; ++output) {
            Eight input;
            std::memcpy(&input, inputs + (output * step + tap), sizeof input);
            sums[output] += weight * input;
        }
    }
    for (int output = 0; output < outputs_at_once; ++output) {
        const Eight& sum = sums[output];
        out[output] = ((sum[0] + sum[4]) + (sum[2] + sum[6])) + ((sum[1] + sum[5]) + (sum[3] + sum[7]));
    }
}

void resample_row(const ResampleOp op, int channel) {
    const Ring& ring = op.audio.ring;
    const int reach = (outputs_at_once - 1) * op.down + op.taps;
    for (int sample = 0; sample < op.samples;) {
        const int start = op.up == 1 ? sample * op.down : 0;
        const bool is_plain = op.up == 1 && op.taps % 8 == 0 && sample + outputs_at_once <= op.samples &&
                              start >= op.ends.begin && start + reach <= op.ends.end &&
                              ring.wrap(op.audio.position + start) + reach <= ring.capacity;
        if (!is_plain) {
            op.apply(channel, sample++);
            continue;
        }
        std::array<float, outputs_at_once> values{};
        add_products(ring.row(op.audio.rows[channel]) + ring.wrap(op.audio.position + start), op.down, op.weights,
                     op.taps, values);
        for (const float value : values) op.out.row(channel)[op.out.wrap(op.position + sample++)] = value;
    }
}

}  // namespace

void loop(const ResampleOp& op) {
    with_widest_vectors([&] {
        for (int channel = 0; channel < op.audio.channels; ++channel) resample_row(op, channel);
    });
}

}  // namespace spectrad
