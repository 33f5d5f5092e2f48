#include "clients/cpp/connection.hpp"

#include "clients/cpp/input_error.hpp"

namespace spectrad {
namespace {

constexpr std::chrono::seconds redial_delay{2};

}  // namespace

Connection::Connection(zmq::context_t& context, const Address& address, const std::optional<Curve>& curve,
                       int queue_messages)
    : address_(address),
      socket_(context, zmq::socket_type::sub),
      events_(context, socket_, ZMQ_EVENT_CONNECTED | ZMQ_EVENT_DISCONNECTED) {
    if (curve) encrypt(socket_, *curve);
    socket_.set(zmq::sockopt::linger, 0);
    socket_.set(zmq::sockopt::rcvhwm, queue_messages);
    socket_.set(zmq::sockopt::sndhwm, 0);  // At a limit, subscriptions would be dropped.
    socket_.set(zmq::sockopt::ipv6, address.is_ipv6() ? 1 : 0);
    // A subscriber sends nothing, so only these find out that the publisher's machine has lost power.
    socket_.set(zmq::sockopt::tcp_keepalive, 1);
    socket_.set(zmq::sockopt::tcp_keepalive_idle, 10);
    socket_.set(zmq::sockopt::tcp_keepalive_intvl, 5);

    try {
        socket_.connect(address.text());
    } catch (const zmq::error_t& error) {
        throw InputError("cannot connect to " + address.text() + ": " + error.what());
    }
}

bool Connection::is_lost() {
    const auto now = std::chrono::steady_clock::now();
    while (const std::optional<int> event = events_.take()) {
        dropped_.reset();
        if (event == ZMQ_EVENT_DISCONNECTED) dropped_ = now;
    }
    const bool has_unread = (socket_.get(zmq::sockopt::events) & ZMQ_POLLIN) != 0;
    return dropped_ && now - *dropped_ > redial_delay && !has_unread;
}

}  // namespace spectrad
