#include "dsp/cpu/cpu_processor.hpp"

#include <unistd.h>

#include <cstring>

#include "dsp/cpu/fftw_fft.hpp"
#include "dsp/cpu/host_memory.hpp"
#include "dsp/cpu/loops.hpp"
#include "dsp/cpu/paired_rfft.hpp"

namespace spectrad {
namespace {

class CpuProcessor final : public Processor {
public:
    DeviceMemory allocate(std::size_t bytes) override { return allocate_host(bytes); }

    void copy(void* to, const void* from, std::size_t bytes, GpuStream /*stream*/) override {
        if (bytes > 0) std::memcpy(to, from, bytes);
    }

    std::size_t memory_bytes() const override { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

    void run(const Operation& operation, GpuStream /*stream*/) override { run_loops(operation); }

    std::unique_ptr<Fft> plan_fft(const FftShape& shape, const std::vector<std::int64_t>& /*counts*/) override {
        return suits_paired_rfft(shape) ? plan_paired_rfft(shape) : plan_fftw(shape);
    }
    std::size_t fft_pitch(std::size_t bytes) const override { return round_up(bytes, fftw_alignment); }
    std::size_t fft_alignment(Precision /*precision*/) const override { return fftw_alignment; }

    bool is_host() const override { return true; }

    /// Frames and their spectra stay in the L2 cache from the window to the logarithm.
    std::size_t chunk_bytes() const override { return std::size_t{64} << 10U; }
};

}  // namespace

bool has_cpu_backend() {
    return true;
}

Processor& cpu_processor() {
    static CpuProcessor processor;
    return processor;
}

}  // namespace spectrad
