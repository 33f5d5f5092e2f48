#include <numeric>

#include "bench/gpu/floors.hpp"
#include "bench/gpu/works.hpp"
#include "dsp/transforms/fir_matrix.hpp"
#include "spectrad/convolution.hpp"

namespace spectrad::bench {
namespace {

constexpr Device gpu = Device::gpu;

template <typename T>
std::shared_ptr<Buffer<T>> upload(const std::vector<T>& values) {
    return std::make_shared<Buffer<T>>(gpu, values);
}

}  // namespace

Contest fir_contest(const Setting& setting, const Sizes& sizes) {
    const int channels = sizes[0];
    const int taps = sizes[1];
    const int block = sizes[2];
    Processor& processor = processor_of(gpu);
    const auto queue = std::make_shared<BorrowedQueue>(processor);
    const auto matrix = std::make_shared<FirMatrix>(processor, FirSize{channels, channels, taps}, block);
    const std::int64_t response_floats = std::int64_t{channels} * taps;
    const auto responses = upload(setting.arrays.load<float>("responses", channels * response_floats));
    for (int output = 0; output < channels; ++output) {
        matrix->set_response(*queue, output, {responses->data() + output * response_floats, taps}, taps);
    }

    const int blocks = taps / block + 1;  // The last one meets every tap.
    const int samples = blocks * block;
    std::vector<int> in_order(channels);
    std::iota(in_order.begin(), in_order.end(), 0);
    const auto rows = upload(in_order);
    const auto input = upload(setting.arrays.load<float>("samples", std::int64_t{channels} * samples));
    const auto result = std::make_shared<Buffer<float>>(gpu, input->size());
    const auto run = [=] {
        for (int position = 0; position < samples; position += block) {
            matrix->run(*queue, {{input->data(), samples}, rows->data(), channels, position}, block,
                        {result->data(), samples}, position);
        }
        queue->wait();
    };
    run();
    setting.arrays.save_result(processor, result->data(), channels, sizeof(float) * samples);
    const int partitions_read = std::min(taps / block, 3 + taps / block / 4);  // Four, and a quarter of the rest.
    const std::size_t filter_bytes = sizeof(Complex) * channels * channels * partitions_read * (block + 1);
    return {{run, static_cast<double>(blocks)}, read_floor(filter_bytes, blocks)};
}

Contest bank_contest(const Setting& setting, const Sizes& sizes) {
    const int batch = sizes[0];
    const int channels = sizes[1];
    const int side = sizes[2];
    const int kernels = sizes[3];
    const int kernel_side = sizes[4];
    constexpr int calls = 8;
    const auto load = [&](const char* name, const Shape& shape) {
        return upload(setting.arrays.load<float>(name, element_count(shape)));
    };
    const auto input = load("images", {batch, channels, side, side});
    const auto weights = load("kernels", {kernels, channels, kernel_side, kernel_side});
    const auto bank = std::make_shared<ConvolutionBank<float>>(
        gpu, Shape{side, side}, Shape{kernel_side, kernel_side}, weights->data(),
        BankOptions{batch, channels, kernels, ConvolutionMode::valid, /*correlate=*/true});
    const auto result = std::make_shared<Buffer<float>>(gpu, bank->output_size());
    const auto run = [=] {
        for (int call = 0; call < calls; ++call) bank->run(input->data(), result->data());
        synchronize(gpu);
    };
    run();
    setting.arrays.save_result(processor_of(gpu), result->data(), batch, sizeof(float) * result->size() / batch);
    return {{run, calls}, copy_floor(sizeof(float) * (input->size() + weights->size() + result->size()))};
}

}  // namespace spectrad::bench
