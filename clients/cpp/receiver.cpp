#include "clients/cpp/receiver.hpp"

#include <algorithm>

#include "protocol/input_error.hpp"

namespace spectrad {
namespace {

constexpr std::chrono::milliseconds check_interval{250};

std::optional<Curve> curve_of(const SubscriberOptions& options) {
    if (options.key_file.empty() != options.server_key_file.empty()) {
        throw InputError("CURVE needs two key files; give both key_file and server_key_file, or neither");
    }
    if (options.key_file.empty()) return std::nullopt;
    return Curve{read_key_pair(options.key_file), read_public_key(options.server_key_file)};
}

}  // namespace

Receiver::Receiver(const SubscriberOptions& options)
    : curve_(curve_of(options)), queue_messages_(options.queue_messages) {
    if (queue_messages_ < 1) {
        throw InputError("queue_messages is " + std::to_string(queue_messages_) + "; make it at least 1");
    }
}

std::unique_ptr<Connection> Receiver::dial(const Address& address) {
    auto connection = std::make_unique<Connection>(context_, address, curve_, queue_messages_);
    for (const Subscription& each : subscriptions_) connection->socket().set(zmq::sockopt::subscribe, each.prefix());
    return connection;
}

bool Receiver::connect(const std::string& endpoint) {
    const Address address{endpoint};
    for (const auto& connection : connections_) {
        if (connection->address().text() == address.text()) return false;
    }
    connections_.push_back(dial(address));
    return true;
}

void Receiver::subscribe(const Subscription& subscription) {
    if (!subscriptions_.insert(subscription).second) return;
    for (const auto& connection : connections_) {
        connection->socket().set(zmq::sockopt::subscribe, subscription.prefix());
    }
}

void Receiver::unsubscribe(const Subscription& subscription) {
    if (subscriptions_.erase(subscription) == 0) return;
    for (const auto& connection : connections_) {
        connection->socket().set(zmq::sockopt::unsubscribe, subscription.prefix());
    }
}

bool Receiver::wants(const Message& message) const {
    return std::any_of(subscriptions_.begin(), subscriptions_.end(),
                       [&](const Subscription& each) { return each.covers(message); });
}

void Receiver::redial_lost() {
    if (Clock::now() < next_check_) return;
    next_check_ = Clock::now() + check_interval;
    for (auto& connection : connections_) {
        connection->tend();
        if (connection->is_lost()) connection = dial(connection->address());
    }
}

std::optional<Arrival> Receiver::read(std::chrono::milliseconds timeout) {
    std::vector<zmq::pollitem_t> items;
    items.reserve(connections_.size());
    for (const auto& connection : connections_) items.push_back({connection->socket().handle(), 0, ZMQ_POLLIN, 0});
    zmq::poll(items, timeout);
    for (std::size_t tried = 0; tried < items.size(); ++tried) {
        last_read_ = (last_read_ + 1) % items.size();
        if (items[last_read_].revents == 0) continue;
        zmq::message_t bytes;
        if (!connections_[last_read_]->socket().recv(bytes, zmq::recv_flags::dontwait)) continue;
        const std::chrono::nanoseconds arrived = Clock::now().time_since_epoch();
        Message message = decode_message(bytes.data<char>(), bytes.size());
        message.arrived_ns = arrived.count();
        return Arrival{last_read_, std::move(message)};
    }
    return std::nullopt;
}

std::optional<Arrival> Receiver::receive(int timeout_ms) {
    using std::chrono::milliseconds;
    const auto deadline = timeout_ms < 0 ? Clock::time_point::max() : Clock::now() + milliseconds{timeout_ms};
    try {
        while (true) {
            redial_lost();
            const auto left = std::chrono::ceil<milliseconds>(deadline - Clock::now());
            std::optional<Arrival> arrival = read(std::clamp(left, milliseconds{0}, check_interval));
            if (arrival && wants(arrival->message)) return arrival;
            if (Clock::now() >= deadline) return std::nullopt;
        }
    } catch (const zmq::error_t& error) {
        if (error.num() == EINTR) return std::nullopt;  // A signal, or the process was stopped and continued.
        throw;
    }
}

}  // namespace spectrad
