#pragma once

#include <atomic>
#include <set>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include "spectrad/subscriber.hpp"

namespace spectrad::monitor {

struct Topic {
    std::string stream;
    std::string node;  ///< Empty for all.

    bool operator<(const Topic& other) const { return std::tie(stream, node) < std::tie(other.stream, other.node); }
};

/// What a `Feed` serves. Both are called on the feed's thread.
class Consumer {
public:
    virtual ~Consumer() = default;

    /// Asked twenty times a second.
    virtual std::set<Topic> wanted() = 0;
    /// Throws std::exception to refuse it.
    virtual void take(const Message& message, const std::string& endpoint) = 0;
};

/// A subscriber on a thread of its own, which keeps its subscriptions to what a consumer wants.
class Feed {
public:
    /// Throws std::runtime_error if it cannot subscribe.
    Feed(const std::vector<std::string>& endpoints, const SubscriberOptions& options, Consumer& consumer);
    ~Feed();

    std::uint64_t refused_messages() const { return refused_messages_; }

private:
    void run();
    void follow(std::set<Topic> wanted);

    Subscriber subscriber_;
    Consumer& consumer_;
    std::set<Topic> topics_;
    std::atomic<std::uint64_t> refused_messages_{0};
    std::atomic<bool> is_stopping_{false};
    std::thread thread_;
};

}  // namespace spectrad::monitor
