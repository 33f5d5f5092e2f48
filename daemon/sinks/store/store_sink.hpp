#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "daemon/sinks/store/inbox.hpp"
#include "daemon/sinks/store/scribe.hpp"

namespace spectrad {

struct StoreStatus : ScribeStatus {
    bool is_shedding = false;
    bool is_stuck = false;  ///< The disk has not answered for some seconds.
};

/// The daemon's way to its store: a bounded inbox, and a thread that does all that touches the disk. Unless it is
/// patient, no method but `await_opening`, `flush` and `close` waits for that.
class StoreSink final : public ItemSink {
public:
    /// `source` names the run.
    explicit StoreSink(storage::Source source);
    StoreSink(const StoreSink&) = delete;
    StoreSink& operator=(const StoreSink&) = delete;
    ~StoreSink() override { close(); }

    /// Nothing for no store. `held_clip_bytes` is the audio that may come all at once. A patient sink waits for
    /// room, as long as the disk works.
    void configure(std::optional<StoreSettings> settings, double held_clip_bytes, bool is_patient);

    /// Gives a first try at opening it a moment. Throws if another program has it, or it is not for this release.
    void await_opening();

    void take_item(StoreItem item) override;
    void note_heard(TimeSpan time) override;

    /// Any thread.
    void note_sent(storage::SentMark mark);
    void note_damage(const std::string& cause);
    StoreStatus status();

    /// Tries to write all that has come. `close` also ends the run's source, and the thread.
    void flush();
    void close();

private:
    void run();
    /// One round of the thread's work, for which it lets go of the lock.
    void work(std::unique_lock<std::mutex>& lock);

    std::mutex mutex_;  ///< Guards what follows.
    bool is_patient_ = false;
    std::condition_variable changed_;
    Inbox inbox_;
    Scribe::Orders orders_;
    StoreLosses shed_;
    ScribeStatus status_;
    std::size_t held_bytes_ = 0;
    std::optional<std::int64_t> busy_since_ns_;
    bool is_urgent_ = false;
    Scribe scribe_;  ///< The thread's alone.
    std::thread thread_;
};

}  // namespace spectrad
