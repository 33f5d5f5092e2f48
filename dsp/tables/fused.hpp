#pragma once

// What the fused kernel looks up. dsp/cuda/team_fft.cuh has the algorithm.

#include <vector>

#include "dsp/ops/fused.hpp"

namespace spectrad {

/// Halved, which spares the real FFT a step, and padded to `fft_size`.
std::vector<double> fused_window(std::vector<double> window, int fft_size);

constexpr int fused_twiddle_count(int fft_size) {
    return fft_size / 2 + fft_size / 4;
}

/// Those between the two passes, and then those that untangle the real spectrum.
std::vector<Complex> fused_twiddles(int fft_size);

}  // namespace spectrad
