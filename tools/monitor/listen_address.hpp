#pragma once

#include <sys/socket.h>

#include <string>

#include "daemon/common/file_descriptor.hpp"

namespace spectrad::monitor {

/// Whether a host, with or without a port, is `localhost` or a loopback address in numbers.
bool is_loopback_host(const std::string& host_and_port);

struct ListenAddress {
    /// From HOST:PORT. Throws InputError.
    explicit ListenAddress(const std::string& text);

    /// Takes on the port that the system chose, if it had 0. Throws std::runtime_error if it cannot listen there.
    FileDescriptor listen();

    std::string host_and_port() const;

    std::string host;  ///< As in a URL.
    sockaddr_storage address{};
    socklen_t size = 0;
};

}  // namespace spectrad::monitor
