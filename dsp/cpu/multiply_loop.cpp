#include <algorithm>
#include <array>

#include "dsp/cpu/tuned_loops.hpp"
#include "dsp/cpu/vectors.hpp"

namespace spectrad {
namespace {

/// So few bins at a time that every output finds the inputs still in the cache.
constexpr std::int64_t strip_bins = 1024;

template <typename Real>
void multiply_strip(const MultiplyOp op, std::int64_t item, std::int64_t output, std::int64_t first_bin) {
    const std::int64_t bins = std::min(strip_bins, op.bins - first_bin);
    const std::int64_t place = op.result_at(item, output) + first_bin;
    Pair<Real>* total = static_cast<Pair<Real>*>(op.out) + place;
    std::array<Pair<Real>, strip_bins> later_run;
    for (std::int64_t first = 0; first < op.terms; first += terms_in_a_run) {
        Pair<Real>* sums = first == 0 ? total : later_run.data();
        std::fill_n(sums, bins, Pair<Real>{0, 0});
        for (std::int64_t term = first; term < std::min(first + terms_in_a_run, op.terms); ++term) {
            const Pair<Real>* input = op.input<Real>(item, term) + first_bin;
            const Pair<Real>* weight = op.weight<Real>(output, term) + first_bin;
            for (std::int64_t bin = 0; bin < bins; ++bin) add_product(sums[bin], input[bin], weight[bin]);
        }
        if (first == 0) continue;
        for (std::int64_t bin = 0; bin < bins; ++bin) add(total[bin], sums[bin]);
    }
    if (op.addends == nullptr) return;
    for (std::int64_t bin = 0; bin < bins; ++bin)
        add(total[bin], static_cast<const Pair<Real>*>(op.addends)[place + bin]);
}

template <typename Real>
void multiply(const MultiplyOp& op) {
    for (std::int64_t first_bin = 0; first_bin < op.bins; first_bin += strip_bins) {
        for (std::int64_t index = 0; index < op.items * op.outputs; ++index) {
            multiply_strip<Real>(op, index % op.items, index / op.items, first_bin);
        }
    }
}

}  // namespace

void loop(const MultiplyOp& op) {
    with_widest_vectors([&] { op.precision == Precision::float64 ? multiply<double>(op) : multiply<float>(op); });
}

}  // namespace spectrad
