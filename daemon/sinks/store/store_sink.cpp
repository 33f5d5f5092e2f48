#include "daemon/sinks/store/store_sink.hpp"

#include <pthread.h>

#include <chrono>
#include <utility>

#include "daemon/common/clock.hpp"

namespace spectrad {
namespace {

/// So much is worth waking the thread for.
constexpr std::size_t wake_bytes = 1 << 20;
constexpr std::int64_t stuck_ns = 10 * ns_per_s;

}  // namespace

StoreSink::StoreSink(storage::Source source) : scribe_(std::move(source)), thread_([this] { run(); }) {}

void StoreSink::configure(std::optional<StoreSettings> settings, double held_clip_bytes, bool is_patient) {
    const std::scoped_lock lock{mutex_};
    is_patient_ = is_patient;
    inbox_.set_clip_room(2 * held_clip_bytes);
    orders_.settings = std::move(settings);
    orders_.has_new_settings = is_urgent_ = true;
    changed_.notify_all();
}

void StoreSink::await_opening() {
    std::unique_lock lock{mutex_};
    changed_.wait_for(lock, std::chrono::seconds{2}, [this] { return !orders_.has_new_settings && !busy_since_ns_; });
    if (status_.refusal) std::rethrow_exception(status_.refusal);
}

void StoreSink::take_item(StoreItem item) {
    std::unique_lock lock{mutex_};
    if (is_patient_) {
        changed_.wait(lock, [this] { return !inbox_.is_full(held_bytes_) || !status_.trouble.empty(); });
    }
    inbox_.add(std::move(item), held_bytes_, shed_);
    if (inbox_.bytes() > wake_bytes && !std::exchange(is_urgent_, true)) changed_.notify_all();
}

void StoreSink::note_heard(TimeSpan time) {
    const std::scoped_lock lock{mutex_};
    orders_.heard = {orders_.heard.value_or(time).start_ns, time.end_ns};
}

void StoreSink::note_sent(storage::SentMark mark) {
    const std::scoped_lock lock{mutex_};
    orders_.sent = std::move(mark);
}

void StoreSink::note_damage(const std::string& cause) {
    const std::scoped_lock lock{mutex_};
    orders_.damage = cause;
}

StoreStatus StoreSink::status() {
    const std::scoped_lock lock{mutex_};
    StoreStatus status{status_, inbox_.is_shedding(), busy_since_ns_ && mono_now_ns() - *busy_since_ns_ > stuck_ns};
    status.lost.frames += shed_.frames;
    status.lost.events += shed_.events;
    status.lost.clips += shed_.clips;
    return status;
}

void StoreSink::flush() {
    std::unique_lock lock{mutex_};
    orders_.wants_flush = is_urgent_ = true;
    changed_.notify_all();
    changed_.wait(lock, [this] { return !orders_.wants_flush && !busy_since_ns_; });
}

void StoreSink::close() {
    if (!thread_.joinable()) return;
    flush();  // Which ends any shedding, so that the last round has its gaps.
    std::unique_lock lock{mutex_};
    orders_.is_last = is_urgent_ = true;
    changed_.notify_all();
    lock.unlock();
    thread_.join();
}

void StoreSink::run() {
    pthread_setname_np(pthread_self(), "store");
    std::unique_lock lock{mutex_};
    for (bool is_last = false; !is_last;) {
        changed_.wait_for(lock, std::chrono::nanoseconds{scribe_.rest_ns()}, [this] { return is_urgent_; });
        is_last = orders_.is_last;
        work(lock);
        changed_.notify_all();
    }
}

void StoreSink::work(std::unique_lock<std::mutex>& lock) {
    Scribe::Orders orders = orders_;
    orders_.has_new_settings = orders_.wants_flush = is_urgent_ = false;
    orders_.damage.reset();
    const bool has_room = held_bytes_ == 0 && status_.trouble.empty();
    held_bytes_ += inbox_.bytes();
    std::vector<StoreItem> items = inbox_.take();
    if (inbox_.is_shedding() && has_room) orders.shed = inbox_.resume();
    orders.wants_flush = orders.wants_flush || (inbox_.is_shedding() && status_.trouble.empty());
    busy_since_ns_ = mono_now_ns();
    lock.unlock();
    scribe_.work(std::move(items), orders);
    lock.lock();
    busy_since_ns_.reset();
    held_bytes_ = scribe_.held_bytes();
    status_ = scribe_.status();
}

}  // namespace spectrad
