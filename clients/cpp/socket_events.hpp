#pragma once

#include <zmq.hpp>

#include <optional>

namespace spectrad {

/// What happens to a socket's connections, as ZMQ_EVENT_ values.
class SocketEvents {
public:
    /// Make it before the socket connects. The socket must outlive this.
    SocketEvents(zmq::context_t& context, zmq::socket_t& socket, int wanted);
    ~SocketEvents();

    /// The oldest that has not been taken. Never blocks.
    std::optional<int> take();

private:
    zmq::socket_t& watched_;
    zmq::socket_t reader_;
};

}  // namespace spectrad
