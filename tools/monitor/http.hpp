#pragma once

#include <functional>
#include <memory>

#include "daemon/common/file_descriptor.hpp"
#include "tools/monitor/exchange.hpp"

namespace spectrad::monitor {

/// Serves every connection from one thread of libmicrohttpd's, which never waits for a peer or a disk.
class Http {
public:
    using Handler = std::function<Response(const Request&)>;

    /// Connections leave so many descriptors free.
    Http(FileDescriptor listening, Handler handler, int spare_descriptors);
    ~Http();

private:
    class Server;
    std::unique_ptr<Server> server_;
};

}  // namespace spectrad::monitor
