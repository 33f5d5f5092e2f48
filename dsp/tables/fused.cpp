#include "dsp/tables/fused.hpp"

namespace spectrad {

std::vector<double> fused_window(std::vector<double> window, int fft_size) {
    for (double& value : window) value /= 2;
    window.resize(fft_size);
    return window;
}

std::vector<Complex> fused_twiddles(int fft_size) {
    const int points = fft_size / 2;
    const int team = team_size(fft_size);
    std::vector<Complex> twiddles;
    twiddles.reserve(fused_twiddle_count(fft_size));
    for (int index = 0; index < points; ++index) {
        const int turns = index / team * (index % team);
        const double angle = 2 * M_PI * turns / points;
        twiddles.push_back({static_cast<float>(std::cos(angle)), static_cast<float>(-std::sin(angle))});
    }
    for (int bin = 0; bin < points / 2; ++bin) {
        const double angle = 2 * M_PI * bin / fft_size;
        twiddles.push_back({static_cast<float>(-std::sin(angle)), static_cast<float>(-std::cos(angle))});
    }
    return twiddles;
}

}  // namespace spectrad
