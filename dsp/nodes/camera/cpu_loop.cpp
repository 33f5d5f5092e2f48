#include "dsp/cpu/tuned_loops.hpp"
#include "dsp/cpu/vectors.hpp"

namespace spectrad {

void loop(const FocusOp& op) {
    with_count<Snapshots::group>(op.count, [&](auto count) {
        with_widest_vectors([&] {
            const FocusOp own = op;
            // A few points at a time, so that their weights stay in the cache for every bin.
            for (int first = 0; first < own.focus.stride; first += Focus::lanes) {
                for (int bin = 0; bin < own.snapshots.bins; ++bin)
                    own.run<decltype(count)::value, Focus::lanes>(bin, first);
            }
        });
    });
}

}  // namespace spectrad
