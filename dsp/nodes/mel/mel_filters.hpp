#pragma once

#include <optional>
#include <vector>

#include "dsp/ops/common.hpp"
#include "dsp/schema/members.hpp"
#include "dsp/schema/names.hpp"

namespace spectrad {

enum class MelScale { slaney, htk };
/// The axis on which a filter's sides are straight.
enum class Triangles { hz, mel };

inline Names<MelScale> names(MelScale /*tag*/) {
    return {{"slaney", MelScale::slaney}, {"htk", MelScale::htk}};
}

inline Names<Triangles> names(Triangles /*tag*/) {
    return {{"hz", Triangles::hz}, {"mel", Triangles::mel}};
}

struct MelFilterSpec {
    int bands = 80;
    double min_hz = 0;
    std::optional<double> max_hz{};  ///< Nyquist by default.
    MelScale scale = MelScale::slaney;
    Triangles triangles = Triangles::hz;
    bool normalize = true;  ///< Each to an area of 1, in place of a peak of 1.

    bool operator==(const MelFilterSpec& other) const { return has_same_members(*this, other); }
};

/// Triangles that each rise from one neighbour's centre and fall to the other's, evenly spaced in mel.
class MelFilters {
public:
    MelFilters(const MelFilterSpec& spec, int rate_hz, int fft_size);

    std::vector<double> centers_hz() const { return {edges_hz_.begin() + 1, edges_hz_.end() - 1}; }
    /// A band that lies between two bins has none.
    const std::vector<BinSpan>& spans() const { return spans_; }
    /// Zeros pad each band's to whole fours of bins, and follow the last, as a GPU loads four fours at a time.
    int weight_count() const { return next_weight() + 12; }
    std::vector<double> weights() const;

private:
    int next_weight() const { return spans_.empty() ? 0 : round_up(spans_.back().weights_at + spans_.back().count, 4); }

    MelFilterSpec spec_;
    double bin_hz_;
    std::vector<double> edges_hz_;
    std::vector<BinSpan> spans_;
};

}  // namespace spectrad
