#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "daemon/common/file_descriptor.hpp"

namespace spectrad::monitor {

/// A GET or a HEAD.
struct Request {
    std::string path;
    std::map<std::string, std::string> query;
    std::string host;        ///< Its Host header, if it has one.
    std::string fetch_site;  ///< Its Sec-Fetch-Site header, with which a browser says whose page is asking.
};

struct Response {
    int status = 200;
    std::string body;
    std::string type = "text/plain; charset=utf-8";
};

/// Serves every connection from one thread of libmicrohttpd's, which never waits for a peer.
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
