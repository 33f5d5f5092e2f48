#pragma once

#include <optional>
#include <tuple>
#include <vector>

#include "dsp/tables/window.hpp"

namespace spectrad {

/// All that decides the spectra of some audio, away from its ends. Streams that agree in it share their transforms.
struct Framing {
    std::vector<int> rows;
    int fft_size;
    int window_size;
    int hop;
    std::optional<Window> window;  ///< Empty for Povey's.
    int phase = 0;                 ///< Frames start so many samples before a multiple of the hop.
    bool symmetric = false;
    double gain = 1;
    bool remove_dc = false;
    float signal_preemphasis = 0;
    float frame_preemphasis = 0;

    auto fields() const {
        return std::tie(rows, fft_size, window_size, hop, window, phase, symmetric, gain, remove_dc, signal_preemphasis,
                        frame_preemphasis);
    }
    bool operator==(const Framing& other) const { return fields() == other.fields(); }

    int channels() const { return static_cast<int>(rows.size()); }
};

}  // namespace spectrad
