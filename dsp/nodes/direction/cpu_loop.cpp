#include <algorithm>
#include <array>

#include "dsp/cpu/tuned_loops.hpp"
#include "dsp/cpu/vectors.hpp"

namespace spectrad {
namespace {

void cross_pair(const CrossOp op, int channel, int other, Complex* sums) {
    if (op.is_first) std::fill_n(sums, op.sums.stride, Complex{0, 0});
    for (int row = 0; row < op.frames * op.channels; row += op.channels) {
        const Complex* a = op.phases.row(row + channel);
        const Complex* b = op.phases.row(row + other);
        for (int bin = 0; bin < op.bins(); ++bin) {
            add_cross(sums[bin], {CrossOp::sign(bin) * a[bin].re, CrossOp::sign(bin) * a[bin].im}, b[bin]);
        }
    }
}

}  // namespace

void loop(const CrossOp& op) {
    with_widest_vectors([&] {
        std::size_t pair = 0;
        for (int channel = 0; channel < op.channels; ++channel) {
            for (int other = channel + 1; other < op.channels; ++other) {
                cross_pair(op, channel, other, op.sums.row(pair++));
            }
        }
    });
}

/// Where a pair has fewer pieces than there are directions, each is made once.
void loop(const SteerOp& op) {
    with_widest_vectors([&] {
        const SteerOp own = op;
        const Lookups& lookups = own.lookups;
        std::array<SplinePiece, 1024> pieces;
        if (2 * lookups.reach > std::min<int>(pieces.size(), lookups.directions)) {
            for (int index = 0; index < own.count * lookups.directions; ++index) {
                own.apply(index / lookups.directions, index % lookups.directions);
            }
            return;
        }
        std::fill_n(own.out, own.count * lookups.directions, 0.0F);
        for (int pair = 0; pair < lookups.pairs; ++pair) {
            const float* values = own.correlations + static_cast<std::size_t>(pair) * own.stride;
            for (int piece = 0; piece < 2 * lookups.reach; ++piece) pieces[piece] = lookups.piece_of(values, piece);
            const Vector3 baseline = lookups.baselines[pair];
            float* __restrict sums = own.out + static_cast<std::size_t>(pair % own.count) * lookups.directions;
            for (int direction = 0; direction < lookups.directions; ++direction) {
                const Lookups::Place place = lookups.place_of(baseline, lookups.bearing(direction));
                sums[direction] += pieces[place.piece].at(place.from_middle);
            }
        }
    });
}

}  // namespace spectrad
