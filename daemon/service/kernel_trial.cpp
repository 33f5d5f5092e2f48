#include "daemon/service/kernel_trial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>

#include "daemon/common/text.hpp"

namespace spectrad {
namespace {

/// Two right answers in float32 are 1e-6 apart, and a direction's sums ten times that.
constexpr double agreement = 1e-4;
constexpr std::size_t most_kept_values = 1 << 20;
constexpr std::size_t least_batches = 8;

/// White, and new for each batch: repeated noise has lines, and between them only rounding.
void fill_with_noise(void* into, const PipelinePlan& plan, std::mt19937& random) {
    for (std::size_t done = 0; done < plan.slot_bytes(); done += sizeof(float)) {
        const auto bits = static_cast<std::int32_t>(random());
        const float value = static_cast<float>(bits) / 2147483648.0F;
        const bool is_float = plan.graph.input.format == SampleFormat::float_le;
        std::memcpy(static_cast<char*>(into) + done, is_float ? static_cast<const void*>(&value) : &bits,
                    std::min(sizeof(float), plan.slot_bytes() - done));
    }
}

/// Relative L2. Decibels are compared as amplitudes, or the rounding in a stop band would count as much as the signal.
double disagreement(const StreamInfo& stream, const std::vector<float>& one, const std::vector<float>& other) {
    const auto linear = [is_db = starts_with(stream.unit, "dB")](double value) {
        return is_db ? std::pow(10, value / 20) : value;
    };
    double error = 0;
    double norm = 0;
    for (std::size_t index = 0; index < std::min(one.size(), other.size()); ++index) {
        const double expected = linear(one[index]);
        error += std::pow(linear(other[index]) - expected, 2);
        norm += expected * expected;
    }
    return error == 0 ? 0 : std::sqrt(error / norm);
}

}  // namespace

void TrialRun::take_best_times(const TrialRun& again) {
    seconds.resize(std::min(seconds.size(), again.seconds.size()));
    for (std::size_t batch = 0; batch < seconds.size(); ++batch) {
        seconds[batch] = std::min(seconds[batch], again.seconds[batch]);
    }
}

TrialRun run_trial(Backend& backend, const PipelinePlan& plan) {
    GraphPlan in_floats = plan.graph;  // Halves would differ by their rounding.
    for (ResolvedStream& stream : in_floats.streams) stream.info.is_half = false;
    const std::vector<StreamInfo> streams = in_floats.infos();
    Graph graph{backend, in_floats, plan.batch_samples};
    graph.warm_up();
    const std::unique_ptr<SharedBuffer> slot = backend.share(plan.slot_bytes());
    std::mt19937 random{1};
    TrialRun run{Recording(streams.size()), {}};
    const std::int64_t deadline_ns = mono_now_ns() + ns_per_s;
    std::int64_t sample = 0;
    for (bool is_enough = false; !is_enough && mono_now_ns() < deadline_ns;) {
        fill_with_noise(slot->host(), plan, random);
        const auto lane = static_cast<int>(run.seconds.size() % lane_count);
        const std::int64_t began_ns = mono_now_ns();
        graph.submit(lane, *slot, sample, plan.batch_samples);
        const BatchResult& result = graph.collect(lane);
        run.seconds.push_back(to_seconds(mono_now_ns() - began_ns));
        sample += plan.batch_samples;

        is_enough = sample >= plan.graph.input.rate_hz && run.seconds.size() >= least_batches;
        for (std::size_t index = 0; index < streams.size(); ++index) {
            if (!streams[index].can_fuse) continue;
            std::vector<float>& kept = run.frames[index];
            for (const FrameBlock& block : result.streams[index]) {
                const std::size_t values = block.count * streams[index].frame_floats();
                kept.insert(kept.end(), block.data, block.data + std::min(values, most_kept_values - kept.size()));
            }
            is_enough = is_enough && !kept.empty();
        }
    }
    return run;
}

KernelVerdict judge_trial(const GraphPlan& plan, const TrialRun& cufft, const TrialRun& fused) {
    using Kind = KernelVerdict::Kind;
    double worst = 0;
    std::string unchecked;
    for (std::size_t index = 0; index < plan.streams.size(); ++index) {
        const StreamInfo& stream = plan.streams[index].info;
        if (!stream.can_fuse) continue;
        if (cufft.frames[index].empty() || fused.frames[index].empty()) unchecked = stream.name;
        const double error = disagreement(stream, cufft.frames[index], fused.frames[index]);
        if (std::isnan(error) || error > agreement) {
            return {Kind::unfit, fmt::format("fused disagrees with cufft on {}, by {:.1e}", stream.name, error)};
        }
        worst = std::max(worst, error);
    }
    if (!unchecked.empty())
        return {Kind::no_gain, fmt::format("a frame of {} takes too long to check fused by", unchecked)};

    const auto batches = static_cast<std::ptrdiff_t>(std::min(cufft.seconds.size(), fused.seconds.size()));
    const auto batch_us = [&](const TrialRun& run) {
        return 1e6 * std::accumulate(run.seconds.begin(), run.seconds.begin() + batches, 0.0) /
               static_cast<double>(batches);
    };
    return {batch_us(fused) < batch_us(cufft) ? Kind::faster : Kind::no_gain,
            fmt::format("a batch takes {:.1f} us with fused and {:.1f} us with cufft, and they agree within {:.1e}",
                        batch_us(fused), batch_us(cufft), worst)};
}

}  // namespace spectrad
