#pragma once

// For the stages that take one band of each channel, and shift no time.

#include <complex>
#include <functional>
#include <memory>

#include "dsp/graph/clip.hpp"
#include "dsp/graph/spec.hpp"
#include "dsp/nodes/shared/band_filters.hpp"

namespace spectrad {

/// The band between two half-power edges, which is kept clear of 0 Hz and the Nyquist frequency. No slope is wider than
/// `most_slope` of its width. Throws SpecError if there is none.
Band passband(double min_hz, double max_hz, double most_slope, int rate_hz);

/// Of a stage that gives that band of each channel.
AudioInfo band_output(const Band& band, const AudioInfo& source);

/// Writes a row for each channel, for each of so many outputs in turn. `gain` is what each does within the band.
std::unique_ptr<Stage> build_band_stage(
    const Band& band, int outputs,
    const std::function<std::complex<double>(int output, const Calibration&, double hz)>& gain,
    const BuildContext& context);

/// A filter for each channel. `design` is called again only for a channel whose response is not that of the last.
Clip design_for_each(const AudioInfo& audio, const std::function<std::vector<float>(const Calibration&)>& design);

}  // namespace spectrad
