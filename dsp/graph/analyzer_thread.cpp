#include "dsp/graph/analyzer_thread.hpp"

#include <algorithm>
#include <utility>

#include "dsp/graph/threads.hpp"

namespace spectrad {
namespace {

constexpr std::int64_t least_long_ns = 1000000;
constexpr std::size_t most_blocks = 256;

std::size_t floats_of_batch(const BuildContext& context) {
    return context.info.frame_floats() * context.info.max_frames(context.batch_samples);
}

FrameOutput output_in(std::vector<float>& values, std::size_t first, const BuildContext& context) {
    float* own = values.empty() ? nullptr : &values[first];
    return {context.info, context.info.max_frames(context.batch_samples), own};
}

}  // namespace

AnalyzerThread::AnalyzerThread(std::shared_ptr<Analyzer> analyzer, const BuildContext& context)
    : analyzer_(std::move(analyzer)),
      processor_(context.processor),
      slack_(context.info.slack),
      // A frame that waits for the next batch must be worth the wait.
      long_ns_(std::max(least_long_ns, std::int64_t{100000000} * context.usual_samples() / context.info.rate_hz)),
      values_(context.host_array<float>(2 * floats_of_batch(context))),
      working_(output_in(values_, 0, context)),
      finished_(output_in(values_, floats_of_batch(context), context)) {
    blocks_.reserve(most_blocks);
    if (!context.processor.is_dry_run()) thread_ = std::thread{[this] { work(); }};
}

AnalyzerThread::~AnalyzerThread() {
    if (!thread_.joinable()) return;
    {
        const std::scoped_lock lock{mutex_};
        is_ending_ = true;
    }
    changed_.notify_all();
    thread_.join();
}

void AnalyzerThread::process(Queue& queue, const AudioBlock& block, bool is_live, FrameOutput& out) {
    if (!is_apart_) {
        const std::int64_t began_ns = thread_time_ns();
        analyzer_->process(queue, block, out);
        is_apart_ = is_live && thread_time_ns() - began_ns > long_ns_;
        return;
    }
    {
        const std::scoped_lock lock{mutex_};
        blocks_.push_back(block);
    }
    changed_.notify_all();
    wait_until_behind_by(is_live && !block.is_last ? slack_ : 0);
    pass_frames(out);
}

void AnalyzerThread::wait_until_behind_by(int samples) {
    std::unique_lock lock{mutex_};
    changed_.wait(lock, [&] {
        return blocks_.empty() ||
               (blocks_.size() < most_blocks && blocks_.back().end_sample() - blocks_.front().first_sample < samples);
    });
}

void AnalyzerThread::pass_frames(FrameOutput& out) {
    const std::scoped_lock lock{mutex_};
    if (error_) std::rethrow_exception(error_);
    out.append(finished_);
    finished_.clear();
}

std::int64_t AnalyzerThread::take_busy_ns() {
    const std::scoped_lock lock{mutex_};
    return std::exchange(busy_ns_, 0);
}

void AnalyzerThread::work() {
    give_way_to_other_threads();
    BorrowedQueue queue{processor_};
    std::unique_lock lock{mutex_};
    while (true) {
        changed_.wait(lock, [this] { return is_ending_ || !blocks_.empty(); });
        if (is_ending_) return;
        const AudioBlock block = blocks_.front();
        const std::int64_t began_ns = thread_time_ns();
        try {
            lock.unlock();
            working_.clear();
            analyzer_->process(queue, block, working_);
            lock.lock();
            finished_.append(working_);
        } catch (const std::exception&) {
            if (!lock) lock.lock();
            error_ = std::current_exception();
        }
        busy_ns_ += thread_time_ns() - began_ns;
        blocks_.erase(blocks_.begin());
        changed_.notify_all();
    }
}

}  // namespace spectrad
