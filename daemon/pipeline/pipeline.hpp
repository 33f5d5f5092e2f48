#pragma once

#include <array>
#include <atomic>
#include <exception>
#include <functional>
#include <stdexcept>
#include <thread>

#include "daemon/pipeline/capture_loop.hpp"
#include "dsp/graph/graph.hpp"

namespace spectrad {

/// One computed batch. Its frames are valid only during the call that it is passed to.
struct Delivery {
    Batch batch;
    const BatchResult& result;  ///< Has no streams or channels unless the batch `is_computed`.
    std::int64_t submitted_ns;
    std::int64_t computed_ns;
    const void* raw = nullptr;  ///< The batch's samples, as they were captured.
};

class BackendFailure : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

using OnDelivery = std::function<void(const Delivery&)>;

/// Carries audio from a source through a graph to its caller, on a capture thread, a compute thread and the caller's
/// own. Every command that computes drives one of these. Its methods are for one thread.
class Pipeline {
public:
    /// Other streams for a pipeline, built and waiting to be put in.
    struct Replacement {
        PipelinePlan plan;
        std::unique_ptr<Graph> graph;
        Slots more_slots;
    };

    /// Allocates, plans and warms up. It may carry on the numbering of an earlier pipeline.
    Pipeline(Backend& backend, const PipelinePlan& plan, const std::optional<Timeline>& earlier = std::nullopt);
    ~Pipeline();

    /// Starts reading a source of the plan's format, which must last until its ending has been delivered. Another may
    /// then follow it.
    void start(Source& source);

    /// Once a source has been read to its end: the next is another recording, with this Unix time at its sample 0.
    void rewind(std::int64_t start_ns) {
        plan_.start_ns = start_ns;
        capture_.set_timeline(Timeline{plan_.graph.input.rate_hz});
    }

    /// Ends the input early. What has been read is still delivered.
    void stop() { stop_ = true; }
    /// The same, but as the start of a gap, so that no frame is finished with silence.
    void interrupt() {
        is_interrupted_ = true;
        stop();
    }

    /// Waits for the next batch and passes it on. After the last, says why the input ended.
    /// Throws BackendFailure.
    std::optional<ReadStatus> deliver(int timeout_ms, const OnDelivery& take);

    /// Starts a source and delivers all of it. `tend` is called between batches and while none comes, and may throw.
    ReadStatus run(Source& source, const OnDelivery& take, const std::function<void()>& tend = {});

    /// Builds a plan that has the same input and batch. This alone may be called on another thread, so that it holds up
    /// no batch, but not together with `try_replace`.
    Replacement prepare(const PipelinePlan& plan) const;
    /// What that would allocate, on the most demanding back end. For the same thread.
    double bytes_to_prepare(const PipelinePlan& plan) const;

    /// Holds back further batches, and if none is left to deliver, swaps the streams and goes on. Until it has returned
    /// true, call `deliver` and this in turn. Capture does not notice. `take` gets the intervals that the swap ends.
    bool try_replace(Replacement& replacement, const OnDelivery& take);

    /// While no source is being read. Delivers the intervals that have ended since one was, or with `is_for_good` all
    /// that are under way. Their batch has no samples.
    void close_intervals(bool is_for_good, const OnDelivery& take);

    /// Whether, since this was last asked, a batch was delivered, or the source answered with nothing left to deliver.
    bool has_advanced();

    const PipelinePlan& plan() const { return plan_; }
    /// Not while a source is being read.
    const Timeline& timeline() const { return capture_.timeline(); }
    /// Only while a source is being read.
    std::thread::native_handle_type capture_thread() { return capture_thread_.native_handle(); }

private:
    /// A batch on its lane.
    struct Job {
        Slot* slot = nullptr;
        std::int64_t submitted_ns = 0;
        std::exception_ptr error;
    };

    void compute() noexcept;
    const BatchResult& collect(int lane);
    void close(std::optional<std::int64_t> next_sample, const Graph* successor, const OnDelivery& take);
    void set_wall_clock(Batch& batch) const;
    void finish(Slot& slot);
    void release_lanes();
    void abandon() noexcept;

    Backend& backend_;
    PipelinePlan plan_;
    std::unique_ptr<Graph> graph_;
    SlotRing slots_;
    CaptureLoop capture_;
    std::array<Job, lane_count> jobs_;
    const BatchResult nothing_{};
    Semaphore free_lanes_{lane_count};
    Semaphore submitted_{0};
    int submitting_lane_ = 0;  ///< Compute thread.
    int delivering_lane_ = 0;
    std::optional<int> withheld_lanes_;  ///< While a replacement waits. With all of them, the compute thread is idle.
    bool is_live_ = false;               ///< The source cannot wait, so what falls behind is skipped.
    bool has_delivered_ = false;
    Batch last_batch_;
    std::int64_t last_answers_ = 0;
    std::atomic<bool> stop_{false};
    std::atomic<bool> is_interrupted_{false};
    std::thread capture_thread_;
    std::thread compute_thread_;
};

}  // namespace spectrad
