#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "tools/monitor/exchange.hpp"

namespace spectrad::monitor {

/// Makes one slow answer on a thread of its own. The server never waits for it: where nothing is ready, its connection
/// is suspended until something is. For any thread.
class Errand {
public:
    enum class Progress { working, streaming, done, broken };

    Errand(std::function<Response()> work, std::function<void()> suspend, std::function<void()> resume);
    ~Errand();

    /// Nothing if the connection has been suspended.
    std::optional<Response> take_response();
    /// Whether that response's body comes from `take_more`.
    bool is_streamed() const;
    /// Fills an empty text. If that stays empty and it is still streaming, the connection has been suspended.
    Progress take_more(std::string& bytes);

    /// Resumes the connection, and never suspends it again.
    void cancel();
    /// Whether the destructor would not wait.
    bool has_ended() const;

private:
    void run(const std::function<Response()>& work);
    void send(const std::string& bytes);
    // These two are called under the lock.
    void sleep();
    void wake();

    std::function<void()> suspend_;
    std::function<void()> resume_;
    mutable std::mutex mutex_;
    std::condition_variable has_room_;
    Progress progress_ = Progress::working;
    Response response_{503, "The monitor is stopping.\n"};
    std::string waiting_;
    bool is_streamed_ = false;
    bool is_suspended_ = false;
    bool is_cancelled_ = false;
    std::thread thread_;
};

}  // namespace spectrad::monitor
