#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "dsp/graph/spec.hpp"

namespace spectrad {

/// Keeps an analyzer whose work comes in bursts from holding up the other streams, on the CPU. Once a live batch has
/// taken it long, it works on a thread of its own, and its frames come with a later batch. It skips nothing: when it is
/// behind by its `slack`, the batch waits. The methods are for the thread that submits batches, but for the last.
class AnalyzerThread {
public:
    AnalyzerThread(std::shared_ptr<Analyzer> analyzer, const BuildContext& context);
    ~AnalyzerThread();

    /// Stands for the analyzer's own. Its ring must keep `slack` more samples than it asks for.
    void process(Queue& queue, const AudioBlock& block, bool is_live, FrameOutput& out);

    /// Until the next `process`, the analyzer and its ring are then the caller's.
    void wait() { wait_until_behind_by(0); }
    /// Those that it has finished. Throws what it has thrown.
    void pass_frames(FrameOutput& out);

    /// The processor time that its thread has taken since this was last asked.
    std::int64_t take_busy_ns();

private:
    void wait_until_behind_by(int samples);
    void work();

    std::shared_ptr<Analyzer> analyzer_;
    Processor& processor_;
    int slack_;
    std::int64_t long_ns_;  ///< For a batch.
    bool is_apart_ = false;
    std::vector<float> values_;
    FrameOutput working_;  ///< The thread's own.

    std::mutex mutex_;  ///< For all below.
    std::condition_variable changed_;
    std::vector<AudioBlock> blocks_;  ///< The first is being worked on.
    FrameOutput finished_;
    std::int64_t busy_ns_ = 0;
    std::exception_ptr error_;
    bool is_ending_ = false;
    std::thread thread_;
};

}  // namespace spectrad
