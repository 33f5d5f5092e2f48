#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "dsp/nodes/spectrum/spectrum.hpp"
#include "dsp/reference/fft.hpp"
#include "dsp/reference/spectrum.hpp"

namespace spectrad {
namespace {

/// A float32 FFT errs by 1e-7 to 5e-7 of the signal, and squaring adds half as much again.
constexpr double spectrum_tolerance = 1e-6;

/// Each kind of FFT size, and each window, output and scale. dB is averaged, since a logarithm magnifies the rounding
/// of a bin that happens to be nearly empty.
std::vector<StreamSpec> spectrum_cases() {
    return {{"1024", SpectrumSpec{1024, 1024, 256, Window::hann, Output::power}},
            {"400", SpectrumSpec{400, 400, 160, Window::hamming, Output::power}},
            {"512 padded", SpectrumSpec{512, 400, 640, Window::blackman, Output::magnitude, Scale::density}},
            {"1009", SpectrumSpec{1009, 1009, 500, Window::flat_top, Output::complex, Scale::none}},
            {"2048 averaged", SpectrumSpec{2048, 2048, 512, Window::blackman_harris, Output::db, Scale::density, 4}},
            {"16384", SpectrumSpec{16384, 16384, 2048, Window::rectangular, Output::power}}};
}

/// Over every frame that the audio should have given.
double worst_error(const SpectrumSpec& spec, const reference::Audio& audio, const std::vector<float>& frames) {
    const std::int64_t hop = std::int64_t{spec.hop} * spec.average;
    double worst = 0;
    auto next = frames.begin();
    for (std::int64_t start = 0; start + hop - spec.hop + spec.window_size <= audio.samples(); start += hop) {
        const std::vector<double> expected = reference::spectrum_frame(spec, audio, start);
        const auto end = next + std::min(static_cast<std::ptrdiff_t>(expected.size()), frames.end() - next);
        worst = std::max(worst, reference::relative_error({next, end}, expected));
        next = end;
    }
    return next == frames.end() ? worst : HUGE_VAL;
}

/// Spectra of many sizes and kinds against the float64 reference.
SelfTest::Verdict check_spectra(const SelfTest::Compute& compute) {
    const reference::Audio audio = reference::noise(21000, 2, 24, 2);
    const std::vector<StreamSpec> cases = spectrum_cases();
    const Recording recording = compute(audio, cases);
    std::vector<double> errors;
    errors.reserve(cases.size());
    for (std::size_t index = 0; index < cases.size(); ++index) {
        errors.push_back(worst_error(*cases[index].kind.as<SpectrumSpec>(), audio, recording[index]));
    }
    const auto worst = std::max_element(errors.begin(), errors.end());
    return {
        *worst <= spectrum_tolerance,
        fmt::format("relative L2 error against float64 is at most {:.1e} (size {}) over {} sizes; the limit is {:.0e}",
                    *worst, cases[worst - errors.begin()].name, cases.size(), spectrum_tolerance)};
}

}  // namespace

std::vector<SelfTest> SpectrumSpec::self_tests() {
    return {{"spectra", check_spectra}};
}

}  // namespace spectrad
