#include "dsp/graph/sizing.hpp"

#include <cmath>

namespace spectrad {
namespace {

/// An allowance for what cuFFT or FFTW keeps for itself, in complex values. Awkward sizes go through Bluestein's
/// algorithm, which convolves at twice the length or more.
double fft_allowance(std::int64_t size, std::int64_t count) {
    const auto signals = static_cast<double>(count);
    const auto points = static_cast<double>(size);
    if (next_fast_size(size) == size) return (signals + 1) * points;
    return (2 * signals + 2) * std::exp2(std::ceil(std::log2(2 * points)));
}

/// Lets the real constructors run and adds up what they ask for, so that the figure cannot drift from the code.
class SizingBackend final : public Backend, Processor {
public:
    double bytes() const { return bytes_; }

    Processor& processor() override { return *this; }
    Lane& lane(int /*index*/) override { throw std::logic_error("a dry run computes nothing"); }

    std::unique_ptr<SharedBuffer> share(std::size_t bytes) override {
        bytes_ += copies_of_shared_buffer * static_cast<double>(bytes);
        return std::make_unique<NoBuffer>();
    }

private:
    struct NoBuffer final : SharedBuffer {
        void* host() const override { return nullptr; }
    };

    bool is_dry_run() const override { return true; }
    bool is_host() const override { return true; }
    void copy(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/, GpuStream /*stream*/) override {}
    void run(const Operation& /*operation*/, GpuStream /*stream*/) override {}

    DeviceMemory allocate(std::size_t bytes) override {
        bytes_ += static_cast<double>(bytes);
        return {nullptr, nullptr};
    }

    std::unique_ptr<Fft> plan_fft(const FftShape& shape, const std::vector<std::int64_t>& counts) override {
        const auto complex_bytes = static_cast<double>(2 * bytes_per_real(shape.precision));
        bytes_ += fft_allowance(element_count(shape.size), counts.back()) * complex_bytes;
        return nullptr;
    }

    double bytes_ = 0;
};

}  // namespace

double graph_bytes(const GraphPlan& plan, int batch_samples, const Graph* predecessor) {
    SizingBackend backend;
    const Graph graph{backend, plan, batch_samples, predecessor};
    return backend.bytes();
}

}  // namespace spectrad
