#include "daemon/service/reload.hpp"

#include <fmt/core.h>

#include <set>
#include <tuple>

#include "daemon/common/future.hpp"
#include "daemon/common/text.hpp"
#include "daemon/service/backend_choice.hpp"
#include "daemon/service/planning.hpp"
#include "daemon/store/folder.hpp"

namespace spectrad {
namespace {

std::set<std::string> addresses(const Config& config, bool dialled) {
    std::set<std::string> found;
    for (const EndpointSettings& endpoint : config.publish.endpoints) {
        if (endpoint.dials_out == dialled && !endpoint.gnuradio) found.insert(endpoint.address.text());
    }
    return found;
}

/// A running flow graph would take any other stream, or a tag header, for its own items.
auto gnuradio_endpoints(const Config& config) {
    std::set<std::tuple<std::string, std::string, bool>> found;
    for (const EndpointSettings& endpoint : config.publish.endpoints) {
        if (endpoint.gnuradio) {
            found.emplace(endpoint.address.text(), endpoint.streams->front(), endpoint.gnuradio->has_tags);
        }
    }
    return found;
}

void refuse_what_needs_a_restart(const Config& running, const Config& next) {
    Problems problems = next.problems;
    const auto demand = [&](const char* key, bool is_same) {
        if (!is_same) problems.add(key, "changing this needs a restart; restart spectrad, or change it back");
    };
    demand("node", next.publish.node == running.publish.node);
    demand("compute.backend", next.compute.backend == running.compute.backend);
    demand("compute.memory", next.compute.memory == running.compute.memory);
    demand("compute.kernels", next.compute.kernels == running.compute.kernels);
    demand("compute.batch_ms", next.compute.batch_ms == running.compute.batch_ms);
    demand("scheduling.priority", next.scheduling.priority == running.scheduling.priority);
    demand("scheduling.cpus", next.scheduling.cpus == running.scheduling.cpus);
    demand("scheduling.lock_memory", next.scheduling.lock_memory == running.scheduling.lock_memory);
    demand("publish.bind", addresses(next, false) == addresses(running, false));
    demand("publish.connect", addresses(next, true) == addresses(running, true));
    demand("publish.gnuradio", gnuradio_endpoints(next) == gnuradio_endpoints(running));
    // The times of an input that is not paced have run ahead of the clock, and could not go on from there.
    demand("input", running.input.pace || running.input.kind == InputKind::pipe || next.input == running.input);
    problems.throw_if_any();
}

void check_memory_for_both(const Config& running, const Config& next, const Pipeline& pipeline,
                           const PipelinePlan& plan) {
    const double bytes =
        memory_needed(running, pipeline.plan()) + next.clip_bytes + next.model_bytes + pipeline.bytes_to_prepare(plan);
    if (bytes <= next.compute.max_memory_mb * bytes_per_mb) return;
    Problems problems = next.problems;
    problems.add(
        "compute.max_memory_mb",
        fmt::format("the old and the new streams together need {}, and the limit is {} MB; raise it, or restart",
                    format_bytes(bytes), next.compute.max_memory_mb));
    problems.throw_if_any();
}

/// New streams share the running ones' kernels.
void refuse_unfit_kernel(const Config& next, const PipelinePlan& plan, const BackendChoice& backend) {
    const KernelVerdict verdict = verdict_on_fused(next, plan, backend);
    if (verdict.kind != KernelVerdict::Kind::unfit) return;
    throw std::runtime_error(fmt::format("these streams need cufft, and so a restart: {}", verdict.reason));
}

/// Does all of a reload that takes time, and changes nothing.
Reload prepare_reload(const ConfigRequest& request, const Config& running, const Pipeline* pipeline,
                      const BackendChoice& backend) {
    Reload reload{read_config(request), std::nullopt};
    plan_on_paper(reload.config);  // What would not start is not taken, or the next restart would be the last.
    refuse_what_needs_a_restart(running, reload.config);
    if (reload.config.store) storage::refuse_foreign_store(reload.config.store->path);
    if (pipeline != nullptr && reload.config.input == running.input) {
        const PipelinePlan plan = plan_for(reload.config, pipeline->plan().graph.input);
        check_memory_for_both(running, reload.config, *pipeline, plan);
        if (is_fused_by_trial(running, backend)) refuse_unfit_kernel(reload.config, plan, backend);
        reload.streams = pipeline->prepare(plan);
    }
    return reload;
}

}  // namespace

void Reloader::begin(ConfigRequest request, const Config& running, const Pipeline* pipeline,
                     const BackendChoice& backend) {
    request.patience_s = 2;  // A FIFO that was written to at the start may never be again.
    preparing_ = std::async(std::launch::async, prepare_reload, request, running, pipeline, backend);
    state_ = State::preparing;
}

void Reloader::tend() {
    if (state_ != State::preparing || !is_ready(preparing_)) return;
    state_ = State::idle;
    prepared_ = preparing_.get();
    state_ = prepared_->streams ? State::swapping : State::switching;
}

Config Reloader::finish() {
    state_ = State::idle;
    Reload reload = std::exchange(prepared_, std::nullopt).value();
    auto slow = reload.streams ? reload.streams->graph->slow_nodes() : std::vector<std::shared_ptr<HostRunner>>{};
    reload.streams.reset();
    if (!slow.empty()) {
        // A model may be in mid-step, and the other streams must not wait for that.
        retiring_ = std::async(std::launch::async, [nodes = std::move(slow), earlier = std::move(retiring_)]() mutable {
            nodes.clear();
            earlier = {};
        });
    }
    return std::move(reload.config);
}

}  // namespace spectrad
