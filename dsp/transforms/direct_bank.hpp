#pragma once

#include "dsp/transforms/bank.hpp"

namespace spectrad {

/// A bank whose kernels are so small that no FFT would pay. It has the methods of `Bank`, for packed arrays.
class DirectBank {
public:
    static bool suits(const Processor& processor, const BankSpec& spec);

    DirectBank(Processor& processor, const BankSpec& spec);

    void set_kernel(Queue& queue, std::int64_t index, const void* kernel, const Dims& strides);
    void run(Queue& queue, const void* input, const Dims& /*input_strides*/, void* output, const Dims& /*strides*/);

    std::size_t bytes() const { return bytes_for(spec_); }

private:
    static std::size_t bytes_for(const BankSpec& spec);

    BankSpec spec_;
    DeviceMemory weights_;
};

}  // namespace spectrad
