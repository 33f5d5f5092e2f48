#include <algorithm>
#include <array>

#include "dsp/cpu/tuned_loops.hpp"
#include "dsp/cpu/vectors.hpp"

namespace spectrad {
namespace {

void weigh_band(const BandOp op, int row) {
    const BinSpan span = op.spans[row % op.bands];
    Complex* __restrict out = op.out.row(row);
    if (op.corrections != nullptr || op.delay != 0 || span.first < 0) {
        for (int index = 0; index < std::min(span.count, op.size); ++index) op.apply(row, index);
    } else {
        const int channel = row / op.bands;
        const float mean = op.longest.mean(channel);
        const float* weights = op.weights + span.weights_at;
        for (int index = 0; index < span.count; ++index) {
            const Complex value = op.cleared(channel, span.first + index, mean);
            out[index].re = weights[index] * value.re;
            out[index].im = weights[index] * value.im;
        }
    }
    std::fill(out + std::min(span.count, op.size), out + op.size, Complex{0, 0});
}

void add_energy(const EnergyOp op, int row) {
    const float* next = &op.signals[static_cast<std::size_t>(row) * op.stride + static_cast<int>(op.from) + 1].re;
    std::array<float, energy_shares> sums{};
    for (int left = 2 * (static_cast<int>(op.to) - static_cast<int>(op.from) - 1); left > 0; left -= energy_shares) {
        for (int share = 0; share < std::min(left, energy_shares); ++share, ++next) sums[share] += *next * *next;
    }
    double energy = 0;
    for (const float sum : sums) energy += sum;
    op.add(row, 0, energy);
}

}  // namespace

void loop(const BandOp& op) {
    with_widest_vectors([&] {
        for (int row = 0; row < op.rows(); ++row) weigh_band(op, row);
    });
}

void loop(const EnergyOp& op) {
    with_widest_vectors([&] {
        for (int row = 0; row < op.rows(); ++row) add_energy(op, row);
    });
}

}  // namespace spectrad
