#include "dsp/cpu/paired_rfft.hpp"

#include <complex>

#include "dsp/cpu/fftw_fft.hpp"
#include "dsp/cpu/vectors.hpp"

namespace spectrad {
namespace {

/// Two complex numbers. No compiler vectorises by itself a loop that runs from both ends of an array of pairs.
using Quad = float __attribute__((vector_size(16)));

Quad load_quad(const Complex* from) {
    Quad quad;
    std::memcpy(&quad, from, sizeof(quad));
    return quad;
}

void store_quad(Complex* to, Quad quad) {
    std::memcpy(to, &quad, sizeof(quad));
}

Quad reversed_conjugates(Quad quad) {
    return Quad{quad[2], quad[3], quad[0], quad[1]} * Quad{1, -1, 1, -1};
}

/// With Z the transform of the M pairs, A = Z[k] and B = conj Z[M − k]: X[k] = E + T and X[M − k] = conj(E − T), where
/// E = (A + B) / 2 and T = (A − B) · −i/2 · exp(−πik / M).
class PairedRfft final : public Fft {
public:
    explicit PairedRfft(const FftShape& shape)
        : pairs_(shape.size[0] / 2),
          in_pitch_(round_up(shape.in_bytes(), fftw_alignment)),
          out_pitch_(round_up(shape.out_bytes(), fftw_alignment)),
          half_(plan_fftw({FftKind::fft, Precision::float32, {pairs_}})) {
        const auto turn = [&](std::int64_t bin) {
            return std::complex<float>{
                std::polar(0.5, -M_PI * (0.5 + static_cast<double>(bin) / static_cast<double>(pairs_)))};
        };
        for (std::int64_t bin = 1; bin < pairs_ / 2; bin += 2) {
            const std::complex<float> first = turn(bin);
            const std::complex<float> second = turn(bin + 1);
            turns_.push_back({Quad{first.real(), first.real(), second.real(), second.real()},
                              Quad{-first.imag(), first.imag(), -second.imag(), second.imag()}});
        }
    }

    std::size_t workspace_bytes() const override { return 0; }

    void run(const void* in, void* out, std::int64_t count, GpuStream stream) override {
        for (std::int64_t index = 0; index < count; ++index) {
            void* bins = static_cast<char*>(out) + index * out_pitch_;
            half_->run(static_cast<const char*>(in) + index * in_pitch_, bins, 1, stream);
            with_widest_vectors([&] { untangle(static_cast<Complex*>(bins)); });
        }
    }

private:
    /// Two factors, as they multiply a quad, and that quad with its parts exchanged.
    struct Turns {
        Quad straight;
        Quad crossed;
    };

    /// The two ends meet at bin M / 2, and both write the same there.
    void untangle(Complex* bins) const {
        Complex* low = bins + 1;
        Complex* high = bins + pairs_ - 2;
        for (const Turns& turns : turns_) {
            const Quad a = load_quad(low);
            const Quad b = reversed_conjugates(load_quad(high));
            const Quad odd = a - b;
            const Quad even = (a + b) * 0.5F;
            const Quad turned = odd * turns.straight + Quad{odd[1], odd[0], odd[3], odd[2]} * turns.crossed;
            store_quad(high, reversed_conjugates(even - turned));
            store_quad(low, even + turned);
            low += 2;
            high -= 2;
        }
        bins[pairs_] = {bins[0].re - bins[0].im, 0};
        bins[0] = {bins[0].re + bins[0].im, 0};
    }

    std::int64_t pairs_;
    std::size_t in_pitch_;
    std::size_t out_pitch_;
    std::unique_ptr<Fft> half_;
    std::vector<Turns> turns_;
};

}  // namespace

bool suits_paired_rfft(const FftShape& shape) {
    // Past the first cache, FFTW guesses a better real plan than a complex one.
    constexpr std::int64_t most_points = 4096;
    return shape.kind == FftKind::rfft && shape.precision == Precision::float32 && shape.size.size() == 1 &&
           shape.size[0] % 8 == 0 && shape.size[0] >= 64 && shape.size[0] <= most_points;
}

std::unique_ptr<Fft> plan_paired_rfft(const FftShape& shape) {
    return std::make_unique<PairedRfft>(shape);
}

}  // namespace spectrad
