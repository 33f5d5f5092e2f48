#include <fmt/core.h>

#include <algorithm>

#include "daemon/service/backend_choice.hpp"
#include "daemon/service/planning.hpp"
#include "tools/bench/measure.hpp"
#include "tools/selftest/checks.hpp"

namespace spectrad::selftest {
namespace {

/// Leaves room for a busy moment, and for the clocks of a Jetson to drop under a light load.
constexpr double needed_headroom = 1.5;

double measure_headroom(const BackendChoice& choice, const PipelinePlan& plan) {
    // A lap is long enough to time, and holds at least one frame of every stream unless that takes over a minute.
    const InputFormat& input = plan.graph.input;
    std::int64_t lap_samples = input.samples_in(200);
    for (const StreamInfo& stream : plan.graph.infos()) {
        std::int64_t cycle = std::min<std::int64_t>(stream.hop, std::max(stream.history + 1, stream.longest_step));
        // A slow node's work comes all at once, so a lap holds whole hops of it.
        if (stream.batches_at_once > 1) cycle = round_up<std::int64_t>(stream.rate_hz / 5 + 1, stream.hop);
        lap_samples =
            std::max(lap_samples, std::min<std::int64_t>(stream.delay.input_samples(cycle), input.samples_in(60000)));
    }
    const auto lap_batches = static_cast<int>(divide_up<std::int64_t>(lap_samples, plan.batch_samples));
    return 1 / (bench::seconds_per_sample(*open_backend(choice), plan, lap_batches, 5) * input.rate_hz);
}

std::string settings_of(const BackendChoice& choice) {
    if (choice.kind == BackendKind::cpu) return "compute.backend: cpu";
    return fmt::format("compute.memory: {} and compute.kernels: {}", name_of(choice.memory), name_of(choice.kernels));
}

}  // namespace

void check_headroom(const Config& config, const InputFormat& format, const Report& report) {
    const PipelinePlan plan = plan_for(config, format);
    const std::string configured =
        config.compute.backend != BackendKind::cuda || find_gpu().found ? choose_backend(config, plan).label() : "";
    if (!find_gpu().found) report("headroom (cuda)", {Status::skip, "no GPU"});

    std::string fastest;
    double best = 0;
    for (const BackendChoice& choice : suitable_backends(config.compute.memory)) {
        const double headroom = measure_headroom(choice, plan);
        const bool is_configured = choice.label() == configured;
        report("headroom (" + choice.label() + ")",
               judge(!is_configured || headroom >= needed_headroom,
                     fmt::format("{:.1f}x real time{}", headroom,
                                 is_configured ? fmt::format(", as configured; {}x is needed", needed_headroom) : ""),
                     "raise compute.batch_ms or the hop, use fewer channels or a smaller model, or take a faster line "
                     "above or below"));
        if (headroom > best) {
            best = headroom;
            fastest = settings_of(choice);
        }
    }
    if (find_gpu().found) report("advice", {Status::pass, "this config is fastest here with " + fastest});
}

}  // namespace spectrad::selftest
