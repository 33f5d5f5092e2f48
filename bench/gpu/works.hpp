#pragma once

// Each of these sets up spectrad for a work of works.py, does it once, and saves the result.

#include <string>

#include "bench/gpu/arrays.hpp"
#include "bench/gpu/timing.hpp"

namespace spectrad::bench {

struct Setting {
    std::string kernels;  ///< `cufft` or `fused`.
    Arrays arrays;
};

struct Contest {
    Lap spectrad;
    Lap floor;
};

Contest power_contest(const Setting& setting, int channels, int fft_size, int frames);
Contest mel_contest(const Setting& setting, int channels, int fft_size, int frames);
Contest hop_contest(const Setting& setting, int channels, int fft_size);
Contest direction_contest(const Setting& setting, int microphones, int azimuths, int elevations);

Contest fir_contest(const Setting& setting, int channels, int taps, int block);
Contest bank_contest(const Setting& setting, int batch, int channels, int side, int kernels, int kernel_side);

}  // namespace spectrad::bench
