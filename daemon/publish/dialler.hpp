#pragma once

#include <zmq.hpp>

#include <optional>
#include <string>

#include "clients/cpp/socket_events.hpp"
#include "daemon/common/notice.hpp"

namespace spectrad {

/// Keeps a socket connected to one address, and logs when it is not. ZeroMQ dials again after a broken connection, but
/// never after a peer has refused its key or sent it something too long.
class Dialler {
public:
    /// The socket must outlive this.
    Dialler(zmq::context_t& context, zmq::socket_t& socket, std::string address);

    /// Call often. Never blocks.
    void tend();

private:
    void take_event(int event);

    zmq::socket_t& socket_;
    std::string address_;
    SocketEvents events_;
    std::optional<std::int64_t> dropped_ns_;    ///< While ZeroMQ shows no sign of trying again.
    std::optional<std::int64_t> connected_ns_;  ///< Until the connection has lasted long enough to be news.
    Notice news_;
};

}  // namespace spectrad
