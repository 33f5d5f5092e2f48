#pragma once

#include "dsp/ops/mel.hpp"
#include "dsp/ops/reduce.hpp"

namespace spectrad {

/// A larger frame is transformed in parts, and has neither its mean taken off nor a pre-emphasis of its own.
constexpr int largest_team_fft = 2048;
constexpr int part_size = 1024;

constexpr bool is_fused_size(int fft_size, bool is_conditioned = false) {
    const int largest = is_conditioned ? largest_team_fft : 16 * part_size;
    return fft_size == 400 || (fft_size >= 256 && fft_size <= largest && (fft_size & (fft_size - 1)) == 0);
}

/// So many GPU threads share one transform.
SPECTRAD_HOST_DEVICE constexpr int team_size(int fft_size) {
    if (fft_size == 400) return 10;
    if (fft_size <= 512) return 8;
    return fft_size == 1024 ? 16 : 32;
}

/// How many factors `turned_fft` takes. A stage needs none that is −i times another.
SPECTRAD_HOST_DEVICE constexpr int folded_turn_count(int size) {
    int count = 0;
    for (; size % 2 == 0; size /= 2) count += size % 4 == 0 ? size / 4 : size / 2;
    return count + size - 1;
}

SPECTRAD_HOST_DEVICE constexpr int team_twiddle_count(int fft_size) {
    return folded_turn_count(fft_size / 2 / team_size(fft_size)) * team_size(fft_size) +
           fft_size / 2 / team_size(fft_size);
}

/// `ConditionOp`, a real FFT and the operations that finish its frames, with nothing in between going through memory.
/// Only for a processor that `fuses`.
struct FusedOp {
    static constexpr int most_epilogues = 3;  ///< Of each kind.

    PaddedFrames frames;
    bool is_in_order;  ///< Channel n is the ring's row n.
    bool removes_mean;
    float preemphasis;
    int fft_size;
    const float* window;      ///< Padded to `fft_size`.
    const Complex* twiddles;  ///< From `fused_twiddles`.
    const void* family;       ///< Operations with the same one, unless that is null, differ in none of the above.

    Complex* spectra = nullptr;  ///< [frames, channels, fft_size/2 + 1], if they are wanted.
    /// Their own `spectra` are not read. None has complex output.
    int reduce_count = 0;
    ReduceOp reduces[most_epilogues] = {};  // NOLINT(*-avoid-c-arrays): a kernel cannot index a std::array.
    int mel_count = 0;
    MelOp mels[most_epilogues] = {};  // NOLINT(*-avoid-c-arrays)

    void add(const ReduceOp& epilogue) { reduces[reduce_count++] = epilogue; }
    void add(const MelOp& epilogue) { mels[mel_count++] = epilogue; }

    /// Takes on the other's work too, if it starts from the very same transforms and there is room.
    bool absorb(const FusedOp& other) {
        const bool is_same = family != nullptr && family == other.family && frames.frames == other.frames.frames &&
                             frames.end == other.frames.end;
        const bool has_room = (spectra == nullptr || other.spectra == nullptr) &&
                              reduce_count + other.reduce_count <= most_epilogues &&
                              mel_count + other.mel_count <= most_epilogues;
        if (!is_same || !has_room) return false;
        if (spectra == nullptr) spectra = other.spectra;
        for (int index = 0; index < other.reduce_count; ++index) add(other.reduces[index]);
        for (int index = 0; index < other.mel_count; ++index) add(other.mels[index]);
        return true;
    }
};

}  // namespace spectrad
