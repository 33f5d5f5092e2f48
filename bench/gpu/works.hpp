#pragma once

// Each of these sets up spectrad for a work of *_works.py, does it once, and saves the result.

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

/// The numbers that follow a work's name.
using Sizes = std::vector<int>;

Contest power_contest(const Setting& setting, const Sizes& sizes);
Contest mel_contest(const Setting& setting, const Sizes& sizes);
Contest whisper_contest(const Setting& setting, const Sizes& sizes);
Contest kaldi_contest(const Setting& setting, const Sizes& sizes);
Contest resample_contest(const Setting& setting, const Sizes& sizes);
Contest meter_contest(const Setting& setting, const Sizes& sizes);
Contest hop_contest(const Setting& setting, const Sizes& sizes);
Contest travel_contest(const Setting& setting, const Sizes& sizes);

Contest direction_contest(const Setting& setting, const Sizes& sizes);
Contest camera_contest(const Setting& setting, const Sizes& sizes);
Contest beams_contest(const Setting& setting, const Sizes& sizes);

Contest fir_contest(const Setting& setting, const Sizes& sizes);
Contest bank_contest(const Setting& setting, const Sizes& sizes);

}  // namespace spectrad::bench
