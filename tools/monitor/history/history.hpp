#pragma once

#include <string>

#include "tools/monitor/exchange.hpp"

namespace spectrad::monitor {

/// Answers the paths under `prefix` from a store. Each request opens that anew, so it may come, go or be replaced.
struct History {
    static constexpr const char* prefix = "/api/store/";

    std::string folder;
    bool serves_audio = false;

    /// For any thread. It may wait for the disk, and throws InputError for a bad request.
    Response operator()(const Request& request) const;
};

/// Throws InputError if a folder can never be a store of this release, and warns if it is none yet.
void check_store(const std::string& folder);

}  // namespace spectrad::monitor
