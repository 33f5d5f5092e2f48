#pragma once

// A request, and its answer.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

namespace spectrad::monitor {

/// A GET or a HEAD.
struct Request {
    std::string path;
    std::map<std::string, std::string> query;
    std::string host;        ///< Its Host header, if it has one.
    std::string fetch_site;  ///< Its Sec-Fetch-Site header, with which a browser says whose page is asking.

    /// Of the query, and empty if that has none. The numbers throw InputError.
    std::string text(const std::string& name) const;
    std::optional<std::uint64_t> whole_number(const std::string& name) const;
    std::optional<double> number(const std::string& name) const;
};

struct Response {
    /// It waits while the peer is behind, and throws if that has gone.
    using Send = std::function<void(const std::string&)>;

    int status = 200;
    std::string body;
    std::string type = "text/plain; charset=utf-8";
    /// For an answer that may have to wait for a disk: this gives the real one, on a thread of its own.
    std::function<Response()> later{};
    /// Of such an answer, in place of a body that may be too long to hold.
    std::function<void(const Send&)> stream{};
};

/// What some work gives, or else its error in words: 400 for an InputError, and 500 for any other.
Response answer_with(const std::function<Response()>& work);

}  // namespace spectrad::monitor
