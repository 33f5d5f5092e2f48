#pragma once

#include <functional>
#include <optional>
#include <string>

#include "daemon/config/config.hpp"
#include "dsp/graph/stream_type.hpp"
#include "tools/bench/fft_sweep.hpp"

namespace spectrad::selftest {

enum class Status { pass, fail, skip };

inline Names<Status> names(Status /*tag*/) {
    return {{"pass", Status::pass}, {"fail", Status::fail}, {"skip", Status::skip}};
}

struct Finding {
    Status status;
    std::string detail;
    std::string remedy{};  ///< Every failure has one.
};

inline Finding judge(bool is_good, const std::string& detail, const std::string& remedy) {
    return is_good ? Finding{Status::pass, detail} : Finding{Status::fail, detail, remedy};
}

/// Takes each check's name and finding, as it is made.
using Report = std::function<void(const std::string& name, const Finding& finding)>;

inline const char* const backend_remedy =
    "reboot and try again; if it still fails, set another compute.backend, compute.memory or compute.kernels, and "
    "report this output";

/// The configured one if there is a GPU, and otherwise whichever runs: a missing GPU fails only its own check.
inline std::optional<BackendKind> runnable_backend(const ComputeSettings& compute) {
    return find_gpu().found ? compute.backend : std::nullopt;
}

/// Whether there is a GPU, and which memory modes suit it.
void check_gpu(const ComputeSettings& compute, const Report& report);

/// Every sample format must decode exactly.
Finding check_formats(const BackendChoice& choice);

/// One of a stream type's own.
Finding run_self_test(const SelfTest& test, const BackendChoice& choice);

/// Every transform that the sweep made on this device must have been right.
Finding judge_ffts(const bench::FftSweep& sweep, Device device);

/// The library's convolution bank, in each mode, against direct sums.
Finding check_banks(Device device);

/// A daemon's frames must reach a subscriber through a real socket, whole and in order.
Finding check_sockets(const ComputeSettings& compute);

/// Listens to the config's device or file, and judges each channel. Returns the format, if the input opened.
std::optional<InputFormat> check_input(const Config& config, const Report& report);

/// How many times faster than real time the config computes, in each way that it could.
void check_headroom(const Config& config, const InputFormat& format, const Report& report);

}  // namespace spectrad::selftest
