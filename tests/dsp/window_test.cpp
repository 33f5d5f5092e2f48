#include "dsp/tables/window.hpp"

#include <gtest/gtest.h>

#include <numeric>

namespace spectrad::test {
namespace {

TEST(Windows, ClosedFormSumsAreTheSums) {
    for (const auto& [name, window] : names(Window{})) {
        for (const int size : {1, 2, 3, 4, 5, 6, 7, 8, 9, 400, 1009}) {
            const std::vector<double> values = make_window(window, size);
            const WindowSums sums = window_sums(window, size);
            constexpr double rounding = 1e-11;  // Of a thousand float64 additions.
            EXPECT_NEAR(sums.values, std::accumulate(values.begin(), values.end(), 0.0), rounding) << name << size;
            EXPECT_NEAR(sums.squares, std::inner_product(values.begin(), values.end(), values.begin(), 0.0), rounding)
                << name << size;
        }
    }
}

}  // namespace
}  // namespace spectrad::test
