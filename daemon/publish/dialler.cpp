#include "daemon/publish/dialler.hpp"

namespace spectrad {
namespace {

/// Longer than a handshake, or than ZeroMQ takes to say that it will try again.
constexpr std::int64_t settle_ns = 2 * ns_per_s;

bool has_settled(const std::optional<std::int64_t>& since_ns) {
    return since_ns && mono_now_ns() - *since_ns > settle_ns;
}

}  // namespace

Dialler::Dialler(zmq::context_t& context, zmq::socket_t& socket, std::string address)
    : socket_(socket),
      address_(std::move(address)),
      events_(context, socket, ZMQ_EVENT_CONNECTED | ZMQ_EVENT_DISCONNECTED | ZMQ_EVENT_CONNECT_RETRIED) {
    socket_.set(zmq::sockopt::immediate, 1);             // Nothing is kept through an outage.
    socket_.set(zmq::sockopt::reconnect_ivl_max, 2000);  // Even refused attempts cost a metered link.
    socket_.set(zmq::sockopt::tcp_maxrt, 60000);         // Or the kernel tries a peer that has vanished for 15 minutes.
    socket_.connect(address_);
}

void Dialler::tend() {
    while (const std::optional<int> event = events_.take()) take_event(*event);
    if (has_settled(connected_ns_)) {
        connected_ns_.reset();
        news_.post(log::Level::info, "connected to " + address_);
    }
    if (has_settled(dropped_ns_)) {
        dropped_ns_.reset();
        news_.post(log::Level::warning,
                   fmt::format("{} broke off the connection; check that it is a proxy, and its keys", address_));
        socket_.disconnect(address_);
        socket_.connect(address_);
    }
    news_.tend();
}

void Dialler::take_event(int event) {
    connected_ns_.reset();
    dropped_ns_.reset();
    if (event == ZMQ_EVENT_CONNECTED) {
        connected_ns_ = mono_now_ns();
    } else if (event == ZMQ_EVENT_DISCONNECTED) {
        dropped_ns_ = mono_now_ns();
    } else {
        news_.post(log::Level::warning, fmt::format("no connection to {}; trying again", address_));
    }
}

}  // namespace spectrad
