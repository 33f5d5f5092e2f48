#pragma once

#include <random>

#include "tests/support/audio.hpp"

namespace spectrad::test {

/// Seeded choices for property tests.
class Dice {
public:
    explicit Dice(unsigned seed) : random_(seed) {}

    int roll(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }

    template <typename Enum>
    Enum choose() {
        const Names<Enum> options = names(Enum{});
        return options[random_() % options.size()].second;
    }

    bool flip() { return roll(0, 1) == 1; }

    SpectrumSpec spectrum() { return spectrum(roll(16, 600)); }

    SpectrumSpec spectrum(int fft_size) {
        SpectrumSpec spec;
        spec.fft_size = fft_size;
        spec.window_size = roll(spec.fft_size / 2, spec.fft_size);
        spec.hop = roll(spec.window_size / 8, spec.window_size * 5 / 4);
        spec.window = choose<Window>();
        spec.output = roll(0, 1) == 0 ? Output::power : Output::magnitude;
        spec.scale = choose<Scale>();
        spec.average = roll(1, 3);
        spec.average_mode = choose<AverageMode>();
        return spec;
    }

    /// Without a logarithm.
    MelSpec mel(int fft_size) {
        MelSpec spec;
        spec.fft_size = fft_size;
        spec.window_size = roll(spec.fft_size / 2, spec.fft_size);
        spec.hop = roll(spec.window_size / 5, spec.window_size * 3 / 2);
        spec.window = flip() ? std::optional{choose<Window>()} : std::nullopt;
        spec.symmetric = flip();
        spec.edges = choose<Edges>();
        spec.drop_last_frame = flip();
        spec.gain = roll(1, 3);
        spec.remove_dc = flip();
        spec.preemphasis = flip() ? 0.97 : 0;
        spec.preemphasis_scope = choose<PreemphasisScope>();
        spec.is_magnitude = flip();
        spec.filters = {roll(4, 40),        1.0 * roll(0, 300),  roll(9000, 24000),
                        choose<MelScale>(), choose<Triangles>(), flip()};
        spec.log = Logarithm::none;
        return spec;
    }

    /// Batches of any size up to a random limit, with a gap of one sample or more in `gaps` places.
    std::vector<Piece> pieces(std::int64_t samples, int gaps) {
        const int largest = roll(20, 1500);
        std::vector<Piece> pieces;
        for (std::int64_t next = 0, gap = 1; next < samples;) {
            pieces.push_back({next, static_cast<int>(std::min<std::int64_t>(roll(1, largest), samples - next))});
            next += pieces.back().samples;
            if (next > gap * samples / (gaps + 1)) next += gap++ == 1 ? 1 : roll(1, 700);
        }
        return pieces;
    }

    std::vector<int> channels(int available) {
        std::vector<int> channels(roll(1, 4));
        for (int& channel : channels) channel = roll(0, available - 1);
        return channels;
    }

private:
    std::mt19937 random_;
};

}  // namespace spectrad::test
