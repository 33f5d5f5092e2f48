// The convolution bank against direct sums.

#include "tests/library/suite.hpp"

namespace spectrad::test {
namespace {

/// Each mode, as convolution and as correlation, and in 2-D both ways of computing it.
std::vector<BankRequest> in_every_form(BankRequest request) {
    bool has_valid = true;
    for (std::size_t axis = 0; axis < request.input_size.size(); ++axis) {
        has_valid = has_valid && request.kernel_size[axis] <= request.input_size[axis];
    }
    std::vector<BankRequest> forms;
    for (const auto mode : {ConvolutionMode::full, ConvolutionMode::same, ConvolutionMode::valid}) {
        if (mode == ConvolutionMode::valid && !has_valid) continue;
        for (const bool correlate : {false, true}) {
            request.options.mode = mode;
            request.options.correlate = correlate;
            request.options.by_rows = false;
            forms.push_back(request);
            request.options.by_rows = true;
            if (request.input_size.size() == 2) forms.push_back(request);
        }
    }
    return forms;
}

std::size_t bank_workspace(BankRequest request, std::int64_t batch) {
    request.options.batch = batch;
    Array kernels = request.kernel_array();
    kernels.write(Values(element_count(request.kernel_shape())));
    return make_bank(request, kernels.data()).workspace_bytes;
}

/// A batch of 7, whole and with room for 3, which leaves a remainder.
void expect_right_in_every_form(Device device, Precision precision, const Shape& input_size, const Shape& kernel_size) {
    for (BankRequest request : in_every_form({device, precision, input_size, kernel_size, {7, 3, 5}})) {
        expect_right(request);
        request.options.max_workspace_bytes = bank_workspace(request, 3);
        expect_right(request, {true, true});
    }
}

// A GPU sums floats directly where a result has up to 80 terms, or fewer if its kernels come in no eights.
TEST_P(Devices, ConvolveWithSmallKernels) {
    for (const auto& [input_size, kernel_size] : std::vector<std::pair<Shape, Shape>>{
             {{50}, {7}}, {{49}, {8}}, {{9, 14}, {2, 3}}, {{30, 41}, {1, 12}}, {{2, 3}, {4, 3}}}) {
        for (const BankRequest& request :
             in_every_form({device(), Precision::float32, input_size, kernel_size, {7, 2, 11}})) {
            expect_right(request, {true, true});
        }
    }
}

TEST_P(Gpus, ConvolveWithSmallKernelsWithoutStagingAnything) {
    EXPECT_EQ(bank_workspace({device(), Precision::float32, {28, 28}, {5, 5}, {1, 1, 48}}, 500),
              sizeof(float) * 48 * 25);
}

TEST_P(Devices, ConvolveInOneDimension) {
    expect_right_in_every_form(device(), Precision::float32, {50}, {27});
    expect_right_in_every_form(device(), Precision::float32, {49}, {28});
}

TEST_P(Devices, ConvolveInOneDimensionInFloat64) {
    expect_right_in_every_form(device(), Precision::float64, {50}, {7});
    expect_right_in_every_form(device(), Precision::float64, {49}, {8});
}

TEST_P(Devices, ConvolveInTwoDimensions) {
    expect_right_in_every_form(device(), Precision::float32, {9, 14}, {4, 5});
}

TEST_P(Devices, ConvolveInTwoDimensionsInFloat64) {
    expect_right_in_every_form(device(), Precision::float64, {10, 15}, {3, 4});
}

TEST_P(Devices, ConvolveWithAKernelOfOneOrAsLongAsTheInput) {
    for (const auto& [input_size, kernel_size] : std::vector<std::pair<Shape, Shape>>{
             {{1}, {1}}, {{11}, {1}}, {{11}, {11}}, {{1, 1}, {1, 1}}, {{6, 1}, {2, 1}}, {{4, 9}, {4, 1}}}) {
        for (const BankRequest& request :
             in_every_form({device(), Precision::float32, input_size, kernel_size, {3, 2, 5}})) {
            expect_right(request);
        }
    }
}

TEST_P(Devices, ConvolveWithAKernelLongerThanTheInputUnlessValid) {
    for (const auto& [input_size, kernel_size] :
         std::vector<std::pair<Shape, Shape>>{{{5}, {12}}, {{2}, {21}}, {{3, 9}, {8, 4}}, {{7, 2}, {3, 9}}}) {
        BankRequest longer{device(), Precision::float32, input_size, kernel_size, {2, 3, 2}};
        for (const BankRequest& request : in_every_form(longer)) expect_right(request);
        longer.options.mode = ConvolutionMode::valid;
        EXPECT_TRUE(is_refused([&] { bank_workspace(longer, 1); }, "valid"));
    }
}

TEST_P(Devices, ConvolveAnyNumberOfInputsWithAnyNumberOfKernels) {
    // The GPU multiplies in tiles of 4 by 4 where it can, so these are below, at and past a tile.
    for (const Precision precision : {Precision::float32, Precision::float64}) {
        for (const BankOptions& counts : std::vector<BankOptions>{
                 {1, 1, 1}, {3, 2, 9}, {9, 2, 3}, {4, 1, 4}, {13, 5, 6}, {5, 70, 5}, {130, 70, 9}}) {
            expect_right({device(), precision, {20}, {85}, counts});
        }
    }
}

TEST_P(Devices, ConvolveLargeSizesAndCounts) {
    const auto expect = [&](Precision precision, const Shape& input_size, const Shape& kernel_size,
                            BankOptions options) {
        options.mode = ConvolutionMode::same;
        expect_right({device(), precision, input_size, kernel_size, options});
        options.by_rows = true;
        if (input_size.size() == 2) expect_right({device(), precision, input_size, kernel_size, options});
    };
    expect(Precision::float32, {70001}, {1500}, {1, 1, 2});
    expect(Precision::float32, {1100, 6}, {1030, 2}, {1, 2, 1});
    expect(Precision::float32, {5, 3001}, {2, 1100}, {1, 1, 2});
    expect(Precision::float32, {6}, {3}, {70001, 1, 1});
    expect(Precision::float32, {6}, {3}, {1, 1, 70001});
    expect(Precision::float32, {6}, {3}, {1030, 1, 70});
    for (const Precision precision : {Precision::float32, Precision::float64}) {
        expect(precision, {30}, {9}, {1, 5003, 2});
        expect(precision, {30}, {9}, {5, 2051, 5});
    }
}

// A GPU inverts these sizes with a kernel of its own, which also multiplies if there is one channel.
TEST_P(Devices, ConvolvePlanesOf32To128Points) {
    for (const std::int64_t rows : {32, 64, 128}) {
        for (const std::int64_t columns : {32, 64, 128}) {
            for (const auto mode : {ConvolutionMode::full, ConvolutionMode::same, ConvolutionMode::valid}) {
                const std::int64_t channels = mode == ConvolutionMode::same ? 1 : 2;
                const BankRequest request{device(),
                                          Precision::float32,
                                          {rows - 5, columns - 6},
                                          {6, 7},
                                          {2, channels, 3, mode, rows == columns}};
                Array kernels = request.kernel_array();
                kernels.write(Values(element_count(request.kernel_shape())));
                if (mode == ConvolutionMode::full) {
                    EXPECT_EQ(make_bank(request, kernels.data()).fft_size, (Shape{rows, columns}));
                }
                expect_right(request);
            }
        }
    }
    expect_right_in_every_form(device(), Precision::float32, {27, 28}, {6, 5});
}

TEST_P(Gpus, ConvolvePlanesOfOneChannelWithoutStagingTheOutputs) {
    const BankRequest request{device(), Precision::float32, {24, 24}, {9, 9}, {1, 1, 50}};
    EXPECT_LT(bank_workspace(request, 100), sizeof(float) * 100 * 50 * 32 * 32 / 10);
}

TEST_P(Devices, ConvolveInputsThatNeedNoPaddingAtAnyAlignment) {
    for (const Precision precision : {Precision::float32, Precision::float64}) {
        for (const Shape& size : {Shape{32, 64}, Shape{12, 20}}) {
            const BankRequest request{device(), precision, size, {4, 5}, {5, 2, 3, ConvolutionMode::valid}};
            expect_right(request);
            expect_right(request, {true, false});
        }
    }
}

// Unpadded, these would take the irfft that cuFFT 10 gets wrong.
TEST_P(Devices, ConvolvePlanesOfOneOrTwoColumns) {
    for (const Precision precision : {Precision::float32, Precision::float64}) {
        expect_right_in_every_form(device(), precision, {19, 1}, {17, 1});
        expect_right_in_every_form(device(), precision, {19, 2}, {17, 1});
        expect_right_in_every_form(device(), precision, {19, 2}, {17, 2});
    }
}

TEST_P(Devices, ConvolveThousandsOfChannelsOfOneInput) {
    expect_right({device(), Precision::float32, {6}, {3}, {1, 2051, 2}});
}

TEST_P(Devices, ConvolveWithTheKernelsLastSet) {
    for (const bool by_rows : {false, true}) {
        BankRequest request{
            device(), Precision::float32, {9, 14}, {4, 5}, {2, 3, 5, ConvolutionMode::same, true, by_rows}};
        request.options.max_workspace_bytes = bank_workspace(request, 1);
        SCOPED_TRACE(describe(request));
        Array kernels = request.kernel_array();
        Values taps = kernels.write(noise(element_count(request.kernel_shape()), 2));
        const Bank bank = make_bank(request, kernels.data());
        for (unsigned seed = 3; seed < 6; ++seed) {
            const Values input = bank.input_noise(seed);
            expect_output(bank, input, expected_output(request, input, taps));
            taps = kernels.write(noise(element_count(request.kernel_shape()), 10 + seed));
            bank.set_kernels(kernels.data(), nullptr);
        }
    }
}

TEST_P(Devices, ConvolveByRowsWithoutALoudRowSpoilingTheOthers) {
    const BankRequest request{
        device(), Precision::float32, {8, 30}, {2, 5}, {1, 1, 1, ConvolutionMode::valid, false, true}};
    Array kernels = request.kernel_array();
    const Values taps = kernels.write(noise(10, 2));
    const Bank bank = make_bank(request, kernels.data());
    Values input = bank.input_noise(1);
    for (std::size_t n = 0; n < 30; ++n) input[n] *= 0x1p30;

    const auto later_rows = [](const Values& output) { return Values(output.begin() + 26, output.end()); };
    EXPECT_LE(relative_error(later_rows(bank(input)), later_rows(expected_output(request, input, taps))),
              error_limit(Precision::float32));
}

TEST_P(Devices, PadABankToAFastSize) {
    const BankRequest request{device(), Precision::float32, {37, 101}, {5, 31}};
    Array kernels = request.kernel_array();
    kernels.write(noise(5 * 31, 2));
    const Bank bank = make_bank(request, kernels.data());
    EXPECT_EQ(bank.input_shape, (Shape{1, 1, 37, 101}));
    ASSERT_EQ(bank.output_shape, (Shape{1, 1, 41, 131}));
    ASSERT_EQ(bank.fft_size.size(), 2U);
    for (std::size_t axis = 0; axis < 2; ++axis) {
        EXPECT_EQ(bank.fft_size[axis], next_fast_size(bank.fft_size[axis]));
        EXPECT_GE(bank.fft_size[axis], bank.output_shape[2 + axis]);
        EXPECT_LT(bank.fft_size[axis], 2 * bank.output_shape[2 + axis]);
    }
}

}  // namespace
}  // namespace spectrad::test
