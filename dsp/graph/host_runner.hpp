#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "dsp/graph/frame_link.hpp"
#include "dsp/graph/slow_account.hpp"
#include "dsp/graph/steering.hpp"

namespace spectrad {

/// What a host node is told of a batch.
struct HostTurn {
    bool is_first = false;
    bool follows_gap = false;
    bool is_last = false;
    WallClock clock{};
};

/// Runs a host node on its source's frames, with the history that it asked for. Behind a live input, a slow one works
/// on a thread of its own: its frames come with a later batch, and once it is too far behind it skips to the newest.
class HostRunner {
public:
    explicit HostRunner(const BuildContext& context);
    ~HostRunner();

    /// Waits for a slow node only if the input is not live, or for a second at its end. Throws what the node throws,
    /// except that behind a live input a slow one's StepFailure is only counted.
    void run(const FrameOutput& source, const HostTurn& turn, bool is_live, FrameOutput& out);

    void close(FrameOutput& out) {
        if (!finished_) node_->close(out);
    }

    /// Null unless the node steers.
    Steering* steering() { return steering_ ? &*steering_ : nullptr; }

    /// Null unless the node is slow. For the thread that calls `run`.
    const SlowAccount* account() const { return finished_ ? &account_ : nullptr; }

private:
    using Clock = std::chrono::steady_clock;

    /// Consecutive frames of the source, for the slow node.
    struct Job {
        std::vector<float> values;
        HostBlock block{};
        bool is_fresh = false;
        std::int64_t gaps = 0;  ///< Before them.
        // The worker fills these in.
        int fed = 0;  ///< The frames that it got through.
        double busy_s = 0;
        std::string failure;
    };
    enum class Worker { idle, busy, done, ending };

    void feed(HostBlock in, bool is_fresh, FrameOutput& out);
    void hold(const HostBlock& in, bool is_fresh);
    void hand_over();
    /// Takes what the worker has finished, and says whether it is idle.
    bool take_finished(FrameOutput& out);
    /// Takes what it can finish by then, and says whether that was all.
    bool take_by(Clock::time_point deadline, FrameOutput& out);
    void count(double busy_s, const FrameOutput& frames);
    void set_worker(Worker state);
    void work();
    void run_job();

    std::shared_ptr<HostNode> node_;
    FrameLink link_;
    double ratio_;
    std::size_t source_floats_;
    int history_;
    int most_frames_;  ///< That the node is given at once.
    std::vector<float> window_;
    int held_ = 0;  ///< The frames of history at the start of the window.
    std::optional<Steering> steering_;

    // For a slow node. While the worker is busy, the node, the window, `running_` and `finished_` are its own.
    std::int64_t source_hop_;
    int step_frames_;  ///< Of the source, in one hop of the node's.
    double source_frame_s_;
    SlowAccount account_;
    Job waiting_;
    Job running_;
    std::atomic<bool> is_overtaken_{false};  ///< The worker is to leave the rest of its job.
    std::int64_t gaps_ = 0;
    std::vector<float> finished_values_;
    std::optional<FrameOutput> finished_;
    std::exception_ptr error_;
    std::mutex mutex_;
    std::condition_variable changed_;
    Worker worker_ = Worker::idle;
    std::thread thread_;
};

}  // namespace spectrad
