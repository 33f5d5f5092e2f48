// The reference judges everything else, so it is checked here against definitions. tests/commands compares with SciPy.

#include <gtest/gtest.h>

#include <cmath>

#include "dsp/reference/fft.hpp"
#include "dsp/reference/samples.hpp"

namespace spectrad::test {
namespace {

TEST(Reference, FftIsTheDiscreteFourierTransform) {
    for (const int size : {1, 2, 3, 8, 15, 64, 97, 400}) {
        const std::vector<double> noise = reference::noise(size, 1, 24, size).values;
        const reference::Values spectrum = reference::fft({noise.begin(), noise.end()});
        for (int bin = 0; bin < size; ++bin) {
            std::complex<double> sum;
            for (int n = 0; n < size; ++n) sum += noise[n] * std::polar(1.0, -2 * M_PI * (n * bin % size) / size);
            // Float64 rounding, over a few hundred terms of size 1.
            ASSERT_LT(std::abs(spectrum[bin] - sum), 1e-12) << "bin " << bin << " of " << size;
        }
    }
}

TEST(Reference, RelativeErrorNeverPassesNonsense) {
    EXPECT_DOUBLE_EQ(reference::relative_error({3, 5}, {3, 4}), 0.2);
    EXPECT_EQ(reference::relative_error({0, 0}, {0, 0}), 0);
    EXPECT_EQ(reference::relative_error({1, 0}, {0, 0}), HUGE_VAL);
    EXPECT_EQ(reference::relative_error({NAN, 4}, {3, 4}), HUGE_VAL);
    EXPECT_EQ(reference::relative_error({3}, {3, 4}), HUGE_VAL);
}

TEST(Reference, EncodesAsAlsaLaysSamplesOut) {
    const reference::Audio audio{48000, 1, {-0.5}};
    using Bytes = std::vector<std::uint8_t>;
    EXPECT_EQ(reference::encode(audio, SampleFormat::s16_le), (Bytes{0, 0xC0}));
    EXPECT_EQ(reference::encode(audio, SampleFormat::s24_3le), (Bytes{0, 0, 0xC0}));
    EXPECT_EQ(reference::encode(audio, SampleFormat::s24_le), (Bytes{0, 0, 0xC0, 101}));  // Junk, not the sign.
    EXPECT_EQ(reference::encode(audio, SampleFormat::s32_le), (Bytes{0, 0, 0, 0xC0}));
    EXPECT_EQ(reference::encode(audio, SampleFormat::float_le), (Bytes{0, 0, 0, 0xBF}));
}

}  // namespace
}  // namespace spectrad::test
