#include "dsp/graph/host_runner.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "dsp/graph/threads.hpp"

namespace spectrad {

HostRunner::HostRunner(const BuildContext& context)
    : node_(context.build<HostNode>()),
      link_(context.plan.source->info),
      ratio_(context.info.delay.ratio),
      source_floats_(context.plan.source->info.frame_floats()),
      history_(context.info.history),
      most_frames_(context.plan.source->info.max_frames(context.batch_samples) + context.info.backlog),
      window_(context.host_array<float>(history_ > 0 ? (history_ + most_frames_) * source_floats_ : 0)),
      source_hop_(context.plan.source->info.hop),
      step_frames_(static_cast<int>(divide_up(context.info.hop, source_hop_))),
      source_frame_s_(1 / context.plan.source->info.frames_per_second()),
      account_{context.info.name} {
    if (context.info.steering_delay > 0) steering_.emplace(context);
    if (context.info.backlog == 0) return;
    for (Job* job : {&waiting_, &running_}) job->values = context.host_array<float>(most_frames_ * source_floats_);
    const int capacity = context.info.max_frames(context.batch_samples);
    finished_values_ = context.host_array<float>(capacity * context.info.frame_floats());
    if (context.processor.is_dry_run()) return;
    finished_.emplace(context.info, capacity, finished_values_.data());
    thread_ = std::thread{[this] { work(); }};
}

HostRunner::~HostRunner() {
    if (!thread_.joinable()) return;
    is_overtaken_ = true;
    node_->interrupt();
    set_worker(Worker::ending);
    thread_.join();
}

void HostRunner::run(const FrameOutput& source, const HostTurn& turn, bool is_live, FrameOutput& out) {
    const bool is_apart = finished_ && is_live;
    if (turn.is_first) link_.restart();
    if (turn.follows_gap) ++gaps_;
    const Clock::time_point began = finished_ ? Clock::now() : Clock::time_point{};
    const Clock::time_point deadline = began + std::chrono::seconds{1};
    const bool is_idle = is_apart && (turn.is_last ? take_by(deadline, out) : take_finished(out));
    link_.pass(source, turn.follows_gap, out, [&](const FrameBlock& block, bool is_fresh) {
        const HostBlock in{block, 0, turn.clock.resampled(ratio_)};
        if (is_apart) return hold(in, is_fresh);
        feed(in, is_fresh, out);
    });
    if (finished_ && !is_apart) count(std::chrono::duration<double>{Clock::now() - began}.count(), out);
    if (is_idle && waiting_.block.count > 0) {
        hand_over();
        if (turn.is_last) take_by(deadline, out);
    }
    if (turn.is_last) account_.skipped_s += std::exchange(waiting_.block.count, 0) * source_frame_s_;
    if (turn.is_last) node_->finish(out);
    if (!steering_) return;
    for (const FrameBlock& block : out.blocks()) steering_->record(block);
}

void HostRunner::feed(HostBlock in, bool is_fresh, FrameOutput& out) {
    if (is_fresh) {
        node_->restart();
        held_ = 0;
    }
    if (history_ == 0) return node_->process(in, out);
    float* const place = window_.data() + held_ * source_floats_;
    std::copy_n(in.data, in.count * source_floats_, place);
    in.data = place;
    in.history = held_;
    node_->process(in, out);
    const int frames = held_ + in.count;
    held_ = std::min(history_, frames);
    std::memmove(window_.data(), window_.data() + (frames - held_) * source_floats_,
                 held_ * source_floats_ * sizeof(float));
}

void HostRunner::hold(const HostBlock& in, bool is_fresh) {
    HostBlock& held = waiting_.block;
    const bool skips = held.count + in.count > most_frames_;
    if (skips) {
        account_.skipped_s += held.count * source_frame_s_;
        is_overtaken_ = true;
    }
    if (is_fresh || skips || held.count == 0) {
        held = {{{in.first_sample, 0}, waiting_.values.data()}};
        waiting_.is_fresh = is_fresh || skips;
    }
    std::copy_n(in.data, in.count * source_floats_, &waiting_.values[held.count * source_floats_]);
    held.count += in.count;
    held.clock = in.clock;
    waiting_.gaps = in.predates_gap ? gaps_ - 1 : gaps_;
}

void HostRunner::hand_over() {
    waiting_.is_fresh = waiting_.is_fresh || running_.fed < running_.block.count;
    std::swap(waiting_, running_);
    waiting_.block.count = 0;
    is_overtaken_ = false;
    set_worker(Worker::busy);
}

bool HostRunner::take_by(Clock::time_point deadline, FrameOutput& out) {
    std::unique_lock lock{mutex_};
    const auto is_done = [this] { return worker_ != Worker::busy; };
    const bool is_in_time = changed_.wait_until(lock, deadline, is_done);
    if (!is_in_time) {
        is_overtaken_ = true;
        node_->interrupt();
        changed_.wait(lock, is_done);
        running_.failure.clear();
    }
    lock.unlock();
    return take_finished(out) && is_in_time;
}

void HostRunner::count(double busy_s, const FrameOutput& frames) {
    double steps = 0;
    for (const FrameBlock& block : frames.blocks()) steps += block.count;
    account_.add(busy_s, steps * step_frames_ * source_frame_s_);
}

bool HostRunner::take_finished(FrameOutput& out) {
    const std::scoped_lock lock{mutex_};
    if (worker_ == Worker::busy) return false;
    if (std::exchange(worker_, Worker::idle) == Worker::idle) return true;
    if (error_) std::rethrow_exception(error_);
    account_.skipped_s += (running_.block.count - running_.fed) * source_frame_s_;
    if (running_.failure.empty()) {
        count(running_.busy_s, *finished_);
    } else {
        ++account_.failed_steps;
        account_.failure = std::exchange(running_.failure, {});
    }
    out.set_predates_gap(running_.gaps < gaps_);
    out.append(*finished_);
    out.set_predates_gap(false);
    return true;
}

void HostRunner::set_worker(Worker state) {
    const std::scoped_lock lock{mutex_};
    if (worker_ != Worker::ending) worker_ = state;
    changed_.notify_all();
}

void HostRunner::work() {
    give_way_to_other_threads();
    while (true) {
        std::unique_lock lock{mutex_};
        changed_.wait(lock, [this] { return worker_ == Worker::busy || worker_ == Worker::ending; });
        if (worker_ == Worker::ending) return;
        lock.unlock();
        try {
            run_job();
        } catch (const StepFailure& failure) {
            running_.failure = failure.what();
        } catch (const std::exception&) {
            error_ = std::current_exception();
        }
        set_worker(Worker::done);
    }
}

void HostRunner::run_job() {
    const Clock::time_point began = Clock::now();
    finished_->clear();
    running_.busy_s = 0;
    for (running_.fed = 0; running_.fed < running_.block.count && !is_overtaken_;) {
        HostBlock step = running_.block;
        step.first_sample += running_.fed * source_hop_;
        step.data += running_.fed * source_floats_;
        step.count = std::min(step_frames_, step.count - running_.fed);
        feed(step, running_.is_fresh && running_.fed == 0, *finished_);
        running_.fed += step.count;
    }
    running_.busy_s = std::chrono::duration<double>{Clock::now() - began}.count();
}

}  // namespace spectrad
