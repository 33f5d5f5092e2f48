#pragma once

#include <string>
#include <vector>

#include "tools/tap/summary.hpp"

namespace spectrad {

/// Draws a spectrum as bars of text, over a logarithmic frequency axis where the range is wide enough for one.
class SpectrumView {
public:
    /// Bars rise at once, and fall slowly enough to be seen.
    void add(PeakSpectrum spectrum, double seconds_since_last);

    bool is_empty() const { return held_.levels_db.empty(); }

    /// Exactly `rows` lines, with colour codes, of no more than `columns` cells.
    std::vector<std::string> draw(int columns, int rows) const;

private:
    /// Where a frequency lies across the plot, and the reverse, from 0 to 1.
    double position_of(double hz) const;
    double hz_at(double position) const;
    double low_hz() const;
    double high_hz() const;
    bool is_logarithmic() const;

    std::vector<double> column_levels(int width) const;
    std::vector<std::string> draw_axis(int width) const;

    PeakSpectrum held_;
    double top_db_ = 0;
};

}  // namespace spectrad
