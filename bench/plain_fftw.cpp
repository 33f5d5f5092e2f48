#include "bench/plain_fftw.hpp"

#include <fftw3.h>

#include <cmath>
#include <memory>
#include <vector>

namespace spectrad::bench {

PlainLoop plain_fftw(int channels, int fft_size, int hop) {
    const int bins = fft_size / 2 + 1;
    const std::shared_ptr<float> in{fftwf_alloc_real(fft_size), fftwf_free};
    const std::shared_ptr<void> out{fftwf_alloc_complex(bins), fftwf_free};
    const std::shared_ptr<fftwf_plan_s> plan{
        fftwf_plan_dft_r2c_1d(fft_size, in.get(), static_cast<fftwf_complex*>(out.get()), FFTW_PATIENT),
        fftwf_destroy_plan};
    std::vector<float> window(fft_size);
    for (int index = 0; index < fft_size; ++index) {
        window[index] = static_cast<float>((0.5 - 0.5 * std::cos(2 * M_PI * index / fft_size)) / 32768);
    }

    // Each sample is converted once, and not once for every frame that it is in.
    return [=, row = std::vector<float>{}](const std::int16_t* samples, int frames, float* power) mutable {
        const auto* spectrum = static_cast<const fftwf_complex*>(out.get());
        row.resize((frames - 1) * hop + fft_size);
        for (int channel = 0; channel < channels; ++channel) {
            for (std::size_t index = 0; index < row.size(); ++index) row[index] = samples[index * channels + channel];
            for (int frame = 0; frame < frames; ++frame) {
                for (int index = 0; index < fft_size; ++index) {
                    in.get()[index] = window[index] * row[frame * hop + index];
                }
                fftwf_execute(plan.get());
                float* result = power + static_cast<std::size_t>(frame * channels + channel) * bins;
                for (int bin = 0; bin < bins; ++bin) {
                    result[bin] = spectrum[bin][0] * spectrum[bin][0] + spectrum[bin][1] * spectrum[bin][1];
                }
            }
        }
    };
}

}  // namespace spectrad::bench
