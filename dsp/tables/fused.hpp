#pragma once

// What the fused kernel looks up. dsp/cuda/team_fft.cuh has the algorithm.

#include <vector>

#include "dsp/ops/fused.hpp"

namespace spectrad {

/// Those of a team's second pass, and those that untangle its real rows. For a frame in parts, these are a part's, and
/// those that join the parts follow.
std::vector<Complex> fused_twiddles(int fft_size);

}  // namespace spectrad
