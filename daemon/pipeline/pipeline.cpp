#include "daemon/pipeline/pipeline.hpp"

#include <pthread.h>
#include <sys/prctl.h>

#include <algorithm>
#include <cassert>

#include "daemon/common/clock.hpp"
#include "daemon/common/errors.hpp"
#include "dsp/graph/sizing.hpp"

namespace spectrad {

Pipeline::Pipeline(Backend& backend, const PipelinePlan& plan, const std::optional<Timeline>& earlier)
    : backend_(backend),
      plan_(plan),
      graph_(std::make_unique<Graph>(backend, plan.graph, plan.batch_samples)),
      capture_(plan, slots_,
               earlier ? earlier->continued_at(plan.graph.input.rate_hz) : Timeline{plan.graph.input.rate_hz}) {
    slots_.resize(plan.slots, make_slots(backend, plan.slots, plan.slot_bytes()));
    graph_->warm_up();
}

Pipeline::~Pipeline() {
    abandon();
}

void Pipeline::abandon() noexcept {
    // The threads end by passing the last batch along, so the rest must be taken off their hands.
    stop();
    release_lanes();
    while (compute_thread_.joinable()) {
        try {
            deliver(-1, [](const Delivery& /*unwanted*/) {});
        } catch (const std::exception&) {
            continue;  // Whoever cared has had this error already.
        }
    }
}

void Pipeline::start(Source& source) {
    assert(!capture_thread_.joinable());
    stop_ = is_interrupted_ = false;
    is_live_ = source.is_live();
    graph_->set_live(is_live_);
    compute_thread_ = std::thread{[this] {
        pthread_setname_np(pthread_self(), "compute");
        compute();
    }};
    try {
        capture_thread_ = std::thread{[this, &source] {
            pthread_setname_np(pthread_self(), "capture");
            prctl(PR_SET_TIMERSLACK, 1UL);  // Or the kernel wakes a paced source 50 µs late.
            capture_.run(source, stop_);
        }};
    } catch (const std::exception&) {
        // The compute thread ends only on a last batch, which a stopped capture gives at once.
        interrupt();
        capture_.run(source, stop_);
        abandon();
        throw;
    }
}

void Pipeline::compute() noexcept {
    std::exception_ptr error;  // Once the back end has failed, batches only pass through.
    std::int64_t shed_before_ns = 0;
    for (bool ended = false; !ended;) {
        Slot& slot = slots_.take();
        free_lanes_.acquire();
        const int lane = std::exchange(submitting_lane_, (submitting_lane_ + 1) % lane_count);
        Batch& batch = slot.batch;
        batch.is_interrupted = is_interrupted_;
        set_wall_clock(batch);
        const std::int64_t now_ns = mono_now_ns();
        // The whole backlog goes at once. Shed one by one, the gaps would leave no room for a frame between them.
        const bool is_stale = 1000 * to_seconds(now_ns - batch.queued_ns) > plan_.backlog_ms();
        if (is_live_ && is_stale && batch.queued_ns >= shed_before_ns) shed_before_ns = now_ns;
        if (batch.queued_ns < shed_before_ns) batch.samples = 0;
        try {
            if (batch.is_computed() && !error) {
                graph_->submit(lane, *slot.buffer, batch.first_sample, batch.samples, batch.is_last(), batch.clock());
            }
        } catch (const std::exception&) {
            error = std::current_exception();
        }
        ended = batch.ending.has_value();
        jobs_.at(lane) = {&slot, now_ns, error};
        submitted_.release();
    }
}

void Pipeline::set_wall_clock(Batch& batch) const {
    if (plan_.start_ns) batch.timing = {0, 0, 1e9 / plan_.graph.input.rate_hz};
    batch.wall_ns = plan_.start_ns ? *plan_.start_ns : ahead_of_mono_ns(CLOCK_REALTIME);
}

std::optional<ReadStatus> Pipeline::deliver(int timeout_ms, const OnDelivery& take) {
    if (!submitted_.try_acquire_for(timeout_ms)) return std::nullopt;
    const int lane = std::exchange(delivering_lane_, (delivering_lane_ + 1) % lane_count);
    const Job job = jobs_.at(lane);
    const Batch batch = last_batch_ = job.slot->batch;
    try {
        const BatchResult& result = collect(lane);
        take({batch, result, job.submitted_ns, mono_now_ns(), job.slot->buffer->host()});
    } catch (const std::exception&) {
        finish(*job.slot);
        throw;
    }
    finish(*job.slot);
    has_delivered_ = true;
    return batch.ending;
}

const BatchResult& Pipeline::collect(int lane) {
    const Job& job = jobs_.at(lane);
    try {
        if (job.error) std::rethrow_exception(job.error);
        return job.slot->batch.is_computed() ? graph_->collect(lane) : nothing_;
    } catch (const StepFailure&) {
        throw;
    } catch (const std::exception& error) {
        // After most errors in a kernel, CUDA fails every later call, and has no cure but that.
        throw BackendFailure(std::string{"the back end has failed, and only a new process can use it again: "} +
                             explain(error));
    }
}

void Pipeline::close(std::optional<std::int64_t> next_sample, const Graph* successor, const OnDelivery& take) {
    Batch batch = last_batch_;
    batch.first_sample += std::exchange(batch.samples, 0);
    set_wall_clock(batch);
    take({batch, graph_->close(next_sample, batch.clock(), successor), 0, 0});
}

void Pipeline::close_intervals(bool is_for_good, const OnDelivery& take) {
    // A device that opens now may still give audio from a little earlier.
    const std::int64_t next_sample = timeline().sample_after_gap(mono_now_ns() - ns_per_s);
    close(is_for_good ? std::nullopt : std::make_optional(next_sample), nullptr, take);
}

void Pipeline::finish(Slot& slot) {
    const bool is_last = slot.batch.ending.has_value();
    slots_.recycle(slot);
    if (withheld_lanes_) {
        ++*withheld_lanes_;
    } else {
        free_lanes_.release();
    }
    if (!is_last) return;
    if (capture_thread_.joinable()) capture_thread_.join();
    compute_thread_.join();
}

void Pipeline::release_lanes() {
    for (int lane = 0; lane < withheld_lanes_.value_or(0); ++lane) free_lanes_.release();
    withheld_lanes_.reset();
}

Pipeline::Replacement Pipeline::prepare(const PipelinePlan& plan) const {
    assert(plan.graph.input == plan_.graph.input && plan.batch_samples == plan_.batch_samples);
    // It is not warmed up, which would take a lane. The slots cover the loading of a kernel.
    return {plan, std::make_unique<Graph>(backend_, plan.graph, plan.batch_samples, graph_.get()),
            make_slots(backend_, std::max(0, plan.slots - plan_.slots), plan.slot_bytes())};
}

double Pipeline::bytes_to_prepare(const PipelinePlan& plan) const {
    const int more_buffers = copies_of_shared_buffer * std::max(0, plan.slots - plan_.slots);
    return graph_bytes(plan.graph, plan.batch_samples, graph_.get()) +
           static_cast<double>(plan.slot_bytes()) * more_buffers;
}

bool Pipeline::try_replace(Replacement& replacement, const OnDelivery& take) {
    int withheld = withheld_lanes_.value_or(0);
    while (free_lanes_.try_acquire()) ++withheld;
    withheld_lanes_ = withheld;
    if (withheld < lane_count) return false;

    close(std::nullopt, replacement.graph.get(), take);
    replacement.graph->take_over(*graph_);
    std::swap(graph_, replacement.graph);  // The old one is freed by the caller, once batches are flowing again.
    plan_ = replacement.plan;
    slots_.resize(plan_.slots, std::move(replacement.more_slots));
    release_lanes();
    return true;
}

bool Pipeline::has_advanced() {
    const std::int64_t answers = capture_.answers();
    const bool is_listening = std::exchange(last_answers_, answers) != answers && slots_.is_drained();
    return std::exchange(has_delivered_, false) || is_listening;
}

ReadStatus Pipeline::run(Source& source, const OnDelivery& take, const std::function<void()>& tend) {
    constexpr int tend_ms = 100;
    start(source);
    try {
        while (true) {
            if (tend) tend();
            if (const auto ending = deliver(tend ? tend_ms : -1, take)) return *ending;
        }
    } catch (const std::exception&) {
        abandon();  // The source may not outlive this call.
        throw;
    }
}

}  // namespace spectrad
