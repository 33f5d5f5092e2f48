#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <vector>

#include "clients/cpp/connection.hpp"
#include "clients/cpp/subscription.hpp"

namespace spectrad {

struct Arrival {
    std::size_t endpoint;  ///< In the order of `connect`.
    Message message;
};

/// A subscriber's sockets. Each endpoint has its own, so that one can be dialled again without disturbing the rest.
/// Its methods are those of `Subscriber`, and may also throw zmq::error_t.
class Receiver {
public:
    explicit Receiver(const SubscriberOptions& options);

    /// Says whether it is a new one.
    bool connect(const std::string& endpoint);
    void subscribe(const Subscription& subscription);
    void unsubscribe(const Subscription& subscription);
    std::optional<Arrival> receive(int timeout_ms);

    const Subscriptions& subscriptions() const { return subscriptions_; }
    bool wants(const Message& message) const;

private:
    using Clock = std::chrono::steady_clock;

    std::unique_ptr<Connection> dial(const Address& address);
    void redial_lost();
    /// Reads one message at most, from the endpoints in turn.
    std::optional<Arrival> read(std::chrono::milliseconds timeout);

    std::optional<Curve> curve_;
    int queue_messages_;
    Subscriptions subscriptions_;
    zmq::context_t context_;
    std::vector<std::unique_ptr<Connection>> connections_;
    std::size_t last_read_ = 0;
    Clock::time_point next_check_;
};

}  // namespace spectrad
