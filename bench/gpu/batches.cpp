#include "bench/gpu/batches.hpp"

#include <cstring>
#include <utility>

#include "bench/gpu/floors.hpp"
#include "bench/gpu/resident_backend.hpp"
#include "dsp/backend/open.hpp"

namespace spectrad::bench {
namespace {

std::unique_ptr<Backend> open_gpu(const Setting& setting, MemoryMode memory) {
    return open_backend({BackendKind::cuda, memory, {}, setting.kernels == "fused" ? Kernels::fused : Kernels::cufft});
}

const StreamInfo& stream_of(const GraphPlan& plan) {
    return plan.streams.front().info;
}

}  // namespace

GraphPlan plan_streams(int rate_hz, int channels, const std::vector<StreamSpec>& streams) {
    const Resolution resolution = resolve({rate_hz, channels, SampleFormat::s16_le}, {}, streams);
    if (!resolution.problems.empty()) throw std::invalid_argument(resolution.problems.front().message);
    return resolution.plan;
}

Batches::Batches(std::shared_ptr<Backend> backend, const GraphPlan& plan, int frames)
    : backend_(std::move(backend)),
      input_(plan.input),
      usual_lead_(stream_of(plan).span + (stream_of(plan).rate_hz != input_.rate_hz ? 4096 : -stream_of(plan).hop)),
      samples_(static_cast<int>(frames * stream_of(plan).hop * input_.rate_hz / stream_of(plan).rate_hz)),
      is_steered_(plan.longest_batch() < std::numeric_limits<int>::max()),
      graph_(*backend_, plan, samples_),
      slot_(backend_->share(bytes_in())) {}

const void* Batches::start(const Arrays& arrays) {
    const std::int64_t values = arrays.count<std::int16_t>("samples", (usual_lead_ + samples_) * input_.channels);
    const auto audio = arrays.load<std::int16_t>("samples", values);
    const auto give = [&](std::int64_t samples) {
        const std::int16_t* from = &audio[next_sample_ * input_.channels];
        std::memcpy(slot_->host(), from, input_.sample_bytes() * samples);
        backend_->processor().copy(slot_->device(), from, input_.sample_bytes() * samples, nullptr);
        return graph_.collect(submit(static_cast<int>(samples))).streams.front();
    };
    const std::int64_t lead = values / input_.channels - samples_;
    while (next_sample_ < lead) give(std::min<std::int64_t>(samples_, lead - next_sample_));
    return give(samples_).at(0).values();
}

void Batches::run_many(int batches) {
    // Collecting reads every tile's tally, which for a batch of hours would take longer than the GPU does.
    const auto finish = [this](int lane) { is_steered_ ? void(graph_.collect(lane)) : backend_->lane(lane).wait(); };
    for (int batch = 0; batch < batches; ++batch) {
        if (batch >= lane_count) finish(next_lane_);
        submit(samples_);
    }
    for (int lane = 0; lane < lane_count; ++lane) finish((next_lane_ + lane) % lane_count);
}

int Batches::submit(int samples) {
    graph_.submit(next_lane_, *slot_, next_sample_, samples);
    next_sample_ += samples;
    return std::exchange(next_lane_, (next_lane_ + 1) % lane_count);
}

Lap travelling_lap(const Setting& setting, MemoryMode memory, const GraphPlan& plan, int frames, int calls) {
    const std::shared_ptr<Backend> backend = open_gpu(setting, memory);
    const auto batches = std::make_shared<Batches>(backend, plan, frames);
    const void* result = batches->start(setting.arrays);
    setting.arrays.save_result(backend->processor(), result, frames, stream_of(plan).frame_bytes());
    return {[=] { calls == 1 ? batches->run_one() : batches->run_many(calls); }, static_cast<double>(calls)};
}

Contest resident_contest(const Setting& setting, const GraphPlan& plan, int frames, int calls) {
    const auto backend = std::make_shared<ResidentBackend>(open_gpu(setting, MemoryMode::copy));
    const auto batches = std::make_shared<Batches>(backend, plan, frames);
    const void* result = backend->on_device(batches->start(setting.arrays));
    const std::size_t frame_bytes = stream_of(plan).frame_bytes();
    setting.arrays.save_result(backend->processor(), result, frames, frame_bytes);
    return {{[=] { batches->run_many(calls); }, static_cast<double>(calls)},
            copy_floor(batches->bytes_in() + frame_bytes * frames)};
}

}  // namespace spectrad::bench
