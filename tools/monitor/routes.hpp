#pragma once

#include "tools/monitor/fleet.hpp"
#include "tools/monitor/history/history.hpp"
#include "tools/monitor/http.hpp"
#include "tools/monitor/views.hpp"

namespace spectrad::monitor {

/// What each path answers. None of them waits for a node.
struct Routes {
    const Fleet& fleet;
    Views& views;
    std::function<std::uint64_t()> refused_messages;
    /// It listens on loopback, so a request for any other host is from a site that has pointed its own name here.
    bool is_local = true;
    std::optional<History> history{};

    Response operator()(const Request& request) const;
};

}  // namespace spectrad::monitor
